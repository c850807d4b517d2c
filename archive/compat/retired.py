"""Functions that the project itself no longer calls."""

import math
import time
from collections.abc import Iterable
from contextlib import suppress

from django.core.cache import caches

from archive.parsers import senders
from archive.parsers.letter import Letter
from archive.store import threads
from archive.store.changes import Changes


def count(name: str, limit: int, seconds: int) -> int:
    """Counts one more. If that is over the limit, returns the seconds until it starts again."""
    cache, key = caches["limits"], name.encode().hex()
    if cache.add(key, 0, seconds):
        cache.set(f"{key}-until", time.time() + seconds, seconds)
    return max(math.ceil(cache.get(f"{key}-until", 0) - time.time()), 1) if cache.incr(key) > limit else 0


def take_back(name: str) -> None:
    with suppress(ValueError):
        caches["limits"].decr(name.encode().hex())


def could_be_from_notifier(self: Letter, actor: str) -> bool:
    return senders.may_notify(self)


def update_repositories(names: Iterable[str], changes: Changes) -> None:
    threads.add_repositories(names := list(names))
    threads.drop_emptied_repositories(names, changes)
