from collections.abc import Sequence
from dataclasses import dataclass

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.safestring import SafeString
from django.views.decorators.http import require_safe

from archive.models import Commit, Repository
from archive.queries import addresses, conversation
from archive.queries.counts import Counts
from archive.rendering import diffs
from archive.rendering.bodies import Bodies
from archive.web.lookups import in_repository
from archive.web.views.search import jump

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
    return _one_of(request, sha, addresses.commits_in(repository, sha))


@in_repository
def of_pull_request(request: HttpRequest, repository: Repository, number: str, sha: str) -> HttpResponse:
    """Mail seldom tells of a pull request's own commits."""
    commits = addresses.commits_in(repository, sha)
    return _one_of(request, sha, commits) if commits else redirect(f"/{repository.name}/pull/{number}")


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
        context |= {
            "counts": Counts.of(repository),
            "tab": "commits",
            "threads": conversation.threads_of(commit),
            "mentions": conversation.mentions_of_commit(commit),
        }
    return render(request, "archive/commit.html", context)
