"""`git log` entries, as push mails and the mirror mailer's openings print them."""

import re
from collections.abc import Iterator

from archive.parsers import text
from archive.parsers.dates import read_date
from archive.parsers.mail.headers import split_sender, whole_address
from archive.parsers.observations import CommitSeen, Moment

ENTRY = re.compile(r"commit ([0-9a-f]{40})\b")
_FIELD = re.compile(r"(Merge|Author|AuthorDate|Date|Commit|CommitDate):(.*)")


def commits(lines: list[str]) -> Iterator[CommitSeen]:
    starts = [index for index, line in enumerate(lines) if ENTRY.match(line)]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        yield entry(lines[start:end])[0]


def entry(lines: list[str]) -> tuple[CommitSeen, list[str]]:
    """The commit whose `commit SHA` line comes first in `lines`, and the lines after its message."""
    fields: dict[str, str] = {}
    start = 1
    while start < len(lines) and (found := _FIELD.match(lines[start])):
        fields[found[1]] = found[2].strip()
        start += 1
    first = next((line for line in lines[start:] if line.strip()), "")
    has_indent = first.startswith("    ")
    end = start
    while end < len(lines) and not _ends_message(lines[end], has_indent):
        end += 1
    authored = read_date(fields.get("AuthorDate") or fields.get("Date", ""))
    commit = CommitSeen(
        sha=lines[0][7:47],
        author=name_of(fields.get("Author", "")),
        address=whole_address(split_sender(fields.get("Author", ""))[1]),
        authored=Moment(authored) if authored else None,
        message=text.joined(text.unindented(text.unwrapped(lines[start:end]), 4)),
    )
    return commit, lines[end:]


def name_of(identity: str) -> str | None:
    """The name in `Name <address>`."""
    name = identity.rpartition("<")[0].strip() if "<" in identity else split_sender(identity)[0]
    return name[:200] or None


def _ends_message(line: str, has_indent: bool) -> bool:
    if line.rstrip() in ("---", "----", "--") or line.startswith(("diff --git ", "diff --cc ")):
        return True
    # A merge has no `---`: its diffstat follows at once, indented by one space.
    return has_indent and line.startswith(" ") and not line.startswith("    ") and bool(line.strip())
