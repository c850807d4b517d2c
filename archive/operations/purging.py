"""Erases purged text: from the originals, those that arrive later, and the files of the index and the database."""

from collections.abc import Iterable
from dataclasses import replace

from django.db import connection
from django.db.models import Model

from archive import packing
from archive.db import versions
from archive.db.locks import writing
from archive.db.vacuum import vacuum
from archive.fold.copies import file_copy
from archive.models import Embedding, MailThread, Outbox, Source, UnfinishedPurge
from archive.operations.indexes import update_index
from archive.operations.intake import Prepared
from archive.operations.reporting import SILENT, Reporter
from archive.originals import Form
from archive.parsers.observations import Observation
from archive.parsers.parse import Parsed
from archive.store import holding, sightings
from archive.store.changes import KEYED_MODELS
from archive.store.rules import Rules
from search.errors import UnavailableError

_MODELS_WITH_TEXT: tuple[type[Model], ...] = (Source, *KEYED_MODELS, MailThread, Embedding)
_NOT_YET = "The purge is not finished. The text is off the site, but still"
_LATER = "The worker tries again, and so does the same command."


def without_purged(prepared: Prepared, rules: Rules) -> Prepared:
    """The original as it may be stored. It keeps its digest, so the next import knows it."""
    kept = _survivors(prepared.parsed.observations, 0, rules) if rules.bans else None
    if kept is None:
        return prepared
    return replace(
        prepared, form=Form.REMNANT, packed=_remnant(kept), parsed=Parsed(kept, origins=prepared.parsed.origins)
    )


def erase(source_ids: Iterable[int], rules: Rules) -> None:
    for source, parsed in sightings.parse_sources(source_ids):
        if (kept := _survivors(parsed.observations, source, rules)) is not None:
            Source.objects.filter(id=source).update(form=Form.REMNANT, packed=_remnant(kept))


def delete_sources(ids: Iterable[int | None]) -> None:
    with writing():
        holding.delete_sources(filter(None, ids))


def begin(target: str) -> None:
    """Call it in the transaction that erases the rows, so that a kill cannot lose what is left to do."""
    UnfinishedPurge.objects.create(target=target)
    Outbox.objects.create(kind=Outbox.Kind.EVERYTHING)
    versions.change_everything()


def finish(reporter: Reporter = SILENT) -> None:
    """Builds the index anew and compacts the database. Raises `UnavailableError` unless the text is then gone."""
    if not (begun := list(UnfinishedPurge.objects.values_list("id", flat=True))):
        return
    try:
        is_indexed = update_index(reporter)
    finally:
        is_wiped = connection.in_atomic_block or vacuum(_MODELS_WITH_TEXT)
    if not is_wiped:
        raise UnavailableError(f"{_NOT_YET} in the database's files, which an export or a backup is reading. {_LATER}")
    if not is_indexed:
        raise UnavailableError(f"{_NOT_YET} in the search index, which is away. {_LATER}")
    with writing():
        UnfinishedPurge.objects.filter(id__in=begun).delete()


def _survivors(observations: list[Observation], source: int, rules: Rules) -> list[Observation] | None:
    """None if nothing has to go."""
    kept = [
        seen
        for seen in observations
        if not any(ban.purged for ban in rules.bans.covering([file_copy(seen, source, rules.aliases)]))
    ]
    return kept if len(kept) < len(observations) else None


def _remnant(observations: list[Observation]) -> bytes:
    from archive.parsers import remnant  # Pydantic is slow to load.

    return packing.pack(remnant.dump(observations))
