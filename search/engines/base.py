"""The small protocol that every engine implements."""

import re
import shutil
import time
from collections.abc import Collection, Iterable, Sequence, Set
from dataclasses import dataclass
from itertools import compress, repeat
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

from search.documents import Entry, seconds_of
from search.errors import TimeLimitError
from search.tree import Node, Order, Term

Value = TypeVar("Value")


class Row(NamedTuple):
    """One matching item: its score, and the columns of its `Entry`."""

    score: float
    key: int
    conversation: int
    moment: int
    place: int
    writer: int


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
        """Return the seconds that are left. Raises `TimeLimitError` if there are none."""
        left = self.at - time.monotonic()
        if left <= 0:
            raise TimeLimitError
        return left


@dataclass(slots=True)
class Matches:
    """The first matching items in order, and how many there are in all.

    They are kept as columns, because counting a column takes no Python step for each item.
    """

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

    def among(self, conversations: Set[int]) -> "Matches":
        chosen = list(map(conversations.__contains__, self.conversations))
        columns = self.scores, self.keys, self.conversations, self.moments, self.places, self.writers
        kept: list[Any] = [list(compress(column, chosen)) for column in columns]
        return Matches(len(kept[0]), *kept)

    def first_of_each_conversation(self, column: Sequence[Value]) -> dict[int, Value]:
        """Map each conversation to its first value in one of the columns."""
        return dict(zip(self.conversations[::-1], column[::-1], strict=True))

    def rows(self) -> list[Row]:
        columns = self.scores, self.keys, self.conversations, self.moments, self.places, self.writers
        # `Row(...)` would cost a Python call for each of up to tens of thousands of rows.
        return list(map(tuple.__new__, repeat(Row), zip(*columns, strict=True)))


def in_order(rows: list[Row], order: Order) -> list[Row]:
    """Undated rows come last in both orders by date. Rows with equal scores go newest first."""
    if order is Order.OLDEST:
        return sorted(rows, key=lambda row: (not seconds_of(row.moment), row.moment))
    if order is Order.NEWEST:
        return sorted(rows, key=attrgetter("moment"), reverse=True)
    return sorted(rows, key=attrgetter("score", "moment"), reverse=True)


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

    def search(self, queries: Sequence[Node], order: Order, limit: int, deadline: Deadline) -> list[Matches]:
        """Return each query's matches. A cluster gets them all in one request.

        Undated entries come last in both date orders. A longer result begins with a shorter one.
        """

    def conversations(self, query: Node, limit: int, deadline: Deadline) -> set[int] | None:
        """Return the conversations of all the matches, or None if they are over `limit`. Quicker than `search`."""

    def frequencies(self, terms: Sequence[Term], deadline: Deadline) -> list[int]:
        """Roughly how many entries have each term; removed ones may still count."""

    def size(self, deadline: Deadline) -> int:
        """The number of entries. Raises `UnavailableError` if the index cannot be read."""


def public_name(name: str) -> str:
    """Return the name without the user and password that a cluster's URL may hold."""
    return re.sub(r"//[^/]*@", "//", name).rstrip("/")
