"""A page of items from many threads, each with the start of its text."""

from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest

from archive.models import Item
from archive.queries import activity, paging, texts
from archive.queries.hits import READ_FOR_AN_EXCERPT, excerpt_of
from archive.web.forms import CursorForm, StreamForm
from search.highlight import Fragment


@dataclass(slots=True)
class Entry:
    item: Item
    excerpt: list[Fragment]


def page_of(request: HttpRequest, sources: activity.QuerySets) -> paging.Page:
    cursors = CursorForm.read(request.GET)
    return paging.newest_first(sources, cursors["before"], after=cursors["after"])


def stream(request: HttpRequest, sources: activity.QuerySets, extra_rows: int = 0) -> dict[str, Any]:
    """The context of `parts/stream.html`."""
    asked = StreamForm.read(request.GET)
    if asked["bots"]:
        sources = [rows.without_bots() for rows in sources]
    size = paging.PAGE_SIZE + extra_rows
    page = paging.newest_first([rows.without_texts() for rows in sources], asked["before"], size, asked["after"])
    texts.load_excerpts(page.rows, READ_FOR_AN_EXCERPT)
    comments = activity.comments_of_events(page.rows)
    entries = [Entry(row, excerpt_of(comments.get(row.id, row))) for row in page.rows]
    return {"page": page, "entries": entries, "hides_bots": asked["bots"]}
