import json
import re
from typing import Annotated, Any, Literal

import pydantic
from django.core.exceptions import BadRequest, RequestDataTooBig
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import path
from ninja import NinjaAPI, Query
from ninja.errors import HttpError, ValidationError

from archive.models import Repository
from archive.parsers.charsets import decode
from archive.queries import activity, addresses, paging, records, results, thread_lists
from archive.queries.conversation import gather
from archive.queries.counts import Counts
from archive.queries.repositories import by_name
from archive.web import errors, throttle
from archive.web.api import schemas
from archive.web.context import base_url
from archive.web.lookups import repository_named, thread_in
from archive.web.parameters import page_number
from search.errors import QueryError, SearchError
from search.finder import DEEPEST_RESULT

Json = dict[str, Any]
Limit = Annotated[int, Query(ge=1, le=100)]

api = NinjaAPI(title="GitBox Archive", version="1", description="Read-only. See docs/api.md.", docs_url=None)


def _answers(schema: type, *statuses: int) -> dict[Any, Any]:
    return {200: schema, frozenset({400, *statuses}): schemas.Problem}


@api.get("/", summary="Where everything is")
def index(request: HttpRequest) -> dict[str, str]:
    names = {"openapi": "openapi.json", "search": "search?q={query}", "repositories": "repos"}
    return {name: f"{base_url(request)}/api/{rest}" for name, rest in names.items()}


@api.get("/search", response=_answers(schemas.SearchPage, 429, 503), summary="One result for each conversation")
def search(
    request: HttpRequest, q: str, cursor: str | None = None, limit: Limit = 20, match: Literal["all", "best"] = "all"
) -> Json:
    throttle.count_search(request)
    offset = page_number(cursor) if cursor else 0
    found = results.search_or_jump(q, offset, min(limit, max(DEEPEST_RESULT - offset, 1)), close=match == "best")
    more = found.has_more and offset + limit < DEEPEST_RESULT
    return records.search_record(found, base_url(request)) | {"next_cursor": str(offset + limit) if more else None}


@api.post(
    "/search",
    response=_answers(schemas.SearchPage, 429, 503),
    summary="The same, for a paste that is too long for an address",
    openapi_extra={
        "requestBody": {
            "content": {
                "application/json": {"schema": schemas.SearchIn.model_json_schema()},
                "application/x-www-form-urlencoded": {"schema": schemas.SearchIn.model_json_schema()},
                "text/plain": {"schema": {"type": "string"}},
            }
        }
    },
)
def search_paste(request: HttpRequest) -> Json:
    try:
        asked = schemas.SearchIn.model_validate(request.GET.dict() | _fields_of_body(request))
    except pydantic.ValidationError as error:
        raise ValidationError([dict(fault) for fault in error.errors()]) from error
    return search(request, asked.q, asked.cursor, asked.limit, asked.match)


def _fields_of_body(request: HttpRequest) -> Json:
    """A body that is neither JSON nor a form with a `q` is the paste itself, whatever it calls itself."""
    if request.content_type == "application/json":
        try:
            return dict(json.loads(request.body))
        except (ValueError, TypeError, RecursionError) as error:
            raise BadRequest("The body is not a JSON object.") from error
    if request.content_type == "multipart/form-data" or re.match(rb"(?:\w+=[^&\s]*&)*q=\S*\Z", request.body):
        return request.POST.dict()
    return {"q": decode(request.body, request.encoding)}


@api.get("/repos", response=_answers(schemas.RepositoryPage), summary="Repositories, by name")
def repositories(request: HttpRequest, cursor: str = "", limit: Limit = 30) -> Json:
    rows = [row for row in by_name() if row.name > cursor]
    counts = Counts.of_each(rows[:limit])
    return {
        "results": [_repository(request, row, counts[row.id]) for row in rows[:limit]],
        "next_cursor": rows[limit - 1].name if len(rows) > limit else None,
    }


@api.get("/repos/{owner}/{name}", response=_answers(schemas.RepositoryOut, 404), summary="A repository")
def repository(request: HttpRequest, owner: str, name: str) -> Json:
    found = repository_named(f"{owner}/{name}")
    return _repository(request, found, Counts.of(found))


@api.get(
    "/repos/{owner}/{name}/threads",
    response=_answers(schemas.ThreadPage, 404),
    summary="Threads, highest number first",
)
def threads(
    request: HttpRequest,
    owner: str,
    name: str,
    kind: Literal["pull", "issue", "discussion"] | None = None,
    state: Literal["open", "closed", "merged", "unknown", "landed"] | None = None,
    cursor: str | None = None,
    limit: Limit = 30,
    q: str = "",
) -> Json:
    """`q` takes the filters on a thread itself, such as `label:bug`, and `sort:`."""
    try:
        listed = thread_lists.listed(repository_named(f"{owner}/{name}"), kind, q)
    except thread_lists.NeedsSearchError as error:
        raise BadRequest("Here q takes only the filters on a thread itself. For others, use /api/search.") from error
    return _page(request, listed.page(state, cursor, limit))


@api.get(
    "/repos/{owner}/{name}/threads/{int:number}",
    response=_answers(schemas.ThreadDetail, 404),
    summary="A thread with its timeline",
)
def thread(request: HttpRequest, owner: str, name: str, number: int) -> Json:
    found = thread_in(repository_named(f"{owner}/{name}"), number)
    timeline = [_record(request, item) for item in gather(found).items]
    return _record(request, found) | {"timeline": timeline}


@api.get(
    "/repos/{owner}/{name}/commits",
    response=_answers(schemas.CommitPage, 404),
    summary="Commits, newest first",
)
def commits(request: HttpRequest, owner: str, name: str, cursor: str | None = None, limit: Limit = 30) -> Json:
    sources = activity.in_repository(repository_named(f"{owner}/{name}"), "commits")
    return _page(request, paging.newest_first(sources, cursor, limit))


@api.get(
    "/repos/{owner}/{name}/commits/{sha}",
    response=_answers(schemas.CommitDetail, 404),
    summary="A commit with its diff",
)
def commit(request: HttpRequest, owner: str, name: str, sha: str) -> Json:
    found = addresses.commits_in(repository_named(f"{owner}/{name}"), sha)
    if not found:
        raise Http404
    if len(found) > 1:
        raise HttpError(400, "Several commits begin with these digits. Give more of them.")
    return _record(request, found[0]) | {"diff": records.diff_of(found[0])}


def _repository(request: HttpRequest, row: Repository, counts: Counts) -> Json:
    totals = {f"{kind}s": counts[kind] for kind in ("pull", "issue", "discussion", "commit")}
    return {"name": row.name, "url": base_url(request) + row.get_absolute_url(), **totals}


def _page(request: HttpRequest, page: paging.Page) -> Json:
    return {"results": [_record(request, row) for row in page.rows], "next_cursor": page.next_cursor}


def _record(request: HttpRequest, row: Any) -> Json:
    return records.public_record(row, base_url(request))


def _refuse(request: HttpRequest, error: Any) -> HttpResponse:
    if isinstance(error, throttle.ThrottledError):
        return errors.throttled(request, error)
    if isinstance(error, RequestDataTooBig):
        return errors.bad_request(request, error)
    if isinstance(error, ValidationError):
        return errors.refusal(request, 400, "; ".join(f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors))
    return errors.refusal(request, 400 if isinstance(error, QueryError | BadRequest) else 503, str(error))


for kind in (SearchError, BadRequest, RequestDataTooBig, ValidationError, throttle.ThrottledError):
    api.add_exception_handler(kind, _refuse)

urlpatterns = [path("", api.urls)]
