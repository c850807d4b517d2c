"""What happened in a repository, on a path, by a person or on a list. Pages and feeds both ask here."""

from typing import Any

from django.db.models import Q, QuerySet
from django.db.models.functions import Lower

from archive.fold.keys import DESCRIPTION, comment_id
from archive.models import Comment, Commit, Event, Mail, MailThread, Push, Repository, Tally, Thread, Touch
from archive.models.fields import Among, starting_with
from archive.store import tallies

Sources = list[QuerySet[Any]]

REPOSITORY_FILTERS = ("pulls", "issues", "merges", "commits")
PERSON_FILTERS = ("opened", "reviews", "comments")


def comments() -> QuerySet[Comment]:
    return Comment.objects.select_related("thread__repository")


def events() -> QuerySet[Event]:
    return Event.objects.select_related("thread__repository")


def commits() -> QuerySet[Commit]:
    return Commit.objects.select_related("repository").defer("files")


def _said() -> QuerySet[Comment]:
    """A description comes with its thread's opening, not as an item of its own."""
    return comments().exclude(kind=Comment.Kind.DESCRIPTION)


def in_repository(repository: Repository, only: str | None = None) -> Sources:
    happened = events().filter(repository=repository)
    pushed = commits().filter(repository=repository, pushed=True)
    choices: dict[str | None, Sources] = {
        "pulls": [happened.filter(kind="opened", thread__kind=Thread.Kind.PULL)],
        "issues": [happened.filter(kind="opened", thread__kind=Thread.Kind.ISSUE)],
        "merges": [happened.filter(kind="merged")],
        "commits": [pushed],
    }
    # A branch that merely moved is told by its commits.
    notable = Push.objects.filter(~Q(action="updated") | Q(forced=True), repository=repository)
    return choices.get(only) or [
        _said().filter(repository=repository),
        happened,
        pushed,
        notable.select_related("repository"),
    ]


def in_thread(thread: Thread) -> Sources:
    replies = Mail.objects.filter(thread__about=thread)
    return [_said().filter(thread=thread), events().filter(thread=thread), replies]


def by_person(login: str, only: str | None = None) -> Sources:
    def theirs(rows: QuerySet[Any]) -> QuerySet[Any]:
        return rows.alias(login=Lower("author")).filter(login=login.lower())

    choices: dict[str | None, Sources] = {
        "opened": [theirs(events()).filter(kind="opened")],
        "reviews": [
            theirs(comments()).filter(kind=Comment.Kind.REVIEW),
            theirs(events()).filter(kind__in=("approved", "changes_requested")),
        ],
        "comments": [theirs(comments()).filter(kind=Comment.Kind.COMMENT)],
    }
    return choices.get(only) or [theirs(_said()), theirs(events()), theirs(commits()).filter(pushed=True)]


def on_path(repository: Repository, path: str) -> Sources:
    """A file, or all that is under a folder."""
    touches = touches_of(repository, path)
    return [
        comments().filter(id__in=touches.values("comment_id")),
        commits().filter(id__in=touches.values("commit_id")),
    ]


def touches_of(repository: Repository, path: str) -> QuerySet[Touch]:
    return Touch.objects.filter(
        Q(repository=repository, path=path) | Q(starting_with("path", f"{path}/"), repository=repository)
    )


def on_list(address: str, limit: int) -> Sources:
    """The items of the list's latest conversations."""
    months = sorted(
        tallies.read("list", address).values_list("label", flat=True), key=month_order, reverse=True
    )
    scopes = [tallies.scope_id("list", address, month) for month in months[:3]]
    latest = Tally.objects.filter(Among("scope", scopes)).order_by("-latest", "id")[:limit]
    ids = [int(label) for label in latest.values_list("label", flat=True)]
    sent = Q(lists__icontains=f'"{address}"')
    return [
        _said().filter(Among("thread_id", ids), sent),
        events().filter(Among("thread_id", ids), sent),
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
    wanted = {
        comment_id(row.thread.repository.name, row.thread.number, DESCRIPTION): row.id for row in openings
    }
    return {wanted[comment.id]: comment for comment in comments().filter(Among("id", wanted))}
