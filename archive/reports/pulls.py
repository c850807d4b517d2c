"""The pull requests of a period, and the people who wrote and reviewed them."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import datetime
from statistics import median
from typing import Any

from django.db.models import OuterRef, Q, QuerySet, Subquery

from archive.models import Comment, Event, Thread
from archive.models.trackers import tracker_of
from archive.parsers.github_names import is_named
from archive.reports.parts import Count, Figure, Links, Listed
from archive.reports.scopes import Period
from archive.text.display import shown

_COLUMNS = (
    "id",
    "repository_id",
    "number",
    "kind",
    "title",
    "author",
    "account",
    "bot",
    "created",
    "only_day",
    "ended",
)
_MOST_WAITING = 10
# A label, the rows, their search, and the column and filter that have the time.
_FIGURES = {
    "opened": ("pull requests opened", Q(kind="pull"), "is:pr opened:", "created"),
    "merged": ("merged", Q(kind="pull", state="merged"), "is:pr merged:", "ended"),
    "landed": ("landed by a commit", Q(landed=True), "is:landed closed:", "ended"),
    "issues_opened": (
        "issues opened",
        Q(kind__in=("issue", "ticket"), transferred_to=None),
        "(is:issue OR is:ticket) -is:transferred opened:",
        "created",
    ),
}


class Pulls:
    """Its rows are named tuples, as a busy year has too many to make a model of each."""

    def __init__(self, links: Links, period: Period) -> None:
        self._links, self._period = links, period
        self._threads = links.scope.threads()
        self._repositories = {row.id: row.name for row in links.scope.repositories}
        answers = {"said": _first(Comment.objects.filter(Comment.REPLY)), "judged": _first(_verdicts())}
        self.opened = list(
            self._rows("opened", period).annotate(**answers).values_list(*_COLUMNS, *answers, named=True)
        )
        self.merged, self.landed = (
            list(
                self._rows(name, period)
                .order_by("ended", "number")
                .values_list(*_COLUMNS, "ended_only_day", named=True)
            )
            for name in ("merged", "landed")
        )
        self._names = links.names
        self._names.prefetch(row.author for row in (*self.opened, *self.merged, *self.landed))

    def figures(self) -> dict[str, Figure]:
        periods = (self._period, self._period.before())
        return {
            name: Figure(*(self._count(name, label, self._rows(name, period).count(), period) for period in periods))
            for name, (label, *_) in _FIGURES.items()
        }

    def over_time(self, name: str) -> list[Count]:
        times = [getattr(row, _FIGURES[name][3]) for row in getattr(self, name)]
        return [
            self._count(name, step.since[:10], sum(step.start <= time < step.end for time in times), step)
            for step in self._period.steps()
        ]

    def hours_to_merge(self) -> float | None:
        exact = (row for row in self.merged if row.created and not (row.only_day or row.ended_only_day))
        return _median_hours((row.created, row.ended) for row in exact)

    def hours_to_first_review(self) -> float | None:
        answered = (row for row in self.opened if (row.said or row.judged) and not row.only_day)
        return _median_hours((row.created, min(filter(None, (row.said, row.judged)))) for row in answered)

    def new_contributors(self) -> list[Count]:
        """Each with how many of theirs were merged."""
        start = self._period.start
        earlier = self._threads.merged().filter(Q(ended__lt=start) | Q(ended=None, created__lt=start))
        before = list(earlier.values_list("author", "account").distinct())
        known_logins = {login.lower() for login, _ in before if login}
        # An earlier login joins nobody once another account has taken it, but the id still tells.
        known_accounts = {account for _, account in before if account}
        # The latest first, so that a renamed account goes by its latest login.
        merged = [row for row in reversed(self.merged) if is_named(row.author) and not row.bot]
        counts = Counter(self._names.of(row.author) for row in merged)
        known = {
            self._names.of(row.author)
            for row in merged
            if row.account in known_accounts or not known_logins.isdisjoint(self._names.all_of(row.author))
        }
        new = sorted(counts.keys() - known, key=str.lower)
        return [self._of_person(login, counts[login], f"merged:{self._period} opener:{{}}") for login in new]

    def reviewers(self) -> list[Count]:
        """Each with how many they reviewed of others' pull requests that were opened or merged."""
        openers = {row.id: (row.author or "").lower() for row in (*self.opened, *self.merged)}
        reviews = [
            (login, thread)
            for model in (Comment, Event)
            for login, thread in model.objects.reviews()
            .without_bots()
            .filter(thread_id__any=openers)
            .values_list("author", "thread_id")
            .distinct()
            if login
        ]
        self._names.prefetch(login for login, _ in reviews)
        reviewed = defaultdict(set)
        for login, thread in sorted(reviews):
            if openers[thread] not in self._names.all_of(login):
                reviewed[self._names.of(login)].add(thread)
        query = f"(opened:{self._period} OR merged:{self._period}) reviewed-by:{{0}} -opener:{{0}}"
        ranked = sorted(reviewed, key=lambda login: (-len(reviewed[login]), login.lower()))
        return [self._of_person(login, len(reviewed[login]), query) for login in ranked]

    def waiting(self) -> tuple[Count, list[Listed]]:
        """How many were opened by the period's end and are still open, and the oldest of them."""
        rows = self._threads.pulls().open().filter(created__lt=self._period.end)
        query = f"is:pr is:open opened:<={self._period.until} sort:oldest"
        oldest = rows.order_by("created", "number").values_list(*_COLUMNS, named=True)[:_MOST_WAITING]
        self._names.prefetch(row.author for row in oldest)
        return self._links.count("still open", rows.count(), query), [self.listed(row, row.created) for row in oldest]

    def undated_merges(self) -> int:
        return self._threads.merged().filter(ended=None).count()

    def listed(self, row: Any, when: datetime | None) -> Listed:
        repository = self._repositories[row.repository_id]
        tracker = tracker_of(repository)
        return Listed(
            name=tracker.reference(repository, row.number),
            title=shown(row.title or tracker.reference(repository, row.number, repository)),
            url=self._links.to(tracker.path(repository, row.number, row.kind)),
            author=row.author and shown(self._names.of(row.author)),
            day=when.date().isoformat() if when else None,
        )

    def _rows(self, figure: str, period: Period) -> QuerySet[Thread]:
        _, condition, _, column = _FIGURES[figure]
        return self._threads.filter(condition, period.holds(column))

    def _count(self, figure: str, label: str, count: int, period: Period) -> Count:
        return self._links.count(label, count, f"{_FIGURES[figure][2]}{period}")

    def _of_person(self, login: str, count: int, query: str) -> Count:
        name = shown(login)
        return self._links.count(name, count, "is:pr " + query.format(f'"{name}"' if " " in name else name))


def _verdicts() -> QuerySet[Event]:
    return Event.objects.filter(kind__in=Event.VERDICTS)


def _first(items: QuerySet[Any]) -> Subquery:
    """When a person other than its opener first did so in the outer query's thread."""
    others = items.filter(thread=OuterRef("id"), at__gte=OuterRef("created"), bot=False, author__isnull=False)
    return Subquery(others.exclude(author__iexact=OuterRef("author")).order_by("at").values("at")[:1])


def _median_hours(spans: Iterable[tuple[datetime, datetime]]) -> float | None:
    hours = [(end - start).total_seconds() / 3600 for start, end in spans if end >= start]
    return round(median(hours), 2) if hours else None
