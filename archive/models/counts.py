"""Stored counts, so that no page has to count items. `archive.store.counts` keeps them."""

from django.db import models

from archive.models.items import UNDATED


class Counted(models.Model):
    """A row that exists for as long as an item counts towards it."""

    id = models.BigIntegerField(primary_key=True)
    count = models.IntegerField()
    # The time of the latest item that was counted.
    latest = models.DateTimeField(default=UNDATED)

    class Meta:
        abstract = True


class StoredCount(Counted):
    """One figure of a repository's or a person's page."""

    scope = models.BigIntegerField()
    label = models.TextField()

    class Meta:
        db_table = "archive_tally"
        indexes = [models.Index(fields=["scope", "count"], name="tally_by_scope")]

    def __str__(self) -> str:
        return f"{self.label}: {self.count}"
