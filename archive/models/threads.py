"""Pull requests, issues and discussions, with their comments and events."""

from typing import ClassVar

from django.conf import settings
from django.db import models
from django.db.models.functions import Lower

from archive.models.fields import unchecked
from archive.models.items import Dated, Item, Repository


class Thread(Dated):
    class Kind(models.TextChoices):
        PULL = "pull", "pull request"
        ISSUE = "issue", "issue"
        DISCUSSION = "discussion", "discussion"

    class State(models.TextChoices):
        OPEN = "open"
        CLOSED = "closed"
        MERGED = "merged"
        UNKNOWN = "unknown"

    SEGMENTS = {"pull": "pull", "issue": "issues", "discussion": "discussions"}

    repository = models.ForeignKey(Repository, related_name="threads", **unchecked())
    number = models.PositiveIntegerField()
    kind = models.CharField(max_length=10, choices=Kind)
    title = models.TextField(null=True)
    title_rank = models.TextField(blank=True)
    state = models.CharField(max_length=10, choices=State, default=State.UNKNOWN)
    comment_count = models.PositiveIntegerField(default=0)

    # Closed by a commit. It is not stored: `archive.queries.states.mark_landed` sets it.
    landed = False

    class Meta:
        indexes = [
            # With the kind and state in the index, a list of the rare ones reads no rows of the others.
            models.Index(fields=["repository", "number", "kind", "state"], name="thread_in_order"),
            models.Index(fields=["number"], name="thread_by_number"),
            models.Index(fields=["repository", "at"], name="thread_by_activity"),
            models.Index(fields=["repository", "comment_count"], name="thread_by_length"),
            models.Index(fields=["at"], name="thread_by_time"),
            models.Index(Lower("author"), "at", name="thread_by_author"),
        ]

    def __str__(self) -> str:
        return f"{self.repository.name}#{self.number}"

    def get_absolute_url(self) -> str:
        return f"/{self.repository.name}/{self.SEGMENTS[self.kind]}/{self.number}"

    @property
    def shown_state(self) -> str:
        return "landed" if self.landed else self.state

    @property
    def heading(self) -> str:
        return self.title or f"{self.get_kind_display().capitalize()} #{self.number}"

    @property
    def github_url(self) -> str:
        return f"https://github.com{self.get_absolute_url()}"


class _OfKind(models.Manager[Thread]):
    def get_queryset(self) -> models.QuerySet[Thread]:
        return super().get_queryset().filter(kind=self.model.KIND)  # type: ignore[attr-defined]


class PullRequest(Thread):
    KIND = Thread.Kind.PULL
    objects: ClassVar[_OfKind] = _OfKind()

    class Meta:
        proxy = True


class Issue(Thread):
    KIND = Thread.Kind.ISSUE
    objects: ClassVar[_OfKind] = _OfKind()

    class Meta:
        proxy = True


class ThreadItem(Item):
    repository = models.ForeignKey(Repository, related_name="+", **unchecked())
    thread = models.ForeignKey(Thread, related_name="%(class)ss", **unchecked())

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"{self.thread}/{self.key}"

    def get_absolute_url(self) -> str:
        return f"{self.thread.get_absolute_url()}#{self.key}"

    @property
    def conversation_id(self) -> int:
        return self.thread_id

    @property
    def guid(self) -> str:
        return f"gitbox:{self.origin or self.thread.repository.name}/{self.thread.number}/{self.key}"


class Comment(ThreadItem):
    class Kind(models.TextChoices):
        DESCRIPTION = "description"
        COMMENT = "comment"
        REVIEW = "review_comment"

    kind = models.CharField(max_length=20, choices=Kind)
    anchor = models.TextField(null=True)
    edited = models.BooleanField(default=False)
    deleted = models.BooleanField(default=False)
    truncated = models.BooleanField(default=False)
    path = models.TextField(null=True)
    body = models.TextField(blank=True)
    hunk = models.TextField(null=True)
    # Oldest first: [{"body": ..., "at": ISO time or null}].
    earlier = models.JSONField(default=list)

    # A description comes with its thread's opening, not as an item of its own.
    ACTIVITY = ~models.Q(kind="description")

    class Meta:
        indexes = [
            models.Index(fields=["thread", "at"], name="comment_by_thread"),
            models.Index(fields=["repository", "at"], name="comment_by_repository"),
            models.Index(Lower("author"), "at", name="comment_by_author"),
        ]

    @property
    def is_activity(self) -> bool:
        return self.kind != self.Kind.DESCRIPTION

    @property
    def is_withheld(self) -> bool:
        """Its author took it back on GitHub."""
        return self.deleted and not settings.ARCHIVE_SHOW_REMOVED

    @property
    def github_url(self) -> str:
        # A comment that came behind another in one mail is found by that one's anchor.
        anchor = self.anchor or (self.key.partition("-")[0] if self.key.startswith("discussion_r") else None)
        return f"{self.thread.github_url}#{anchor}" if anchor else self.thread.github_url


class Event(ThreadItem):
    VERBS = {"changes_requested": "requested changes on"}

    kind = models.CharField(max_length=20)
    # The hash of a merge, or what a reference came from.
    detail = models.TextField(blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["thread", "at"], name="event_by_thread"),
            models.Index(fields=["repository", "at"], name="event_by_repository"),
            models.Index(Lower("author"), "at", name="event_by_author"),
        ]

    @property
    def verb(self) -> str:
        return self.VERBS.get(self.kind, self.kind)
