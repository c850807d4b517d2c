"""Pull requests, issues, discussions and tickets, with their comments and events."""

from collections.abc import Iterable
from typing import Any, ClassVar, Self

from django.conf import settings
from django.db import models
from django.db.models.functions import Cast, Coalesce, Length, Lower

from archive.fold import keys
from archive.models.fields import numbered, unchecked
from archive.models.items import Dated, DatedQuerySet, Item, ItemQuerySet, Repository
from archive.models.outcomes import Outcome, name_in
from archive.models.trackers import Tracker, tracker_of
from archive.reversing import page_url

_UNANCHORED = ("description", "comment-")
# SQLite limits how many conditions one query may have.
_REPOSITORIES_AT_ONCE = 50
# A page folds hunks and earlier wordings away, and has a budget of their own for them.
_FOLDED_COUNTS_LESS = 20
_FIELD_LABELS = {
    "type": "Type",
    "status": "Status",
    "resolution": "Resolution",
    "fix_versions": "Fix version",
    "assignee": "Assignee",
}


class ThreadQuerySet(DatedQuerySet["Thread"]):
    def pulls(self) -> Self:
        return self.filter(kind=Thread.Kind.PULL)

    def open(self) -> Self:
        return self.filter(state=Thread.State.OPEN)

    def merged(self) -> Self:
        return self.filter(state=Thread.State.MERGED)

    def with_repository(self) -> Self:
        """A thread's URL and name need it."""
        return self.select_related("repository")

    def with_number(self, number: int) -> "Thread | None":
        """For one repository's threads, as in `repository.threads.with_number(7)`."""
        return next(iter(self.filter(number=number)), None)

    def in_bulk_by_number(self, wanted: Iterable[tuple[str, int]]) -> dict[tuple[str, int], "Thread"]:
        """Those that the archive has, by a repository's current name and a number."""
        places = {(repo, number): (keys.repository_id(repo), number) for repo, number in wanted}
        conditions = list(numbered(places.values()))
        found: dict[tuple[int, int], Thread] = {}
        for start in range(0, len(conditions), _REPOSITORIES_AT_ONCE):
            some = models.Q(*conditions[start : start + _REPOSITORIES_AT_ONCE], _connector=models.Q.OR)
            found |= {(row.repository_id, row.number): row for row in self.filter(some).with_repository()}
        return {name: found[place] for name, place in places.items() if place in found}


class Thread(Dated):
    class Kind(models.TextChoices):
        PULL = "pull", "pull request"
        ISSUE = "issue", "issue"
        DISCUSSION = "discussion", "discussion"
        TICKET = "ticket", "ticket"

    class State(models.TextChoices):
        OPEN = "open"
        CLOSED = "closed"
        MERGED = "merged"
        UNKNOWN = "unknown"

    repository = models.ForeignKey(Repository, related_name="threads", **unchecked())
    number = models.PositiveIntegerField()
    kind = models.CharField(max_length=10, choices=Kind)
    title = models.TextField(null=True)
    title_rank = models.TextField(blank=True)
    state = models.CharField(max_length=10, choices=State, default=State.UNKNOWN)
    # Without the description.
    comment_count = models.PositiveIntegerField(default=0)
    # When it was merged, or closed for the last time.
    ended = models.DateTimeField(null=True)
    ended_only_day = models.BooleanField(default=False)
    # A pull request that a commit closed: see `archive.store.closed_by_commit`.
    landed = models.BooleanField(default=False)
    labels = models.JSONField(default=list)
    labels_rank = models.TextField(blank=True, default="")
    # A ticket's: the name, rank and value of each. See `archive.fold.threads`.
    fields = models.JSONField(default=list)
    # Those of a pull request's commits, in order, if a backup listed them.
    hashes = models.JSONField(default=list)
    # Why it was closed, if a backup says `not_planned` or `duplicate`.
    state_reason = models.CharField(max_length=20, blank=True, default="")
    # The id of the issue or ticket that it became elsewhere: see `transfers` and `tickets` in `archive.store`.
    transferred_to = models.BigIntegerField(null=True)
    # What became of it, the oldest first. Each has the fields of an `Outcome`.
    outcomes = models.JSONField(default=list)
    # GitHub's id of its author, which only a backup tells.
    account = models.BigIntegerField(null=True)
    # Only a backup tells these too. All but the first are for pull requests.
    milestone = models.TextField(null=True)
    draft = models.BooleanField(null=True)
    additions = models.PositiveIntegerField(null=True)
    deletions = models.PositiveIntegerField(null=True)
    changed_files = models.PositiveIntegerField(null=True)
    # A mail said that it was open. That counts only while no event gives its state.
    was_open = models.BooleanField(default=False)

    objects = ThreadQuerySet.as_manager()

    class Meta:
        indexes = [
            # With the kind and state in the index, a list of the rare ones reads no rows of the others.
            models.Index(fields=["repository", "number", "kind", "state"], name="thread_in_order"),
            models.Index(fields=["number"], name="thread_by_number"),
            models.Index(fields=["repository", "at"], name="thread_by_activity"),
            models.Index(fields=["repository", "comment_count"], name="thread_by_length"),
            models.Index(fields=["at"], name="thread_by_time"),
            models.Index(fields=["repository", "created"], name="thread_by_opening"),
            models.Index(fields=["repository", "ended"], name="thread_by_ending"),
            models.Index(Lower("author"), "at", name="thread_by_author"),
        ]

    def __str__(self) -> str:
        return self.tracker.reference(self.repository.name, self.number)

    def get_absolute_url(self) -> str:
        return self.tracker.path(self.repository.name, self.number, self.kind)

    @property
    def tracker(self) -> Tracker:
        return tracker_of(self.repository.name, self.repository.server)

    @property
    def key(self) -> str | None:
        """A ticket's, such as HADOOP-4."""
        return self.tracker.key(self.repository.name, self.number)

    @property
    def reference(self) -> str:
        """Its name on its own repository's pages: #12, or its key."""
        return self.key or f"#{self.number}"

    @property
    def short_name(self) -> str:
        return self.key or f"{self.repository.short_name}#{self.number}"

    @property
    def field_values(self) -> dict[str, str]:
        return {name: value for name, _, value in self.fields if value}

    @property
    def resolution(self) -> str | None:
        return self.field_values.get("resolution") if self.state == self.State.CLOSED else None

    @property
    def shown_fields(self) -> list[tuple[str, str]]:
        """Each with its label."""
        values = self.field_values | {"resolution": self.resolution or ""}
        return [(label, values[name]) for name, label in _FIELD_LABELS.items() if values.get(name)]

    @property
    def list_url(self) -> str:
        return page_url("threads", self.repository.name, f"{self.kind}s")

    @property
    def shown_state(self) -> str:
        return "landed" if self.landed else self.state

    @property
    def was_taken(self) -> bool:
        return self.state == self.State.MERGED or self.landed

    @property
    def shown_outcomes(self) -> list[Outcome]:
        """Its state already says that a commit closed it."""
        own = (Outcome(**fields) for fields in self.outcomes)
        return [one for one in own if not (self.landed and one.kind == "landed" and not one.number)]

    @property
    def outcome_texts(self) -> list[str]:
        """Such as "Superseded by #12"."""
        texts = [f"{one.wording} {name_in(self.repository.name, one.repo, one.number)}" for one in self.shown_outcomes]
        return ["Closed as not planned"] * (self.state_reason == "not_planned") + list(map(str.strip, texts))

    @property
    def heading(self) -> str:
        return self.title or f"{self.get_kind_display().capitalize()} {self.reference}"

    @property
    def external_url(self) -> str:
        return self.tracker.url(self.repository.name, self.number, self.kind)


class Label(models.Model):
    """A thread has this label. `Thread.labels` says the same for showing it, and this is for finding it."""

    repository = models.ForeignKey(Repository, related_name="+", **unchecked(indexed=True))
    thread = models.ForeignKey(Thread, related_name="+", **unchecked(indexed=True))
    name = models.TextField()
    # GitHub ignores case.
    folded = models.TextField(db_index=True)

    def __str__(self) -> str:
        return self.name


class TicketLink(models.Model):
    """A thread's title names this ticket, or a ticket was told of this pull request."""

    thread = models.ForeignKey(Thread, related_name="+", **unchecked(indexed=True))
    # The other's id, though the archive may not have it.
    other = models.BigIntegerField(db_index=True)

    def __str__(self) -> str:
        return f"{self.thread_id} to {self.other}"


class _OfKind(models.Manager[Thread]):
    def get_queryset(self) -> models.QuerySet[Thread]:
        return super().get_queryset().filter(kind=self.model.KIND)  # type: ignore[attr-defined]


_OfKindManager = _OfKind.from_queryset(ThreadQuerySet)


class PullRequest(Thread):
    KIND = Thread.Kind.PULL
    objects: ClassVar[_OfKindManager] = _OfKindManager()

    class Meta:
        proxy = True


class Issue(Thread):
    KIND = Thread.Kind.ISSUE
    objects: ClassVar[_OfKindManager] = _OfKindManager()

    class Meta:
        proxy = True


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
