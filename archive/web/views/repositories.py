from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlencode

from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from archive.models import Repository, Thread
from archive.queries import activity, addresses, paging, repositories
from archive.queries.counts import Counts, by_month
from archive.web.lookups import in_repository
from archive.web.views.chart import chart_of
from archive.web.views.streams import stream

KINDS = {"pulls": Thread.Kind.PULL, "issues": Thread.Kind.ISSUE, "discussions": Thread.Kind.DISCUSSION}
_FEEDS = (
    ("All activity", ""),
    ("Without bots", "?bots=hide"),
    ("New pull requests", "?only=pulls"),
    ("Merges", "?only=merges"),
    ("Commits", "?only=commits"),
)


def _render(request: HttpRequest, repository: Repository, tab: str, template: str, **context: Any) -> HttpResponse:
    context = {"counts": context.pop("counts", None) or Counts.of(repository), **context}
    return render(request, f"archive/{template}.html", {"repository": repository, "tab": tab, **context})


@in_repository
def overview(request: HttpRequest, repository: Repository) -> HttpResponse:
    return _render(
        request,
        repository,
        "overview",
        "repository",
        chart=chart_of(by_month(repository)),
        overview=repositories.overview_of(repository),
        feed_choices=_FEEDS,
    )


@in_repository
def threads(request: HttpRequest, repository: Repository, segment: str) -> HttpResponse:
    kind, state = KINDS[segment], request.GET.get("state") or "all"
    if state not in ("all", *Thread.State.values):
        raise BadRequest("The state must be open, closed, merged, unknown or all.")
    counts = Counts.of(repository)
    return _render(
        request,
        repository,
        segment,
        "threads",
        counts=counts,
        heading=f"{kind.label.capitalize()}s",
        state=state,
        states=[("all", counts[kind]), *((name, counts[f"{kind}_{name}"]) for name in Thread.State.values)],
        page=repositories.threads_in(repository, kind, None if state == "all" else state, request.GET.get("before")),
    )


@in_repository
def commits(request: HttpRequest, repository: Repository) -> HttpResponse:
    page = paging.newest_first(activity.in_repository(repository, "commits"), request.GET.get("before"))
    return _render(request, repository, "commits", "commits", page=page)


@in_repository
def pushes(request: HttpRequest, repository: Repository) -> HttpResponse:
    page = paging.newest_first([repository.pushes.all()], request.GET.get("before"))
    return _render(request, repository, "pushes", "pushes", page=page)


@in_repository
def month(request: HttpRequest, repository: Repository, month: str) -> HttpResponse:
    start = datetime.strptime(month, "%Y-%m").replace(tzinfo=UTC)
    return _render(
        request, repository, "", "month", month=start, **stream(request, activity.in_month(repository, start))
    )


@in_repository
def go(request: HttpRequest, repository: Repository) -> HttpResponse:
    typed = request.GET.get("to", "").strip()
    found = addresses.resolve(typed, within=repository.name)
    if len(found) == 1:
        return redirect(found[0].get_absolute_url())
    if (number := typed.removeprefix("#")).isascii() and number.isdigit() and len(number) < 7:
        return redirect(f"/{repository.name}/pull/{number}")
    return redirect(f"/search?{urlencode({'q': f'repo:{repository.name} {typed}'})}")
