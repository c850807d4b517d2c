from itertools import accumulate

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from archive.jumps.lines import BlamedLine
from archive.models import Repository
from archive.queries import files, paging
from archive.queries.counts import Counts
from archive.queries.files import FileHistory
from archive.rendering.bodies import Bodies
from archive.rendering.filters import history_url
from archive.web import throttle
from archive.web.forms import HistoryForm, StreamForm, WhyForm
from archive.web.lookups import in_repository
from archive.web.views.streams import stream
from archive.why.answer import LONGEST_COMMENT, answer


def history_at(request: HttpRequest, repository: Repository, path: str) -> FileHistory:
    """With the lines and the text that the request narrows it to."""
    asked = HistoryForm.read(request.GET)
    found = FileHistory(repository, path, asked["line"], asked["text"])
    if not found.exists():
        raise Http404
    if found.lines or found.text:
        throttle.count_search(request)
    return found


@in_repository
def history(request: HttpRequest, repository: Repository, path: str) -> HttpResponse:
    found = history_at(request, repository, path)
    names = found.path.split("/")
    folders = accumulate(names, lambda parent, name: f"{parent}/{name}")
    context = {
        "repository": repository,
        "counts": Counts.of(repository),
        "path": found.path,
        "history": found,
        "nearby": files.NEARBY,
        "crumbs": list(zip(names, folders, strict=True)),
    }
    asked = StreamForm.read(request.GET)
    enough = None if asked["bots"] or asked["after"] else paging.PAGE_SIZE
    sources = found.sources(paging.time_of(asked["before"]) if asked["before"] else None, enough)
    context |= (shown := stream(request, sources))
    shown["page"].next_cursor = shown["page"].next_cursor or found.cursor_to_go_on
    return render(request, "archive/history.html", context)


@in_repository
def from_github(request: HttpRequest, repository: Repository, path: str, page: str = "blob") -> HttpResponse:
    """GitHub's URL of a file leads to its history here. `path` starts with the branch."""
    if name := files.after_branch(repository, path):
        return redirect(history_url(name, repository))
    if page in ("blob", "blame"):
        raise Http404
    return redirect("commits" if page == "commits" else "repository", repository.name)


@in_repository
def why(request: HttpRequest, repository: Repository) -> HttpResponse:
    """For a line of `git blame`."""
    asked = WhyForm.read(request.GET)
    throttle.count_search(request)
    found = answer(BlamedLine(repository, asked["commit"], asked["path"], asked["text"]).question())
    context = {
        "repository": repository,
        "counts": Counts.of(repository),
        "text": asked["text"],
        "answer": found,
        "bodies": Bodies((one for review in found.reviews for one in review.comments), longest=LONGEST_COMMENT),
    }
    return render(request, "archive/why.html", context)
