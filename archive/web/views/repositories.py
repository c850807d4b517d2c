from datetime import UTC, datetime
from functools import reduce
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from archive.indexing.documents import KINDS as INDEXED_KINDS
from archive.models import Repository, Thread
from archive.queries import activity, identifiers, projects, repositories, thread_lists
from archive.queries.counts import Counts, by_month
from archive.reversing import url_prefix
from archive.web.forms import GoForm, ThreadListForm
from archive.web.lookups import in_repository, tab_counts
from archive.web.search_links import SearchLinks
from archive.web.views.chart import chart_of
from archive.web.views.streams import page_of, stream
from search import syntax
from search.errors import QueryError

KINDS = {f"{kind}s": kind for kind in Thread.Kind}
_SORTS = {"newest": "Newest", "oldest": "Oldest", "updated": "Last active", "comments": "Most comments"}
_FEEDS = (
    ("All activity", ""),
    ("Daily digest", "?digest=daily"),
    ("Without bots", "?bots=hide"),
    ("New pull requests", "?only=pulls"),
    ("Merges", "?only=merges"),
    ("Commits", "?only=commits"),
)


def _render(request: HttpRequest, repository: Repository, tab: str, template: str, **context: Any) -> HttpResponse:
    context = {"counts": context.pop("counts", None) or tab_counts(repository), **context}
    return render(request, f"archive/{template}.html", {"repository": repository, "tab": tab, **context})


@in_repository
def overview(request: HttpRequest, repository: Repository) -> HttpResponse:
    return _render(
        request,
        repository,
        "overview",
        "repository",
        counts=Counts.of(repository),
        chart=chart_of(by_month(repository), url_prefix("month", repository.name, sample="2000-01")),
        overview=repositories.overview_of(repository),
        project=projects.of_repository(repository),
        feed_choices=_FEEDS,
    )


@in_repository
def threads(request: HttpRequest, repository: Repository, segment: str) -> HttpResponse:
    asked = ThreadListForm.read(request.GET)
    kind, state, query = KINDS[segment], asked["state"], asked["q"]
    chosen = None if state == "all" else state
    counts = Counts.of(repository)
    context: dict[str, Any] = {"counts": counts, "heading": f"{kind.label.capitalize()}s", "state": state, "q": query}
    try:
        listed = thread_lists.listed(repository, kind, query)
    except thread_lists.NeedsSearchError:
        return redirect(reverse("search", query={"q": _as_search(repository, kind, state, query)}))
    except QueryError as error:
        response = _render(request, repository, segment, "threads", problem=error, **context)
        response.status_code = 400
        return response
    links = SearchLinks(query)
    context |= {
        "states": listed.counts(counts).items(),
        "page": listed.page(chosen, asked["before"], after=asked["after"]),
        "active_filters": links.active_filters(),
        "labels": links.labels(listed.labels(chosen)),
        "sort": listed.sort,
        "sorts": links.sorts(_SORTS, listed.sort),
    }
    return _render(request, repository, segment, "threads", **context)


def _as_search(repository: Repository, kind: str, state: str, query: str) -> str:
    in_state = {"all": (), "unknown": ("-is:open", "-is:closed"), "closed": ("is:closed", "-is:merged")}
    filters = (f"repo:{repository.name}", f"is:{INDEXED_KINDS[kind]}", *in_state.get(state, (f"is:{state}",)))
    return reduce(syntax.narrowed, (one for one in filters if one not in query.split()), thread_lists.for_search(query))


@in_repository
def commits(request: HttpRequest, repository: Repository) -> HttpResponse:
    page = page_of(request, activity.in_repository(repository, "commits"))
    return _render(request, repository, "commits", "commits", page=page)


@in_repository
def pushes(request: HttpRequest, repository: Repository) -> HttpResponse:
    page = page_of(request, [repository.pushes.all()])
    return _render(request, repository, "pushes", "pushes", page=page)


@in_repository
def month(request: HttpRequest, repository: Repository, month: str) -> HttpResponse:
    start = datetime.strptime(month, "%Y-%m").replace(tzinfo=UTC)
    return _render(
        request, repository, "", "month", month=start, **stream(request, activity.in_month(repository, start))
    )


@in_repository
def go(request: HttpRequest, repository: Repository) -> HttpResponse:
    typed = GoForm.read(request.GET)["to"]
    found = identifiers.resolve(typed, within=repository.name)
    if len(found) == 1:
        return redirect(found[0].get_absolute_url())
    if (number := typed.removeprefix("#")).isascii() and number.isdigit() and len(number) < 7:
        return redirect("thread", repository.name, "pull", number)
    return redirect(reverse("search", query={"q": f"repo:{repository.name} {typed}"}))
