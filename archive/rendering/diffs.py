"""Hunks and diffs as numbered tables, and the difference between two wordings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from html import escape
from typing import NamedTuple

from django.utils.safestring import SafeString, mark_safe

from archive.rendering.code import Colourer, language_of
from archive.rendering.text import shown

# A review comment is about the last line of its hunk.
LINES_IN_VIEW = 6
_HEADER = re.compile(r"(@{2,9}) -([0-9]{1,9})\S* (?:-\S+ )*\+([0-9]{1,9})\S* @@")
_KINDS = {"+": "add", "-": "del"}
_MOST_WORDS_COMPARED = 1500


class Line(NamedTuple):
    kind: str
    old: int | str
    new: int | str
    marker: str
    text: str


@dataclass(slots=True)
class Hunk:
    folded_count: int
    folded: SafeString
    in_view: SafeString


def render_hunk(hunk: str, path: str, colourer: Colourer) -> Hunk:
    lines = list(_lines(shown(hunk), in_hunk=True))
    cut = len(lines) - LINES_IN_VIEW if len(lines) > LINES_IN_VIEW + 2 else 0
    return Hunk(cut, _table(lines[:cut], None, colourer), _table(lines[cut:], language_of(path), colourer))


def render_diff(diff: str, path: str, colourer: Colourer) -> SafeString:
    lines = list(_lines(shown(diff), in_hunk=False))
    # The file's heading is on the page already. Without a hunk, it is all there is to say.
    first = next((index for index, line in enumerate(lines) if line.kind == "range"), 1)
    return _table(lines[first:], language_of(path), colourer)


def line_counts(diff: str) -> tuple[int, int]:
    """Lines added and removed."""
    body = diff.partition("\n@@")[2]
    return body.count("\n+"), body.count("\n-")


def render_difference(before: str, after: str) -> SafeString:
    """Word by word, or line by line for long texts, since comparing takes quadratic time."""
    old, new = (re.findall(r"\S+\s*|\s+", shown(text)) for text in (before, after))
    if max(len(old), len(new)) > _MOST_WORDS_COMPARED:
        old, new = (shown(text).splitlines(keepends=True) for text in (before, after))
    if max(len(old), len(new)) > _MOST_WORDS_COMPARED:
        old, new = ["".join(old)], ["".join(new)]
    pieces = []
    for change, a, b, c, d in SequenceMatcher(
        None, [w.rstrip(" ") for w in old], [w.rstrip(" ") for w in new]
    ).get_opcodes():
        removed, added = escape("".join(old[a:b])), escape("".join(new[c:d]))
        if change == "equal":
            pieces.append(added)
        else:
            pieces += [f"<{tag}>{text}</{tag}>" for tag, text in (("del", removed), ("ins", added)) if text]
    return mark_safe("".join(pieces))


def _lines(diff: str, in_hunk: bool) -> Iterator[Line]:
    old = new = None
    for text in diff.split("\n"):
        if header := _HEADER.match(text):
            old, new, in_hunk = int(header[2]), int(header[3]), True
            yield Line("range", "", "", "", text)
        elif not in_hunk or text[:1] not in " +-":
            yield Line("note" if text.startswith("\\") or not in_hunk else "same", "", "", "", text)
        else:
            marker = text[:1]
            has_old, has_new = marker != "+" and bool(old), marker != "-" and bool(new)
            yield Line(
                _KINDS.get(marker, "same"),
                old or "" if has_old else "",
                new or "" if has_new else "",
                marker,
                text[1:],
            )
            old, new = old and old + has_old, new and new + has_new


def _table(lines: list[Line], language: str | None, colourer: Colourer) -> SafeString:
    """Built here, not in a template, because a commit can have ten thousand rows."""
    code = [line.text if line.kind not in ("range", "note") else "" for line in lines]
    rows = (
        f'<tr class="{line.kind}"><td>{line.old}</td><td>{line.new}</td><td>{line.marker}</td>'
        f"<td>{html or escape(line.text)}</td></tr>"
        for line, html in zip(lines, colourer.lines(code, language), strict=True)
    )
    return mark_safe(f'<table class="diff">{"".join(rows)}</table>' if lines else "")
