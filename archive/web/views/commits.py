from collections.abc import Sequence
from dataclasses import dataclass

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.safestring import SafeString
from django.views.decorators.http import require_safe

from archive.models import Commit, Repository
from archive.queries import conversation, releases
from archive.rendering import diffs
from archive.rendering.bodies import Bodies
from archive.web.lookups import in_repository, tab_counts
from archive.web.views.search import jump

# Files are open until this many lines are in view; the rest are folded.
_OPEN_LINES = 300
_MOST_FILES = 2000


@dataclass(slots=True)
class FileView:
    path: str
    old_path: str | None
    added: int
    removed: int
    # None if the page has no room for it.
    table: SafeString | None
    is_open: bool


@in_repository
def commit(request: HttpRequest, repository: Repository, sha: str) -> HttpResponse:
    return _one_of(request, sha, repository.commits.named(sha))


@in_repository
def of_pull_request(request: HttpRequest, repository: Repository, number: int, sha: str) -> HttpResponse:
    """Mail seldom tells of a pull request's own commits."""
    commits = repository.commits.named(sha)
    return _one_of(request, sha, commits) if commits else redirect("thread", repository.name, "pull", number)


@require_safe
def revision(request: HttpRequest, name: str) -> HttpResponse:
    return _one_of(request, name, Commit.objects.revisions_named(name))


def _one_of(request: HttpRequest, typed: str, commits: Sequence[Commit]) -> HttpResponse:
    if not commits:
        raise Http404
    if len(commits) > 1:
        return jump(request, typed, commits)
    commit, repository = commits[0], commits[0].repository
    bodies = Bodies([commit])
    files, in_view = [], 0
    counts = [diffs.line_counts(file["diff"]) for file in commit.files]
    for file, (added, removed) in zip(commit.files[:_MOST_FILES], counts, strict=False):
        in_view += file["diff"].count("\n")
        table = diffs.render_diff(file["diff"], file["path"], bodies.budget)
        files.append(FileView(file["path"], file["old_path"], added, removed, table, in_view <= _OPEN_LINES))
    context: dict[str, object] = {
        "commit": commit,
        "repository": repository,
        "message": bodies.html(commit),
        "files": files,
        "added": sum(added for added, _ in counts),
        "removed": sum(removed for _, removed in counts),
    }
    if repository:
        pull = repository.threads.filter(pull_commits__commit=commit).first()
        context |= {
            "counts": tab_counts(repository),
            "tab": "commits",
            "threads": [(n, row) for n, row in conversation.threads_of(commit) if not pull or row != pull],
            "pull": pull,
            "release": releases.first_release_of(commit),
            "mentions": conversation.mentions_of_commit(commit),
        }
    return render(request, "archive/commit.html", context)
