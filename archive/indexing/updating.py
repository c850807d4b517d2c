"""Brings the index up to date from the outbox, or builds a new one beside it and swaps that in."""

import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from django.conf import settings
from django.db.models import Max

from archive.indexing import documents, live
from archive.models import Comment, Commit, IndexState, Mail, Outbox, Thread
from archive.store import bulk
from archive.store.locks import Lock, holding, writing
from search.documents import SCHEMA_VERSION, Document, Entry, entry_of
from search.engines import registry
from search.errors import UnavailableError

Advance = Callable[[int], None]

_TASKS_AT_ONCE = 20_000
_THREADS_AT_ONCE = 500


def _quietly(documents: int) -> None:
    pass


def backlog() -> int:
    return Outbox.objects.count()


def archive_size() -> int:
    return sum(model.objects.count() for model in (Thread, Comment, Commit, Mail))


def update(advance: Advance = _quietly) -> None:
    """When this returns, all that was stored before the call is searchable."""
    with holding(Lock.INDEX):
        current = live.state()
        if (
            current is None
            or live.fault(current)
            or Outbox.objects.filter(kind=Outbox.Kind.EVERYTHING).exists()
        ):
            rebuild(advance=advance)
            return
        last = Outbox.objects.aggregate(last=Max("id"))["last"] or 0
        waiting = Outbox.objects.filter(id__lte=last).order_by("id").values_list("id", "kind", "key")
        while rows := list(waiting[:_TASKS_AT_ONCE]):
            stale = documents.Stale((kind, key) for _, kind, key in rows)
            live.engine_of(current).write(_entries(stale.documents(), advance), stale.keys())
            # Exactly these rows: one written meanwhile may be about a later state of the same item.
            with writing():
                bulk.delete(Outbox, "id", (row[0] for row in rows))


def rebuild(engine_name: str | None = None, advance: Advance = _quietly) -> IndexState:
    with holding(Lock.INDEX):
        old = live.state()
        engine_name = engine_name or live.wanted_engine(old)
        with writing():  # No import is halfway through, so every earlier outbox row is visible.
            covered = Outbox.objects.aggregate(last=Max("id"))["last"] or 0
        new = IndexState(
            id=1,
            engine=registry.public_name(engine_name),
            name=f"gitbox-{secrets.token_hex(6)}",
            schema_version=SCHEMA_VERSION,
            shows_removed=settings.ARCHIVE_SHOW_REMOVED,
        )
        engine = live.open_index(engine_name, live.folder(), new.name)
        try:
            engine.create()
            engine.write(_entries(_all_documents(), advance), ())
            with writing():
                new.save()
                Outbox.objects.filter(id__lte=covered).delete()
        except BaseException:
            with suppress(UnavailableError):
                engine.destroy()
            raise
        _clear_away(old, new)
        return new


def _all_documents() -> Iterator[Document]:
    for tasks in bulk.batched(documents.everything(), _THREADS_AT_ONCE):
        yield from documents.Stale(tasks).documents()


def _entries(found: Iterable[Document], advance: Advance) -> Iterator[Entry]:
    for batch in bulk.batched(found, 100):
        yield from map(entry_of, batch)
        advance(len(batch))


def _clear_away(old: IndexState | None, new: IndexState) -> None:
    """The old index, and any that a killed run left unfinished."""
    if old:
        with suppress(UnavailableError):
            live.engine_of(old).destroy()
    for leftover in live.folder().glob("gitbox-*"):
        if leftover.name != new.name:
            shutil.rmtree(leftover, ignore_errors=True)
