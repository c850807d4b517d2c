"""Keeps each thread's outcomes in step with the evidence, which may be in other threads and arrive in any order."""

from collections.abc import Collection

from django.db.models import Q

from archive.db import bulk, versions
from archive.fold import keys
from archive.models import Commit, Link, PullCommit, Thread, ThreadOutcome
from archive.store.changes import Changes
from archive.store.judging import outcomes_of

_THREADS_AT_ONCE = 500


def update_outcomes(changes: Changes, commit_ids: Collection[int]) -> None:
    """Call it once these commits are joined to their pull requests."""
    if changes.threads or changes.linked or commit_ids:
        _work_out(_concerned(changes, commit_ids), changes)


def respell_outcomes(repository_ids: Collection[int], changes: Changes) -> None:
    """An outcome holds the names of repositories, so call this when those are spelled anew."""
    threads = Thread.objects.filter(repository_id__any=repository_ids).values("id")
    naming = ThreadOutcome.objects.filter(Q(thread__in=threads) | Q(other__in=threads))
    _work_out(set(naming.values_list("thread_id", flat=True)), changes)


def _work_out(thread_ids: set[int], changes: Changes) -> None:
    for ids in bulk.batched(thread_ids, _THREADS_AT_ONCE):
        threads = {thread.id: thread for thread in Thread.objects.filter(id__any=ids).with_repository()}
        found = outcomes_of(threads.values())
        changed = [one for key, one in threads.items() if one.outcomes != [new._asdict() for new in found[key]]]
        before = ThreadOutcome.objects.filter(thread_id__any={*(one.id for one in changed), *set(ids) - threads.keys()})
        after = [
            (thread.id, one.kind, keys.thread_id(one.repo, one.number) if one.repo and one.number else None)
            for thread in changed
            for one in found[thread.id]
        ]
        others = {*before.values_list("other", flat=True), *(other for _, _, other in after)}
        changes.scopes.update(map(versions.of_thread, filter(None, others)))
        before.delete()
        bulk.insert_values(ThreadOutcome, ("thread_id", "kind", "other"), after)
        for thread in changed:
            thread.outcomes = [one._asdict() for one in found[thread.id]]
            changes.scopes |= {versions.of_thread(thread.id), versions.of_repository(thread.repository_id)}
        bulk.replace(Thread, (thread.id for thread in changed), changed)


def _concerned(changes: Changes, commit_ids: Collection[int]) -> set[int]:
    """The ids of all the threads whose outcomes may have changed. Some may be no thread's."""
    ids = changes.threads | changes.linked
    items = Commit.objects.filter(id__any=commit_ids).values("item")
    # The threads that proposed or were closed by these commits, and the commits that these revert.
    ids |= set(
        Link.objects.filter(item__in=items).exclude(relation=Link.Relation.MENTIONS).values_list("target", flat=True)
    )
    joined = PullCommit.objects.filter(commit__in=Commit.objects.filter(Q(id__any=commit_ids) | Q(item__any=ids)))
    statements = Link.objects.filter(relation=Link.Relation.OUTCOME)
    stated = statements.filter(item__in=statements.filter(target__any=ids).values("item"))
    return ids.union(
        joined.values_list("thread_id", flat=True),
        stated.values_list("target", flat=True),
        ThreadOutcome.objects.filter(other__any=ids).values_list("thread_id", flat=True),
    )
