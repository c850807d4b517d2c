"""What happened in a repository or a project, by a person or on a list. Pages and feeds both ask here."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any, TypeVar

from django.db.models import Q

from archive.models import (
    Comment,
    Commit,
    Event,
    Item,
    Mail,
    MailingList,
    MailThread,
    Repository,
    Thread,
)
from archive.models.fields import written_by
from archive.models.items import DatedQuerySet, ItemQuerySet
from archive.queries import counts, people

R = TypeVar("R")
# One for each model. `archive.queries.paging` merges their rows by time.
QuerySets = list[ItemQuerySet[Any]]
ConversationQuerySets = list[DatedQuerySet[Any]]

REPOSITORY_FILTERS = ("pulls", "issues", "merges", "commits")
PERSON_FILTERS = ("opened", "reviews", "comments")


def with_threads(rows: list[R]) -> list[R]:
    """Loads each thread of these comments and events once. A join would build it again for every row."""
    items = [row for row in rows if isinstance(row, Comment | Event)]
    if items:
        found = Thread.objects.filter(id__any={item.thread_id for item in items}).with_repository()
        threads = {thread.id: thread for thread in found}
        for item in items:
            if item.thread_id in threads:
                item.thread = threads[item.thread_id]
    return rows


def in_repository(repository: Repository, only: str | None = None) -> QuerySets:
    events = Event.objects.activity().filter(repository=repository)
    pushed = repository.commits.activity().defer("files")
    if only is None:
        # Events first: their times then limit how many descriptions the search for comments has to pass over.
        return [events, Comment.objects.activity().filter(repository=repository), pushed, repository.pushes.activity()]
    choices: dict[str, tuple[str, ItemQuerySet[Any]]] = {
        "pulls": ("pull", events.openings().filter(thread__kind=Thread.Kind.PULL)),
        "issues": ("issue", events.openings().filter(thread__kind=Thread.Kind.ISSUE)),
        "merges": ("pull_merged", events.merges()),
        "commits": ("commit", pushed),
    }
    counted_as, rows = choices[only]
    # Without the count, finding that there are none would read all the repository's events.
    return [rows] if counts.Counts.of(repository)[counted_as] else []


def in_month(repository: Repository, start: datetime) -> QuerySets:
    end = (start + timedelta(days=31)).replace(day=1)
    return [rows.between(start, end) for rows in in_repository(repository)]


def in_thread(thread: Thread) -> QuerySets:
    return [thread.comments.activity(), thread.events.activity(), Mail.objects.replying_to(thread.id)]


def in_project(repositories: list[Repository], lists: list[MailingList], limit: int) -> QuerySets:
    """The latest `limit` items are in the threads that were active last."""
    latest = Thread.objects.filter(repository__in=repositories).until_now().order_by("-at")[:limit]
    thread_ids = list(latest.values_list("id", flat=True))
    return [
        Event.objects.activity().filter(thread_id__any=thread_ids),
        Comment.objects.activity().filter(thread_id__any=thread_ids),
        Commit.objects.activity().without_diffs().filter(repository__in=repositories),
        Mail.objects.filter(thread_id__any=latest_on_lists(lists, limit)),
    ]


def by_person(login: str, only: str | None = None) -> QuerySets:
    names = people.names_of(login)
    theirs = written_by(*names)
    comments, events = Comment.objects.activity().filter(theirs), Event.objects.activity().filter(theirs)
    match only:
        case "opened":
            return [events.openings()]
        case "reviews":
            return [comments.reviews(), events.reviews()]
        case "comments":
            return [comments.filter(kind=Comment.Kind.COMMENT)]
    return [events, comments, Commit.objects.activity().without_diffs().filter(theirs | Q(sender__in=names))]


def recent_conversations() -> ConversationQuerySets:
    """Those of the whole archive."""
    return [Thread.objects.with_repository().until_now(), MailThread.objects.without_bots().until_now()]


def recent_conversations_in(
    repositories: list[Repository], lists: list[MailingList], limit: int
) -> ConversationQuerySets:
    """Those of a project. Busy lists are mostly notifications, so more of each is looked at."""
    threads, mail_threads = recent_conversations()
    return [
        threads.filter(repository__in=repositories),
        mail_threads.filter(id__any=latest_on_lists(lists, 5 * limit)),
    ]


def latest_on_lists(lists: list[MailingList], limit: int) -> list[int]:
    """The ids of the latest conversations of each list."""
    return [key for mailing_list in lists for key in mailing_list.latest_conversation_ids(limit)]


def on_list(mailing_list: MailingList, limit: int) -> QuerySets:
    """The items of the list's latest conversations."""
    ids = mailing_list.latest_conversation_ids(limit)
    addresses = [mailing_list.address]
    return [
        Comment.objects.activity().sent_to(addresses).filter(thread_id__any=ids),
        Event.objects.activity().sent_to(addresses).filter(thread_id__any=ids),
        Commit.objects.without_diffs().filter(id__any=ids),
        Mail.objects.sent_to(addresses).filter(thread_id__any=ids),
    ]


def conversations(ids: list[int]) -> list[Thread | Commit | MailThread]:
    tables: ConversationQuerySets = [
        Thread.objects.with_repository(),
        Commit.objects.without_diffs(),
        MailThread.objects.all(),
    ]
    found = {row.id: row for table in tables for row in table.filter(id__any=ids)}
    return [found[key] for key in ids if key in found]


def comments_of_events(rows: Iterable[Item]) -> dict[int, Comment]:
    """What was written with each opening and verdict among `rows`, by the event's id."""
    return Comment.objects.of_events(row for row in rows if isinstance(row, Event))
