"""The files that a git diff or diffstat names."""

import codecs
import re
from collections.abc import Iterator
from typing import NamedTuple

from archive.parsers.charsets import file_name
from archive.parsers.observations import FileChange

_STARTS = ("diff --git ", "diff --cc ", "diff --combined ")
_QUOTED = r'"(?:[^"\\]|\\.)*"'
_QUOTED_PAIR = re.compile(rf"({_QUOTED}|\S+) ({_QUOTED}|\S+)")
_STAT_VALUE = re.compile(r" *(?:[0-9]+ ?[+-]*|Bin\b.*)")
_RENAME = re.compile(r"([^{]*)\{([^{}]*) => ([^{}]*)\}(.*)")
_HUNK_HEADER = re.compile(r"@@ -([0-9]{1,9})\S* \+([0-9]{1,9})\S* @@")


class Row(NamedTuple):
    """A line of a hunk."""

    # Among all the lines of the diff.
    position: int
    sign: str
    text: str
    # Its numbers in the old and the new file. Only a line of context has both.
    old: int | None
    new: int | None


def numbered(diff: str) -> Iterator[Row]:
    """The lines of one file's hunks."""
    old = new = None
    for position, line in enumerate(diff.split("\n")):
        sign = line[:1] or " "
        if header := _HUNK_HEADER.match(line):
            old, new = int(header[1]), int(header[2])
        elif old is not None and new is not None and sign in " +-":
            yield Row(position, sign, line[1:], old if sign != "+" else None, new if sign != "-" else None)
            old, new = old + (sign != "+"), new + (sign != "-")


def last_line(hunk: str | None) -> str:
    """The code that a review comment is about, without its sign and indentation."""
    return _without_note(hunk or "").rpartition("\n")[2][1:].strip()


def last_line_number(hunk: str) -> int | None:
    """In the new file, or in the old one if the line was removed."""
    hunk = _without_note(hunk[hunk.rfind("\n@@ -") + 1 :])
    header = _HUNK_HEADER.match(hunk)
    if not header or "\n" not in hunk:
        return None
    start, other_side = (header[1], "\n+") if hunk[hunk.rindex("\n") :].startswith("\n-") else (header[2], "\n-")
    return int(start) + hunk.count("\n") - hunk.count(other_side) - hunk.count("\n\\") - 1


def _without_note(hunk: str) -> str:
    return hunk.removesuffix("\n\\ No newline at end of file")


def files_in(lines: list[str]) -> tuple[FileChange, ...]:
    """One change for each `diff` section, and one without text for any other file of the diffstat."""
    starts = [index for index, line in enumerate(lines) if line.startswith(_STARTS)]
    ends = [*starts[1:], len(lines)]
    changes = [_section(lines[start:end]) for start, end in zip(starts, ends, strict=False)]
    known = {path for change in changes for path in (change.path, change.old_path)}
    listed = filter(None, map(_stat_line, lines[: starts[0] if starts else None]))
    return (*changes, *(change for change in listed if change.path not in known))


def _section(lines: list[str]) -> FileChange:
    names: dict[str, str] = {}
    for line in lines[1:8]:
        if line.startswith("@@"):
            break
        for label in ("rename from ", "rename to ", "copy to "):
            if line.startswith(label):
                names[label] = unquoted(line.removeprefix(label))
    path = names.get("rename to ") or names.get("copy to ") or _path_in_header(lines)
    return FileChange(path, names.get("rename from "), "\n".join(lines).rstrip("\n"))


def _path_in_header(lines: list[str]) -> str:
    _, kind, names = [*lines[0][:4000].rstrip().split(" ", 2), ""][:3]
    if kind != "--git":
        return unquoted(names)
    # Both names are the same here, which settles where a name with spaces ends.
    half = len(names) // 2
    if names[2:half] == names[half + 3 :] and names.startswith("a/"):
        return names[2:half]
    if found := _QUOTED_PAIR.fullmatch(names):
        return unquoted(found[2]).removeprefix("b/")
    # A page wrapped the line, so the second name is on the next one.
    return (names or "".join(lines[1:2]).strip()).partition(" b/")[0].removeprefix("a/")


def _stat_line(line: str) -> FileChange | None:
    name, bar, value = line[:2000].rpartition(" |")
    name = name.strip()
    # A diffstat shortens long paths to `.../name`, which cannot be undone.
    if not bar or not name or name.startswith("...") or not _STAT_VALUE.fullmatch(value):
        return None
    if found := _RENAME.fullmatch(name):
        old, new = (f"{found[1]}{middle}{found[4]}".replace("//", "/") for middle in (found[2], found[3]))
        return FileChange(new, old)
    old, arrow, new = name.partition(" => ")
    return FileChange(new, old) if arrow else FileChange(unquoted(name))


def unquoted(name: str) -> str:
    """Git writes a name with unusual bytes as a C string."""
    if len(name) < 2 or name[0] != '"' or name[-1] != '"':
        return name
    escapes = re.compile(rb'\\(?:[0-3][0-7]{2}|[tn"\\])')
    return file_name(
        escapes.sub(lambda m: codecs.decode(m[0], "unicode_escape").encode("latin-1"), name[1:-1].encode())
    )
