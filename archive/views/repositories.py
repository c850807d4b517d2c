from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import urlencode

from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from archive import activity, addresses
from archive.models import Repository, Thread
from archive.store import tallies
from archive.store.rules import Rules
from archive.store.tallies import Counts
from archive.views import paging
from archive.views.chart import chart_of
from archive.views.lookups import in_repository
from archive.views.streams import stream

KINDS = {"pulls": Thread.Kind.PULL, "issues": Thread.Kind.ISSUE, "discussions": Thread.Kind.DISCUSSION}
_TOP = 6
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
    rules = Rules.load()
    reviewers = tallies.read("reviewers", repository.id).order_by("-count")[: 5 * _TOP]
    return _render(
        request,
        repository,
        "overview",
        "repository",
        chart=chart_of(dict(tallies.read("month", repository.id).values_list("label", "count"))),
        recent=repository.threads.order_by("-at")[:10],
        discussed=repository.threads.filter(comment_count__gt=1).order_by("-comment_count")[:_TOP],
        files=tallies.read("files", repository.id).order_by("-count")[:_TOP],
        reviewers=[tally for tally in reviewers if not rules.is_bot(tally.label)][:_TOP],
        feed_choices=_FEEDS,
        earlier_names=addresses.all_names(repository)[1:],
    )


@in_repository
def threads(request: HttpRequest, repository: Repository, segment: str) -> HttpResponse:
    kind, state = KINDS[segment], request.GET.get("state") or "all"
    if state not in ("all", *Thread.State.values):
        raise BadRequest("The state must be open, closed, merged, unknown or all.")
    rows = repository.threads.filter(kind=kind)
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
        page=paging.highest_first(rows if state == "all" else rows.filter(state=state), request.GET.get("before")),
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
    end = (start + timedelta(days=31)).replace(day=1)
    sources = [rows.filter(at__gte=start, at__lt=end) for rows in activity.in_repository(repository)]
    return _render(request, repository, "", "month", month=start, **stream(request, sources))


@in_repository
def go(request: HttpRequest, repository: Repository) -> HttpResponse:
    typed = request.GET.get("to", "").strip()
    found = addresses.resolve(typed, within=repository.name)
    if len(found) == 1:
        return redirect(found[0].get_absolute_url())
    if (number := typed.removeprefix("#")).isascii() and number.isdigit() and len(number) < 7:
        return redirect(f"/{repository.name}/pull/{number}")
    return redirect(f"/search?{urlencode({'q': f'repo:{repository.name} {typed}'})}")
