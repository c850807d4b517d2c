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
from archive.why.answer import answer
from archive.why.archived import ask_the_archive
from archive.why.diff_answer import answer_diff
from archive.why.places import Place
from archive.why.question import DiffQuestion, Question
from archive.why.records import record_of, record_of_diff

router = Router()


@router.post("/why", response=answers(schemas.Why, 404, 429), summary="The pull requests and reviews behind some lines")
def why(request: HttpRequest, question: Body[Question]) -> Json:
    """It changes nothing. `gitbox-archive why --server` works the question out from a checkout."""
    throttle.count_search(request)
    return record_of(answer(question), base_url(request))


@router.get("/why/lines", response=answers(schemas.WhyOfLines, 404, 429, 503), summary="The same, without a checkout")
def why_lines(request: HttpRequest, place: str, repo: str = "", ref: str = "") -> Json:
    """`place` is FILE:LINE, FILE:LINE-LINE or FILE:FUNCTION. `ref` is a tag or a commit, if not the default branch."""
    throttle.count_blame(request)
    asked = ask_the_archive(Place.read(place), repo, ref)
    return asked.completed(record_of(answer(asked.question), base_url(request)))


@router.post("/why/diff", response=answers(schemas.WhyOfDiff, 404, 429, 503), summary="The same, for a whole change")
def why_diff(request: HttpRequest, question: Body[DiffQuestion]) -> Json:
    """It changes nothing. `gitbox-archive why --diff --server` works the question out from a diff."""
    throttle.count_blame(request)
    return record_of_diff(answer_diff(question), base_url(request))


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
