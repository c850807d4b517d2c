"""What a pull request changed, with its reviews on their lines."""

from dataclasses import dataclass

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.safestring import SafeString

from archive.models import Comment, Repository, Thread
from archive.queries.counts import Counts
from archive.rendering import diffs
from archive.rendering.bodies import Bodies
from archive.rendering.budget import Budget
from archive.web import throttle
from archive.web.lookups import in_repository, thread_in
from archive.why.pull_files import ChangedFile, files_of
from archive.why.reviews import LONGEST_COMMENT

# A longer diff is folded, unless it has a review on it.
_OPEN_LINES = 400
_MOST_FILES = 2000


@dataclass(slots=True)
class FileView:
    file: ChangedFile
    added: int
    removed: int
    # Each part of the diff, with the review threads on its last line. Empty if the page has no room for it.
    pieces: list[tuple[SafeString, list[list[Comment]]]]
    outdated: list[tuple[diffs.Hunk | None, list[Comment]]]

    @property
    def is_open(self) -> bool:
        return bool(self.file.on_lines) or (self.file.diff or "").count("\n") <= _OPEN_LINES


@in_repository
def pull_files(request: HttpRequest, repository: Repository, number: int) -> HttpResponse:
    thread = thread_in(repository, number)
    if thread.kind != Thread.Kind.PULL:
        return redirect(thread)
    throttle.count_search(request)
    found = files_of(thread)
    threads = (
        own for file in found.files for own in (*file.outdated, *(t for on in file.on_lines.values() for t in on))
    )
    bodies = Bodies((comment for own in threads for comment in own), longest=LONGEST_COMMENT)
    context = {
        "repository": repository,
        "counts": Counts.of(repository),
        "tab": "pulls",
        "thread": thread,
        "found": found,
        "files": [_view_of(file, bodies.budget) for file in found.files[:_MOST_FILES]],
        "bodies": bodies,
    }
    return render(request, "archive/pull_files.html", context)


def _view_of(file: ChangedFile, budget: Budget) -> FileView:
    ends = sorted(file.on_lines)
    tables = diffs.render_diff_in_pieces(file.diff, file.path, budget, ends) if file.diff else []
    on_lines = [file.on_lines[end] for end in ends]
    apart = file.outdated if tables else [*(own for threads in on_lines for own in threads), *file.outdated]
    outdated = [(diffs.render_hunk(own[0].hunk, file.path, budget) if own[0].hunk else None, own) for own in apart]
    return FileView(
        file, *diffs.line_counts(file.diff or ""), list(zip(tables, [*on_lines, []], strict=False)), outdated
    )
