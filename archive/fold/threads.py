"""A thread's kind and title.

Every mail of a thread repeats them. The best-ranked title wins, so a new mail is compared only with
the stored title, and does not cost a reading of the whole thread. The same goes for the kind.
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


def heading_of(seen: ThreadSeen) -> Heading:
    if not seen.title:
        return Heading(seen.kind, None, "")
    stamp = int(seen.when.at.timestamp()) if seen.when else 0
    return Heading(seen.kind, seen.title, f"{int(not seen.title_is_cut)}{stamp:010}{seen.fidelity}")


def fold_headings(headings: Iterable[Heading]) -> Heading:
    headings = list(headings)
    titled = max(headings, key=lambda heading: (heading.title_rank, len(heading.title or ""), heading.title))
    return titled._replace(kind=max((heading.kind for heading in headings), key=_KINDS.index))
