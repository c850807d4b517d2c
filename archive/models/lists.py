"""Mailing lists, and the conversations that each has carried."""

from datetime import datetime

from django.db import models

from archive.models.counts import Counted
from archive.models.fields import unchecked
from archive.models.items import UNDATED
from archive.reversing import page_url


class MailingList(Counted):
    """`count` is the number of items that were sent to it."""

    address = models.TextField()

    def __str__(self) -> str:
        return self.address

    def get_absolute_url(self) -> str:
        return page_url("list", self.address)

    def months(self) -> dict[str, int]:
        """How many conversations each month has, the newest month first."""
        return dict(self.entries.order_by("-month").values_list("month").annotate(models.Count("month")))

    def month_names(self) -> list[str]:
        return list(self.entries.order_by("-month").values_list("month", flat=True).distinct())

    def latest_conversation_ids(self, limit: int, since: datetime = UNDATED) -> list[int]:
        """The last active first. A conversation has an entry in each of its months, so entries may repeat it."""
        entries = self.entries.latest_first()
        if since != UNDATED:
            entries = entries.filter(month__gte=f"{since:%Y-%m}", latest__gte=since)
        found: dict[int, None] = {}
        start = 0
        while len(found) < limit and (ids := entries.conversation_ids()[start : start + 2 * limit]):
            found |= dict.fromkeys(ids)
            start += 2 * limit
        return list(found)[:limit]


class ListEntryQuerySet(models.QuerySet["ListEntry"]):
    def latest_first(self) -> "ListEntryQuerySet":
        return self.order_by("-month", "-latest", "conversation_id")

    def conversation_ids(self) -> "models.QuerySet[ListEntry, int]":
        return self.values_list("conversation_id", flat=True)


class ListEntry(Counted):
    """A conversation had `count` items on a list in one month."""

    mailing_list = models.ForeignKey(MailingList, related_name="entries", **unchecked())
    # YYYY-MM, or blank for items without a date.
    month = models.CharField(max_length=7, blank=True)
    # The id of a Thread, a Commit or a MailThread.
    conversation_id = models.BigIntegerField()

    objects = ListEntryQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["mailing_list", "month", "latest"], name="list_entry_by_time")]

    def __str__(self) -> str:
        return f"{self.conversation_id} in {self.month}"
