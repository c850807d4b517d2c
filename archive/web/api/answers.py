"""What the API's routes share."""

from datetime import UTC, date, datetime, time
from typing import Annotated, Any

from django.http import HttpRequest
from ninja import Query

from archive.models.items import UNDATED
from archive.queries import paging, records
from archive.web.api import schemas
from archive.web.context import base_url
from archive.web.forms import PageForm

Json = dict[str, Any]
Limit = Annotated[int, Query(ge=1, le=100)]
Since = Annotated[datetime | date | None, Query(description="Only what happened from this day or time on.")]


def answers(schema: type, *statuses: int) -> dict[Any, Any]:
    return {200: schema, frozenset({400, *statuses}): schemas.Problem}


def record(request: HttpRequest, row: Any) -> Json:
    return records.public_record(row, base_url(request))


def page(request: HttpRequest, found: paging.Page) -> Json:
    return {"results": [record(request, row) for row in found.rows], "next_cursor": found.next_cursor}


def offset_of(cursor: str | None) -> int:
    """For the lists whose cursor is the number of rows before the page."""
    return int(PageForm.read({"page": cursor})["page"]) if cursor else 0


def start_of(since: datetime | date | None) -> datetime:
    """In UTC, unless it has a zone of its own."""
    if not isinstance(since, datetime):
        return datetime.combine(since or date(1970, 1, 1), time.min, UTC)
    return min(max(since.replace(tzinfo=since.tzinfo or UTC), UNDATED), datetime(9000, 1, 1, tzinfo=UTC)).astimezone(
        UTC
    )
