"""Which pull requests landed: they were not merged on GitHub, but closed by a commit.

A backup names that commit. In mail, the account `asfgit` closes the pull request, and a pushed commit says "Closes #1".
"""

from collections.abc import Collection

from archive.fold import keys
from archive.models import Event, Link, Repository, Thread

_CLOSER = "asfgit"


def mark_landed(threads: Collection[Thread]) -> None:
    """From their stored events and commits."""
    for thread in threads:
        thread.landed = False
    closed = {thread.id: thread for thread in threads if (thread.kind, thread.state) == ("pull", "closed")}
    closes = Event.objects.filter(thread_id__any=closed, kind="closed").defer("lists")
    in_order = sorted(closes, key=lambda close: (close.at, close.key))
    last_closes = {close.thread_id: close for close in in_order}
    named = _named_by_commits([closed[key] for key, close in last_closes.items() if close.author == _CLOSER])
    for key, close in last_closes.items():
        closed[key].landed = bool(close.detail) or (closed[key].repository_id, closed[key].number) in named


def _named_by_commits(threads: list[Thread]) -> set[tuple[int, int]]:
    if not threads:
        return set()
    rows = Repository.objects.filter(id__any={thread.repository_id for thread in threads})
    names = dict(rows.values_list("id", "name"))
    targets = [keys.thread_id(names.get(thread.repository_id, ""), thread.number) for thread in threads]
    links = Link.objects.filter(target__any=targets, relation=Link.Relation.CLOSES)
    commits = links.values_list("commit__repository_id", "commit__closes")
    wanted = {(thread.repository_id, thread.number) for thread in threads}
    return wanted & {(repository, number) for repository, numbers in commits for number in numbers}
