"""The order of a thread's items, when some of them have no date."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from datetime import datetime
from typing import TypeVar

from archive.fold.copies import LONG_AGO, NEVER
from archive.models import Comment, Event, Item

I = TypeVar("I", bound=Item)  # noqa: E741

_ID = re.compile(r"([a-z_]+?)[-_]r?([0-9]+)(?:-([0-9]+)-[0-9a-f]{4})?")
_ENDINGS = ("closed", "merged")


def in_order(items: Iterable[I]) -> list[I]:
    """GitHub's ids rise with time, so an undated comment goes after the dated one with the next lower id."""
    items = list(items)
    ids = {id(item): _github_id(item) for item in items}
    dated: dict[str, list[tuple[tuple[int, int], datetime]]] = {}
    for item in items:
        family, number = ids[id(item)]
        if family and item.is_placed:
            dated.setdefault(family, []).append((number, item.at))
    for known in dated.values():
        known.sort()
    talk = [item.at for item in items if item.is_placed and not _is_ending(item)]
    # With nothing to go by, a comment comes after the other talk and before the thread's end.
    fallback = max(talk, default=LONG_AGO)

    def position(item: Item) -> tuple[object, ...]:
        family, number = ids[id(item)]
        at = item.at
        if not item.is_placed:
            at = NEVER if _is_ending(item) else fallback
            if known := dated.get(family):
                before = bisect_left(known, (number,))
                at = known[before - 1][1] if before else known[0][1]
        opening = item.key in ("opened", "description")
        rank = 1 if isinstance(item, Comment) else 0 if item.key == "opened" else 2
        return not opening, LONG_AGO if opening else at, rank, family, number, item.key

    return sorted(items, key=position)


def _is_ending(item: Item) -> bool:
    return isinstance(item, Event) and item.kind in _ENDINGS


def _github_id(item: Item) -> tuple[str, tuple[int, int]]:
    found = _ID.fullmatch(item.key) if isinstance(item, Comment) and not item.key.startswith("comment-") else None
    return (found[1], (int(found[2]), int(found[3] or 0))) if found else ("", (0, 0))
