"""The small protocol that every engine implements."""

import re
import shutil
import time
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from operator import itemgetter
from pathlib import Path
from typing import Any, Protocol

from search.documents import Entry, seconds_of
from search.errors import TimeLimitError
from search.tree import Field, Node, Order

# A score, then an entry's columns: key, conversation, moment, place, writer.
Row = tuple[float, int, int, int, int, int]


@dataclass(frozen=True, slots=True)
class Deadline:
    at: float

    @classmethod
    def after(cls, seconds: float) -> "Deadline":
        return cls(time.monotonic() + seconds)

    @classmethod
    def unlimited(cls) -> "Deadline":
        return cls.after(24 * 3600)

    def remaining(self) -> float:
        """Raises once no time is left."""
        left = self.at - time.monotonic()
        if left <= 0:
            raise TimeLimitError
        return left


@dataclass(slots=True)
class Matches:
    """The first matches in order, as parallel columns, and how many there are in all."""

    count: int
    scores: Sequence[float] = ()
    keys: Sequence[int] = ()
    conversations: Sequence[int] = ()
    moments: Sequence[int] = ()
    places: Sequence[int] = ()
    writers: Sequence[int] = ()

    @classmethod
    def of(cls, rows: list[Row], count: int | None = None) -> "Matches":
        return cls(len(rows) if count is None else count, *zip(*rows, strict=True))

    @property
    def complete(self) -> bool:
        return len(self.keys) >= self.count

    def only(self, chosen: Sequence[object]) -> "Matches":
        """Those that have a true value in `chosen`."""
        columns = self.scores, self.keys, self.conversations, self.moments, self.places, self.writers
        kept: list[Any] = [list(compress(column, chosen)) for column in columns]
        return Matches(len(kept[0]), *kept)

    def rows(self) -> list[Row]:
        columns = self.keys, self.conversations, self.moments, self.places, self.writers
        return list(zip(self.scores, *columns, strict=True))


def in_order(rows: list[Row], order: Order) -> list[Row]:
    if order is Order.OLDEST:
        return sorted(rows, key=lambda row: (not seconds_of(row[3]), row[3]))
    return sorted(rows, key=itemgetter(3) if order is Order.NEWEST else itemgetter(0, 3), reverse=True)


def remove_other_builds(path: Path) -> None:
    for other in path.parent.glob(f"{path.name.rpartition('-')[0]}-*"):
        if other != path:
            shutil.rmtree(other, ignore_errors=True)


class Engine(Protocol):
    # How many of the best matches are read when there are too many to read all.
    window: int
    # How many matches can be read in a small part of a second. Up to this, totals and facets are exact.
    most_rows: int

    def create(self) -> None:
        """Makes the index, empty."""

    def exists(self) -> bool:
        """False only if the index is known to be gone, not when its server is out of reach."""

    def publish(self) -> None:
        """This is now the live index: removes its earlier builds, and any that a killed run left."""

    def destroy(self) -> None:
        """Removes the index, if it is there."""

    def write(self, entries: Iterable[Entry], removed: Collection[int]) -> None:
        """Drops the `removed` keys, then adds the entries. Searches see them once it returns.

        An entry that may be there already must be in `removed`. Only one process may write at a time.
        """

    def search(self, query: Node, order: Order, limit: int, deadline: Deadline) -> Matches:
        """Undated entries come last in both date orders. A longer result begins with a shorter one."""

    def conversations(self, query: Node, limit: int, deadline: Deadline) -> set[int] | None:
        """Those of all the matches, which is quicker than reading these. None if there are more than `limit`."""

    def frequencies(self, field: Field, tokens: Sequence[str], deadline: Deadline) -> list[int]:
        """Roughly how many entries have each token; removed ones may still count."""

    def size(self, deadline: Deadline) -> int:
        """The number of entries. Raises `UnavailableError` if the index cannot be read."""


def public_name(name: str) -> str:
    """Without the user and password that a cluster's URL may hold."""
    return re.sub(r"//[^/]*@", "//", name).rstrip("/")
