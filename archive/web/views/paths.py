from itertools import accumulate

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from archive.models import Repository
from archive.queries import activity, paging
from archive.queries.counts import Counts
from archive.rendering.filters import history_url
from archive.web.lookups import in_repository
from archive.web.parameters import hides_bots
from archive.web.views.streams import stream


@in_repository
def history(request: HttpRequest, repository: Repository, path: str) -> HttpResponse:
    path = path.rstrip("/") or path
    if not activity.touches_of(repository, path).exists():
        raise Http404
    names = path.split("/")
    folders = accumulate(names, lambda parent, name: f"{parent}/{name}")
    context = {
        "repository": repository,
        "counts": Counts.of(repository),
        "path": path,
        "crumbs": list(zip(names, folders, strict=True)),
    }
    cursor = request.GET.get("before")
    enough = None if hides_bots(request) or "after" in request.GET else paging.PAGE_SIZE
    sources = activity.on_path(repository, path, paging.time_of(cursor) if cursor else None, enough)
    return render(request, "archive/history.html", context | stream(request, sources))


@in_repository
def from_github(request: HttpRequest, repository: Repository, path: str) -> HttpResponse:
    """GitHub's address of a file leads to its history here."""
    return redirect(history_url(path, repository))
