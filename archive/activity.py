"""What happened in a repository, on a path, by a person or on a list. Pages and feeds both ask here."""

from datetime import datetime
from typing import Any, TypeVar

from django.db.models import Q, QuerySet

from archive.fold.keys import DESCRIPTION, comment_id
from archive.models import Comment, Commit, Event, Mail, MailThread, Push, Repository, Tally, Thread, Touch
from archive.models.fields import Among, starting_with, written_by
from archive.store import tallies

R = TypeVar("R")
Sources = list[QuerySet[Any]]

REPOSITORY_FILTERS = ("pulls", "issues", "merges", "commits")
PERSON_FILTERS = ("opened", "reviews", "comments")


def with_threads(rows: list[R]) -> list[R]:
    """Loads each thread of these comments and events once. A join would build it again for every row."""
    items = [row for row in rows if isinstance(row, Comment | Event)]
    if items:
        found = Thread.objects.filter(Among("id", {item.thread_id for item in items})).select_related("repository")
        threads = {thread.id: thread for thread in found}
        for item in items:
            if item.thread_id in threads:
                item.thread = threads[item.thread_id]
    return rows


def commits() -> QuerySet[Commit]:
    return Commit.objects.select_related("repository").defer("files")


def _said() -> QuerySet[Comment]:
    """A description comes with its thread's opening, not as an item of its own."""
    return Comment.objects.exclude(kind=Comment.Kind.DESCRIPTION)


def in_repository(repository: Repository, only: str | None = None) -> Sources:
    happened = Event.objects.filter(repository=repository)
    pushed = commits().filter(repository=repository, pushed=True)
    if only is None:
        # A branch that merely moved is told by its commits.
        notable = Push.objects.filter(~Q(action="updated") | Q(forced=True), repository=repository)
        # Events first: their times then limit how many descriptions the search for comments has to pass over.
        return [happened, _said().filter(repository=repository), pushed, notable.select_related("repository")]
    counted_as, rows = {
        "pulls": ("pull", happened.filter(kind="opened", thread__kind=Thread.Kind.PULL)),
        "issues": ("issue", happened.filter(kind="opened", thread__kind=Thread.Kind.ISSUE)),
        "merges": ("pull_merged", happened.filter(kind="merged")),
        "commits": ("commit", pushed),
    }[only]
    # Without the count, finding that there are none would read all the repository's events.
    return [rows] if tallies.Counts.of(repository)[counted_as] else []


def in_thread(thread: Thread) -> Sources:
    replies = Mail.objects.filter(thread__about=thread)
    return [_said().filter(thread=thread), Event.objects.filter(thread=thread), replies]


def by_person(login: str, only: str | None = None) -> Sources:
    theirs = written_by(login)
    said, happened = _said().filter(theirs), Event.objects.filter(theirs)
    choices: dict[str | None, Sources] = {
        "opened": [happened.filter(kind="opened")],
        "reviews": [said.filter(kind=Comment.Kind.REVIEW), happened.filter(kind__in=("approved", "changes_requested"))],
        "comments": [said.filter(kind=Comment.Kind.COMMENT)],
    }
    return choices.get(only) or [happened, said, commits().filter(theirs, pushed=True)]


def on_path(repository: Repository, path: str, until: datetime | None = None, enough: int | None = None) -> Sources:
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


def touches_of(repository: Repository, path: str) -> QuerySet[Touch]:
    return Touch.objects.filter(
        Q(repository=repository, path=path) | Q(starting_with("path", f"{path}/"), repository=repository)
    )


def on_list(address: str, limit: int) -> Sources:
    """The items of the list's latest conversations."""
    months = sorted(tallies.read("list", address).values_list("label", flat=True), key=month_order, reverse=True)
    scopes = [tallies.scope_id("list", address, month) for month in months[:3]]
    latest = Tally.objects.filter(Among("scope", scopes)).order_by("-latest", "id")[:limit]
    ids = [int(label) for label in latest.values_list("label", flat=True)]
    sent = Q(lists__icontains=f'"{address}"')
    return [
        _said().filter(Among("thread_id", ids), sent),
        Event.objects.filter(Among("thread_id", ids), sent),
        commits().filter(Among("id", ids)),
        Mail.objects.filter(Among("thread_id", ids), sent),
    ]


def month_order(label: str) -> str:
    return "" if label == tallies.NO_MONTH else label


def conversations(ids: list[int]) -> list[Thread | Commit | MailThread]:
    tables: Sources = [Thread.objects.select_related("repository"), commits(), MailThread.objects.all()]
    found = {row.id: row for table in tables for row in table.filter(Among("id", ids))}
    return [found[key] for key in ids if key in found]


def descriptions(rows: list[Any]) -> dict[int, Comment]:
    """The description of each thread that is opened among `rows`, by the opening's id."""
    openings = [row for row in rows if isinstance(row, Event) and row.kind == "opened"]
    wanted = {comment_id(row.thread.repository.name, row.thread.number, DESCRIPTION): row for row in openings}
    found = {}
    for comment in Comment.objects.filter(Among("id", wanted)) if wanted else ():
        comment.thread = wanted[comment.id].thread
        found[wanted[comment.id].id] = comment
    return found
