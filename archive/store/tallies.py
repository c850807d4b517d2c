"""Stored counts. Each row that is added or removed moves the counts it belongs to, by one."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from django.db.models import QuerySet

from archive.fold.keys import id_near, id_of
from archive.models import Comment, Commit, Event, Item, Mail, Push, Repository, Tally, Thread
from archive.models.fields import Among
from archive.models.items import UNDATED
from archive.store import bulk

Scope = tuple[object, ...]

# Scopes, and what their labels are:
#   ("repositories",)              a repository's id      ("lists",)               a list's address
#   ("month", repository)          YYYY-MM                ("list", address)        YYYY-MM or "undated"
#   ("kinds", repository)          "pull:merged", "commit", "push"
#   ("reviewers", repository)      a login                ("list", address, month) a conversation's id
#   ("files", repository)          a path                 ("person", login)       the kind of item
NO_MONTH = "undated"


@lru_cache(maxsize=10_000)
def scope_id(*scope: object) -> int:
    return id_of("tally", *scope)


def read(*scope: object) -> QuerySet[Tally]:
    return Tally.objects.filter(scope=scope_id(*scope))


@dataclass(slots=True)
class Counts:
    """What a repository has: `counts["pull"]`, `counts["pull_merged"]`, `counts["commit"]`."""

    by_label: dict[str, int]

    @classmethod
    def of(cls, repository: Repository) -> "Counts":
        return cls.of_each([repository])[repository.id]

    @classmethod
    def of_each(cls, repositories: Sequence[Repository]) -> dict[int, "Counts"]:
        by_scope = {scope_id("kinds", row.id): cls({}) for row in repositories}
        for scope, label, count in Tally.objects.filter(Among("scope", by_scope)).values_list(
            "scope", "label", "count"
        ):
            by_scope[scope].by_label[label] = count
        return {row.id: by_scope[scope_id("kinds", row.id)] for row in repositories}

    def __getitem__(self, name: str) -> int:
        label = name.replace("_", ":")
        return sum(count for known, count in self.by_label.items() if label in (known, known.partition(":")[0]))


class Tallies:
    def __init__(self) -> None:
        self._changes: Counter[tuple[Scope, str]] = Counter()
        self._latest: dict[tuple[Scope, str], datetime] = {}

    def count(self, row: Item | Thread, step: int) -> None:
        for place in _places(row):
            self._changes[place] += step
            if step > 0 and row.at > self._latest.get(place, UNDATED):
                self._latest[place] = row.at

    def save(self) -> None:
        changed = {
            id_near(scope_id(*scope), *scope, label): (scope, label)
            for (scope, label), step in self._changes.items()
            if step or (scope, label) in self._latest
        }
        stored = Tally.objects.filter(Among("id", changed)).values_list("id", "count", "latest")
        before = {tally: (count, latest) for tally, count, latest in stored}
        rows = []
        for tally, place in changed.items():
            count, latest = before.get(tally, (0, UNDATED))
            if (count := count + self._changes[place]) > 0:
                rows.append(
                    (
                        tally,
                        scope_id(*place[0]),
                        place[1],
                        count,
                        max(latest, self._latest.get(place, latest)),
                    )
                )
        bulk.delete(Tally, "id", before)
        bulk.insert_values(Tally, ("id", "scope", "label", "count", "latest"), rows)


def _places(row: Item | Thread) -> Iterator[tuple[Scope, str]]:
    if isinstance(row, Thread):
        yield ("kinds", row.repository_id), f"{row.kind}:{row.state}"
        return
    month = f"{row.at.year}-{row.at.month:02}" if row.is_placed else NO_MONTH
    if isinstance(row, Commit) and not row.pushed:
        return
    if isinstance(row, Comment | Event) and row.author:
        yield ("person", row.author.lower()), row.kind
    if not isinstance(row, Mail) and (repository := getattr(row, "repository_id", None)):
        yield ("repositories",), str(repository)
        if row.is_placed:
            yield ("month", repository), month
        if isinstance(row, Commit | Push):
            yield ("kinds", repository), "commit" if isinstance(row, Commit) else "push"
        elif isinstance(row, Comment) and row.path:
            yield ("reviewers", repository), row.author or ""
            yield ("files", repository), row.path
    for address in row.lists if not isinstance(row, Push) else ():
        yield ("lists",), address
        yield ("list", address), month
        yield ("list", address, month), str(row.conversation_id)
