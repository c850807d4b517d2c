"""What a report is about: which repositories and lists, and which period."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from archive.models import MailThread, Push, Repository, SyncedRepository, Thread
from archive.models.items import UNDATED
from archive.models.threads import ThreadQuerySet
from archive.queries import projects

DAY, SECOND = timedelta(days=1), timedelta(seconds=1)
_USUAL_LENGTH = 90 * DAY
_YEARS = range(1971, 2200)
_QUARTERS = (("01-01", "03-31"), ("04-01", "06-30"), ("07-01", "09-30"), ("10-01", "12-31"))


@dataclass(frozen=True, slots=True)
class Scope:
    name: str
    url: str
    # The search filter that means the same.
    filter: str
    repositories: list[Repository]
    # A repository has no lists of its own, so these are its project's.
    lists: list[str]
    is_project: bool

    @classmethod
    def of_repository(cls, repository: Repository, project: projects.Project | None = None) -> "Scope":
        lists = (project or projects.of_repository(repository)).addresses
        return cls(repository.name, repository.get_absolute_url(), f"repo:{repository}", [repository], lists, False)

    @classmethod
    def of_project(cls, project: projects.Project) -> "Scope":
        url = project.get_absolute_url()
        return cls(project.name, url, f"project:{project}", project.repositories, project.addresses, True)

    @classmethod
    def named(cls, name: str) -> "Scope":
        if repository := "/" in name and Repository.objects.named(name):
            return cls.of_repository(repository)
        if project := projects.named(name):
            return cls.of_project(project)
        raise ValidationError(f"{name!r} is neither a repository nor a project here. Expected apache/ant or maven.")

    def threads(self) -> ThreadQuerySet:
        return Thread.objects.filter(repository__in=self.repositories)

    def mail_threads(self) -> QuerySet[MailThread]:
        return MailThread.objects.sent_to(self.lists).without_bots()

    def tags(self) -> QuerySet[Push]:
        """The pushes that made them, the newest first."""
        return Push.objects.filter(repository__in=self.repositories).new_tags()


@dataclass(frozen=True, slots=True)
class Period:
    start: datetime
    # The first moment after it.
    end: datetime

    @property
    def since(self) -> str:
        return f"{self.start:%Y-%m-%d}" if self._is_whole_days else f"{self.start:%Y-%m-%dT%H:%M:%SZ}"

    @property
    def until(self) -> str:
        return f"{self.end - SECOND:%Y-%m-%d}" if self._is_whole_days else f"{self.end - SECOND:%Y-%m-%dT%H:%M:%SZ}"

    @property
    def _is_whole_days(self) -> bool:
        return self.start.time() == self.end.time() == time()

    def __str__(self) -> str:
        """As a search filter takes it."""
        return f"{self.since}..{self.until}"

    def holds(self, column: str) -> Q:
        return Q(**{f"{column}__gte": self.start, f"{column}__lt": self.end})

    def before(self) -> "Period":
        """Just as long. Before a quarter comes a quarter, though that may have a day more or less."""
        if self._is_whole_days and self.start.day == self.end.day == 1:
            months = 2 * (self.start.year * 12 + self.start.month) - (self.end.year * 12 + self.end.month) - 1
            return Period(self.start.replace(year=months // 12, month=months % 12 + 1), self.start)
        return Period(self.start - (self.end - self.start), self.start)

    @property
    def unit(self) -> str:
        """Of its chart."""
        days = (self.end - self.start).days
        return "day" if days <= 31 else "week" if days <= 190 else "month" if days <= 1900 else "year"

    def steps(self) -> Iterator["Period"]:
        start = self.start
        while start < self.end:
            day = _midnight(start.date())
            following = {
                "day": day + DAY,
                "week": day + (7 - day.weekday()) * DAY,
                "month": (day.replace(day=1) + 31 * DAY).replace(day=1),
                "year": day.replace(year=day.year + 1, month=1, day=1),
            }[self.unit]
            yield Period(start, min(following, self.end))
            start = following


def period_of(scope: Scope, since: str = "", until: str = "") -> Period:
    """Each is a day or a tag. Without them: the 90 days that end with the last known activity."""
    if until:
        end = _moment(scope, until, into_the_day=DAY)
    else:
        end = _midnight(timezone.now().date() if since else _last_active(scope)) + DAY
    start = _moment(scope, since, into_the_day=timedelta()) if since else end - _USUAL_LENGTH
    if start >= end:
        raise ValidationError(f"The period ends ({until or 'today'}) before it starts ({since}).")
    return Period(start, end)


def _moment(scope: Scope, typed: str, into_the_day: timedelta) -> datetime:
    return _midnight(day) + into_the_day if (day := _day(typed)) else _after_tag(scope, typed)


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time(), UTC)


def _day(text: str) -> date | None:
    if not re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", text):
        return None
    try:
        day = date.fromisoformat(text)
    except ValueError as error:
        raise ValidationError(f"{text} is not a day: {error}.") from error
    if day.year not in _YEARS:
        raise ValidationError(f"{text} is not between the years {_YEARS[0]} and {_YEARS[-1]}.")
    return day


def _after_tag(scope: Scope, name: str) -> datetime:
    pushes = scope.tags().filter(ref=name)
    if len({push.repository_id for push in pushes}) > 1:
        raise ValidationError(
            f"Several repositories of {scope.name} have the tag {name}. Give a day, or one repository."
        )
    if not pushes:
        raise ValidationError(f"{name!r} is neither a day such as 2024-03-31 nor a tag that the archive has.")
    # A tag may have been moved, and moved back.
    synced = SyncedRepository.objects.of(pushes[0].repository).first()
    now = synced.tags.get(name, "") if synced else ""
    return next((push for push in pushes if push.new and now.startswith(push.new)), pushes[0]).at + SECOND


def _last_active(scope: Scope) -> date:
    return max(filter(None, (times.order_by("-at").first() for times in _times(scope))), default=timezone.now()).date()


def _times(scope: Scope) -> list[QuerySet[Any, datetime]]:
    tables = (scope.threads(), scope.mail_threads()) if scope.is_project else (scope.threads(),)
    return [rows.filter(at__gt=UNDATED, at__lte=Now()).values_list("at", flat=True) for rows in tables]


def calendar_periods(scope: Scope) -> list[list[tuple[str, str, str]]]:
    """For each year with any activity, the newest first: the name, first day and last day of it and its quarters."""
    began = scope.threads().filter(created__gt=UNDATED, created__lte=Now())
    days = [began.dates("created", "month"), *(times.dates("at", "month") for times in _times(scope))]
    quarters = {(day.year, (day.month - 1) // 3) for own in days for day in own if day.year in _YEARS}
    years: dict[int, list[tuple[str, str, str]]] = {}
    for year, quarter in sorted(quarters):
        whole = str(year), f"{year}-01-01", f"{year}-12-31"
        since, until = (f"{year}-{day}" for day in _QUARTERS[quarter])
        years.setdefault(year, [whole]).append((f"Q{quarter + 1}", since, until))
    return list(years.values())[::-1]


def calendar_name(since: str, until: str) -> str:
    """`2024` or `2024-q1`."""
    days = since[5:], until[5:]
    return f"{since[:4]}-q{_QUARTERS.index(days) + 1}" if days in _QUARTERS else since[:4]
