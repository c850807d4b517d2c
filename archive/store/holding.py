"""Which originals are held. Nothing is derived from those, so no page, count or feed has to leave them out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from archive.db import bulk, versions
from archive.models import Origin, Redaction, SourceOrigin, StoredOriginal
from archive.parsers.origins import Kind
from archive.store import item_sources
from archive.store.rederive import derive_new, forget, refold
from archive.store.rules import Rules

_BATCH_SIZE = 2000


class From(NamedTuple):
    """One origin of an original."""

    origin: Origin
    suffices: bool


def holder_among(origins: Sequence[From]) -> Origin | None:
    """The origin that keeps an original from being shown, if one does."""
    if barred := next((origin for origin, _ in origins if origin.is_barred), None):
        return barred
    for origin, suffices in origins:
        if origin.state == Origin.State.PRIVATE or (origin.state == Origin.State.PUBLIC and suffices):
            return None
    return next((origin for origin, suffices in origins if suffices), origins[0].origin)


def origins_of(sources: Iterable[int]) -> dict[int, list[From]]:
    links = SourceOrigin.objects.filter(source_id__any=sources)
    origins = Origin.objects.filter(id__in=links.values("origin")).in_bulk()
    found = defaultdict(list)
    for source, origin, suffices in links.order_by("id").values_list("source_id", "origin_id", "suffices"):
        found[source].append(From(origins[origin], suffices))
    return dict(found)


def sources_of(origins: Iterable[Origin]) -> set[int]:
    links = SourceOrigin.objects.filter(origin_id__any=(origin.id for origin in origins))
    return set(links.values_list("source_id", flat=True))


def reconsider(sources: Iterable[int]) -> Counter[str]:
    """Holds or shows these originals, as their origins now have it. Returns the new items. Call it while `writing`."""
    to_hold: list[int] = []
    to_show: list[int] = []
    for batch in bulk.batched(sorted(sources), _BATCH_SIZE):
        before = dict(StoredOriginal.objects.held().filter(id__any=batch).values_list("id", "held_by"))
        moves: dict[int | None, list[int]] = defaultdict(list)
        for source, origins in origins_of(batch).items():
            holder = holder_among(origins)
            if (holder_id := holder.id if holder else None) != before.get(source):
                moves[holder_id].append(source)
        for holder_id, moved in moves.items():
            StoredOriginal.objects.filter(id__any=moved).update(held_by=holder_id)
            if holder_id:
                to_hold += (source for source in moved if source not in before)
        to_show += moves[None]
    refold(to_hold)
    return _show(to_show)


def delete_sources(sources: Iterable[int]) -> None:
    """With all that was derived from them. Call it while `writing`."""
    if not (sources := set(sources)):
        return
    origins = set(SourceOrigin.objects.filter(source_id__any=sources).values_list("origin_id", flat=True))
    for batch in bulk.batched(sources, _BATCH_SIZE):
        forget(batch)
        bulk.delete(SourceOrigin, "source_id", batch)
        StoredOriginal.objects.filter(id__any=batch).only("id").delete()
    drop_unused(origins)
    # A later original may get one of these ids.
    for redaction in Redaction.objects.all():
        if not sources.isdisjoint(redaction.sources):
            redaction.sources = sorted(set(redaction.sources) - sources)
            redaction.save(update_fields=["sources"])


def drop_unused(origin_ids: Iterable[int]) -> None:
    """Those that have no original left. That a list or repository must not be shown is remembered."""
    for origin in Origin.objects.filter(id__any=origin_ids, sources=None):
        if origin.kind == Kind.INPUT or not origin.is_barred:
            origin.delete()
            versions.change_everything()


def _show(sources: list[int]) -> Counter[str]:
    new_items: Counter[str] = Counter()
    for batch in bulk.batched(item_sources.parse_sources(sources), _BATCH_SIZE):
        new_items += derive_new(batch, Rules.load()).new_items
    return new_items
