"""Pages by cursor: the hundredth page costs what the first does, and new rows shift nothing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from operator import attrgetter
from typing import Any, NamedTuple

from django.core.exceptions import BadRequest
from django.db.models import Q, QuerySet

from archive.queries.activity import with_threads

PAGE_SIZE = 30
_CURSOR = re.compile(r"([0-9]{1,10})\.([0-9]{1,19})")


class Sorting(NamedTuple):
    column: str
    # Tells rows with the same value apart.
    tie: str
    descending: bool = True
    is_time: bool = False

    def cursor_of(self, row: Any) -> str:
        value = getattr(row, self.column)
        value = int(value.timestamp()) if self.is_time else value
        return str(value) if self.column == self.tie else f"{value}.{getattr(row, self.tie)}"


BY_NUMBER = Sorting("number", "number")


@dataclass(slots=True)
class Page:
    rows: list[Any]
    next_cursor: str | None
    is_first: bool
    # To be passed as `after`, for the page before this one.
    previous_cursor: str | None = None


def newest_first(
    sources: Sequence[QuerySet[Any]], cursor: str | None, size: int = PAGE_SIZE, after: str | None = None
) -> Page:
    """Merges rows of several models by their `at`."""
    page = _page(sources, Sorting("at", "id", is_time=True), cursor, size, after)
    with_threads(page.rows)
    return page


def time_of(cursor: str) -> datetime:
    return datetime.fromtimestamp(_read(cursor)[0], UTC)


def in_order(
    rows: QuerySet[Any], sorting: Sorting, cursor: str | None, size: int = PAGE_SIZE, after: str | None = None
) -> Page:
    return _page([rows], sorting, cursor, size, after)


def _page(sources: Sequence[QuerySet[Any]], sorting: Sorting, cursor: str | None, size: int, after: str | None) -> Page:
    if after:
        rows = _rows(sources, sorting._replace(descending=not sorting.descending), after, size + 1)
        if len(rows) <= size:
            return _page(sources, sorting, None, size, None)
        rows = rows[:size][::-1]
        return Page(rows, sorting.cursor_of(rows[-1]), False, sorting.cursor_of(rows[0]))
    rows = _rows(sources, sorting, cursor, size + 1)
    following = sorting.cursor_of(rows[size - 1]) if len(rows) > size else None
    return Page(
        rows[:size], following, not cursor, (sorting.cursor_of(rows[0]) if rows else cursor) if cursor else None
    )


def _rows(sources: Sequence[QuerySet[Any]], sorting: Sorting, cursor: str | None, count: int) -> list[Any]:
    column, tie, descending, is_time = sorting
    beyond, within, sign = ("lt", "gte", "-") if descending else ("gt", "lte", "")
    later = Q()
    if cursor:
        value, key = _read(f"{cursor}.{cursor}" if column == tie else cursor)
        start = datetime.fromtimestamp(value, UTC) if is_time else value
        later = Q((f"{column}__{beyond}e", start)) & (Q((f"{column}__{beyond}", start)) | Q((f"{tie}__{beyond}", key)))
    rows: list[Any] = []
    for source in sources:
        # Once the page is full, only rows that come before its last can still get on it.
        wanted = later & Q((f"{column}__{within}", getattr(rows[count - 1], column))) if len(rows) >= count else later
        rows += source.filter(wanted).order_by(*dict.fromkeys((sign + column, sign + tie)))[:count]
        rows.sort(key=attrgetter(column, tie), reverse=descending)
    return rows[:count]


def _read(cursor: str) -> tuple[int, int]:
    found = _CURSOR.fullmatch(cursor)
    if not found or int(found[2]) >= 2**63:
        raise BadRequest("That is not a cursor that this site gave out.")
    return int(found[1]), int(found[2])
