"""The git repositories that are kept in step, and what joins their commits to pull requests and releases."""

from collections.abc import Iterable
from pathlib import Path

from django.conf import settings
from django.core.validators import RegexValidator
from django.db import models
from django.db.models.functions import Lower

from archive.models.commits import Commit
from archive.models.fields import unchecked
from archive.models.items import Repository
from archive.models.origins import Origin
from archive.models.synced import Synced, SyncedQuerySet
from archive.models.threads import Thread
from archive.parsers.github_names import REPO


class SyncedRepositoryQuerySet(SyncedQuerySet["SyncedRepository"]):
    def named(self, name: str) -> "SyncedRepositoryQuerySet":
        return self.filter(name__iexact=name)

    def shown(self) -> "SyncedRepositoryQuerySet":
        """Those that have been imported, and whose commits are not held."""
        admitted = Origin.objects.exclude(state=Origin.State.HELD).values("name")
        return self.alias(origin=Lower("name")).filter(origin__in=admitted).exclude(head="")

    def of(self, repository: Repository) -> "SyncedRepositoryQuerySet":
        return self.under_any_of(map(str.lower, repository.all_names()))

    def under_any_of(self, names: Iterable[str]) -> "SyncedRepositoryQuerySet":
        """The names are in lower case. The one that was synced last comes first."""
        found = self.alias(lower_name=Lower("name")).filter(lower_name__any=names)
        return found.order_by(models.F("last_synced").desc(nulls_last=True))


class SyncedRepository(Synced):
    name = models.CharField(
        max_length=140,
        unique=True,
        validators=[RegexValidator(rf"\A{REPO}\Z", "Expected OWNER/NAME, such as apache/tvm.")],
        help_text="As on GitHub, such as apache/tvm.",
    )
    address = models.CharField(
        max_length=500, help_text="An https or ssh address, or a folder on the worker's machine."
    )
    # What has been imported: the default branch and its tip, each tag's hash, and the date of the .mailmap.
    branch = models.TextField(blank=True, editable=False)
    head = models.CharField(max_length=64, blank=True, editable=False)
    tags = models.JSONField(default=dict, editable=False)
    mailmap_changed = models.BigIntegerField(default=0, editable=False)

    REMOVAL = ", and deletes its clone, so that its files and blame are no longer shown"

    objects = SyncedRepositoryQuerySet.as_manager()

    class Meta:
        verbose_name, verbose_name_plural = "git repository", "git repositories"

    def __str__(self) -> str:
        return self.name

    @property
    def fetched_from(self) -> str:
        return self.address

    @property
    def folder(self) -> Path:
        """Of its clone."""
        return Path(settings.ARCHIVE_DATA_DIR, "git", f"{self.name.lower()}.git")


class FirstRelease(models.Model):
    """The oldest tag that has a commit. A sync works these out from the clone."""

    synced_repository = models.ForeignKey(SyncedRepository, on_delete=models.CASCADE, related_name="releases")
    sha = models.CharField(max_length=64, db_index=True)
    tag = models.TextField()
    # The tag's, in seconds since 1970.
    created = models.BigIntegerField()

    def __str__(self) -> str:
        return self.tag


class PullCommit(models.Model):
    """A commit came into the repository through this pull request. See `archive.store.pulls`."""

    commit = models.OneToOneField(Commit, primary_key=True, related_name="pull_commit", **unchecked())
    thread = models.ForeignKey(Thread, related_name="pull_commits", **unchecked(indexed=True))

    def __str__(self) -> str:
        return f"{self.commit_id} in {self.thread_id}"
