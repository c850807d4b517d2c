"""Questions about a file and its lines."""

from django.http import HttpRequest
from ninja import Body, Router

from archive.queries import paging
from archive.web import throttle
from archive.web.api import schemas
from archive.web.api.answers import Json, Limit, Since, answers, page, start_of
from archive.web.context import base_url
from archive.web.lookups import repository_named
from archive.web.views.paths import history_at
from archive.why.answer import answer, as_record
from archive.why.question import Question

router = Router()


@router.post("/why", response=answers(schemas.Why, 404, 429), summary="The pull requests and reviews behind some lines")
def why(request: HttpRequest, question: Body[Question]) -> Json:
    """It changes nothing. `gitbox-archive why --server` works the question out from a checkout."""
    throttle.count_search(request)
    return as_record(answer(question), base_url(request))


@router.get(
    "/repos/{owner}/{name}/history/{path:path}",
    response=answers(schemas.TimelinePage, 404, 429),
    summary="Reviews and commits on a file or folder, the newest first",
)
def history(
    request: HttpRequest,
    owner: str,
    name: str,
    path: str,
    line: str = "",
    text: str = "",
    cursor: str | None = None,
    limit: Limit = 30,
    since: Since = None,
) -> Json:
    """`line` is a number or two, as lines were numbered at the time. `text` is a piece of a line."""
    found = history_at(request, repository_named(f"{owner}/{name}"), path)
    sources = found.sources(paging.time_of(cursor) if cursor else None)
    rows = paging.newest_first([own.since(start_of(since)) for own in sources], cursor, limit)
    rows.next_cursor = rows.next_cursor or found.cursor_to_go_on
    return page(request, rows)
