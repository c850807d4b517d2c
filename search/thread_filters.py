"""What a search needs to know from the database: filters on a thread as a whole, and what is in a project.

A thread's labels, reviewers and last activity change with every mail. In the index, each such change would rewrite all
the thread's documents. So the caller answers these filters, and they reach the engine as a set of conversations.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol


@dataclass(frozen=True, slots=True)
class ThreadFilter:
    """A filter and its checked value. A range holds numbers, or seconds since 1970."""

    name: str
    value: str | range


class ProjectMembers(NamedTuple):
    repos: Sequence[str] = ()
    lists: Sequence[str] = ()
    # Repositories of other projects that send mail to this project's lists.
    other_repos: Sequence[str] = ()


class ThreadFilters(Protocol):
    def members(self, project: str) -> ProjectMembers: ...

    def conversations(self, filters: frozenset[ThreadFilter]) -> frozenset[int]:
        """Return the conversations that pass all the filters."""

    def before_renames(self, path: str) -> frozenset[int]:
        """Return the conversations about files that were later given a name which this `path:` matches."""

    def last_activity(self, conversations: Collection[int], limit: int) -> dict[int, int]:
        """Map the `limit` most recently active conversations, latest first, to that time in seconds since 1970."""

    def follow_ups(self, conversations: Collection[int]) -> set[tuple[int, int]]:
        """Among these, pair each closed thread with the merged pull requests whose descriptions refer to it."""


class NoThreadFilters:
    """For a search that has only an index, and no database."""

    def members(self, project: str) -> ProjectMembers:
        return ProjectMembers()

    def conversations(self, filters: frozenset[ThreadFilter]) -> frozenset[int]:
        return frozenset()

    def before_renames(self, path: str) -> frozenset[int]:
        return frozenset()

    def last_activity(self, conversations: Collection[int], limit: int) -> dict[int, int]:
        return dict.fromkeys(sorted(conversations)[:limit], 0)

    def follow_ups(self, conversations: Collection[int]) -> set[tuple[int, int]]:
        return set()
