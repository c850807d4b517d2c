"""What happened in a repository, on a path, by a person or on a list. Pages and feeds both ask here."""

from datetime import datetime, timedelta
from typing import Any, TypeVar

from django.db.models import Q, QuerySet
from django.utils import timezone

from archive.fold.keys import DESCRIPTION, comment_id
from archive.models import (
    Comment,
    Commit,
    Event,
    FileActivity,
    Mail,
    MailingList,
    MailThread,
    Push,
    Repository,
    Thread,
)
from archive.models.fields import starting_with
from archive.models.items import UNDATED
from archive.queries import counts, people

R = TypeVar("R")
QuerySets = list[QuerySet[Any]]

REPOSITORY_FILTERS = ("pulls", "issues", "merges", "commits")
# Of comments and of events.
REVIEW_KINDS = (Comment.Kind.REVIEW.value, Comment.Kind.SUMMARY.value, *Event.VERDICTS)
PERSON_FILTERS = ("opened", "reviews", "comments")


def with_threads(rows: list[R]) -> list[R]:
    """Loads each thread of these comments and events once. A join would build it again for every row."""
    items = [row for row in rows if isinstance(row, Comment | Event)]
    if items:
        found = Thread.objects.filter(id__any={item.thread_id for item in items}).select_related("repository")
        threads = {thread.id: thread for thread in found}
        for item in items:
            if item.thread_id in threads:
                item.thread = threads[item.thread_id]
    return rows


def commits() -> QuerySet[Commit]:
    return Commit.objects.select_related("repository").defer("files")


def _said() -> QuerySet[Comment]:
    return Comment.objects.filter(Comment.ACTIVITY)


def _happened() -> QuerySet[Event]:
    return Event.objects.filter(Event.ACTIVITY)


def in_repository(repository: Repository, only: str | None = None) -> QuerySets:
    happened = _happened().filter(repository=repository)
    pushed = commits().filter(Commit.ACTIVITY, repository=repository)
    if only is None:
        notable = Push.objects.filter(Push.ACTIVITY, repository=repository)
        # Events first: their times then limit how many descriptions the search for comments has to pass over.
        return [happened, _said().filter(repository=repository), pushed, notable.select_related("repository")]
    counted_as, rows = {
        "pulls": ("pull", happened.filter(kind="opened", thread__kind=Thread.Kind.PULL)),
        "issues": ("issue", happened.filter(kind="opened", thread__kind=Thread.Kind.ISSUE)),
        "merges": ("pull_merged", happened.filter(kind="merged")),
        "commits": ("commit", pushed),
    }[only]
    # Without the count, finding that there are none would read all the repository's events.
    return [rows] if counts.Counts.of(repository)[counted_as] else []


def in_month(repository: Repository, start: datetime) -> QuerySets:
    end = (start + timedelta(days=31)).replace(day=1)
    return [rows.filter(at__gte=start, at__lt=end, at__gt=UNDATED) for rows in in_repository(repository)]


def everywhere() -> QuerySets:
    """The conversations of the whole archive, by their latest activity."""
    return [Thread.objects.select_related("repository"), MailThread.objects.filter(bot=False)]


def until_now(sources: QuerySets) -> QuerySets:
    """A wrong date in the future would otherwise stay at the top for years."""
    return [rows.filter(at__lte=timezone.now()) for rows in sources]


def since(sources: QuerySets, start: datetime) -> QuerySets:
    return [rows.filter(at__gte=start) for rows in sources]


def without_bots(sources: QuerySets) -> QuerySets:
    return [rows.filter(bot=False) for rows in sources]


def in_thread(thread: Thread) -> QuerySets:
    replies = Mail.objects.filter(thread__about=thread)
    return [_said().filter(thread=thread), _happened().filter(thread=thread), replies]


def in_project(repositories: list[Repository], lists: list[MailingList], limit: int) -> QuerySets:
    """The latest `limit` items are in the threads that were active last."""
    own = Q(repository_id__in=[row.id for row in repositories])
    threads = Thread.objects.filter(own, at__lte=timezone.now()).order_by("-at").values_list("id", flat=True)[:limit]
    in_threads = Q(thread_id__any=list(threads))
    mails = Mail.objects.filter(thread_id__any=latest_on_lists(lists, limit))
    return [_happened().filter(in_threads), _said().filter(in_threads), commits().filter(Commit.ACTIVITY, own), mails]


def conversations_in(repositories: list[Repository], lists: list[MailingList], limit: int) -> QuerySets:
    """As `everywhere`, for a project. Busy lists are mostly notifications, so more of each is looked at."""
    threads = Thread.objects.filter(repository_id__in=[row.id for row in repositories]).select_related("repository")
    return [threads, MailThread.objects.filter(id__any=latest_on_lists(lists, 5 * limit), bot=False)]


def latest_on_lists(lists: list[MailingList], limit: int) -> list[int]:
    """The ids of the latest conversations of each list."""
    return [key for mailing_list in lists for key in mailing_list.latest_conversation_ids(limit)]


def by_person(login: str, only: str | None = None) -> QuerySets:
    names = people.identities_of(login)
    theirs = people.written_by_any(names)
    said, happened = _said().filter(theirs), _happened().filter(theirs)
    choices: dict[str | None, QuerySets] = {
        "opened": [happened.filter(kind="opened")],
        "reviews": [said.filter(kind__in=REVIEW_KINDS), happened.filter(kind__in=REVIEW_KINDS)],
        "comments": [said.filter(kind=Comment.Kind.COMMENT)],
    }
    return choices.get(only) or [happened, said, commits().filter(theirs | Q(sender__in=names), Commit.ACTIVITY)]


def on_path(repository: Repository, path: str, until: datetime | None = None, enough: int | None = None) -> QuerySets:
    """A file, or all that is under a folder. The caller needs only `enough` items from before `until`."""
    touches = touches_of(repository, path)
    if until:
        touches = touches.filter(at__lte=until)
    # The index has the times, so most of a busy folder's rows need never be read.
    if enough and (oldest := touches.order_by("-at").values_list("at", flat=True).distinct()[enough + 1 : enough + 2]):
        touches = touches.filter(at__gte=oldest[0])
    return [
        Comment.objects.filter(id__in=touches.values("comment_id")),
        commits().filter(id__in=touches.values("commit_id")),
    ]


def touches_of(repository: Repository, path: str) -> QuerySet[FileActivity]:
    return FileActivity.objects.filter(
        Q(repository=repository, path=path) | Q(starting_with("path", f"{path}/"), repository=repository)
    )


def on_list(mailing_list: MailingList, limit: int) -> QuerySets:
    """The items of the list's latest conversations."""
    ids = mailing_list.latest_conversation_ids(limit)
    sent = Q(lists__icontains=f'"{mailing_list.address}"')
    return [
        _said().filter(sent, thread_id__any=ids),
        _happened().filter(sent, thread_id__any=ids),
        commits().filter(id__any=ids),
        Mail.objects.filter(sent, thread_id__any=ids),
    ]


def conversations(ids: list[int]) -> list[Thread | Commit | MailThread]:
    tables: QuerySets = [Thread.objects.select_related("repository"), commits(), MailThread.objects.all()]
    found = {row.id: row for table in tables for row in table.filter(id__any=ids)}
    return [found[key] for key in ids if key in found]


def descriptions(rows: list[Any]) -> dict[int, Comment]:
    """The description of each thread that is opened among `rows`, by the opening's id."""
    openings = [row for row in rows if isinstance(row, Event) and row.kind == "opened"]
    found = descriptions_of([opening.thread for opening in openings])
    return {opening.id: found[opening.thread_id] for opening in openings if opening.thread_id in found}


def descriptions_of(threads: list[Thread]) -> dict[int, Comment]:
    """By the thread's id."""
    by_id = {thread.id: thread for thread in threads}
    items = [comment_id(thread.repository.name, thread.number, DESCRIPTION) for thread in threads]
    rows = Comment.objects.filter(item__any=items, key=DESCRIPTION) if items else ()
    found = {comment.thread_id: comment for comment in rows if comment.thread_id in by_id}
    for comment in found.values():
        comment.thread = by_id[comment.thread_id]
    return found
