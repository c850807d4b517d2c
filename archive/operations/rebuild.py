"""Derives everything again from the stored originals, in place and a batch at a time.

Each batch is one transaction, which replaces what its originals yielded and notes how far the rebuild has come. So
readers always see a whole archive, other writers take their turns in between, and a run that was killed goes on.
"""

from collections.abc import Callable
from contextlib import closing

from django.db.models import Max, Model

from archive import workers
from archive.db.locks import Lock, holding, writing
from archive.indexing.background import BackgroundIndexer
from archive.models import (
    ITEM_MODELS,
    Attachment,
    CacheVersion,
    CommentListing,
    CommitName,
    FileActivity,
    ItemSource,
    Label,
    Link,
    MailName,
    MailThread,
    ParseRecord,
    PullCommit,
    RebuildProgress,
    Repository,
    SetAsideInput,
    StoredOriginal,
    Thread,
    ThreadOutcome,
    TicketLink,
    Withheld,
)
from archive.operations.admission import Admission, Permission, arrival_of
from archive.operations.indexes import update_index
from archive.operations.reporting import SILENT, Reporter
from archive.originals import SetAside
from archive.parsers import PARSER_VERSION
from archive.parsers.charsets import storable
from archive.parsers.parse import Parsed, parse
from archive.store import item_sources, repair
from archive.store.counts import COUNTED_MODELS
from archive.store.holding import holder_among, origins_of
from archive.store.rederive import rederive
from archive.store.rules import Rules
from archive.store.threads import respell_repositories

DERIVED: tuple[type[Model], ...] = (
    *ITEM_MODELS,
    Link,
    FileActivity,
    CommitName,
    PullCommit,
    MailName,
    Attachment,
    Withheld,
    CommentListing,
    ItemSource,
    ParseRecord,
    *COUNTED_MODELS,
    Label,
    ThreadOutcome,
    TicketLink,
    Thread,
    MailThread,
    Repository,
    CacheVersion,
)
# Another writer may have to wait for one batch, so they are smaller than an import's.
BATCH_SIZE = 500

# A source without its text, and what the text yields.
_Read = tuple[StoredOriginal, Parsed]


def rebuild_archive(reporter: Reporter = SILENT) -> list[SetAside]:
    """Also brings the index up to date. Returns the originals that no parser understands."""
    with reporter.progress("Rebuilding", StoredOriginal.objects.count()) as advance, BackgroundIndexer() as index:
        problems = rebuild(advance, after_batch=index)
    update_index(reporter)
    return problems


def rebuild(
    advance: Callable[[int], None] = lambda sources: None, after_batch: Callable[[], None] = lambda: None
) -> list[SetAside]:
    """The items that come out differently are left in the outbox."""
    with holding(Lock.REBUILD):
        progress = _begin_or_resume()
        advance(StoredOriginal.objects.filter(id__lte=progress.done).count())
        batches = item_sources.source_batches(progress.done, progress.last, BATCH_SIZE)
        with closing(workers.map_ahead(_parse_all, batches, workers.parsers())) as parsed:
            for batch in parsed:
                _store(batch, progress)
                advance(len(batch))
                after_batch()
        repair.remove_leftovers()
        repair.recount()
        with writing():
            respell_repositories(progress.repositories)
            progress.delete()
    kept = SetAsideInput.objects.exclude(source=None).order_by("source_id")
    return [SetAside(name, reason) for name, reason in kept.values_list("name", "reason")]


def _begin_or_resume() -> RebuildProgress:
    with writing():
        RebuildProgress.objects.exclude(parser_version=PARSER_VERSION).delete()
        # Whatever is imported from now on is derived by this version anyway.
        last = StoredOriginal.objects.aggregate(last=Max("id"))["last"] or 0
        return RebuildProgress.objects.get_or_create(parser_version=PARSER_VERSION, defaults={"last": last})[0]


def _parse_all(sources: list[StoredOriginal]) -> list[_Read]:
    return [(StoredOriginal(source.id, source.digest, source.form), parse(source.original())) for source in sources]


def _store(batch: list[_Read], progress: RebuildProgress) -> None:
    with writing():
        ids = [source.id for source, _ in batch]
        stored = {source.id: source for source in StoredOriginal.objects.filter(id__any=ids).defer("packed")}
        # While a source was being parsed, it may have been purged or deleted.
        current = [
            (now.id, parsed if (now.digest, now.form) == (then.digest, then.form) else parse(now.original()))
            for then, parsed in batch
            if (now := stored.get(then.id))
        ]
        _add_origins([(stored[source], parsed) for source, parsed in current])
        repositories = rederive(current, Rules.load(), waiting=range(ids[-1] + 1, progress.last + 1))
        SetAsideInput.objects.filter(source_id__any=ids).delete()
        SetAsideInput.objects.bulk_create(
            SetAsideInput(name=stored[source].name, reason=storable(parsed.problem), source_id=source)
            for source, parsed in current
            if parsed.problem
        )
        progress.done, progress.repositories = ids[-1], sorted(repositories.union(progress.repositories))
        progress.save()


def _add_origins(batch: list[_Read]) -> None:
    """Today's parsers may find an origin that the import did not. Whatever was said then is not known any more."""
    known = origins_of(source.id for source, _ in batch)
    arrivals = []
    for source, parsed in batch:
        names = {origin.name for origin, _ in known.get(source.id, ())}
        # The input stands in only for an original that has no other origin.
        if new := [one for one in parsed.origins if one.name not in names and (one.name or not names)]:
            arrivals.append(arrival_of(source, parsed)._replace(origins=new))
    Admission(Permission()).admit(arrivals)
    for key, origins in origins_of(arrival.source for arrival in arrivals).items():
        StoredOriginal.objects.filter(id=key).update(held_by=holder_among(origins))
