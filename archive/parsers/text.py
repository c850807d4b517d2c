"""Line handling that several formats share: outer blank lines, indentation and list footers."""

import re

from archive.parsers.observations import Fidelity

_EZMLM_LINE = re.compile(r"(?:To unsubscribe, e-?mail|For additional commands, e-?mail):", re.IGNORECASE)
_MAILMAN_FOOTER = re.compile(r"\n_{40,80}\n[^\n]{1,200} mailing list[^\n]{0,200}(?:\n[^\n]{0,200}){1,3}\Z")
# Archive pages wrap at 80 or 90 columns, but break earlier before a long word.
_WRAP_COLUMN = 76


def joined(lines: list[str]) -> str:
    """The lines as one text, without blank lines before it or white space after."""
    start = next((index for index, line in enumerate(lines) if line.strip()), len(lines))
    return "\n".join(lines[start:]).rstrip()


def indented_text(lines: list[str], width: int, fidelity: Fidelity) -> tuple[str, Fidelity]:
    """What a person wrote, from a notification that indents it. A copy that lost the indent was reflowed."""
    margin = " " * width
    if fidelity is not Fidelity.MAIL and any(line.strip() and not line.startswith(margin) for line in lines):
        fidelity, lines = Fidelity.REFLOWED, unwrapped(lines)
    return joined(unindented(lines, width)), fidelity


def unindented(lines: list[str], width: int) -> list[str]:
    margin = " " * width
    return [line[width:] if line.startswith(margin) else line if line.strip() else "" for line in lines]


def unwrapped(lines: list[str], starts: str = " ") -> list[str]:
    """Mends the lines that a page wrapped, in text whose real lines all begin with one of `starts`."""
    mended: list[list[str]] = []
    for line in lines:
        if line and line[0] not in starts and mended and (first := mended[-1][0]) and first[0] in starts:
            next_word = line.partition(" ")[0]
            if len(mended[-1][-1]) + len(next_word) >= _WRAP_COLUMN:
                mended[-1][-1] = mended[-1][-1].rstrip()
                mended[-1].append(line)
                continue
        mended.append([line])
    return [" ".join(pieces) for pieces in mended]


def without_list_footer(body: str) -> str:
    """Drops what the list server appended, which differs between the copies of one mail."""
    body = body.rstrip()
    head, tail = body[:-1000], body[-1000:]
    if found := _MAILMAN_FOOTER.search(tail):
        return (head + tail[: found.start()]).rstrip()
    lines = tail.split("\n")
    end = len(lines)
    while (start := _ezmlm_footer_start(lines, end)) is not None:
        end = start
    return (head + "\n".join(lines[:end])).rstrip()


def _ezmlm_footer_start(lines: list[str], end: int) -> int | None:
    while end and not lines[end - 1].strip():
        end -= 1
    start = end
    while start and _EZMLM_LINE.match(lines[start - 1]):
        start -= 1
    if start == end or not start:
        return None
    rule = lines[start - 1].strip()
    return start - 1 if rule.startswith("--") and not rule.strip("-") else start
