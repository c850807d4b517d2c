"""Issues that were moved to another repository.

GitHub gives the new issue an event that does not say from where, and the old one only ceases to be. So a backup that
has both would show the old one open for ever. They have the same author, time of opening and title.
"""

from collections import defaultdict
from collections.abc import Iterable

from archive.db import bulk
from archive.models import Event, Repository, Thread

# A program may open the same issue in many repositories at once.
_MOST_ALIKE = 20


def opened_with(threads: Iterable[Thread], had_transfer: bool) -> list[Thread]:
    """The stored issues that were opened in the same second as one of these, if any issue was ever transferred."""
    times = {thread.created for thread in threads if thread.kind == Thread.Kind.ISSUE and thread.created}
    if not (times and (had_transfer or Event.objects.filter(kind="transferred").exists())):
        return []
    issues = Thread.objects.filter(repository__in=Repository.objects.all(), kind=Thread.Kind.ISSUE)
    return [thread for batch in bulk.batched(times, 500) for thread in issues.filter(created__in=batch)]


def mark_transferred(threads: Iterable[Thread]) -> None:
    """Give it all the issues that were opened in one second. A transferred one counts as closed."""
    alike = defaultdict(list)
    for thread in (thread for thread in threads if thread.kind == Thread.Kind.ISSUE and thread.created):
        if thread.transferred_to and not thread.ended:
            thread.state = Thread.State.OPEN.value
        thread.transferred_to = None
        alike[thread.created, thread.author].append(thread)
    groups = [group for group in alike.values() if 1 < len(group) <= _MOST_ALIKE]
    events = Event.objects.filter(thread_id__any=(one.id for group in groups for one in group))
    history = defaultdict(list)
    for event in events.filter(kind__in=("transferred", "renamed")).order_by("at"):
        history[event.thread_id].append(event)
    for group in groups:
        transfers = {one.id: [event.at for event in history[one.id] if event.kind == "transferred"] for one in group}
        for new in (one for one in group if transfers[one.id]):
            *earlier, last = transfers[new.id]
            titles = {new.title, *(event.detail.partition(" → ")[0] for event in history[new.id])}
            olds = [old for old in group if old.title in titles and old.at <= last and transfers[old.id] == earlier]
            if len(olds) == 1:
                olds[0].transferred_to, olds[0].state = new.id, Thread.State.CLOSED.value
