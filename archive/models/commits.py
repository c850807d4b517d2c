"""Commits, and the changes to branches and tags."""

from urllib.parse import quote

from django.db import models
from django.db.models.functions import Lower

from archive.fold.keys import SHORT_SHA
from archive.models.fields import BytewiseField, unchecked
from archive.models.items import Item, Repository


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
    subject = models.TextField(blank=True)
    message = models.TextField(blank=True)
    paths = models.JSONField(default=list)
    # [{"path": ..., "old_path": ... or null, "diff": ...}]
    files = models.JSONField(default=list)

    ACTIVITY = models.Q(pushed=True)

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
        return f"/{self.repository.name}/commit/{self.sha}" if self.repository else f"/svn/{quote(self.key)}"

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
        return f"https://github.com{self.get_absolute_url()}" if self.repository_id else None

    @property
    def conversation_id(self) -> int:
        return self.id

    @property
    def guid(self) -> str:
        # The short hash, because the full one may arrive later.
        if self.repository:
            return f"gitbox:{self.origin or self.repository.name}/commit/{self.short_sha}"
        return f"gitbox:svn/{quote(self.key)}"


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

    class Meta:
        verbose_name_plural = "pushes"
        indexes = [models.Index(fields=["repository", "at"], name="push_by_repository")]

    def __str__(self) -> str:
        return f"{self.verb} {self.ref_type} {self.ref}"

    def get_absolute_url(self) -> str:
        """The page of pushes that starts with this one."""
        return f"/{self.repository.name}/pushes?before={int(self.at.timestamp())}.{self.id + 1}#push-{self.key}"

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
        return f"gitbox:{self.origin or self.repository.name}/push/{self.key}"
