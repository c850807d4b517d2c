"""Counts what each client does, across this machine's workers.

The counts are in a small file of their own: writing them to the archive would wait for imports.
"""

import ipaddress
import logging
import math
import sqlite3
import threading
import time
from contextlib import suppress

from django.conf import settings
from django.http import HttpRequest

_SCHEMA = """
    PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF;
    CREATE TABLE IF NOT EXISTS counts (name TEXT PRIMARY KEY, count INTEGER, until REAL) WITHOUT ROWID;
    CREATE INDEX IF NOT EXISTS by_end ON counts (until);
"""
_local = threading.local()
logger = logging.getLogger(__name__)


class ThrottledError(Exception):
    def __init__(self, message: str, retry_after: int) -> None:
        super().__init__(f"{message} Try again in {retry_after} seconds.")
        self.retry_after = retry_after


def count_search(request: HttpRequest) -> None:
    limit = settings.ARCHIVE_SEARCHES_PER_MINUTE
    if limit and (wait := count(f"search {client_of(request)}", limit, 60)):
        raise ThrottledError(f"That is over the limit of {limit} searches a minute.", wait)


def count(name: str, limit: int, seconds: int) -> int:
    """Counts one more. If that is over the limit, returns the seconds until it starts again."""
    now = time.time()
    try:
        with _connection() as counts:
            counts.execute("DELETE FROM counts WHERE until < ?", [now])
            counts.execute(
                "INSERT INTO counts VALUES (?, 1, ?) ON CONFLICT (name) DO UPDATE SET count = count + 1",
                [name, now + seconds],
            )
            total, until = counts.execute("SELECT count, until FROM counts WHERE name = ?", [name]).fetchone()
    except sqlite3.Error as error:  # A full disk should not take the site down too.
        logger.warning("Rate limits are not being kept: %s", error)
        return 0
    return max(math.ceil(until - now), 1) if total > limit else 0


def take_back(name: str) -> None:
    with suppress(sqlite3.Error), _connection() as counts:
        counts.execute("UPDATE counts SET count = count - 1 WHERE name = ?", [name])


def client_of(request: HttpRequest) -> str:
    """Only the addresses that our own proxies added are believed. An IPv6 client has a whole /64."""
    hops = [
        *request.headers.get("X-Forwarded-For", "").replace(",", " ").split(),
        request.META.get("REMOTE_ADDR", ""),
    ]
    try:
        address = ipaddress.ip_address(hops[max(len(hops) - 1 - settings.ARCHIVE_PROXIES, 0)])
    except ValueError:
        return "unknown"
    if isinstance(address, ipaddress.IPv6Address):
        return str(address.ipv4_mapped or ipaddress.ip_network((int(address), 64), strict=False))
    return str(address)


def _connection() -> sqlite3.Connection:
    path = settings.ARCHIVE_DATA_DIR / "throttle.sqlite3"
    if getattr(_local, "path", None) != path:
        if hasattr(_local, "connection"):
            _local.connection.close()
        _local.connection = sqlite3.connect(path, timeout=5)
        _local.connection.executescript(_SCHEMA)
        _local.path = path
    connection: sqlite3.Connection = _local.connection
    return connection
