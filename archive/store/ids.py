"""Gives each new row an id that no other row has.

A row's id is a hash of its key. Two keys seldom share a hash, but in a large archive they can. The row that came
first then keeps it, and the other gets the nearest free id. The search index and the address of an original know a
row by its id alone, so this holds across the tables too.
"""

from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any

from archive.fold import keys
from archive.fold.copies import Copy
from archive.models import KEYED_MODELS, Thread
from archive.models.fields import numbered
from archive.parsers.observations import AttachmentSeen, CommentSeen, EventSeen, MailSeen, ThreadSeen

# A repository's id and a number.
ThreadKey = tuple[int, int]

_NUMBERED = (ThreadSeen, CommentSeen, EventSeen, AttachmentSeen, MailSeen)


def thread_key(copy: Copy[Any]) -> ThreadKey | None:
    """The thread that a copy belongs to or, for a mail, quotes."""
    seen = copy.seen
    if isinstance(seen, _NUMBERED) and copy.repo and seen.number is not None:
        return keys.repository_id(copy.repo), seen.number
    return None


def stored_threads(wanted: Iterable[ThreadKey]) -> dict[ThreadKey, int]:
    rows = (Thread.objects.filter(where).values_list("repository_id", "number", "id") for where in numbered(wanted))
    return {(repository, number): key for found in rows for repository, number, key in found}


class Ids:
    """For one batch. It remembers the ids that it gave, as their rows are not written yet."""

    def __init__(self, copies: Iterable[Copy[Any]]) -> None:
        self._given: set[int] = set()
        names = {key: copy.repo for copy in copies if (key := thread_key(copy))}
        self.of_threads = stored_threads(names)
        new = [key for key in names if key not in self.of_threads]
        self.of_threads.update(zip(new, self.free([keys.thread_id(names[key], key[1]) for key in new]), strict=True))

    def thread_of(self, copy: Copy[Any]) -> int | None:
        key = thread_key(copy)
        return self.of_threads[key] if key else None

    def free(self, hashes: Sequence[int]) -> list[int]:
        """An id for each hash. Of two that are the same, the earlier keeps it."""
        self._given |= _in_use(set(hashes))
        chosen = []
        for wanted in hashes:
            if wanted in self._given:
                nearby = (wanted ^ step for step in count(1))
                wanted = next(other for other in nearby if other not in self._given and not _in_use({other}))
            self._given.add(wanted)
            chosen.append(wanted)
        return chosen


def _in_use(wanted: set[int]) -> set[int]:
    tables = (model._default_manager.filter(id__any=wanted) for model in KEYED_MODELS)
    return {key for table in tables for key in table.values_list("id", flat=True)} if wanted else set()
