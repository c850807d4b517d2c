"""What the derived items have in common."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import ClassVar, Self, TypeVar
from urllib.parse import quote

from django.conf import settings
from django.db import models
from django.db.models.functions import Now

from archive.fold import keys
from archive.models.compiled import compiled
from archive.models.fields import unchecked
from archive.models.moderation import Alias
from archive.models.originals import StoredOriginal
from archive.models.trackers import Tracker, tracker_of
from archive.parsers import jira_names
from archive.parsers.github_names import GITHUB_URL
from archive.reversing import page_url, url_prefix

# Undated items sort as if they were this old. NULL would sort differently in the two databases.
UNDATED = datetime.fromtimestamp(0, UTC)


def stamp_of(at: datetime | None, only_day: bool) -> str | None:
    if at is None:
        return None
    return f"{at:%Y-%m-%d}" if only_day else f"{at:%Y-%m-%dT%H:%M:%SZ}"


class RepositoryQuerySet(models.QuerySet["Repository"]):
    @staticmethod
    def named(name: str) -> "Repository | None":
        """By its current name or an earlier one, in any case."""
        found = _with_id(keys.repository_id(name)) or _with_id(keys.repository_id(Alias.objects.current_name(name)))
        return next(iter(found), None)

    def ids_matching(self, name: str) -> list[int]:
        """As `repo:` does in a query, `tvm` also finds `incubator-tvm` and what that was renamed to."""
        if "/" in name:
            return [keys.repository_id(Alias.objects.current_name(name))]
        plain, podling = f"/{name}", f"/incubator-{name}"
        renamed = Alias.objects.filter(models.Q(old__iendswith=plain) | models.Q(old__iendswith=podling))
        named = self.on_github().filter(models.Q(name__iendswith=plain) | models.Q(name__iendswith=podling))
        return [*named.values_list("id", flat=True), *map(keys.repository_id, renamed.values_list("new", flat=True))]

    def server_of(self, name: str) -> str:
        """For one that the archive lacks, the server that it syncs."""
        found = self.filter(id=keys.repository_id(name)).first()
        return found.server if found else settings.ARCHIVE_GITHUB_URL

    def on_github(self) -> Self:
        return self.exclude(name__startswith=f"{jira_names.OWNER}/")

    def sorted_by_name(self) -> list["Repository"]:
        """Sorted here, because the two databases order text differently."""
        return sorted(self, key=lambda repository: repository.name)


class Repository(models.Model):
    """Or a project in Jira."""

    id = models.BigIntegerField(primary_key=True)
    name = models.TextField()
    # Where it is, if a backup has said that this is not github.com.
    server = models.TextField(default=GITHUB_URL)

    objects = RepositoryQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "repositories"

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return page_url("repository", self.name)

    @property
    def short_name(self) -> str:
        return self.name.partition("/")[2]

    @property
    def tracker(self) -> Tracker:
        return tracker_of(self.name, self.server)

    @property
    def external_url(self) -> str:
        return self.tracker.url(self.name)

    def code_url(self, page: str, ref: str, path: str = "") -> str:
        """`page` is blob, blame or tree."""
        return url_prefix("code", self.name, page) + quote(f"{ref}/{path}".rstrip("/"))

    def earlier_names(self) -> list[str]:
        return Alias.objects.earlier_names(self.name)

    def all_names(self) -> list[str]:
        return [self.name, *self.earlier_names()]


@compiled
def _with_id(key: int) -> Iterable[Repository]:
    return Repository.objects.filter(id=key)


class Dated(models.Model):
    # Ids come from `archive.fold.keys`, not from a counter.
    id = models.BigIntegerField(primary_key=True)
    author = models.TextField(null=True)
    bot = models.BooleanField(default=False)
    created = models.DateTimeField(null=True)
    only_day = models.BooleanField(default=False)
    # Its place in lists and feeds.
    at = models.DateTimeField(default=UNDATED)
    lists = models.JSONField(default=list)

    class Meta:
        abstract = True

    @property
    def is_placed(self) -> bool:
        return self.at != UNDATED

    @property
    def stamp(self) -> str | None:
        """`created` as the export and the API give it."""
        return stamp_of(self.created, self.only_day)


class Item(Dated):
    # The copies with this `item` are folded together, and their rows are replaced together.
    item = models.BigIntegerField(db_index=True)
    key = models.TextField()
    # The original that gave the text, or a mail of the same item if that is not one.
    source = models.ForeignKey(StoredOriginal, related_name="+", **unchecked())
    # The repository as the mail named it, if an alias has renamed it.
    earlier_repo = models.TextField(blank=True, db_column="origin")
    # The kinds of source that told of it, with spaces between: backup, git, mail, notification, page.
    via = models.TextField(default="mail")

    # The rows that activity pages and feeds list. `is_activity` says the same of one row, for the counts.
    ACTIVITY: ClassVar[models.Q] = models.Q()
    # The fields that may be very long.
    TEXT_FIELDS: ClassVar[tuple[str, ...]] = ()

    class Meta:
        abstract = True

    def get_absolute_url(self) -> str:
        raise NotImplementedError

    @property
    def has_mail(self) -> bool:
        return "mail" in self.via or "notification" in self.via

    @property
    def is_activity(self) -> bool:
        return True

    @property
    def conversation_id(self) -> int:
        raise NotImplementedError

    @property
    def guid(self) -> str:
        """For feeds: without a host, and unchanged by edits, aliases and rebuilds."""
        raise NotImplementedError


D = TypeVar("D", bound=Dated)
T = TypeVar("T", bound=Item)


class DatedQuerySet(models.QuerySet[D]):
    def since(self, start: datetime) -> Self:
        return self.filter(at__gte=start)

    def until(self, end: datetime) -> Self:
        return self.filter(at__lte=end)

    def until_now(self) -> Self:
        """A wrong date in the future would otherwise stay at the top of a list for years."""
        return self.filter(at__lte=Now())

    def between(self, start: datetime, end: datetime) -> Self:
        """From `start` up to, but not including, `end`. An undated row is in no period."""
        return self.filter(at__gte=start, at__lt=end, at__gt=UNDATED)

    def without_bots(self) -> Self:
        return self.filter(bot=False)

    def sent_to(self, addresses: list[str]) -> Self:
        """To any of these mailing lists."""
        if not addresses:
            return self.none()
        sent = (models.Q(lists__icontains=f'"{address}"') for address in addresses)
        return self.filter(models.Q(*sent, _connector=models.Q.OR))


class ItemQuerySet(DatedQuerySet[T]):
    def activity(self) -> Self:
        """Those that activity pages and feeds list."""
        return self.filter(self.model.ACTIVITY)

    def without_texts(self) -> Self:
        """One text may have 50 MB. `archive.queries.texts` loads those that a page shows."""
        return self.defer(*self.model.TEXT_FIELDS)
