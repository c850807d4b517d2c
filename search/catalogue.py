"""What the caller knows of conversations as wholes.

A thread's labels, reviewers and last activity change with every mail. In the index, each such change would rewrite all
the thread's documents. So these filters are answered by the caller, and reach the engine as a set of conversations.
"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True, slots=True)
class Fact:
    """`name` is a qualifier's. A range holds numbers, or seconds since 1970."""

    name: str
    value: str | range


class Catalogue(Protocol):
    def conversations(self, facts: frozenset[Fact]) -> frozenset[int]:
        """Those of which all the facts hold."""

    def by_last_activity(self, conversations: Collection[int], limit: int) -> list[tuple[int, int]]:
        """The latest first, each with that time in seconds since 1970."""


class EmptyCatalogue:
    def conversations(self, facts: frozenset[Fact]) -> frozenset[int]:
        return frozenset()

    def by_last_activity(self, conversations: Collection[int], limit: int) -> list[tuple[int, int]]:
        return [(conversation, 0) for conversation in sorted(conversations)[:limit]]
