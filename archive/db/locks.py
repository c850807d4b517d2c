"""Writers take turns. With PostgreSQL they do so through the database, so they may be on any machine."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from enum import IntEnum

from django.conf import settings
from django.db import Error, connection, transaction
from filelock import FileLock, Timeout

_NAMESPACE = 0x47424F58  # "GBOX"
_POLL_SECONDS = 0.005


class Lock(IntEnum):
    """A process that needs two takes them in this order."""

    WORKER = -1
    REBUILD = 0
    SCHEMA = 1
    INDEX = 2
    WRITE = 3


@contextmanager
def holding(lock: Lock) -> Iterator[None]:
    """Waits as long as it takes. The lock is reentrant, and a killed process lets go of it."""
    if connection.vendor != "postgresql":
        with _file_lock(lock.name.lower()):
            yield
        return
    _call("pg_advisory_lock", lock)
    try:
        yield
    finally:
        with suppress(Error):  # A lost connection has let go already, and its error is the one to report.
            _call("pg_advisory_unlock", lock)


def is_held(lock: Lock) -> bool:
    """By another process."""
    if connection.vendor == "postgresql":
        if is_free := _call("pg_try_advisory_lock_shared", lock):
            _call("pg_advisory_unlock_shared", lock)
        return not is_free
    try:
        with FileLock(settings.ARCHIVE_DATA_DIR / f"{lock.name.lower()}.lock", timeout=10 * _POLL_SECONDS):
            return False
    except Timeout:
        return True


@contextmanager
def writing() -> Iterator[None]:
    """A transaction in which no other process changes the archive."""
    with holding(Lock.WRITE), transaction.atomic():
        yield


@contextmanager
def snapshot() -> Iterator[None]:
    """Reads the archive as it was at one moment, without making any writer wait."""
    if connection.in_atomic_block:
        yield
        return
    connection.ensure_connection()
    mode = getattr(connection, "transaction_mode", None)
    connection.transaction_mode = "DEFERRED"  # type: ignore[attr-defined]
    try:
        with transaction.atomic():
            if connection.vendor == "postgresql":
                connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield
    finally:
        connection.transaction_mode = mode  # type: ignore[attr-defined]


@contextmanager
def _file_lock(name: str) -> Iterator[None]:
    """A process that waits holds a second lock, which all must pass. So one that asks again at once cannot push in."""
    lock, place = (
        FileLock(settings.ARCHIVE_DATA_DIR / f"{name}{suffix}.lock", is_singleton=True) for suffix in ("", "-next")
    )
    with nullcontext() if lock.is_locked else place.acquire(poll_interval=_POLL_SECONDS):
        lock.acquire(poll_interval=_POLL_SECONDS)
    try:
        yield
    finally:
        lock.release()


def _call(function: str, lock: Lock) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function}(%s, %s)", [_NAMESPACE, int(lock)])
        return bool(cursor.fetchone()[0])
