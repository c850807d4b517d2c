"""Derives everything again from the stored originals."""

from collections.abc import Callable, Iterator

from django.db.models import Model

from archive.models import (
    Link,
    MailName,
    MailThread,
    Outbox,
    Reading,
    Repository,
    SetAsideInput,
    Sighting,
    Source,
    Tally,
    Thread,
    Touch,
    Withheld,
)
from archive.originals import SetAside
from archive.parsers.charsets import storable
from archive.parsers.parse import parse
from archive.store.changes import ITEM_MODELS
from archive.store.derive import derive
from archive.store.importer import BATCH_SIZE
from archive.store.locks import writing
from archive.store.rules import Rules

DERIVED: tuple[type[Model], ...] = (
    *ITEM_MODELS,
    Link,
    Touch,
    MailName,
    Withheld,
    Sighting,
    Reading,
    Tally,
    Thread,
    MailThread,
    Repository,
)
_BATCH_BYTES = 6_000_000


def rebuild(advance: Callable[[int], None] = lambda sources: None) -> list[SetAside]:
    """One transaction: readers see the old archive until the new one is whole, and a kill changes nothing."""
    problems = []
    with writing():
        for model in DERIVED:
            model._default_manager.all().delete()
        Outbox.objects.all().delete()
        SetAsideInput.objects.exclude(source=None).delete()
        rules = Rules.load()
        for sources in source_batches():
            batch = [(source.id, parse(source.original())) for source in sources]
            derive(batch, rules, index=False)
            for source, (_, parsed) in zip(sources, batch, strict=True):
                if parsed.problem:
                    problems.append(SetAside(source.name, storable(parsed.problem)))
                    SetAsideInput.objects.create(name=source.name, reason=problems[-1].reason, source=source)
            advance(len(sources))
        Outbox.objects.create(kind=Outbox.Kind.EVERYTHING)
    return problems


def source_batches() -> Iterator[list[Source]]:
    """All the originals in order of arrival, in batches of bounded size."""
    batch: list[Source] = []
    last = size = 0
    while page := list(Source.objects.filter(id__gt=last).order_by("id")[:100]):
        batch += page
        last, size = page[-1].id, size + sum(len(source.packed) for source in page)
        if len(batch) >= BATCH_SIZE or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
