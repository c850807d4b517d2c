"""How many there are. These read the stored counts, so they cost the same in an archive of any size."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.db.models import QuerySet

from archive.models import Repository, StoredCount, Thread
from archive.models.compiled import compiled
from archive.models.fields import written_by
from archive.queries import people
from archive.store.counts import scope_id


def read(*scope: object) -> QuerySet[StoredCount]:
    return StoredCount.objects.filter(scope=scope_id(*scope))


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
        for scope, label, count in _counts_in(by_scope):
            by_scope[scope].by_label[label] = count
        return {row.id: by_scope[scope_id("kinds", row.id)] for row in repositories}

    def __getitem__(self, name: str) -> int:
        label = name.replace("_", ":")
        return sum(count for known, count in self.by_label.items() if label in (known, known.partition(":")[0]))


def by_month(repository: Repository) -> dict[str, int]:
    """For each `YYYY-MM`, how many rows `activity.in_month` lists."""
    return dict(read("month", repository.id).values_list("label", "count"))


def of_person(login: str) -> dict[str, int] | None:
    """By kind of comment and event. None for a login that the archive does not know."""
    counts: Counter[str] = Counter()
    for name in people.names_of(login):
        counts.update(dict(read("person", name).values_list("label", "count")))
    return counts if counts or Thread.objects.filter(written_by(login)).exists() else None


def active_among(logins: Iterable[str]) -> set[str]:
    """Those who have commented on a thread, or done anything else to one."""
    scopes = {login: scope_id("person", login.lower()) for login in logins}
    known = {scope for scope, _, _ in _counts_in(scopes.values())}
    return {login for login, scope in scopes.items() if scope in known}


@compiled
def _counts_in(scopes: Iterable[int]) -> Iterable[tuple[int, str, int]]:
    return StoredCount.objects.filter(scope__any=scopes).values_list("scope", "label", "count")
