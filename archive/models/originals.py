"""The originals, from which everything else is derived."""

from django.db import models

from archive import packing
from archive.models.fields import unchecked
from archive.originals import Form, Hints, Original


class StoredOriginalQuerySet(models.QuerySet["StoredOriginal"]):
    def held(self) -> "StoredOriginalQuerySet":
        return self.filter(held_by__isnull=False)


class StoredOriginal(models.Model):
    """One original mail, page or piece of a backup, compressed. Ids are in order of arrival."""

    digest = models.UUIDField(unique=True)
    form = models.CharField(max_length=10, choices=[(form.value, form.value) for form in Form])
    name = models.TextField()
    repo_hint = models.TextField(blank=True)
    list_hint = models.TextField(blank=True)
    arrived = models.DateTimeField(null=True)
    packed = models.BinaryField()
    # For a page that was given a repository: the digest that it has without one.
    completes = models.UUIDField(null=True)
    # The origin that keeps it from being shown. Nothing is derived from a held original.
    held_by = models.ForeignKey("Origin", null=True, related_name="held", **unchecked())

    objects = StoredOriginalQuerySet.as_manager()

    class Meta:
        db_table = "archive_source"
        indexes = [
            models.Index(fields=["completes"], name="source_by_page", condition=models.Q(completes__isnull=False)),
            models.Index(fields=["held_by"], name="source_held", condition=models.Q(held_by__isnull=False)),
        ]

    def __str__(self) -> str:
        return self.name

    def original(self) -> Original:
        hints = Hints(self.repo_hint, self.list_hint, self.arrived)
        return Original(self.name, Form(self.form), packing.unpack(bytes(self.packed)), hints)


class FiledPage(StoredOriginal):
    """A copied page that was given its repository by whoever imported it."""

    class Meta:
        proxy = True
