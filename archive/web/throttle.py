"""Limits each client's searches and wrong passwords. django-ratelimit keeps the counts, in the `limits` cache."""

import ipaddress
import logging
import sqlite3

from django.conf import settings
from django.http import HttpRequest
from django_ratelimit.core import get_usage
from python_ipware import IpWare

logger = logging.getLogger(__name__)


class ThrottledError(Exception):
    def __init__(self, message: str, retry_after: int) -> None:
        super().__init__(f"{message} Try again in {retry_after} seconds.")
        self.retry_after = retry_after


def count_search(request: HttpRequest) -> None:
    limit = settings.ARCHIVE_SEARCHES_PER_MINUTE
    if limit and (wait := wait_for(request, "search", limit, 60)):
        raise ThrottledError(f"That is over the limit of {limit} searches a minute.", wait)


def wait_for(request: HttpRequest, action: str, limit: int, seconds: int, counted: bool = True) -> int:
    """The seconds until the client may do this once more; 0 if it may now. Unless `counted`, it only asks."""
    group = f"{action} in {settings.ARCHIVE_DATA_DIR}"
    try:
        usage = get_usage(request, group, key=lambda *_: client_of(request), rate=(limit, seconds), increment=counted)
    except (sqlite3.Error, OSError) as error:  # A full disk should not take the site down too.
        logger.warning("Rate limits are not being kept: %s", error)
        return 0
    return max(usage["time_left"], 1) if usage and usage["count"] + (not counted) > limit else 0


def client_of(request: HttpRequest) -> str:
    """Only the addresses that our own proxies added are believed. An IPv6 client has a whole /64."""
    proxies = settings.ARCHIVE_PROXIES
    headers = ("HTTP_X_FORWARDED_FOR", "REMOTE_ADDR") if proxies else ("REMOTE_ADDR",)
    # The last proxy is not in the header: it made the request.
    address, _ = IpWare(headers, proxy_count=max(proxies - 1, 0)).get_client_ip(request.META, strict=False)
    if isinstance(address, ipaddress.IPv6Address):
        return str(ipaddress.ip_network((int(address), 64), strict=False))
    return str(address or "unknown")
