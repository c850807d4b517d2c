"""What may be kept of an original that holds a purged item."""

from archive import packing
from archive.fold.copies import copy_of
from archive.parsers.observations import Observation
from archive.store.rules import Rules


def survivors(observations: list[Observation], source: int, rules: Rules) -> list[Observation] | None:
    """None if nothing has to go."""
    kept = [
        seen
        for seen in observations
        if not any(rule.purged for rule in rules.redactions.covering([copy_of(seen, source, rules.aliases)]))
    ]
    return kept if len(kept) < len(observations) else None


def packed(observations: list[Observation]) -> bytes:
    from archive.parsers import purged_originals  # Pydantic is slow to load.

    return packing.pack(purged_originals.dump(observations))
