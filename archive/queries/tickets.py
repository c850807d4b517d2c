"""Tickets by their keys, and the threads that are linked to them."""

from collections.abc import Iterable

from archive.fold import keys
from archive.models import Alias, Event, MailThread, Thread, TicketLink
from archive.models.compiled import compiled
from archive.models.threads import threads_with_ids
from archive.parsers.jira_names import is_key, place_of_key

_MOST_LINKED = 100


def by_key(wanted: Iterable[str]) -> dict[str, Thread]:
    """A key that the archive knows only as an earlier one gives the ticket that it became."""
    places = {key: place_of_key(key) for key in wanted if is_key(key)}
    threads = Thread.objects.in_bulk_by_number(places.values())
    found = {key: threads[place] for key, place in places.items() if place in threads}
    if missing := places.keys() - found.keys():
        moves = Event.objects.moves_from(missing).select_related("thread__repository").order_by("at", "id")
        found |= {move.detail: move.thread for move in moves}
    return found


def pages_of(wanted: list[str]) -> dict[str, Thread | MailThread]:
    """Where the archive lacks the ticket, it may have what people replied to Jira's mail."""
    replies = {str(thread.ticket): thread for thread in MailThread.objects.filter(ticket__in=wanted)}
    return {**replies, **by_key(wanted)}


def linked_to(thread: Thread) -> list[Thread]:
    """A pull request's tickets, or a ticket's pull requests."""
    names = [keys.thread_id(name, thread.number) for name in thread.repository.all_names()]
    ids = {*_linking_to(names), *_linked_from(thread.id)}
    found = set(threads_with_ids(ids))
    if len(found) < len(ids) and thread.kind == Thread.Kind.TICKET:  # A repository may have been renamed since.
        named = (name.partition("#") for name in thread.events.filter(kind="linked").values_list("detail", flat=True))
        places = [(Alias.objects.current_name(repo), int(number)) for repo, _, number in named][:_MOST_LINKED]
        found.update(Thread.objects.in_bulk_by_number(places).values())
    return sorted(found, key=lambda one: (one.repository.name, one.number))


@compiled
def _linking_to(ids: Iterable[int]) -> Iterable[int]:
    return TicketLink.objects.filter(other__any=ids).values_list("thread_id", flat=True)[:_MOST_LINKED]


@compiled
def _linked_from(thread_id: int) -> Iterable[int]:
    return TicketLink.objects.filter(thread_id=thread_id).values_list("other", flat=True)[:_MOST_LINKED]
