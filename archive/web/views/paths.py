from itertools import accumulate

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from archive.models import Repository, SyncedRepository, Thread
from archive.queries import file_changes, files, paging, releases
from archive.queries.clones import Clone
from archive.queries.files import FileHistory
from archive.rendering.filters import history_url
from archive.web import throttle
from archive.web.exporting import is_static
from archive.web.forms import HistoryForm, StreamForm
from archive.web.lookups import in_repository, tab_counts
from archive.web.views.streams import stream


def history_at(request: HttpRequest, repository: Repository, path: str) -> FileHistory:
    """With the lines and the text that the request narrows it to."""
    asked = HistoryForm.read(request.GET)
    found = FileHistory(repository, path, asked["line"], asked["text"])
    if not found.exists():
        raise Http404
    if found.lines or found.text:
        throttle.count_search(request)
    return found


def crumbs_of(path: str) -> list[tuple[str, str]]:
    """The name and the path of each folder on the way, and of the file."""
    names = path.split("/") if path else []
    return list(zip(names, accumulate(names, lambda parent, name: f"{parent}/{name}"), strict=True))


@in_repository
def history(request: HttpRequest, repository: Repository, path: str) -> HttpResponse:
    found, clone = history_at(request, repository, path), None if is_static() else Clone.of(repository)
    context: dict[str, object] = {
        "repository": repository,
        "counts": tab_counts(repository),
        "tab": "code",
        "path": found.path,
        "history": found,
        "nearby": files.NEARBY,
        "crumbs": crumbs_of(found.path),
        "synced": SyncedRepository.objects.of(repository).shown().first(),
        "has_clone": clone is not None,
        "entry": clone and clone.entry_at(clone.default, found.path),
    }
    asked = StreamForm.read(request.GET)
    if found.lines or found.text:
        context |= (
            shown := stream(request, found.sources(paging.time_of(asked["before"]) if asked["before"] else None))
        )
        shown["page"].next_cursor = shown["page"].next_cursor or found.cursor_to_go_on
    else:
        context["page"] = page = file_changes.page_of(found, asked["before"], asked["after"])
        threads = (one.conversation for one in page.rows if isinstance(one.conversation, Thread))
        context["releases"] = releases.first_releases(repository, threads)
    return render(request, "archive/history.html", context)


@in_repository
def commits_of_github(request: HttpRequest, repository: Repository, path: str) -> HttpResponse:
    """GitHub's list of a file's commits leads to its history here. `path` starts with the branch."""
    name = files.after_branch(repository, path)
    return redirect(history_url(name, repository)) if name else redirect("commits", repository.name)
