"""Pull requests, issues, discussions and tickets."""

from collections.abc import Iterable
from typing import ClassVar, Self

from django.db import models
from django.db.models.functions import Lower

from archive.fold import keys
from archive.models.compiled import compiled
from archive.models.fields import by_repository, unchecked
from archive.models.items import Dated, DatedQuerySet, Repository
from archive.models.outcomes import Outcome, name_in
from archive.models.trackers import Tracker, tracker_of
from archive.reversing import page_url

# What the column holds. PostgreSQL refuses even to look for a larger one.
_NUMBERS = range(2**31)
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

    @staticmethod
    def in_bulk_by_number(wanted: Iterable[tuple[str, int]]) -> dict[tuple[str, int], "Thread"]:
        """Those that the archive has, by a repository's current name and a number."""
        places = {(repo, number): (keys.repository_id(repo), number) for repo, number in wanted if number in _NUMBERS}
        numbers = by_repository(places.values())
        # A text may name thousands of repositories that the archive lacks.
        known = _repositories_among(numbers) if len(numbers) > 1 else numbers
        found = {(key, row.number): row for key in known for row in _numbered(key, numbers[key])}
        return {name: found[place] for name, place in places.items() if place in found}


@compiled
def threads_with_ids(ids: Iterable[int]) -> Iterable["Thread"]:
    return Thread.objects.filter(id__any=ids).with_repository()


@compiled
def _repositories_among(ids: Iterable[int]) -> Iterable[int]:
    return Repository.objects.filter(id__any=ids).values_list("id", flat=True)


@compiled
def _numbered(repository_id: int, numbers: Iterable[int]) -> Iterable["Thread"]:
    return Thread.objects.filter(repository_id=repository_id, number__any=numbers).with_repository()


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
