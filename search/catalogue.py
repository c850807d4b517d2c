"""What the caller knows of conversations as wholes.

A thread's labels, reviewers and last activity change with every mail. In the index, each such change would rewrite all
the thread's documents. So these filters are answered by the caller, and reach the engine as a set of conversations.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol


@dataclass(frozen=True, slots=True)
class Fact:
    """`name` is a qualifier's. A range holds numbers, or seconds since 1970."""

    name: str
    value: str | range


class Members(NamedTuple):
    """Of a project."""

    repos: Sequence[str] = ()
    lists: Sequence[str] = ()
    # Those of other projects that mail to its lists.
    other_repos: Sequence[str] = ()


class Catalogue(Protocol):
    def members(self, project: str) -> Members: ...

    def conversations(self, facts: frozenset[Fact]) -> frozenset[int]:
        """Those of which all the facts hold."""

    def by_last_activity(self, conversations: Collection[int], limit: int) -> list[tuple[int, int]]:
        """The latest first, each with that time in seconds since 1970."""


class EmptyCatalogue:
    def members(self, project: str) -> Members:
        return Members()

    def conversations(self, facts: frozenset[Fact]) -> frozenset[int]:
        return frozenset()

    def by_last_activity(self, conversations: Collection[int], limit: int) -> list[tuple[int, int]]:
        return [(conversation, 0) for conversation in sorted(conversations)[:limit]]
