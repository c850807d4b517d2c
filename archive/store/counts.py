"""Keeps the stored counts. Each row that is added or removed moves the counts it belongs to, by one."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from archive.db import bulk
from archive.fold.keys import id_near, id_of
from archive.models import Comment, Commit, Event, Item, ListEntry, Mail, MailingList, Push, StoredCount, Thread
from archive.models.counts import Counted
from archive.models.items import UNDATED

COUNTED_MODELS: tuple[type[Counted], ...] = (StoredCount, MailingList, ListEntry)

# Names one row: its model, and then the values that `_new_row` takes.
Key = tuple[Any, ...]

# The scopes of `StoredCount`, and what their labels are:
#   ("repositories",)          a repository's id
#   ("month", repository)      YYYY-MM
#   ("kinds", repository)      "pull:merged", "landed", "commit", "push"
#   ("sources", repository)    a kind of source, or a list's address
#   ("reviewers", repository)  a login
#   ("files", repository)      a path
#   ("person", login)          a kind of comment or event
#   ("accounts", login)        GitHub's id of an account that has had this login
#   ("logins", account)        a login, in lower case
_REPOSITORIES = ("repositories",)


@lru_cache(maxsize=10_000)
def scope_id(*scope: object) -> int:
    return id_of("tally", *scope)


def _new_row(key: Key) -> Counted:
    model, *values = key
    if model is MailingList:
        (address,) = values
        return MailingList(id=scope_id("list", address), address=address, count=0)
    if model is ListEntry:
        address, month, conversation = values
        return ListEntry(
            id=id_near(scope_id("list", address, month), *values),
            mailing_list_id=scope_id("list", address),
            month=month,
            conversation_id=conversation,
            count=0,
        )
    scope, label = values
    return StoredCount(id=id_near(scope_id(*scope), *scope, label), scope=scope_id(*scope), label=label, count=0)


class Correction(NamedTuple):
    """A row as it was stored at one moment, and what it should have said then."""

    stored: Counted
    true_count: int
    true_latest: datetime

    def apply(self) -> None:
        """Keeps what other writers have added or taken away since that moment."""
        row = self.stored
        now = row._meta.model._default_manager.filter(id=row.id).values_list("count", "latest").first()
        count, latest = now or (0, UNDATED)
        row.latest = self.true_latest if latest == row.latest else max(latest, self.true_latest)
        row.count = count + self.true_count - row.count
        if row.count > 0:
            row.save()
        else:
            row.delete()


class CountChanges:
    def __init__(self) -> None:
        self._steps: Counter[Key] = Counter()
        self._latest: dict[Key, datetime] = {}
        self._latest_removed: dict[Key, datetime] = {}

    def count(self, row: Item | Thread, step: int) -> None:
        for key in _keys_of(row):
            self._steps[key] += step
            if step > 0 and row.at > self._latest.get(key, UNDATED):
                self._latest[key] = row.at
            elif step < 0 and key[1] == _REPOSITORIES:
                self._latest_removed[key] = max(row.at, self._latest_removed.get(key, UNDATED))

    def save(self) -> None:
        changed = [key for key, step in self._steps.items() if step or key in self._latest]
        for model in COUNTED_MODELS:
            rows = {key: _new_row(key) for key in changed if key[0] is model}
            stored = model._default_manager.filter(id__any=[row.id for row in rows.values()])
            before = {pk: (count, latest) for pk, count, latest in stored.values_list("id", "count", "latest")}
            for key, row in rows.items():
                count, latest = before.get(row.id, (0, UNDATED))
                if self._latest_removed.get(key) == latest:
                    latest = _latest_in_repository(int(key[2]))
                row.count = count + self._steps[key]
                row.latest = max(latest, self._latest.get(key, latest))
            bulk.replace(model, before, [row for row in rows.values() if row.count > 0])

    def corrections(self) -> Iterator[Correction]:
        """Having counted every item: how each row that is stored, or should be, has to change."""
        for model in COUNTED_MODELS:
            keys = {_new_row(key).id: key for key in self._steps if key[0] is model}
            for row in model._default_manager.iterator():
                true = self._true(keys.pop(row.id, ()))
                if true != (row.count, row.latest):
                    yield Correction(row, *true)
            for missing in keys.values():
                yield Correction(_new_row(missing), *self._true(missing))

    def _true(self, key: Key) -> tuple[int, datetime]:
        return self._steps[key], self._latest.get(key, UNDATED)


def _latest_in_repository(repository: int) -> datetime:
    tables: tuple[Any, ...] = (Comment.objects, Event.objects, Commit.objects.filter(pushed=True), Push.objects)
    times = (
        table.filter(repository_id=repository).order_by("-at").values_list("at", flat=True).first() for table in tables
    )
    return max(filter(None, times), default=UNDATED)


def _keys_of(row: Item | Thread) -> Iterator[Key]:
    if isinstance(row, Thread):
        yield StoredCount, ("kinds", row.repository_id), f"{row.kind}:{row.state}"
        if row.landed:
            yield StoredCount, ("kinds", row.repository_id), "landed"
        return
    if (isinstance(row, Commit) and not row.pushed) or (isinstance(row, Comment) and row.has_verdict):
        return
    month = f"{row.at.year}-{row.at.month:02}" if row.is_placed else ""
    if isinstance(row, Comment | Event) and row.author:
        yield StoredCount, ("person", row.author.lower()), row.kind
        if row.account:
            yield StoredCount, ("accounts", row.author.lower()), str(row.account)
            yield StoredCount, ("logins", row.account), row.author.lower()
    if not isinstance(row, Mail) and (repository := getattr(row, "repository_id", None)):
        yield StoredCount, _REPOSITORIES, str(repository)
        for source in (*row.via.split(), *row.lists):
            yield StoredCount, ("sources", repository), source
        if month and row.is_activity:
            yield StoredCount, ("month", repository), month
        if isinstance(row, Commit | Push):
            yield StoredCount, ("kinds", repository), "commit" if isinstance(row, Commit) else "push"
            if "git" in row.via:
                yield StoredCount, ("kinds", repository), "git"
        elif isinstance(row, Comment) and row.path:
            yield StoredCount, ("reviewers", repository), row.author or ""
            yield StoredCount, ("files", repository), row.path
    if not isinstance(row, Push):
        for address in row.lists:
            yield MailingList, address
            yield ListEntry, address, month, row.conversation_id
