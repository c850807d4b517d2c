"""Limits each client's searches, downloads and wrong passwords. The counts are in the `limits` cache."""

import ipaddress
import logging
import math
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

from django.conf import settings
from django.core.cache import caches
from django.http import HttpRequest
from django_ratelimit.core import get_usage
from python_ipware import IpWare

from archive.web.exporting import is_static

logger = logging.getLogger(__name__)

# As much of a download as takes about as long as a slow search.
ROWS_PER_SEARCH, MAILS_PER_SEARCH, BYTES_PER_SEARCH = 500, 100, 1_000_000


class ThrottledError(Exception):
    def __init__(self, message: str, retry_after: int) -> None:
        super().__init__(f"{message} Try again in {retry_after} seconds.")
        self.retry_after = retry_after


@dataclass(frozen=True)
class Limit:
    count: int
    seconds: int
    # Follows the count in a refusal, as "searches a minute".
    unit: str
    # Whose count this is. Limits with the same key begin their periods together.
    key: str
    # Tells apart the counts under one key, such as those for each account.
    scope: tuple[str, ...] = ()

    @property
    def group(self) -> str:
        return repr((str(settings.ARCHIVE_DATA_DIR), self.unit, self.scope))

    def refusal(self, wait: float) -> ThrottledError:
        return ThrottledError(f"That is over the limit of {self.count} {self.unit}.", max(math.ceil(wait), 1))


def client_limits(request: HttpRequest, count: int, seconds: int, unit: str, *scope: str) -> list[Limit]:
    """The narrowest first.

    Behind a proxy that we were not told of, everyone has its address. Each client that it names may then use half
    of that address's limit. So no one of them shuts out the rest, and a forged name gains nothing.
    """
    client = client_of(request)
    whole = Limit(count, seconds, unit, client.address, scope)
    if client.forwarded_for is None:
        return [whole]
    return [replace(whole, count=math.ceil(count / 2), scope=(*scope, client.forwarded_for)), whole]


def check(request: HttpRequest, limits: list[Limit]) -> None:
    """Raises `ThrottledError` if any is used up."""
    with _failing_open():
        for limit in limits:
            if (usage := _usage(request, limit, increment=False)) and usage["count"] >= limit.count:
                raise limit.refusal(usage["time_left"])


def count(request: HttpRequest, limits: list[Limit]) -> None:
    """Raises `ThrottledError` at the first that this goes over, and counts nothing against the later ones."""
    with _failing_open():
        for limit in limits:
            if (usage := _usage(request, limit, increment=True)) and usage["count"] > limit.count:
                raise limit.refusal(usage["time_left"])


def count_search(request: HttpRequest) -> None:
    count(request, _per_minute(request, "searches a minute"))


def count_blame(request: HttpRequest) -> None:
    """For all that runs `git blame`. From a reader who is logged in, it counts as a search."""
    if request.user.is_authenticated:
        count_search(request)
    elif blames := settings.ARCHIVE_BLAMES_PER_MINUTE:
        count(request, client_limits(request, blames, 60, "blames a minute for readers who are not logged in"))


def check_downloads(request: HttpRequest) -> None:
    """Raises `ThrottledError` until the client's earlier downloads are paid for, all but a minute's worth."""
    with _failing_open():
        for limit in _download_limits(request):
            if (wait := _owed(limit) - limit.seconds) > 0:
                raise limit.refusal(wait)


def charge_download(request: HttpRequest, *, rows: int = 0, mails: int = 0, size: int = 0) -> None:
    """A leaky bucket, as django-ratelimit counts only by ones and forgets all at the end of a period.

    A download is charged before it begins, so none is stopped halfway. One of any size may begin, and the next waits
    the longer for it. The bucket is apart from the count of searches, so that a large download does not end searching.
    """
    searches = rows / ROWS_PER_SEARCH + mails / MAILS_PER_SEARCH + size / BYTES_PER_SEARCH
    if searches < 1 or is_static():  # No more than a page costs, or no client is asking.
        return
    check_downloads(request)
    with _failing_open():
        for limit in _download_limits(request):
            owed = _owed(limit) + searches * limit.seconds / limit.count
            caches["limits"].set(limit.group + limit.key, time.time() + owed, math.ceil(owed))


def _owed(limit: Limit) -> float:
    """The seconds until the bucket is empty."""
    empty_at: float = caches["limits"].get(limit.group + limit.key, 0)
    return max(empty_at - time.time(), 0)


def _download_limits(request: HttpRequest) -> list[Limit]:
    rates = f"{ROWS_PER_SEARCH} rows, {MAILS_PER_SEARCH} mails or {BYTES_PER_SEARCH:,} bytes"
    return _per_minute(request, f"searches' worth of downloads a minute, where {rates} count as one")


def _per_minute(request: HttpRequest, unit: str) -> list[Limit]:
    searches = settings.ARCHIVE_SEARCHES_PER_MINUTE
    return client_limits(request, searches, 60, unit) if searches else []


def _usage(request: HttpRequest, limit: Limit, increment: bool) -> dict[str, int] | None:
    usage: dict[str, int] | None = get_usage(
        request, limit.group, key=lambda *_: limit.key, rate=(limit.count, limit.seconds), increment=increment
    )
    return usage


@contextmanager
def _failing_open() -> Iterator[None]:
    """A full disk should not take the site down too."""
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        logger.warning("Rate limits are not being kept: %s", error)


class Client(NamedTuple):
    # What the connection or one of our own proxies says. It cannot be forged.
    address: str
    # Whom a proxy that we were not told of says that it speaks for. Anyone can write this.
    forwarded_for: str | None = None


def client_of(request: HttpRequest) -> Client:
    """Who a request is from, as far as a rate limit can tell."""
    if proxies := settings.ARCHIVE_PROXIES:
        # The last proxy is not in the header: it made the request.
        ipware = IpWare(("HTTP_X_FORWARDED_FOR", "REMOTE_ADDR"), proxy_count=proxies - 1)
        return Client(_name(ipware.get_client_ip(request.META, strict=False)[0]))
    peer, _ = IpWare(("REMOTE_ADDR",)).get_client_ip(request.META)
    if not (chain := request.headers.get("X-Forwarded-For")):
        return Client(_name(peer))
    # A proxy appends. Whatever the client wrote before that must not spoil it.
    last, _ = IpWare(("last",)).get_client_ip({"last": chain.rpartition(",")[2].strip()})
    return Client(_name(peer), _name(last))


def _name(address: ipaddress.IPv4Address | ipaddress.IPv6Address | None) -> str:
    """An IPv6 client has a whole /64."""
    if isinstance(address, ipaddress.IPv6Address):
        return str(ipaddress.ip_network((int(address), 64), strict=False))
    return str(address or "unknown")
