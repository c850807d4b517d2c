"""The files and folders of a commit."""

import os
from contextlib import suppress
from dataclasses import dataclass

from archive.git.program import Git
from archive.parsers.charsets import decode, file_name


@dataclass(frozen=True, slots=True)
class Entry:
    # As git takes it. `name_of` makes text of it.
    path: str
    # As git calls them: blob for a file, tree for a folder, commit for a submodule.
    kind: str
    sha: str
    size: int

    @property
    def name(self) -> str:
        return name_of(self.path)


def name_of(path: str) -> str:
    """The path as the archive stores and shows it. To git it is bytes, in any encoding."""
    return file_name(os.fsencode(path))


def is_plain(path: str) -> bool:
    """Whether a commit could have a file of this name."""
    return "\0" not in path and {"", ".", ".."}.isdisjoint(path.split("/"))


def entry_at(git: Git, commit: str, name: str) -> Entry | None:
    if not is_plain(name):
        return None
    paths = {name}
    with suppress(UnicodeEncodeError):
        paths.add(os.fsdecode(name.encode("cp1252")))
    return next((entry for entry in _listed(git, commit, "--", *paths) if entry.path in paths), None)


def entries_in(git: Git, commit: str, folder: str) -> list[Entry]:
    return _listed(git, commit, *(("--", f"{folder}/") if folder else ()))


def lines_of(git: Git, file: Entry) -> list[str] | None:
    """None if it is not text."""
    return lines_in(git.read("cat-file", "blob", file.sha))


def lines_in(data: bytes) -> list[str] | None:
    """As git counts them. None if it is not text."""
    if b"\0" in data[:8000]:
        return None
    return [line.removesuffix("\r") for line in decode(data).removesuffix("\n").split("\n")] if data else []


def _listed(git: Git, *arguments: str) -> list[Entry]:
    lines = (line.split(b"\t", 1) for line in git.read("ls-tree", "--long", "-z", *arguments).split(b"\0") if line)
    rows = ((os.fsdecode(path), *facts.decode().split()) for facts, path in lines)
    return [Entry(path, kind, sha, int(size) if kind == "blob" else 0) for path, _, kind, sha, size in rows]
