"""The filters on a thread as a whole, such as `opener:` and `label:`. Searches and lists of threads both ask here."""

from collections.abc import Collection
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from django.db.models import Q, QuerySet

from archive.models import Comment, Commit, Event, Identity, Label, Mail, MailThread, Repository, Thread
from archive.models.fields import written_by
from archive.models.threads import REVIEW_KINDS
from archive.queries import identifiers, projects
from search.catalogue import Fact, Members
from search.errors import QueryError
from search.matching import MOST_MATCHES

NOTHING = Q(id__in=())
STATES = {
    "open": Q(state="open"),
    "closed": Q(state__in=("closed", "merged")),
    "merged": Q(state="merged"),
    "unmerged": Q(kind="pull") & ~Q(state="merged"),
    "landed": Q(landed=True),
}
_TIMES = {"opened": "created", "updated": "at", "closed": "ended", "merged": "ended"}
_IS_MAIL = Fact("is", "mail")


class StoredCatalogue:
    """For one search, whose suggestions and notices ask the same again."""

    def __init__(self) -> None:
        self._answers: dict[frozenset[Fact], frozenset[int]] = {}

    @cached_property
    def _projects(self) -> dict[str, projects.Project]:
        return projects.every_project()

    def members(self, project: str) -> Members:
        found = self._projects.get(project.lower()) or projects.Project(project)
        return Members([row.name for row in found.repositories], found.addresses, [row.name for row in found.guests])

    def conversations(self, facts: frozenset[Fact]) -> frozenset[int]:
        if facts not in self._answers:
            ids = frozenset(_rows_of(facts).values_list("id", flat=True)[: MOST_MATCHES + 1])
            if len(ids) > MOST_MATCHES:
                raise QueryError(f"A filter holds for more than the limit of {MOST_MATCHES:,} threads. Add repo:.")
            self._answers[facts] = ids
        return self._answers[facts]

    def by_last_activity(self, conversations: Collection[int], limit: int) -> list[tuple[int, int]]:
        tables: tuple[Any, ...] = (Thread.objects, MailThread.objects, Commit.objects)
        own = (table.filter(id__any=conversations).order_by("-at", "-id") for table in tables)
        latest = sorted((row for rows in own for row in rows.values_list("at", "id")[:limit]), reverse=True)
        return [(key, int(at.timestamp())) for at, key in latest[:limit]]


def condition(fact: Fact) -> Q:
    """For rows of `Thread`."""
    name, value = fact.name, fact.value
    if isinstance(value, range):
        if name == "comments":
            return Q(comment_count__gte=value.start, comment_count__lt=value.stop)
        return _during(_TIMES[name], value) & (STATES["merged"] if name == "merged" else Q())
    match name:
        case "opener":
            return written_by(*Identity.objects.names_of(value)) & Q(author__isnull=False)
        case "reviewed-by":
            theirs = written_by(*Identity.objects.names_of(value))
            said, happened = (model.objects.filter(theirs, kind__in=REVIEW_KINDS) for model in (Comment, Event))
            return Q(id__in=said.values("thread_id")) | Q(id__in=happened.values("thread_id"))
        case "label":
            # As on GitHub, a comma means either. But a label's own name may have one.
            names = {one.strip().casefold() for one in (value, *value.split(","))}
            return Q(id__in=Label.objects.filter(folded__in=names).values("thread_id"))
        case "thread":
            return Q(id__in=_conversations_named(value))
        case "repo":
            return Q(repository_id__in=Repository.objects.ids_matching(value))
    return STATES.get(value, NOTHING)


def _rows_of(facts: frozenset[Fact]) -> QuerySet[Any]:
    """Mail threads are asked about only by `is:mail`, or by name."""
    if _IS_MAIL in facts or any(fact.name == "thread" and "/mail/" in str(fact.value) for fact in facts):
        return MailThread.objects.filter(*map(_mail_condition, facts - {_IS_MAIL}))
    return Thread.objects.filter(*map(condition, facts))


def _mail_condition(fact: Fact) -> Q:
    if fact.name == "comments" and isinstance(fact.value, range):
        return Q(mail_count__gt=fact.value.start, mail_count__lte=fact.value.stop)
    if fact.name == "opener":
        # A thread shows the address of a writer whose name is only its first part. The mail has that name.
        return condition(fact) | Q(id__in=Mail.objects.filter(condition(fact), is_first=True).values("thread_id"))
    return condition(fact) if fact.name in ("opened", "updated", "thread") else NOTHING


def _during(column: str, seconds: range) -> Q:
    start, stop = (datetime.fromtimestamp(bound, UTC) for bound in (seconds.start, seconds.stop))
    return Q(**{f"{column}__gte": start, f"{column}__lt": stop})


def _conversations_named(name: str) -> list[int]:
    return [target.id if isinstance(target, Thread) else target.conversation_id for target in identifiers.resolve(name)]
