"""What a report is made of. The page, the Markdown and the JSON all show these, so their text is already masked."""

from collections.abc import Callable
from dataclasses import dataclass, field
from urllib.parse import urlencode

from archive.reports.names import Names
from archive.reports.scopes import Scope
from archive.reversing import page_url


@dataclass(frozen=True, slots=True)
class Count:
    label: str
    count: int
    # The search that lists what was counted.
    url: str


@dataclass(frozen=True, slots=True)
class Figure:
    now: Count
    before: Count


@dataclass(frozen=True, slots=True)
class Listed:
    """A conversation."""

    name: str
    title: str
    url: str
    author: str | None
    day: str | None


@dataclass(frozen=True, slots=True)
class Discussed:
    thread: Listed
    posts: Count


@dataclass(frozen=True, slots=True)
class Cast:
    voter: str
    vote: str
    binding: bool | None
    url: str


@dataclass(frozen=True, slots=True)
class Result:
    """What the caller of a vote announced."""

    # "passed", "failed", "cancelled" or "unclear".
    outcome: str
    url: str
    day: str
    # The sentence that says so. None if only the subject does.
    words: str | None


@dataclass(frozen=True, slots=True)
class Total:
    votes: int
    # Those of them that their voters called binding.
    binding: int


@dataclass(frozen=True, slots=True)
class Ballot:
    thread: Listed
    # False if the archive has only replies, and so may lack votes.
    has_call: bool
    result: Result | None
    totals: dict[str, Total]
    # Only these are counted.
    votes: list[Cast]
    unclear: list[Cast]
    withdrawn: list[Cast]
    late: list[Cast]


@dataclass(frozen=True, slots=True)
class Links:
    scope: Scope
    # From a path on this site to the link for it.
    to: Callable[[str], str]
    names: Names = field(default_factory=Names)

    def count(self, label: str, count: int, query: str) -> Count:
        """`query` is within the scope."""
        return Count(label, count, self.search(f"{self.scope.filter} {query}"))

    def search(self, query: str, route: str = "search") -> str:
        return self.to(f"{page_url(route)}?{urlencode({'q': query}, safe=':/')}")

    def items(self, query: str) -> str:
        """Lists each item, and not each conversation."""
        return self.search(query, "search-items")
