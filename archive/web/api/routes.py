import json
import re
from typing import Any, Literal

import pydantic
from django.core import exceptions
from django.core.exceptions import BadRequest, RequestDataTooBig
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import path, reverse
from ninja import NinjaAPI
from ninja.errors import HttpError, ValidationError

from archive.git.program import GitError
from archive.jumps.searching import search_or_jump
from archive.models import Repository
from archive.parsers.charsets import decode
from archive.queries import activity, matches, paging, records, results, thread_lists
from archive.queries.conversation import gather
from archive.queries.counts import Counts
from archive.text.display import is_masking, masked
from archive.web import errors, throttle
from archive.web.api import code, conversations, schemas
from archive.web.api.answers import Json, Limit, Since, answers, offset_of, page, record, start_of
from archive.web.context import base_url
from archive.web.lookups import repository_named, thread_in
from archive.why.places import WrongPlaceError
from search import syntax
from search.errors import QueryError, SearchError
from search.pipeline import DEEPEST_RESULT
from search.session import MOST_MATCHES

api = NinjaAPI(
    title="GitBox Archive", version="1", description="Read-only. See docs/api.md.", docs_url=None, urls_namespace="api"
)


@api.get("/", summary="Where everything is")
def index(request: HttpRequest) -> dict[str, str]:
    names = {"openapi": "openapi.json", "search": "search?q={query}", "repositories": "repos", "lists": "lists"}
    return {name: f"{base_url(request)}{reverse('api:index')}{rest}" for name, rest in names.items()}


@api.get("/search", response=answers(schemas.SearchPage, 429, 503), summary="One result for each conversation")
def search(
    request: HttpRequest, q: str, cursor: str | None = None, limit: Limit = 20, match: Literal["all", "best"] = "all"
) -> Json:
    throttle.count_search(request)
    offset = offset_of(cursor)
    found = search_or_jump(q, offset, min(limit, max(DEEPEST_RESULT - offset, 1)), close=match == "best")
    more = found.has_more and offset + limit < DEEPEST_RESULT
    return records.search_record(found, base_url(request)) | {"next_cursor": str(offset + limit) if more else None}


@api.post(
    "/search",
    response=answers(schemas.SearchPage, 429, 503),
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


@api.get("/items", response=answers(schemas.ItemPage, 429, 503), summary="Every matching item, the newest first")
def items(request: HttpRequest, q: str, cursor: str | None = None, limit: Limit = 30, since: Since = None) -> Json:
    throttle.count_search(request)
    offset = min(offset_of(cursor), MOST_MATCHES)
    query = syntax.narrowed(results.as_query(q), f"created:>={start_of(since):%Y-%m-%dT%H:%M:%S}") if since else q
    found = matches.first_matches(query, offset + limit)
    return {
        "total": found.total,
        "exact": found.exact,
        "results": [record(request, row) for row in matches.rows(found.keys[offset:])],
        "next_cursor": str(offset + limit) if offset + limit < min(found.total, MOST_MATCHES) else None,
    }


@api.get("/repos", response=answers(schemas.RepositoryPage), summary="Repositories, by name")
def repositories(request: HttpRequest, cursor: str = "", limit: Limit = 30) -> Json:
    rows = [row for row in Repository.objects.sorted_by_name() if row.name > cursor]
    counts = Counts.of_each(rows[:limit])
    return {
        "results": [_repository(request, row, counts[row.id]) for row in rows[:limit]],
        "next_cursor": rows[limit - 1].name if len(rows) > limit else None,
    }


@api.get("/repos/{owner}/{name}", response=answers(schemas.RepositoryOut, 404), summary="A repository")
def repository(request: HttpRequest, owner: str, name: str) -> Json:
    found = repository_named(f"{owner}/{name}")
    return _repository(request, found, Counts.of(found))


@api.get(
    "/repos/{owner}/{name}/threads",
    response=answers(schemas.ThreadPage, 404),
    summary="Threads, highest number first",
)
def threads(
    request: HttpRequest,
    owner: str,
    name: str,
    kind: Literal["pull", "issue", "discussion", "ticket"] | None = None,
    state: Literal["open", "closed", "merged", "unknown", "landed"] | None = None,
    cursor: str | None = None,
    limit: Limit = 30,
    q: str = "",
    since: Since = None,
) -> Json:
    """`q` takes the filters on a thread itself, such as `label:bug`, and `sort:`."""
    try:
        listed = thread_lists.listed(repository_named(f"{owner}/{name}"), kind, q)
    except thread_lists.NeedsSearchError as error:
        raise BadRequest("Here q takes only the filters on a thread itself. For others, use /api/search.") from error
    listed.rows = listed.rows.filter(at__gte=start_of(since))
    return page(request, listed.page(state, cursor, limit))


@api.get(
    "/repos/{owner}/{name}/threads/{int:number}",
    response=answers(schemas.ThreadDetail, 404, 429, 503),
    summary="A thread with its timeline",
)
def thread(request: HttpRequest, owner: str, name: str, number: int) -> Json:
    found = thread_in(repository_named(f"{owner}/{name}"), number)
    throttle.charge_download(request, rows=found.comment_count)
    timeline = [record(request, item) for item in gather(found).items]
    return record(request, found) | {"timeline": timeline}


@api.get(
    "/repos/{owner}/{name}/commits",
    response=answers(schemas.CommitPage, 404),
    summary="Commits, newest first",
)
def commits(
    request: HttpRequest, owner: str, name: str, cursor: str | None = None, limit: Limit = 30, since: Since = None
) -> Json:
    pushed = activity.in_repository(repository_named(f"{owner}/{name}"), "commits")
    sources = [rows.since(start_of(since)) for rows in pushed]
    return page(request, paging.newest_first(sources, cursor, limit))


@api.get(
    "/repos/{owner}/{name}/commits/{sha}",
    response=answers(schemas.CommitDetail, 404),
    summary="A commit with its diff",
)
def commit(request: HttpRequest, owner: str, name: str, sha: str) -> Json:
    found = repository_named(f"{owner}/{name}").commits.named(sha)
    if not found:
        raise Http404
    if len(found) > 1:
        raise HttpError(400, "Several commits begin with these digits. Give more of them.")
    diff = records.diff_of(found[0])
    # A masked diff would still apply, and write the mask into the file.
    needs_login = diff is not None and is_masking() and masked(diff) != diff
    return record(request, found[0]) | {"diff": None if needs_login else diff, "diff_needs_login": needs_login}


def _repository(request: HttpRequest, row: Repository, counts: Counts) -> Json:
    totals = {f"{kind}s": counts[kind] for kind in ("pull", "issue", "discussion", "ticket", "commit")}
    return {"name": row.name, "url": base_url(request) + row.get_absolute_url(), **totals}


def _refuse(request: HttpRequest, error: Any) -> HttpResponse:
    if isinstance(error, throttle.ThrottledError):
        return errors.throttled(request, error)
    if isinstance(error, GitError):
        return errors.git_failed(request, error)
    if isinstance(error, WrongPlaceError):
        return errors.refusal(request, 404, str(error))
    if isinstance(error, RequestDataTooBig):
        return errors.bad_request(request, error)
    if isinstance(error, exceptions.ValidationError):
        return errors.refusal(request, 404, " ".join(error.messages))
    if isinstance(error, ValidationError):
        return errors.refusal(request, 400, "; ".join(f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors))
    return errors.refusal(request, 400 if isinstance(error, QueryError | BadRequest) else 503, str(error))


for kind in (
    SearchError,
    GitError,
    WrongPlaceError,
    BadRequest,
    RequestDataTooBig,
    ValidationError,
    exceptions.ValidationError,
    throttle.ThrottledError,
):
    api.add_exception_handler(kind, _refuse)

api.add_router("", conversations.router)
api.add_router("", code.router)
urlpatterns = [path("", api.urls)]
