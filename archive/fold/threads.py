"""A thread's kind, title and labels, and a ticket's fields.

Every mail of a thread repeats them. The best-ranked title wins, so a new mail is compared only with
the stored title, and does not cost a reading of the whole thread. The same goes for the others.
"""

from collections.abc import Iterable
from typing import NamedTuple

from archive.parsers.observations import ThreadKind, ThreadSeen

# GitHub serves a pull request under /issues/ too, never the reverse.
_KINDS = list(ThreadKind)


class Heading(NamedTuple):
    kind: ThreadKind
    title: str | None
    # Sorts as text: whole before cut, then the latest.
    title_rank: str
    labels: tuple[str, ...] = ()
    labels_rank: str = ""
    # Each one's name, rank and value, in order.
    fields: tuple[tuple[str, str, str], ...] = ()
    was_open: bool = False

    def facts(self) -> dict[str, object]:
        """What it says, by name and without the ranks."""
        fields = {name: value for name, _, value in self.fields}
        return {"title": self.title, "labels": self.labels, "was_open": self.was_open, **fields}


def heading_of(seen: ThreadSeen) -> Heading:
    known = seen.known_at
    rank = f"{int(known.at.timestamp()) if known else 0:010}{seen.fidelity}"
    title_rank = f"{int(not seen.title_is_cut)}{rank}" if seen.title else ""
    labels_rank = "" if seen.labels is None else rank
    fields = tuple((name, rank, value) for name, value in sorted(seen.fields.items()))
    return Heading(seen.kind, seen.title or None, title_rank, seen.labels or (), labels_rank, fields, seen.is_open)


def fold_headings(headings: Iterable[Heading]) -> Heading:
    headings = list(headings)
    kind = max((heading.kind for heading in headings), key=_KINDS.index)
    titled = max(headings, key=lambda heading: (heading.title_rank, len(heading.title or ""), heading.title or ""))
    labelled = max(headings, key=lambda heading: (heading.labels_rank, heading.labels))
    fields = {field[0]: field for field in sorted(field for heading in headings for field in heading.fields)}
    was_open = any(heading.was_open for heading in headings)
    title, labels = (titled.title, titled.title_rank), (labelled.labels, labelled.labels_rank)
    return Heading(kind, *title, *labels, tuple(fields.values()), was_open)
