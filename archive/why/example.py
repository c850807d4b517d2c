"""A line to offer on the first page: one that is in the code today, and that a reviewer discussed."""

from contextlib import suppress
from dataclasses import dataclass

from django.db.models.functions import Right

from archive.git import trees
from archive.git.program import GitError
from archive.models import Comment, Thread
from archive.parsers.diffs import last_line
from archive.queries.clones import Clone
from archive.why.question import is_telling

_LATEST_COMMENTS, _MOST_TRIED, _MOST_CLONES = 500, 5, 3
_LARGEST_FILE = 100_000


@dataclass(frozen=True)
class Example:
    clone: Clone
    path: str
    line: int
    pull: Thread


def example() -> Example | None:
    with suppress(GitError):
        return next(filter(None, map(_example_in, Clone.some(_MOST_CLONES))), None)
    return None


def _example_in(clone: Clone) -> Example | None:
    latest = Comment.objects.filter(repository=clone.repository).order_by("-at").values("id")[:_LATEST_COMMENTS]
    reviews = Comment.objects.filter(id__in=latest, path__isnull=False, deleted=False, thread__state="merged")
    lines: dict[str, list[str]] = {}
    for path, hunk, thread in reviews.without_bots().order_by("-at").values_list("path", Right("hunk", 300), "thread"):
        if path not in lines and len(lines) < _MOST_TRIED:
            entry = clone.entry_at(clone.default, path)
            is_small = entry and entry.kind == "blob" and entry.size <= _LARGEST_FILE
            lines[path] = [line.strip() for line in (entry and is_small and trees.lines_of(clone.git, entry)) or ()]
        if is_telling(text := last_line(hunk)) and lines.get(path, []).count(text) == 1:
            return Example(clone, path, lines[path].index(text) + 1, clone.repository.threads.get(id=thread))
    return None
