"""What the derived items have in common."""

from datetime import UTC, datetime
from typing import ClassVar

from django.db import models

from archive.models.fields import unchecked
from archive.models.originals import StoredOriginal

# Undated items sort as if they were this old. NULL would sort differently in the two databases.
UNDATED = datetime.fromtimestamp(0, UTC)


def stamp_of(at: datetime | None, only_day: bool) -> str | None:
    if at is None:
        return None
    return f"{at:%Y-%m-%d}" if only_day else f"{at:%Y-%m-%dT%H:%M:%SZ}"


class Repository(models.Model):
    id = models.BigIntegerField(primary_key=True)
    name = models.TextField()

    class Meta:
        verbose_name_plural = "repositories"

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return f"/{self.name}"

    @property
    def short_name(self) -> str:
        return self.name.partition("/")[2]

    @property
    def github_url(self) -> str:
        return f"https://github.com/{self.name}"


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
    origin = models.TextField(blank=True)
    # The kinds of source that told of it, with spaces between: backup, mail, notification, page.
    via = models.TextField(default="mail")

    # The rows that activity pages and feeds list. `is_activity` says the same of one row, for the counts.
    ACTIVITY: ClassVar[models.Q] = models.Q()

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
