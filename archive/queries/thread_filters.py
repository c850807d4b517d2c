"""Answers the filters on a thread as a whole, such as `opener:` and `label:`, for searches and lists of threads."""

from collections.abc import Collection
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from django.db.models import Q, QuerySet

from archive.models import (
    Comment,
    Commit,
    Event,
    FileActivity,
    Label,
    Link,
    Mail,
    MailThread,
    Repository,
    Thread,
    ThreadOutcome,
)
from archive.models.fields import written_by
from archive.queries import identifiers, people, projects, renames
from search.errors import QueryError
from search.filters import path_matcher
from search.session import MOST_MATCHES
from search.thread_filters import ProjectMembers, ThreadFilter

NOTHING = Q(id__in=())
STATES = {
    "open": Q(state="open"),
    "closed": Q(state__in=("closed", "merged")),
    "merged": Q(state="merged"),
    "unmerged": Q(kind="pull") & ~Q(state="merged"),
    "landed": Q(landed=True),
    "not-planned": Q(state_reason="not_planned"),
    **{
        kind: Q(id__in=ThreadOutcome.objects.filter(kind=kind).values("thread_id"))
        for kind in ("reverted", "superseded", "duplicate", "transferred")
    },
}
_IS_MAIL = ThreadFilter("is", "mail")


class StoredThreadFilters:
    """Made for one search. It remembers its answers, because suggestions and notices ask the same again."""

    def __init__(self) -> None:
        self._answers: dict[frozenset[ThreadFilter], frozenset[int]] = {}
        self._before_renames: dict[str, frozenset[int]] = {}

    @cached_property
    def _projects(self) -> dict[str, projects.Project]:
        return projects.every_project()

    def members(self, project: str) -> ProjectMembers:
        found = self._projects.get(project.lower()) or projects.Project(project)
        return ProjectMembers(
            [row.name for row in found.repositories], found.addresses, [row.name for row in found.guests]
        )

    def conversations(self, filters: frozenset[ThreadFilter]) -> frozenset[int]:
        if filters not in self._answers:
            ids = frozenset(_threads_passing(filters).values_list("id", flat=True)[: MOST_MATCHES + 1])
            if len(ids) > MOST_MATCHES:
                raise QueryError(f"A filter holds for more than the limit of {MOST_MATCHES:,} threads. Add repo:.")
            self._answers[filters] = ids
        return self._answers[filters]

    def before_renames(self, path: str) -> frozenset[int]:
        if path not in self._before_renames:
            text, matches = path_matcher(path)
            arrivals = renames.renames_among(FileActivity.objects.filter(path__icontains=text))
            found = renames.with_earlier([one for one in arrivals if matches(one.new) and not matches(one.old)])
            rows = FileActivity.objects.filter(id__any=renames.activity_before(found))
            owners = rows.values_list("commit_id", "commit__pull_commit__thread_id", "comment__thread_id")
            self._before_renames[path] = ids = frozenset(key for row in owners for key in row if key)
            if len(ids) > MOST_MATCHES:
                raise QueryError(
                    f"path:{path} had other names in more than the limit of {MOST_MATCHES:,} conversations."
                )
        return self._before_renames[path]

    def last_activity(self, conversations: Collection[int], limit: int) -> dict[int, int]:
        tables: tuple[Any, ...] = (Thread.objects, MailThread.objects, Commit.objects)
        own = (table.filter(id__any=conversations).order_by("-at", "-id") for table in tables)
        latest = sorted((row for rows in own for row in rows.values_list("at", "id")[:limit]), reverse=True)
        return {key: int(at.timestamp()) for at, key in latest[:limit]}

    def follow_ups(self, conversations: Collection[int]) -> set[tuple[int, int]]:
        threads = Thread.objects.filter(id__any=conversations)
        links = Link.objects.filter(
            target__in=threads.filter(state="closed", landed=False),
            comment__kind=Comment.Kind.DESCRIPTION,
            comment__thread__in=threads.filter(Q(state="merged") | Q(landed=True)),
        )
        return set(links.values_list("target", "comment__thread_id"))


def condition(thread_filter: ThreadFilter) -> Q:
    """Return the filter as a condition on `Thread`. Each filter with `in_database=True` has its case here."""
    match thread_filter.name, thread_filter.value:
        case "comments", range() as counts:
            return Q(comment_count__gte=counts.start, comment_count__lt=counts.stop)
        case "opened", range() as seconds:
            return _during("created", seconds)
        case "updated", range() as seconds:
            return _during("at", seconds)
        case "closed", range() as seconds:
            return _during("ended", seconds)
        case "merged", range() as seconds:
            return _during("ended", seconds) & STATES["merged"]
        case "opener", str(person):
            return written_by(*people.names_of(person)) & Q(author__isnull=False)
        case "reviewed-by", str(person):
            theirs = written_by(*people.names_of(person))
            comments = Comment.objects.reviews().filter(theirs)
            verdicts = Event.objects.reviews().filter(theirs)
            return Q(id__in=comments.values("thread_id")) | Q(id__in=verdicts.values("thread_id"))
        case "label", str(label):
            # As on GitHub, a comma means either. But a label's own name may have one.
            names = {one.strip().casefold() for one in (label, *label.split(","))}
            return Q(id__in=Label.objects.filter(folded__in=names).values("thread_id"))
        case "thread", str(name):
            return Q(id__in=_conversations_named(name))
        case "repo", str(name):
            return Q(repository_id__in=Repository.objects.ids_matching(name))
        case "is", str(state):
            return STATES.get(state, NOTHING)
    raise NotImplementedError(f"The filter {thread_filter.name}: has no condition.")


def _threads_passing(filters: frozenset[ThreadFilter]) -> QuerySet[Any]:
    """Mail threads are asked about only if the query has `is:mail` or names one of them."""
    if _IS_MAIL in filters or any(one.name == "thread" and "/mail/" in str(one.value) for one in filters):
        return MailThread.objects.filter(*map(_mail_condition, filters - {_IS_MAIL}))
    return Thread.objects.filter(*map(condition, filters))


def _mail_condition(thread_filter: ThreadFilter) -> Q:
    if thread_filter.name == "comments" and isinstance(thread_filter.value, range):
        return Q(mail_count__gt=thread_filter.value.start, mail_count__lte=thread_filter.value.stop)
    if thread_filter.name == "opener":
        # If a name is just the start of the writer's address, the thread has the address and its first mail the name.
        by_them = condition(thread_filter)
        return by_them | Q(id__in=Mail.objects.filter(by_them, is_first=True).values("thread_id"))
    if thread_filter.name in ("opened", "updated", "thread"):
        return condition(thread_filter)
    return NOTHING


def _during(column: str, seconds: range) -> Q:
    start, stop = (datetime.fromtimestamp(bound, UTC) for bound in (seconds.start, seconds.stop))
    return Q(**{f"{column}__gte": start, f"{column}__lt": stop})


def _conversations_named(name: str) -> list[int]:
    return [target.id if isinstance(target, Thread) else target.conversation_id for target in identifiers.resolve(name)]
