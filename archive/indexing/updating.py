"""Brings the index up to date from the outbox, or builds a new one beside it and swaps that in."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from django.conf import settings
from django.db.models import Max

from archive.db import bulk, versions
from archive.db.locks import Lock, holding, writing
from archive.indexing import documents, live
from archive.models import Comment, Commit, IndexState, Mail, Outbox, Thread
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
        ensure_index(advance)
        last = _last_task()
        while Outbox.objects.filter(id__lte=last).exists():
            strike_off(index_some(advance))


def ensure_index(advance: Advance = _quietly) -> None:
    with holding(Lock.INDEX):
        if live.needs_building() or live.is_lost() or Outbox.objects.filter(kind=Outbox.Kind.EVERYTHING).exists():
            rebuild(advance=advance)


def index_some(advance: Advance = _quietly) -> list[int]:
    """Indexes the oldest rows of the outbox, and returns their ids."""
    with holding(Lock.INDEX):
        rows = list(Outbox.objects.order_by("id").values_list("id", "kind", "key")[:_TASKS_AT_ONCE])
        if live.needs_building() or any(kind == Outbox.Kind.EVERYTHING for _, kind, _ in rows):
            rebuild(advance=advance)
            return []
        stale = documents.Stale((kind, key) for _, kind, key in rows)
        live.engine().write(_entries(stale.documents(), advance), stale.keys())
        return [row[0] for row in rows]


def strike_off(ids: list[int]) -> None:
    """Exactly these rows: one written meanwhile may be about a later state of the same item."""
    if ids:
        with writing():
            bulk.delete(Outbox, "id", ids)
            versions.change()


def rebuild(engine_name: str | None = None, advance: Advance = _quietly) -> IndexState:
    with holding(Lock.INDEX):
        old = live.state()
        engine_name = engine_name or live.wanted_engine(old)
        covered = _last_task()
        new = IndexState(
            id=1,
            engine=registry.public_name(engine_name),
            name=live.name_for_next_build(old),
            schema_version=SCHEMA_VERSION,
            shows_removed=settings.ARCHIVE_SHOW_REMOVED,
        )
        if old is None:  # If this run is killed, the next must know which leftovers are its own.
            with writing():
                IndexState.objects.create(
                    id=1,
                    engine=new.engine,
                    name=live.name_for_next_build(new),
                    schema_version=0,
                    shows_removed=False,
                )
        engine = live.open_index(engine_name, live.folder(), new.name)
        try:
            engine.create()
            engine.write(_entries(_all_documents(), advance), ())
            with writing():
                new.save()
                Outbox.objects.filter(id__lte=covered).delete()
                versions.change_everything()
        except BaseException:
            with suppress(UnavailableError):
                engine.destroy()
            raise
        engine.publish()
        if old:
            with suppress(UnavailableError):  # It may have been in a cluster that is gone by now.
                live.engine_of(old).destroy()
        return new


def _last_task() -> int:
    """Writers take turns, so no row with a lower id can still appear."""
    return Outbox.objects.aggregate(last=Max("id"))["last"] or 0


def _all_documents() -> Iterator[Document]:
    for tasks in bulk.batched(documents.everything(), _THREADS_AT_ONCE):
        yield from documents.Stale(tasks).documents()


def _entries(found: Iterable[Document], advance: Advance) -> Iterator[Entry]:
    for batch in bulk.batched(found, 100):
        yield from map(entry_of, batch)
        advance(len(batch))
