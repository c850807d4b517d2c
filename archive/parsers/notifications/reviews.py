"""Splits the text of a review mail into its summary and its comments."""

import re
from typing import NamedTuple

from archive.parsers import text
from archive.parsers.github import place_of
from archive.parsers.notifications.parts import PlaceUnderReview

# Only a hunk's first line is quoted. A person's quotation goes on with `>`, or has one line of prose.
_HUNK = re.compile(r"(?:\A|\n\n)> ((?:@@ |[ +-])[^\n]*(?:\n[ +\\-][^\n]*)+|(?:@@ -|\+)[^\n]*)(?=\n\n)")
_FILE_LINE = re.compile(r"In .{1,500} <https://github\.com/\S{1,300}>:")


class Remark(NamedTuple):
    anchor: str | None
    path: str | None
    hunk: str
    body: str


def split(content: str, places: list[PlaceUnderReview] | None) -> tuple[str, list[Remark]]:
    """Without the HTML part there are no `places`, and so the comments have no path and no anchor."""
    found = _at_places(content, places) if places is not None else None
    if found is None:
        found = [(hunk.start(), hunk.end(), Remark(None, None, hunk[1], "")) for hunk in _HUNK.finditer(content)]
    starts = [*(start for start, _, _ in found), len(content)]
    remarks = [
        remark._replace(body=_own_words(content[end:following]))
        for (_, end, remark), following in zip(found, starts[1:], strict=True)
    ]
    return _own_words(content[: starts[0]]), remarks


def _own_words(piece: str) -> str:
    """The text of a mail that has only HTML names each file before its hunk."""
    before, _, last = piece.rstrip().rpartition("\n")
    return text.trimmed(before if _FILE_LINE.fullmatch(last) else piece)


def _at_places(content: str, places: list[PlaceUnderReview]) -> list[tuple[int, int, Remark]] | None:
    """Where each hunk of the HTML starts and ends in the text. Servers may have changed the white space in either."""
    lines = content.split("\n")
    bare = "\n" + "".join(f"{''.join(line.split())}\n" for line in lines)
    offsets = [0]
    for line in lines:
        offsets.append(offsets[-1] + len(line) + 1)
    found, position, number = [], 0, 0
    for place in places:
        hunk = place.hunk.rstrip("\n")
        wanted = "\n" + "".join(f"{''.join(line.split())}\n" for line in hunk.split("\n"))
        if (start := bare.find(wanted, position)) < 0:
            return None
        first = number + bare.count("\n", position, start)
        position, number = start + len(wanted) - 1, first + hunk.count("\n") + 1
        link = place_of(place.url)
        remark = Remark(link.anchor if link else None, place.path, hunk.removeprefix("> "), "")
        found.append((offsets[first], offsets[number], remark))
    return found
