"""Commits, and the changes to branches and tags."""

import re
from typing import Self
from urllib.parse import quote

from django.db import models
from django.db.models.functions import Lower

from archive.fold.keys import SHORT_SHA
from archive.models.fields import BytewiseField, starting_with, unchecked
from archive.models.items import Item, ItemQuerySet, Repository
from archive.reversing import page_url, url_prefix

# As typed, or as in a URL: the number, and perhaps the author.
REVISION = re.compile(r"(?:/svn/)?(r[0-9]{1,10})(/[^/\s]+)?")


class CommitQuerySet(ItemQuerySet["Commit"]):
    def without_diffs(self) -> Self:
        """With all that a list of commits shows."""
        return self.select_related("repository").defer("files")

    def with_hash(self, sha: str) -> Self:
        """Those whose hash starts with `sha`, and those of which we know only the start."""
        shorter = [sha[:length] for length in range(SHORT_SHA, len(sha))]
        return self.filter(starting_with("sha", sha) | models.Q(sha__in=shorter)).defer("files")

    def named(self, sha: str) -> list["Commit"]:
        """For one repository's commits. Several if these digits do not tell them apart."""
        sha = sha.lower()
        if not re.fullmatch("[0-9a-f]{7,64}", sha):
            return []
        found = list(self.with_hash(sha))
        return [commit for commit in found if commit.sha == sha] or found

    def revisions_named(self, name: str) -> list["Commit"]:
        """Apache has several Subversion repositories, so a number without its author may name several."""
        if not (found := REVISION.fullmatch(name)):
            return []
        number, author = found.groups("")
        revisions = list(self.filter(sha=number).order_by("at"))
        exact = [commit for commit in revisions if commit.key == number + author]
        return exact if exact or author else revisions


class Commit(Item):
    """A git commit, or a Subversion revision, which has no repository."""

    repository = models.ForeignKey(Repository, null=True, related_name="commits", **unchecked())
    sha = BytewiseField()
    pusher = models.TextField(null=True)
    # Its author's address, in lower case.
    sender = models.TextField(null=True)
    # False for a commit known only from the pull request that proposed it.
    pushed = models.BooleanField(default=True)
    truncated = models.BooleanField(default=False)
    branches = models.JSONField(default=list)
    # The numbers of the threads that it merged or closed, and of those that proposed it.
    closes = models.JSONField(default=list)
    proposed_in = models.JSONField(default=list)
    # The hashes of the merges that brought it into its branch, the innermost first. Only git tells.
    merges = models.JSONField(default=list)
    subject = models.TextField(blank=True)
    message = models.TextField(blank=True)
    paths = models.JSONField(default=list)
    # [{"path": ..., "old_path": ... or null, "diff": ...}]
    files = models.JSONField(default=list)

    ACTIVITY = models.Q(pushed=True)
    TEXT_FIELDS = ("message",)

    objects = CommitQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["repository", "at"], name="commit_by_repository"),
            models.Index(fields=["sha"], name="commit_by_hash"),
            models.Index(Lower("author"), "at", name="commit_by_author"),
            models.Index(fields=["sender"], name="commit_by_address"),
        ]

    def __str__(self) -> str:
        return f"{self.repository.name}@{self.short_sha}" if self.repository else self.sha

    def get_absolute_url(self) -> str:
        if self.repository:
            return page_url("commit", self.repository.name, self.sha)
        return url_prefix("revision", sample="r1") + quote(self.key)

    @property
    def is_activity(self) -> bool:
        return self.pushed

    @property
    def short_sha(self) -> str:
        return self.sha[:SHORT_SHA] if self.repository_id else self.sha

    @property
    def heading(self) -> str:
        unnamed = f"The commit that ended #{self.closes[0]}" if self.closes else f"Commit {self.short_sha}"
        return self.subject or unnamed

    @property
    def description(self) -> str:
        return self.message.partition("\n")[2].strip("\n")

    @property
    def github_url(self) -> str | None:
        return f"{self.repository.external_url}/commit/{self.sha}" if self.repository else None

    @property
    def conversation_id(self) -> int:
        return self.id

    @property
    def guid(self) -> str:
        # The short hash, because the full one may arrive later.
        if self.repository:
            return f"gitbox:{self.earlier_repo or self.repository.name}/commit/{self.short_sha}"
        return f"gitbox:svn/{quote(self.key)}"


class PushQuerySet(ItemQuerySet["Push"]):
    def new_tags(self) -> Self:
        """Those that made a tag at a known time, the newest first."""
        return self.filter(ref_type__endswith="tag", action="created").exclude(created=None).order_by("-at")


class Push(Item):
    repository = models.ForeignKey(Repository, related_name="pushes", **unchecked())
    ref_type = models.TextField()
    ref = models.TextField()
    action = models.CharField(max_length=10)
    old = models.TextField(null=True)
    new = models.TextField(null=True)
    forced = models.BooleanField(default=False)
    added = models.JSONField(default=list)
    dropped = models.JSONField(default=list)
    note = models.TextField(blank=True)

    # When a branch merely moves, its commits say so.
    ACTIVITY = ~models.Q(action="updated") | models.Q(forced=True)

    objects = PushQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "pushes"
        indexes = [models.Index(fields=["repository", "at"], name="push_by_repository")]

    def __str__(self) -> str:
        return f"{self.verb} {self.ref_type} {self.ref}"

    def get_absolute_url(self) -> str:
        """The page of pushes that starts with this one."""
        cursor = f"{int(self.at.timestamp())}.{self.id + 1}"
        return f"{page_url('pushes', self.repository.name)}?before={cursor}#push-{self.key}"

    @property
    def is_activity(self) -> bool:
        return self.action != "updated" or self.forced

    @property
    def verb(self) -> str:
        return "force-pushed" if self.forced else self.action

    @property
    def conversation_id(self) -> int:
        return self.id

    @property
    def guid(self) -> str:
        return f"gitbox:{self.earlier_repo or self.repository.name}/push/{self.key}"
