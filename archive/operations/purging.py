"""Erases purged text from originals, both those already stored and those that arrive later."""

from collections.abc import Iterable
from dataclasses import replace

from django.db import connection

from archive import packing
from archive.fold.copies import file_copy
from archive.models import Reading, Source
from archive.models.fields import IsIn
from archive.operations.intake import Prepared
from archive.originals import Form
from archive.parsers.observations import Observation
from archive.parsers.parse import Parsed
from archive.store import sightings
from archive.store.rules import Rules


def without_purged(prepared: Prepared, rules: Rules) -> Prepared:
    """The original as it may be stored. It keeps its digest, so the next import knows it."""
    kept = _survivors(prepared.parsed.observations, 0, rules) if rules.bans else None
    if kept is None:
        return prepared
    return replace(prepared, form=Form.REMNANT, packed=_remnant(kept), parsed=Parsed(kept))


def erase(source_ids: Iterable[int], rules: Rules) -> None:
    for source, parsed in sightings.parse_sources(source_ids):
        if (kept := _survivors(parsed.observations, source, rules)) is not None:
            Source.objects.filter(id=source).update(form=Form.REMNANT, packed=_remnant(kept))


def delete_sources(ids: Iterable[int | None]) -> None:
    """Only for originals that yielded nothing."""
    if wanted := [source for source in ids if source is not None]:
        Reading.objects.filter(IsIn("source_id", wanted)).delete()
        Source.objects.filter(IsIn("id", wanted)).delete()


def wipe_free_space() -> None:
    """Deleted rows stay in a database's files until these are written anew."""
    if connection.in_atomic_block:
        return
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        if connection.vendor == "sqlite":
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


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
