"""Finds what is wrong in the derived tables but that no original leads to, and repairs it a batch at a time."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.db.models import Exists, Model, OuterRef, Q, QuerySet

from archive.db import bulk
from archive.db.locks import snapshot, writing
from archive.models import (
    ITEM_MODELS,
    KEYED_MODELS,
    Commit,
    ItemSource,
    Label,
    Mail,
    MailThread,
    ParseRecord,
    PullCommit,
    Repository,
    StoredOriginal,
    Thread,
    ThreadOutcome,
    TicketLink,
)
from archive.store.changes import DETAILS
from archive.store.counts import CountChanges
from archive.store.derive import Earlier, derive
from archive.store.rederive import forget
from archive.store.rules import Rules
from archive.store.threads import drop_if_empty, replace_headings

_BATCH_SIZE = 500
_LARGE_FIELDS = {"body", "hunk", "earlier", "files", "message", "paths", "attached_texts"}


def remove_leftovers() -> None:
    """Rows that no stored original accounts for."""
    for model in (ItemSource, ParseRecord):
        _in_batches(_without(model, StoredOriginal, id="source_id"), "source_id", forget)
    for derived in (*ITEM_MODELS, *DETAILS):
        _in_batches(_without(derived, ItemSource, item="item"), "item", _forget_items)
    _in_batches(_without(Thread, ItemSource, repository="repository_id", number="number"), "id", _forget_threads)
    for detail in (Label, ThreadOutcome, TicketLink):
        _in_batches(_without(detail, Thread, id="thread_id"), "thread_id", partial(bulk.delete, detail, "thread_id"))
    for orphans in (_without(PullCommit, Commit, id="commit_id"), _without(PullCommit, Thread, id="thread_id")):
        _in_batches(orphans, "commit_id", partial(bulk.delete, PullCommit, "commit_id"))
    _in_batches(_without(MailThread, Mail, thread_id="id"), "id", partial(bulk.delete, MailThread, "id"))
    _in_batches(_without(Repository, Thread, repository_id="id"), "id", drop_if_empty)


def recount() -> None:
    """Counts every row while others go on writing, and then corrects the stored counts that differ."""
    true = CountChanges()
    with snapshot():
        for model in KEYED_MODELS:
            large = [field.name for field in model._meta.fields if field.name in _LARGE_FIELDS]
            rows: QuerySet[Any] = model._default_manager.defer(*large)
            for row in rows.iterator():
                true.count(row, +1)
        corrections = list(true.corrections())
    for batch in bulk.batched(corrections, _BATCH_SIZE):
        with writing():
            for correction in batch:
                correction.apply()


def _without(model: type[Model], other: type[Model], **same: str) -> QuerySet[Any]:
    """The rows for which `other` has no row with the `same` values."""
    partners = other._default_manager.filter(**{theirs: OuterRef(ours) for theirs, ours in same.items()})
    return model._default_manager.filter(~Exists(partners))


def _in_batches(rows: QuerySet[Any], column: str, repair: Callable[[set[int]], None]) -> None:
    """The long search holds no lock, so each batch is looked up again once it does."""
    for batch in bulk.batched(set(rows.values_list(column, flat=True)), _BATCH_SIZE):
        with writing():
            repair(set(rows.filter(Q((f"{column}__any", batch))).values_list(column, flat=True)))


def _forget_items(items: set[int]) -> None:
    derive([], Rules.load(), earlier=Earlier(items, set()))


def _forget_threads(ids: set[int]) -> None:
    replace_headings(dict.fromkeys(Thread.objects.filter(id__any=ids)))
