"""Picks the few groups that a loose copy is compared with, however many share its words, its day or its line."""

from bisect import bisect_left, insort
from collections.abc import Callable, Hashable, Iterator, Set
from dataclasses import dataclass, field
from datetime import datetime
from operator import itemgetter
from typing import Any, Generic

from archive.fold.copies import NEVER, Copy, S

# Up to this many are all compared. Of more, only those that are nearest in time, on either side.
_FEW, _NEAREST = 32, 4
_time = itemgetter(0)


@dataclass(slots=True, eq=False)
class Candidate(Generic[S]):
    """A group that others may join."""

    copies: list[Copy[S]]
    # Decides between candidates of the same time.
    rank: tuple[object, ...]
    # The copies that others are compared with: its own, and the first few that joined it.
    compared: list[Copy[S]] = field(init=False)

    def __post_init__(self) -> None:
        self.compared = list(self.copies)

    def join(self, group: list[Copy[S]]) -> None:
        self.copies.extend(group)
        if len(self.compared) < _FEW:
            self.compared.extend(group)


def _author(copy: Copy[S]) -> str:
    return (getattr(copy.seen, "author", None) or "").lower()


def _may_be_reworded(copy: Copy[S]) -> bool:
    """A loose copy is looking for one that was."""
    return copy.loose or getattr(copy.seen, "was_edited", False) or getattr(copy.seen, "action", None) == "edited"


# What two copies have in common besides a hash, the most telling first.
_TRAITS: tuple[Callable[[Copy[Any]], Hashable], ...] = (
    lambda copy: (copy.wording, _author(copy), getattr(copy.seen, "hunk", None)),
    lambda copy: (copy.wording, _author(copy)),
    lambda copy: copy.wording,
    lambda copy: (_author(copy), _may_be_reworded(copy)),
    _author,
    lambda copy: None,
)


class Candidates(Generic[S]):
    def __init__(self, hashes: Set[int]) -> None:
        """Only these will be asked for."""
        self._by_hash: dict[int, list[Candidate[S]]] = {text_hash: [] for text_hash in hashes}
        # For a hash that many have: by each trait's value, in order of time.
        self._by_trait: dict[Hashable, list[tuple[datetime, tuple[object, ...], Candidate[S]]]] = {}

    def add(self, candidate: Candidate[S]) -> None:
        for text_hash in hashes_of(candidate.copies) & self._by_hash.keys():
            alike = self._by_hash[text_hash]
            alike.append(candidate)
            if len(alike) > _FEW:
                for one in alike if len(alike) == _FEW + 1 else [candidate]:
                    self._index(one, text_hash)

    def rounds_for(self, group: list[Copy[S]], more: int) -> Iterator[list[Candidate[S]]]:
        """For each trait: the nearest candidates that have it in common with the group, and `more` beyond them."""
        hashes = hashes_of(group)
        many = {text_hash for text_hash in hashes if len(self._by_hash[text_hash]) > _FEW}
        few = [candidate for text_hash in hashes - many for candidate in self._by_hash[text_hash]]
        for position, trait in enumerate(_TRAITS):
            places = {((text_hash, position, trait(copy)), _at(copy)) for text_hash in many for copy in group}
            yield [*few, *(one for key, at in places for one in self._nearest(key, at, _NEAREST + more))]
            few = []

    def _index(self, candidate: Candidate[S], text_hash: int) -> None:
        own = [copy for copy in candidate.compared if text_hash in copy.hashes]
        places = {((text_hash, n, trait(copy)), _at(copy)) for copy in own for n, trait in enumerate(_TRAITS)}
        for key, at in places:
            insort(self._by_trait.setdefault(key, []), (at, candidate.rank, candidate), key=itemgetter(0, 1))

    def _nearest(self, key: Hashable, at: datetime, count: int) -> list[Candidate[S]]:
        """An undated copy is equally near to all, so the first stand for them."""
        entries = self._by_trait.get(key, [])
        after = bisect_left(entries, at, key=_time) if at != NEVER else 0
        # Of many with one time, the first ranks highest.
        before = bisect_left(entries, _time(entries[after - 1]), key=_time) if after else 0
        starts = {max(after - count, 0), before, after, bisect_left(entries, NEVER, key=_time)}
        return [candidate for start in starts for _, _, candidate in entries[start : start + count]]


def hashes_of(group: list[Copy[S]]) -> set[int]:
    return {text_hash for copy in group for text_hash in copy.hashes}


def _at(copy: Copy[S]) -> datetime:
    return copy.seen.when.at if copy.seen.when else NEVER
