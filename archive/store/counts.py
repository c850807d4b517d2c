"""Keeps the stored counts. Each row that is added or removed moves the counts it belongs to, by one."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from archive.db import bulk
from archive.fold.keys import id_near, id_of
from archive.models import Comment, Commit, Event, Item, Mail, Push, StoredCount, Thread
from archive.models.bookkeeping import NO_MONTH
from archive.models.items import UNDATED

Scope = tuple[object, ...]

_REPOSITORIES = ("repositories",)

# Scopes, and what their labels are:
#   ("repositories",)              a repository's id      ("lists",)               a list's address
#   ("month", repository)          YYYY-MM                ("list", address)        YYYY-MM or "undated"
#   ("kinds", repository)          "pull:merged", "landed", "commit", "push"
#   ("sources", repository)        a kind of source, or a list's address
#   ("reviewers", repository)      a login                ("list", address, month) a conversation's id
#   ("files", repository)          a path                 ("person", login)       the kind of item


@lru_cache(maxsize=10_000)
def scope_id(*scope: object) -> int:
    return id_of("tally", *scope)


def _count_id(place: tuple[Scope, str]) -> int:
    scope, label = place
    return id_near(scope_id(*scope), *scope, label)


class Correction(NamedTuple):
    """A stored count as it was stored at one moment, and what it should have been then."""

    stored: StoredCount
    true_count: int
    true_latest: datetime

    def apply(self) -> None:
        """Keeps what other writers have added or taken away since that moment."""
        tally = StoredCount.objects.filter(id=self.stored.id).first() or StoredCount(
            self.stored.id, self.stored.scope, self.stored.label, 0
        )
        tally.count += self.true_count - self.stored.count
        tally.latest = self.true_latest if tally.latest == self.stored.latest else max(tally.latest, self.true_latest)
        if tally.count > 0:
            tally.save()
        else:
            tally.delete()


class CountChanges:
    def __init__(self) -> None:
        self._changes: Counter[tuple[Scope, str]] = Counter()
        self._latest: dict[tuple[Scope, str], datetime] = {}
        self._latest_removed: dict[tuple[Scope, str], datetime] = {}

    def count(self, row: Item | Thread, step: int) -> None:
        for place in _places(row):
            self._changes[place] += step
            if step > 0 and row.at > self._latest.get(place, UNDATED):
                self._latest[place] = row.at
            elif step < 0 and place[0] == _REPOSITORIES:
                self._latest_removed[place] = max(row.at, self._latest_removed.get(place, UNDATED))

    def correct(self, stored: Iterable[StoredCount]) -> Iterator[Correction]:
        """Having counted every row: how each stored count that is stored, or should be, has to change."""
        true = {_count_id(place): place for place in self._changes}
        for tally in stored:
            place = true.pop(tally.id, None)
            count, latest = (self._changes[place], self._latest.get(place, UNDATED)) if place else (0, UNDATED)
            if (count, latest) != (tally.count, tally.latest):
                yield Correction(tally, count, latest)
        for key, place in true.items():
            missing = StoredCount(key, scope_id(*place[0]), place[1], 0)
            yield Correction(missing, self._changes[place], self._latest.get(place, UNDATED))

    def save(self) -> None:
        changed = {
            _count_id((scope, label)): (scope, label)
            for (scope, label), step in self._changes.items()
            if step or (scope, label) in self._latest
        }
        stored = StoredCount.objects.filter(id__any=changed).values_list("id", "count", "latest")
        before = {tally: (count, latest) for tally, count, latest in stored}
        rows = []
        for tally, place in changed.items():
            count, latest = before.get(tally, (0, UNDATED))
            if self._latest_removed.get(place) == latest:
                latest = _latest_in_repository(int(place[1]))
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
        bulk.delete(StoredCount, "id", before)
        bulk.insert_values(StoredCount, ("id", "scope", "label", "count", "latest"), rows)


def _latest_in_repository(repository: int) -> datetime:
    tables: tuple[Any, ...] = (Comment.objects, Event.objects, Commit.objects.filter(pushed=True), Push.objects)
    times = (
        table.filter(repository_id=repository).order_by("-at").values_list("at", flat=True).first() for table in tables
    )
    return max(filter(None, times), default=UNDATED)


def _places(row: Item | Thread) -> Iterator[tuple[Scope, str]]:
    if isinstance(row, Thread):
        yield ("kinds", row.repository_id), f"{row.kind}:{row.state}"
        if row.landed:
            yield ("kinds", row.repository_id), "landed"
        return
    month = f"{row.at.year}-{row.at.month:02}" if row.is_placed else NO_MONTH
    if isinstance(row, Commit) and not row.pushed:
        return
    if isinstance(row, Comment | Event) and row.author:
        yield ("person", row.author.lower()), row.kind
    if not isinstance(row, Mail) and (repository := getattr(row, "repository_id", None)):
        yield _REPOSITORIES, str(repository)
        for source in (*row.via.split(), *row.lists):
            yield ("sources", repository), source
        if row.is_placed and row.is_activity:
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
