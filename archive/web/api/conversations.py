"""Timelines a page at a time, mailing lists and their threads."""

from collections.abc import Sequence
from typing import Annotated

from django.http import HttpRequest
from ninja import Path, Query, Router

from archive.models import Item, MailingList
from archive.queries import activity, conversation, texts
from archive.rendering.transcript import shown_by_name
from archive.reversing import page_url
from archive.web.api import schemas
from archive.web.api.answers import Json, Limit, Since, answers, offset_of, record, start_of
from archive.web.context import base_url
from archive.web.lookups import list_at, mail_thread_at, repository_named, thread_in

router = Router()


@router.get(
    "/repos/{owner}/{name}/threads/{int:number}/timeline",
    response=answers(schemas.TimelinePage, 404),
    summary="A thread's timeline, a page at a time",
)
def timeline(
    request: HttpRequest, owner: str, name: str, number: int, cursor: str = "", limit: Limit = 30, since: Since = None
) -> Json:
    items = conversation.outline_of(thread_in(repository_named(f"{owner}/{name}"), number)).items
    return _page_of(request, items, cursor, limit, since)


@router.get("/lists", response=answers(schemas.ListPage), summary="Mailing lists")
def lists(request: HttpRequest, cursor: str = "", limit: Limit = 30) -> Json:
    rows = sorted(row for row in MailingList.objects.values_list("address", "count") if row[0] > cursor)
    return {
        "results": [
            {"address": address, "url": base_url(request) + page_url("list", address), "items": count}
            for address, count in rows[:limit]
        ],
        "next_cursor": rows[limit - 1][0] if len(rows) > limit else None,
    }


@router.get(
    "/lists/{address}/threads",
    response=answers(schemas.ConversationPage, 404),
    summary="The conversations on a list, the last active first",
)
def list_threads(request: HttpRequest, address: str, cursor: str = "", limit: Limit = 30, since: Since = None) -> Json:
    offset = offset_of(cursor)
    ids = list_at(address).latest_conversation_ids(offset + limit + 1, start_of(since))
    rows = activity.conversations(ids[offset : offset + limit])
    following = str(offset + limit) if len(ids) > offset + limit else None
    return {"results": [record(request, row) for row in rows], "next_cursor": following}


@router.get("/mail/{hex_id}", response=answers(schemas.MailThreadDetail, 404), summary="A mail thread with its mail")
def mail_thread(
    request: HttpRequest,
    hex_id: Annotated[str, Path(pattern=r"^[0-7][0-9a-f]{15}$")],
    cursor: str = "",
    limit: Limit = 30,
    since: Since = None,
) -> Json:
    thread = mail_thread_at(hex_id)
    return record(request, thread) | _page_of(
        request, thread.mails.with_sizes().in_reading_order(), cursor, limit, since
    )


@router.get("/show", response=answers(schemas.Shown, 404), summary="A conversation as Markdown")
def show(request: HttpRequest, target: str, page: Annotated[int | None, Query(ge=1)] = None) -> Json:
    """`target` is anything that the search box jumps to, such as `apache/ant#145`."""
    return shown_by_name(target, page, base_url(request))


def _page_of(request: HttpRequest, items: Sequence[Item], cursor: str, limit: int, since: Since) -> Json:
    offset, start = offset_of(cursor), start_of(since)
    items = [item for item in items if item.at >= start]
    following = str(offset + limit) if len(items) > offset + limit else None
    texts.load_texts(items := items[offset : offset + limit])
    return {"results": [record(request, item) for item in items], "next_cursor": following}
