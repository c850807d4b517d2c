"""Finds the stored copies that have to be folded together with some new ones."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Q

from archive.db import bulk
from archive.fold import keys
from archive.fold.copies import Copy, copy_of
from archive.models import ItemSource, ParseRecord, StoredOriginal
from archive.parsers.observations import MailSeen, ThreadSeen
from archive.parsers.parse import Parsed, message_id_in, parse
from archive.store.rules import Rules

_BATCH_BYTES = 6_000_000
_COLUMNS = ("item", "source_id", "text_hash", "loose")


@dataclass(slots=True)
class RelatedCopies:
    """Items that have to be folded together, and where their stored copies are."""

    items: set[int]
    # Pairs of an item and a source that holds a copy of it.
    stored: set[tuple[int, int]] = field(default_factory=set)

    @property
    def known_items(self) -> set[int]:
        return {item for item, _ in self.stored}


def related_to(copies: Sequence[Copy[Any]], also_items: Iterable[int] = ()) -> RelatedCopies:
    """The other copies of the same items. A copy without an id also brings in those that begin with its words."""
    related = RelatedCopies({*also_items, *(copy.item for copy in copies)})
    next_items = set(related.items)
    unchecked = {text_hash for copy in copies for text_hash in copy.hashes}
    loose = {text_hash for copy in copies if copy.loose for text_hash in copy.hashes}
    checked: set[int] = set()
    while next_items or unchecked:
        with_loose = ItemSource.objects.filter(text_hash__any=unchecked - loose, loose=True)
        active = (unchecked & loose) | set(with_loose.values_list("text_hash", flat=True))
        rows = [*_rows("item", next_items), *_rows("text_hash", active)]
        checked |= unchecked
        related.stored.update((item, source) for item, source, _, _ in rows)
        next_items = {item for item, _, _, _ in rows} - related.items
        related.items |= next_items
        unchecked = {text_hash for _, _, text_hash, _ in rows if text_hash is not None} - checked
    return related


def stored_copies(related: RelatedCopies, skip: set[int], rules: Rules) -> Iterator[Copy[Any]]:
    for source_id, parsed in parse_sources({source for _, source in related.stored} - skip):
        for seen in rules.believed(source_id, parsed).observations:
            copy = None if isinstance(seen, ThreadSeen) else copy_of(seen, source_id, rules.aliases)
            if copy and copy.item in related.items:
                yield copy


def parse_sources(ids: Iterable[int]) -> Iterator[tuple[int, Parsed]]:
    for batch in bulk.batched(sorted(ids), 200):
        for source in StoredOriginal.objects.filter(id__any=batch).order_by("id"):
            yield source.id, parse(source.original())


def sources_of_mails(names: Iterable[str]) -> set[int]:
    """Each name is a Message-ID, or a `Parsed.exact_id`."""
    wanted = set(names)
    alike = ParseRecord.objects.filter(message__any=(keys.mail_id(message_id_in(name)) for name in wanted))
    parsed = parse_sources(alike.values_list("source_id", flat=True))
    return {source for source, found in parsed if found.message_id in wanted or found.exact_id in wanted}


def source_batches(after: int = 0, until: int | None = None, size: int = 2000) -> Iterator[list[StoredOriginal]]:
    """The originals in order of arrival, in batches of bounded size."""
    sources = (
        StoredOriginal.objects.order_by("id")
        if until is None
        else StoredOriginal.objects.filter(id__lte=until).order_by("id")
    )
    batch: list[StoredOriginal] = []
    packed = 0
    while page := list(sources.filter(id__gt=after)[: min(size, 100)]):
        batch += page
        after, packed = page[-1].id, packed + sum(len(source.packed) for source in page)
        if len(batch) >= size or packed >= _BATCH_BYTES:
            yield batch
            batch, packed = [], 0
    if batch:
        yield batch


def record(copies: Iterable[Copy[Any]], related: RelatedCopies) -> None:
    # A page may hold several wordings of one item, and each has a row.
    rows = {
        (copy.item, copy.source, text_hash): (
            copy.loose,
            keys.repository_id(copy.repo) if copy.repo and not isinstance(copy.seen, MailSeen) else None,
            getattr(copy.seen, "number", None),
        )
        for copy in copies
        if (copy.item, copy.source) not in related.stored
        for text_hash in copy.hashes or (None,)
    }
    bulk.insert_values(ItemSource, (*_COLUMNS, "repository", "number"), (key + rest for key, rest in rows.items()))


def _rows(column: str, values: Iterable[int | None]) -> list[tuple[int, int, int | None, bool]]:
    wanted = [value for value in values if value is not None]
    return list(ItemSource.objects.filter(Q((f"{column}__any", wanted))).values_list(*_COLUMNS)) if wanted else []
