"""A page of items from many threads, each with the start of its text."""

from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest

from archive import activity
from archive.indexing import prose
from archive.models import Comment, Commit, Item
from archive.rendering.text import shown
from archive.views import paging
from archive.views.lookups import hides_bots
from search.highlight import Fragment, opening


@dataclass(slots=True)
class Entry:
    item: Item
    excerpt: list[Fragment]


def stream(request: HttpRequest, sources: activity.Sources) -> dict[str, Any]:
    """The context of `parts/stream.html`."""
    hide = hides_bots(request)
    page = paging.newest_first(
        [rows.filter(bot=False) if hide else rows for rows in sources], request.GET.get("before")
    )
    descriptions = activity.descriptions(page.rows)
    entries = [Entry(row, opening(shown(_text(descriptions.get(row.id, row))))) for row in page.rows]
    return {"page": page, "entries": entries, "hides_bots": hide}


def _text(item: Item) -> str:
    if isinstance(item, Comment) and not item.is_withheld:
        own, aside = prose.split_markdown(item.body, item.kind == Comment.Kind.DESCRIPTION)
        return prose.without_markup(own.strip() or aside)
    return item.description if isinstance(item, Commit) else ""
