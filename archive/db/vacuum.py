"""Writes the database's files anew, since deleted rows stay in them until then."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.db import OperationalError, connection
from django.db.backends.utils import CursorWrapper
from django.db.models import Model

from archive.db.locks import Lock, holding

# How long it waits for a reader that still sees the deleted rows, such as an export.
WAIT_SECONDS = 20.0
_POLL_SECONDS = 0.2
_OLDER_READERS = """
    SELECT 1 FROM pg_stat_activity
    WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()
        AND backend_xmin IS NOT NULL AND xact_start < %s
"""


def vacuum(models: Iterable[type[Model]]) -> bool:
    """False if a reader kept the deleted rows in the files. PostgreSQL rewrites only the tables of these models."""
    with holding(Lock.WRITE), connection.cursor() as cursor:
        return _postgresql(cursor, models) if connection.vendor == "postgresql" else _sqlite(cursor)


def _sqlite(cursor: CursorWrapper) -> bool:
    cursor.execute("VACUUM")  # It writes to the log. Only a checkpoint replaces the old pages.
    (usual,) = cursor.execute("PRAGMA busy_timeout").fetchone()
    with _setting(cursor, "PRAGMA busy_timeout =", int(WAIT_SECONDS * 1000), usual):
        is_busy, _, _ = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not is_busy


def _postgresql(cursor: CursorWrapper, models: Iterable[type[Model]]) -> bool:
    """A plain VACUUM only marks the space as free. Even a full one copies the rows that an older reader can see."""
    from psycopg.errors import LockNotAvailable  # Slow to load, and SQLite needs none of it.

    started, deadline = cursor.execute("SELECT now()").fetchone(), time.monotonic() + WAIT_SECONDS
    while cursor.execute(_OLDER_READERS, started).fetchone():
        if time.monotonic() > deadline:
            return False
        time.sleep(_POLL_SECONDS)
    # Pages queue behind a waiting lock, so it must not wait for long.
    with _setting(cursor, "SET lock_timeout =", 2000, "DEFAULT"):
        try:
            for model in models:
                cursor.execute(f"VACUUM (FULL, ANALYZE) {connection.ops.quote_name(model._meta.db_table)}")
        except OperationalError as error:
            if not isinstance(error.__cause__, LockNotAvailable):
                raise
            return False
    return True


@contextmanager
def _setting(cursor: CursorWrapper, statement: str, value: int, usual: object) -> Iterator[None]:
    cursor.execute(f"{statement} {value}")
    try:
        yield
    finally:
        cursor.execute(f"{statement} {usual}")
