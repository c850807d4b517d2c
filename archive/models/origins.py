"""Where the originals came from, and whether that is known to be public. See docs/privacy.md."""

from typing import Any

from django.db import models
from django.db.models.functions import Coalesce

from archive.models.fields import unchecked
from archive.models.originals import StoredOriginal
from archive.parsers.origins import Kind, Reason

_EVIDENCE = {
    Reason.NAME.value: "it has the name of an Apache project's public list",
    Reason.GITBOX.value: "GitBox mails of it, and not to a private list",
    Reason.BACKUP.value: "a backup says that it is public",
    Reason.PAGE.value: "a saved page says that it is public",
    Reason.FETCH.value: "it was fetched without a login",
    Reason.JIRA.value: "Jira mails of it to a public list",
}
_PRIVATE_SIGNS = {
    Reason.NAME.value: "it has the name of a private list",
    Reason.BACKUP.value: "a backup says that it is private",
    Reason.PAGE.value: "a saved page says that it is private",
    Reason.FETCH.value: "it was fetched with a login",
    Reason.JIRA.value: "Jira restricts who may read these",
}


def _count(rows: "models.QuerySet[Any]", field: str) -> Coalesce:
    counted = rows.filter(**{field: models.OuterRef("pk")}).values(field).annotate(count=models.Count("*"))
    return Coalesce(models.Subquery(counted.values("count")), 0)


class OriginQuerySet(models.QuerySet["Origin"]):
    def private(self) -> "OriginQuerySet":
        """While there is one, the whole site needs a login."""
        return self.filter(state=Origin.State.PRIVATE)

    def withdrawn(self) -> "OriginQuerySet":
        return self.filter(decision=Origin.State.HELD)

    def holding(self) -> "OriginQuerySet":
        """Those that keep some original from being shown."""
        return self.filter(id__in=StoredOriginal.objects.held().values("held_by"))

    def to_review(self) -> "OriginQuerySet":
        return self.filter(state=Origin.State.PUBLIC, shown_before=True, evidence="", decision="")

    def that_matter(self) -> "OriginQuerySet":
        """Without those of which nothing is known, and whose originals another origin made public."""
        return self.filter(~models.Q(state=Origin.State.HELD, decision="")) | self.holding()

    def with_held_count(self) -> "OriginQuerySet":
        return self.annotate(held_count=_count(StoredOriginal.objects.held(), "held_by"))  # type: ignore[no-redef]

    def with_counts(self) -> "OriginQuerySet":
        return self.with_held_count().annotate(count=_count(SourceOrigin.objects.all(), "origin"))  # type: ignore[no-redef]


class Origin(models.Model):
    """A list, a repository, or the input that held mail of no list."""

    class State(models.TextChoices):
        PUBLIC = "public"
        HELD = "held"
        PRIVATE = "private"

    name = models.TextField(unique=True)
    kind = models.CharField(max_length=10, choices=[(kind.value, kind.value) for kind in Kind])

    # What its originals, or the way they came, have shown.
    evidence = models.CharField(max_length=10, choices=_EVIDENCE, blank=True)
    private_sign = models.CharField(max_length=10, choices=_PRIVATE_SIGNS, blank=True)
    # The admin's word at an import: `--public`, `--allow-private` and the like.
    imported_as = models.CharField(max_length=10, choices=State, blank=True)
    # The admin's word by `publish` or `withdraw`, which no import changes.
    decision = models.CharField(max_length=10, choices=State, blank=True)
    decided_by = models.TextField(blank=True)
    # It was published although the admin was told of its private sign.
    sign_overruled = models.BooleanField(default=False)
    # A version that knew no origins showed it.
    shown_before = models.BooleanField(default=False)

    # It follows from the fields above.
    state = models.CharField(max_length=10, choices=State, default=State.HELD, db_index=True)

    objects = OriginQuerySet.as_manager()

    # From the QuerySet: its originals, and how many it keeps from being shown.
    count: int
    held_count: int

    def __str__(self) -> str:
        return self.name

    def save(self, **options: Any) -> None:
        self.state = self.due_state
        super().save(**options)

    def as_json(self) -> dict[str, Any]:
        """For one that comes from `with_counts`."""
        return {
            "name": self.name,
            "kind": self.kind,
            "state": self.state,
            "count": self.count,
            "held": self.held_count,
            "evidence": self.get_evidence_display() or None,
            "reason": self.reason,
        }

    @property
    def is_known_private(self) -> bool:
        return bool(self.private_sign) and not self.sign_overruled

    @property
    def doubt(self) -> str:
        """Why the admin should think twice before publishing it. Empty if there is no reason to."""
        if self.is_known_private:
            return self.get_private_sign_display()
        was_admitted = self.imported_as == self.State.PRIVATE and not self.evidence and self.state != self.State.PUBLIC
        return "it was admitted as private" if was_admitted or self.state == self.State.PRIVATE else ""

    @property
    def is_to_review(self) -> bool:
        return self.state == self.State.PUBLIC and self.shown_before and not (self.evidence or self.decision)

    @property
    def is_withdrawn(self) -> bool:
        return self.decision == self.State.HELD

    @property
    def is_barred(self) -> bool:
        """Its originals are held even if another origin of theirs is public."""
        return self.state == self.State.HELD and (self.is_withdrawn or self.is_known_private)

    @property
    def reason(self) -> str:
        """Why it is in its state."""
        if self.is_withdrawn:
            return f"{self.decided_by} withdrew it"
        if self.is_known_private:
            return self.get_private_sign_display()
        if self.state == self.State.HELD:
            return "nothing says that it is public"
        if self.state == self.State.PRIVATE:
            return f"{self.decided_by} made it private" if self.decision else "it was admitted as private"
        if self.evidence and not self.private_sign:
            return self.get_evidence_display()
        if self.decision:
            return f"{self.decided_by} published it"
        return "no evidence, but an earlier version showed it" if self.shown_before else "the admin said so at import"

    @property
    def reason_for_holding(self) -> str:
        if self.state == self.State.PUBLIC:
            return "GitHub sent that to one reader, and it is part of no public thread"
        return self.reason

    @property
    def due_state(self) -> str:
        if self.decision in (self.State.HELD, self.State.PRIVATE):
            return self.decision
        if not self.is_known_private and (self.evidence or self.decision):
            return self.State.PUBLIC
        if self.imported_as == self.State.PRIVATE or (self.imported_as and not self.is_known_private):
            return self.imported_as
        return self.State.HELD


class SourceOrigin(models.Model):
    """An original came from this origin. Most GitBox mail has two: its list and its repository."""

    source = models.ForeignKey(StoredOriginal, related_name="origins", **unchecked(indexed=True))
    origin = models.ForeignKey(Origin, related_name="sources", **unchecked(indexed=True))
    # See `archive.parsers.origins.OriginSeen`.
    suffices = models.BooleanField()

    def __str__(self) -> str:
        return f"{self.source_id} from {self.origin_id}"
