"""Which pull requests landed without being merged.

Before GitBox, a committer pushed the change by hand, and the account `asfgit` then closed the pull request.
"""

from typing import TypeVar

from archive.fold import keys
from archive.models import Event, Link, Thread
from archive.models.fields import IsIn

R = TypeVar("R")

_CLOSER = "asfgit"


def mark_landed(rows: list[R]) -> list[R]:
    """Sets `landed` on the threads among `rows`."""
    closed: list[Thread] = [
        row
        for row in rows
        if isinstance(row, Thread) and (row.kind, row.state) == (Thread.Kind.PULL, Thread.State.CLOSED)
    ]
    closers = _last_closers(closed) if closed else {}
    if candidates := [thread for thread in closed if closers.get(thread.id) == _CLOSER]:
        targets = [keys.thread_id(thread.repository.name, thread.number) for thread in candidates]
        links = Link.objects.filter(IsIn("target", targets), relation=Link.Relation.CLOSES)
        commits = links.values_list("commit__repository_id", "commit__closes")
        by_commit = {(repository, number) for repository, numbers in commits for number in numbers}
        for thread in candidates:
            thread.landed = (thread.repository_id, thread.number) in by_commit
    return rows


def _last_closers(threads: list[Thread]) -> dict[int, str | None]:
    closes = Event.objects.filter(IsIn("thread_id", (thread.id for thread in threads)), kind="closed")
    # As on the timeline, an undated close comes last.
    in_order = sorted(closes, key=lambda close: (not close.is_placed, close.at, close.key))
    return {close.thread_id: close.author for close in in_order}
