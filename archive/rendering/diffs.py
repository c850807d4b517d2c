"""Hunks and diffs as numbered tables, and the difference between two wordings."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from html import escape
from itertools import pairwise

from django.utils.safestring import SafeString, mark_safe

from archive.rendering.budget import Budget
from archive.rendering.code import Colourer, language_of
from archive.text.comparing import BoundedMatcher
from archive.text.display import end_of, shown

# A review comment is about the last line of its hunk.
LINES_IN_VIEW = 6
_HEADER = re.compile(r"(@{2,9}) -([0-9]{1,9})\S* (?:-\S+ )*\+([0-9]{1,9})\S* @@")
_RANGE = '<tr class="range">'
_MOST_WORDS_COMPARED = 1500
# What is still shown of a hunk when its page has no more room.
_SHORTEST_END = 300
# Splitting a text into words costs this many times as much as showing it.
_COST_OF_SPLITTING = 4

# A row's HTML up to its last cell, the text of that cell, and whether it is code.
Line = tuple[str, str, bool]


@dataclass(slots=True)
class Hunk:
    folded_count: int
    folded: SafeString
    in_view: SafeString
    is_cut: bool


def render_hunk(hunk: str, path: str, budget: Budget) -> Hunk:
    text = hunk if budget.diffs.take_for(hunk) else "\n".join(end_of(hunk, _SHORTEST_END).split("\n")[-LINES_IN_VIEW:])
    lines = list(_lines(shown(text), in_hunk=True))
    cut = len(lines) - LINES_IN_VIEW if len(lines) > LINES_IN_VIEW + 2 else 0
    folded = _table(lines[:cut], None, budget.colourer)
    return Hunk(cut, folded, _table(lines[cut:], language_of(path), budget.colourer), is_cut=len(text) < len(hunk))


def render_diff(diff: str, path: str, budget: Budget) -> SafeString | None:
    """None if the page has no room for it."""
    pieces = render_diff_in_pieces(diff, path, budget, ())
    return pieces[0] if pieces else None


def render_diff_in_pieces(diff: str, path: str, budget: Budget, ends: Iterable[int]) -> list[SafeString]:
    """A table up to each of these lines, and one for the rest. Empty if the page has no room for them."""
    if not budget.diffs.take_for(diff):
        return []
    # A carriage return must not become a line of its own, or the later ones would get other numbers.
    lines = list(_lines(shown(diff.replace("\r\n", "\n").removesuffix("\r").replace("\r", "␍")), in_hunk=False))
    # The file's heading is on the page already. Without a hunk, it is all there is to say.
    first = next((index for index, (start, _, _) in enumerate(lines) if start.startswith(_RANGE)), 1)
    bounds = pairwise([first, *(end + 1 for end in sorted(ends)), len(lines)])
    return [_table(lines[start:end], language_of(path), budget.colourer) for start, end in bounds]


def line_counts(diff: str) -> tuple[int, int]:
    """Lines added and removed."""
    body = diff.partition("\n@@")[2]
    return body.count("\n+"), body.count("\n-")


def render_difference(before: str, after: str, budget: Budget) -> SafeString | None:
    """Word by word, or line by line for long texts. None if the page has no room for it."""
    if not all(budget.diffs.take_for(text, times=_COST_OF_SPLITTING) for text in (before, after)):
        return None
    before, after = shown(before), shown(after)
    old, new = (re.findall(r"\S+\s*|\s+", text) for text in (before, after))
    if max(len(old), len(new)) > _MOST_WORDS_COMPARED:
        old, new = (text.splitlines(keepends=True) for text in (before, after))
    if max(len(old), len(new)) > _MOST_WORDS_COMPARED:
        old, new = ["".join(old)], ["".join(new)]
    pieces = []
    matcher = BoundedMatcher([w.rstrip(" ") for w in old], [w.rstrip(" ") for w in new], budget.comparisons)
    for change, a, b, c, d in matcher.get_opcodes():
        removed, added = escape("".join(old[a:b])), escape("".join(new[c:d]))
        if change == "equal":
            pieces.append(added)
        else:
            pieces += [f"<{tag}>{text}</{tag}>" for tag, text in (("del", removed), ("ins", added)) if text]
    return mark_safe("".join(pieces))


def _lines(diff: str, in_hunk: bool) -> Iterator[Line]:
    """Built here, not in a template, because a page can have ten thousand rows."""
    old = new = 0
    for text in diff.split("\n"):
        marker = text[:1]
        if marker == "@" and (header := _HEADER.match(text)):
            old, new, in_hunk = int(header[2]), int(header[3]), True
            yield f"{_RANGE}<td></td><td></td><td></td>", text, False
        elif not in_hunk or marker == "\\":
            yield '<tr class="note"><td></td><td></td><td></td>', text, False
        elif marker == "+":
            yield f'<tr class="add"><td></td><td>{new or ""}</td><td>+</td>', text[1:], True
            new = new and new + 1
        elif marker == "-":
            yield f'<tr class="del"><td>{old or ""}</td><td></td><td>-</td>', text[1:], True
            old = old and old + 1
        elif marker in " ":
            yield f'<tr class="same"><td>{old or ""}</td><td>{new or ""}</td><td>{marker}</td>', text[1:], True
            old, new = old and old + 1, new and new + 1
        else:
            yield '<tr class="same"><td></td><td></td><td></td>', text, True


def _table(lines: list[Line], language: str | None, colourer: Colourer) -> SafeString:
    code = colourer.lines([text if is_code else "" for _, text, is_code in lines], language)
    rows = [
        f"{start}<td>{html if is_code else escape(text)}</td></tr>"
        for (start, text, is_code), html in zip(lines, code, strict=False)
    ]
    return mark_safe(f'<table class="diff">{"".join(rows)}</table>' if lines else "")
