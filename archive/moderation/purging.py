"""Erases text from the stored originals. `changing` then takes it out of the index's and the database's files."""

from collections.abc import Iterable

from archive.fold.copies import copy_of
from archive.fold.redactions import RedactionRules
from archive.models import Outbox, Redaction, SetAsideInput, StoredOriginal, UnfinishedPurge, Withheld
from archive.operations.changing import changing
from archive.originals import Form
from archive.parsers.observations import Observation
from archive.store import holding, item_sources, purged
from archive.store.rules import Rules, rules_of


def purge(redaction: Redaction) -> list[Observation]:
    """Erases a hidden item from the originals, held ones too. Returns what its copies said."""
    with changing():
        redaction.refresh_from_db(fields=["sources", "keys"])
        redaction.purged = True
        redaction.save()
        rules = Rules.load()
        redactions = RedactionRules(rules_of(redaction, rules.aliases))
        withheld = Withheld.objects.filter(redacted=True).values_list("source_id", flat=True)
        erased: list[Observation] = []
        for source, parsed in item_sources.parse_sources(
            {*withheld, *StoredOriginal.objects.held().values_list("id", flat=True)}
        ):
            observations = rules.believed(source, parsed).observations
            own = [seen for seen in observations if redactions.covering([copy_of(seen, source, rules.aliases)])]
            if own and (kept := purged.survivors(observations, source, rules)) is not None:
                StoredOriginal.objects.filter(id=source).update(form=Form.PURGED, packed=purged.packed(kept))
            erased += own
        _note_unfinished(redaction.address)
    return erased


def purge_originals(sources: Iterable[int], name: str) -> None:
    with changing():
        holding.delete_sources(sources)
        _note_unfinished(name)


def purge_set_aside(row: SetAsideInput) -> None:
    """With the text that was kept, or the next rebuild would set it aside again."""
    with changing():
        row.delete()
        if row.source_id:
            holding.delete_sources([row.source_id])
            UnfinishedPurge.objects.create(target=row.name)  # The index never had it.


def _note_unfinished(target: str) -> None:
    """In the transaction that erases the rows, so that a kill cannot lose what is left to do."""
    UnfinishedPurge.objects.create(target=target)
    Outbox.objects.create(kind=Outbox.Kind.EVERYTHING)
