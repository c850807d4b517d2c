"""Pages by cursor: the hundredth page costs what the first does, and new rows shift nothing."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from django.core.exceptions import BadRequest
from django.db.models import Q, QuerySet

from archive.queries.activity import with_threads
from archive.queries.states import mark_landed

PAGE_SIZE = 30
_CURSOR = re.compile(r"([0-9]{1,10})\.([0-9]{1,19})")


@dataclass(slots=True)
class Page:
    rows: list[Any]
    next_cursor: str | None
    is_first: bool


def newest_first(sources: list[QuerySet[Any]], cursor: str | None, size: int = PAGE_SIZE) -> Page:
    """Merges rows of several models by their `at`."""
    older = Q()
    if cursor:
        at, key = time_of(cursor), _read(cursor)[1]
        older = Q(at__lte=at) & (Q(at__lt=at) | Q(id__lt=key))
    rows: list[Any] = []
    for source in sources:
        # Once the page is full, only newer rows than its last can still get on it.
        wanted = older & Q(at__gte=rows[size].at) if len(rows) > size else older
        rows += source.filter(wanted).order_by("-at", "-id")[: size + 1]
        rows.sort(key=lambda row: (row.at, row.id), reverse=True)
    last = rows[size - 1] if len(rows) > size else None
    return Page(mark_landed(with_threads(rows[:size])), last and f"{int(last.at.timestamp())}.{last.id}", not cursor)


def time_of(cursor: str) -> datetime:
    return datetime.fromtimestamp(_read(cursor)[0], UTC)


def highest_first(threads: QuerySet[Any], cursor: str | None, size: int = PAGE_SIZE) -> Page:
    if cursor:
        threads = threads.filter(number__lt=_read(f"{cursor}.0")[0])
    rows = list(threads.order_by("-number")[: size + 1])
    return Page(mark_landed(rows[:size]), str(rows[size - 1].number) if len(rows) > size else None, not cursor)


def _read(cursor: str) -> tuple[int, int]:
    found = _CURSOR.fullmatch(cursor)
    if not found or int(found[2]) >= 2**63:
        raise BadRequest("That is not a cursor that this site gave out.")
    return int(found[1]), int(found[2])
