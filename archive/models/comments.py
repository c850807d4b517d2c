"""What is said and done in a thread: its comments and events."""

from collections.abc import Iterable
from typing import Any, Self

from django.conf import settings
from django.db import models
from django.db.models.functions import Cast, Coalesce, Length, Lower

from archive.fold import keys
from archive.models.fields import unchecked
from archive.models.items import Item, ItemQuerySet, Repository
from archive.models.threads import Thread

_UNANCHORED = ("description", "comment-")
# A page folds hunks and earlier wordings away, and has a budget of their own for them.
_FOLDED_COUNTS_LESS = 20


class ThreadItem(Item):
    repository = models.ForeignKey(Repository, related_name="+", **unchecked())
    thread = models.ForeignKey(Thread, related_name="%(class)ss", **unchecked())
    # If it has more keys than one: all of them, starting with the one that it had first.
    known_as = models.JSONField(default=list)
    # GitHub's id of its author, which only a backup tells.
    account = models.BigIntegerField(null=True)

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
        key = self.known_as[0] if self.known_as else self.key
        if key.startswith("mail-"):
            return f"gitbox:mail/{key.removeprefix('mail-')}"
        return f"gitbox:{self.earlier_repo or self.thread.repository.name}/{self.thread.number}/{key}"

    @property
    def other_keys(self) -> list[str]:
        return [key for key in self.known_as if key != self.key]


class CommentQuerySet(ItemQuerySet["Comment"]):
    def reviews(self) -> Self:
        return self.filter(kind__in=REVIEW_KINDS)

    def with_sizes(self) -> Self:
        """Without their texts, but with the body's `length`, and the `size` that each takes up on a page."""
        folded = Coalesce(Length("hunk"), 0) + Length(Cast("earlier", models.TextField()))
        size = models.F("length") + Coalesce(Length("path"), 0) + folded / _FOLDED_COUNTS_LESS
        return self.without_texts().annotate(length=Length("body"), size=size)

    def describing(self, threads: Iterable[Thread]) -> Self:
        """The threads' descriptions. Each thread needs its repository."""
        items = [keys.comment_id(thread.repository.name, thread.number, keys.DESCRIPTION) for thread in threads]
        return self.filter(item__any=items, key=keys.DESCRIPTION)

    def of_events(self, events: Iterable["Event"]) -> dict[int, "Comment"]:
        """The description of each opening and the text of each verdict, by the event's id."""
        wanted = {
            (keys.comment_id(event.thread.repository.name, event.thread.number, key), key): event
            for event in events
            if (key := event.comment_key)
        }
        found = {}
        for comment in self.filter(item__any=[item for item, _ in wanted], path=None):
            if (event := wanted.get((comment.item, comment.key))) and event.thread_id == comment.thread_id:
                comment.thread, found[event.id] = event.thread, comment
        return found

    def descriptions_of(self, threads: list[Thread]) -> dict[int, "Comment"]:
        """By the thread's id."""
        if not threads:
            return {}
        by_id = {thread.id: thread for thread in threads}
        found = {comment.thread_id: comment for comment in self.describing(threads) if comment.thread_id in by_id}
        for comment in found.values():
            comment.thread = by_id[comment.thread_id]
        return found


class Comment(ThreadItem):
    class Kind(models.TextChoices):
        DESCRIPTION = "description"
        COMMENT = "comment"
        REVIEW = "review_comment"
        SUMMARY = "review"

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
    # The lines that it is about, as they were numbered then. `start_line` is None for one line, or if unknown.
    line = models.PositiveIntegerField(null=True)
    start_line = models.PositiveIntegerField(null=True)
    # The key of the first comment in its review thread, which may be its own. Mail does not tell.
    review_thread = models.TextField(null=True)
    # For a comment on code: the anchor of the review that it was sent with.
    review = models.TextField(null=True)
    # For a review's own text: an event has that review's verdict.
    has_verdict = models.BooleanField(default=False)
    # Why GitHub shows it folded, such as `spam`. Empty if it does not say why, and None if it is not folded.
    minimized = models.TextField(null=True)

    REPLY = ~models.Q(kind="description")
    # A description comes with its thread's opening and a review's text with its verdict, not as items of their own.
    ACTIVITY = REPLY & models.Q(has_verdict=False)
    TEXT_FIELDS = ("body", "hunk", "earlier")

    objects = CommentQuerySet.as_manager()

    class Meta:
        indexes = [
            # With these in the index, a report finds who answered and when without reading any text.
            models.Index(fields=["thread", "at", "kind", "bot", "author"], name="comment_in_thread"),
            models.Index(fields=["repository", "at"], name="comment_by_repository"),
            models.Index(Lower("author"), "at", name="comment_by_author"),
        ]

    @property
    def is_activity(self) -> bool:
        return self.kind != self.Kind.DESCRIPTION and not self.has_verdict

    @property
    def verb(self) -> str:
        return "reviewed" if self.path or self.kind == self.Kind.SUMMARY else "commented on"

    @property
    def is_withheld(self) -> bool:
        """Its author took it back on GitHub."""
        return self.deleted and not settings.ARCHIVE_SHOW_REMOVED

    @property
    def minimized_note(self) -> str:
        if self.minimized is None:
            return ""
        return f"hidden on GitHub as {self.minimized}" if self.minimized else "hidden on GitHub"

    @property
    def shown_earlier(self) -> list[dict[str, Any]]:
        """GitHub lets an author delete a revision, and a backup does not say which are left. So then none is shown."""
        is_hidden = (self.deleted or "backup" in self.via) and not settings.ARCHIVE_SHOW_REMOVED
        return [] if is_hidden else self.earlier

    @property
    def external_url(self) -> str:
        # A comment that came behind another in one mail is found by that one's anchor.
        anchor = self.anchor or (self.key.rsplit("-", 2)[0] if not self.key.startswith(_UNANCHORED) else None)
        return f"{self.thread.external_url}#{anchor}" if anchor else self.thread.external_url


class EventQuerySet(ItemQuerySet["Event"]):
    def openings(self) -> Self:
        return self.filter(kind="opened")

    def merges(self) -> Self:
        return self.filter(kind="merged")

    def moves_from(self, ticket_keys: Iterable[str]) -> Self:
        return self.filter(kind="transferred", detail__in=list(ticket_keys))

    def reviews(self) -> Self:
        return self.filter(kind__in=REVIEW_KINDS)


class Event(ThreadItem):
    VERBS = {
        "changes_requested": "requested changes on",
        "dismissed": "left a review, since dismissed, on",
        "force_pushed": "force-pushed to",
    }
    VERDICTS = ("approved", "changes_requested", "dismissed")
    # These are on a thread's own page, and would drown everything else in a list or a feed.
    MINOR = ("labeled", "unlabeled", "renamed", "force_pushed", "transferred", "changed", "linked")

    kind = models.CharField(max_length=20)
    # A commit's hash, a label, the old and new title, or what a reference came from.
    detail = models.TextField(blank=True)

    ACTIVITY = ~models.Q(kind__in=MINOR)

    objects = EventQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["thread", "at"], name="event_by_thread"),
            models.Index(fields=["thread"], name="transfers", condition=models.Q(kind="transferred")),
            models.Index(fields=["repository", "at"], name="event_by_repository"),
            models.Index(Lower("author"), "at", name="event_by_author"),
        ]

    def get_absolute_url(self) -> str:
        return f"{self.thread.get_absolute_url()}#{self.review or self.key}"

    @property
    def review(self) -> str | None:
        """For a verdict: the anchor of its review."""
        return next((key for key in self.known_as if key.startswith("pullrequestreview-")), None)

    @property
    def comment_key(self) -> str | None:
        """The key of the comment that has its text, if it came with any."""
        return keys.DESCRIPTION if self.kind == "opened" else self.review

    @property
    def is_activity(self) -> bool:
        return self.kind not in self.MINOR

    @property
    def verb(self) -> str:
        return self.VERBS.get(self.kind, self.kind)


# The kinds of comment and of event that count as reviewing.
REVIEW_KINDS = (Comment.Kind.REVIEW.value, Comment.Kind.SUMMARY.value, *Event.VERDICTS)
