"""When the pages of each part of the archive last changed. A cached page is good while its versions stay.

They are rows, written in the transaction that makes the change. So every machine sees a change at its next request.
"""

import secrets
import time
from collections.abc import Iterable

from django.db import connection

from archive.db import bulk
from archive.fold.keys import hash_in, id_of
from archive.models import CacheVersion, Commit, Item, RenderedThread

# A removal, an alias or a rebuild may change any page.
EVERYTHING = 0
# Every change counts here, for the pages that show the whole archive.
ANYTHING = 1


def of_thread(thread_id: int) -> int:
    return hash_in(thread_id)


def of_item(row: Item) -> int:
    """A text may name a commit by a short hash, so commits whose hashes begin alike share a version."""
    return of_thread(row.item if isinstance(row, Commit) else row.conversation_id)


def of_releases(repository_id: int) -> int:
    return id_of("releases", repository_id)


def of_repository(repository_id: int) -> int:
    return repository_id


def of_surroundings(repository_id: int) -> int:
    """What a thread's page shows of its repository: the counts in its tabs, and other threads' titles."""
    return id_of("surroundings", repository_id)


def change(scopes: Iterable[int] = ()) -> None:
    """Call it while `writing`. Each change gets a later second than the last: `Last-Modified` has no finer unit."""
    second, salt, changed = max(int(time.time()), last_second() + 1), secrets.randbits(62), {ANYTHING, *scopes}
    bulk.delete(CacheVersion, "id", changed)
    bulk.insert_values(CacheVersion, ("id", "second", "salt"), ((scope, second, salt) for scope in changed))


def change_everything() -> None:
    """Stored pages go in the same transaction, since they may hold what is being purged."""
    change([EVERYTHING])
    RenderedThread.objects.all().delete()


def last_second() -> int:
    """Of the archive's last change, or 0."""
    return seconds_of([ANYTHING]).get(ANYTHING, 0)


def seconds_of(scopes: Iterable[int]) -> dict[int, int]:
    """When each last changed, if it ever did."""
    return {scope: second for some in bulk.batched(scopes, 1000) for scope, second, _ in read(some)}


def read(scopes: list[int]) -> list[tuple[int, int, int]]:
    """The scope, second and salt of those that ever changed. In SQL, as building a query takes ten times as long."""
    places = ", ".join(["%s"] * len(scopes))
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT id, second, salt FROM {CacheVersion._meta.db_table} WHERE id IN ({places}) ORDER BY id", scopes
        )
        return list(cursor.fetchall())
