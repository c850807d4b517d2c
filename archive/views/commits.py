from collections.abc import Sequence
from dataclasses import dataclass

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.safestring import SafeString
from django.views.decorators.http import require_safe

from archive import addresses
from archive.fold import keys
from archive.models import Commit, Repository, Thread
from archive.models.fields import Among
from archive.rendering import diffs
from archive.rendering.bodies import Bodies
from archive.store.tallies import Counts
from archive.views.conversation import mentions_of
from archive.views.lookups import in_repository
from archive.views.search import jump

# Files are open until this many lines are in view; the rest are folded.
_OPEN_LINES = 300


@dataclass(slots=True)
class FileView:
    path: str
    old_path: str | None
    added: int
    removed: int
    table: SafeString
    is_open: bool


@in_repository
def commit(request: HttpRequest, repository: Repository, sha: str) -> HttpResponse:
    found = list(addresses.commits_named(sha.lower()).filter(repository=repository).select_related("repository"))
    return _one_of(request, sha, [commit for commit in found if commit.sha == sha] or found)


@require_safe
def revision(request: HttpRequest, name: str) -> HttpResponse:
    return _one_of(request, name, addresses.revisions_named(name))


def _one_of(request: HttpRequest, typed: str, commits: Sequence[Commit]) -> HttpResponse:
    if not commits:
        raise Http404
    if len(commits) > 1:
        return jump(request, typed, commits)
    commit, repository = commits[0], commits[0].repository
    bodies = Bodies([commit])
    files, in_view = [], 0
    for file in commit.files:
        in_view += file["diff"].count("\n")
        table = diffs.render_diff(file["diff"], file["path"], bodies.colourer)
        files.append(
            FileView(
                file["path"],
                file["old_path"],
                *diffs.line_counts(file["diff"]),
                table,
                in_view <= _OPEN_LINES,
            )
        )
    context: dict[str, object] = {
        "commit": commit,
        "repository": repository,
        "message": bodies.html(commit),
        "files": files,
        "added": sum(file.added for file in files),
        "removed": sum(file.removed for file in files),
    }
    if repository:
        numbers = {keys.thread_id(repository.name, number): number for number in (*commit.closes, *commit.proposed_in)}
        threads = {
            thread.id: thread for thread in Thread.objects.filter(Among("id", numbers)).select_related("repository")
        }
        context |= {
            "counts": Counts.of(repository),
            "tab": "commits",
            "threads": [(number, threads.get(key)) for key, number in numbers.items()],
            "mentions": mentions_of(
                [keys.commit_family_id(name, commit.sha) for name in addresses.all_names(repository)],
                commit.id,
            ),
        }
    return render(request, "archive/commit.html", context)
