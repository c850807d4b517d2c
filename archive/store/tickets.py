"""What ties a ticket to other threads: the pull requests that name it, and the keys that it had before a move."""

from collections.abc import Collection, Iterable

from archive.db import bulk, versions
from archive.fold import keys
from archive.fold.references import references_in
from archive.models import Event, Repository, Thread, TicketLink
from archive.parsers.jira_names import is_key, key_of, place_of_key
from archive.store.changes import Changes

_MOST_IN_A_TITLE = 10


def replace_ticket_links(stale: Collection[int], threads: Collection[Thread], changes: Changes) -> None:
    """For the threads whose title or events may have changed. `stale` are the ids that those had before."""
    by_id = {thread.id: thread for thread in threads}
    after = {(thread.id, other) for thread in threads for other in _named_in_title(thread)}
    tickets = [thread.id for thread in threads if thread.kind == Thread.Kind.TICKET]
    for thread_id, name in Event.objects.filter(thread_id__any=tickets, kind="linked").values_list("thread", "detail"):
        repo, _, number = name.partition("#")
        after.add((thread_id, keys.thread_id(repo, int(number))))
    stored = TicketLink.objects.filter(thread_id__any={*stale, *by_id})
    if (before := set(stored.values_list("thread_id", "other"))) != after:
        stored.delete()
        bulk.insert_values(TicketLink, ("thread_id", "other"), after)
    # Each page shows the other's title and state.
    linking_here = TicketLink.objects.filter(other__any={*stale, *by_id}).values_list("thread_id", flat=True)
    changes.scopes.update(map(versions.of_thread, (*linking_here, *(other for _, other in before | after))))


def _named_in_title(thread: Thread) -> list[int]:
    named = references_in(thread.title or "", None) if thread.kind != Thread.Kind.TICKET else ()
    return [keys.thread_id(*place_of_key(one.name)) for one in named if one.kind == "ticket"][:_MOST_IN_A_TITLE]


def moved_away(events: Iterable[Event]) -> list[Thread]:
    """The stored tickets that these events say were moved."""
    places = [place_of_key(event.detail) for event in events if event.kind == "transferred" and is_key(event.detail)]
    return list(Thread.objects.in_bulk_by_number(places).values())


def mark_moved(threads: Iterable[Thread]) -> None:
    """A ticket that was moved counts as closed under its old key."""
    if not (own := [one for one in threads if one.kind == Thread.Kind.TICKET]):
        return
    projects = Repository.objects.in_bulk({one.repository_id for one in own})
    tickets = {key_of(projects[one.repository_id].name, one.number): one for one in own}
    moved_to = dict(Event.objects.moves_from(tickets).order_by("at", "id").values_list("detail", "thread_id"))
    for key, ticket in tickets.items():
        if ticket.transferred_to and not ticket.ended:
            ticket.state = (Thread.State.OPEN if ticket.created else Thread.State.UNKNOWN).value
        ticket.transferred_to = moved_to.get(key) if moved_to.get(key) != ticket.id else None
        if ticket.transferred_to:
            ticket.state = Thread.State.CLOSED.value
