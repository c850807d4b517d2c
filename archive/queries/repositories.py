"""The repositories, and what each one's pages show."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import OuterRef, Subquery
from django.db.models.functions import Lower
from django.db.models.lookups import Exact

from archive.models import Comment, Repository, StoredCount, Thread
from archive.models.items import UNDATED
from archive.queries import counts
from archive.queries.conversation import Provenance

_RECENT, _TOP = 10, 6


@dataclass(slots=True)
class Overview:
    recent: list[Thread]
    most_discussed: list[Thread]
    # A path or a login as `label`, and its review comments as `count`.
    files: list[StoredCount]
    reviewers: list[StoredCount]
    earlier_names: list[str]
    sources: Provenance


def latest_activity() -> dict[int, datetime]:
    """By the repository's id."""
    return {int(row.label): row.latest for row in counts.read("repositories").exclude(latest=UNDATED)}


def overview_of(repository: Repository) -> Overview:
    recent = list(repository.threads.order_by("-at")[:_RECENT])
    most_discussed = list(repository.threads.filter(comment_count__gt=1).order_by("-comment_count")[:_TOP])
    theirs = Comment.objects.filter(Exact(Lower("author"), Lower(OuterRef("label")))).order_by("-at")
    busiest = counts.read("reviewers", repository.id).order_by("-count", "label").values("id")[: 5 * _TOP]
    reviewers = StoredCount.objects.filter(id__in=busiest).alias(bot=Subquery(theirs.values("bot")[:1]))
    return Overview(
        recent=recent,
        most_discussed=most_discussed,
        files=list(counts.read("files", repository.id).order_by("-count", "label")[:_TOP]),
        reviewers=list(reviewers.filter(bot=False).order_by("-count", "label")[:_TOP]),
        earlier_names=repository.earlier_names(),
        sources=Provenance.named(
            counts.read("sources", repository.id).values_list("label", flat=True), repository.tracker
        ),
    )
