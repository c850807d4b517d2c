"""Keeps the pages and feeds that anonymous readers ask for, until `archive.db.versions` says that they have changed.

A page's key holds its versions, and is its ETag too. So neither a repeat visit nor a 304 renders anything.
"""

import re
import time
import zlib
from collections.abc import Callable
from hashlib import blake2b
from pathlib import Path

from django.conf import settings
from django.core.cache import caches
from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils.cache import get_conditional_response
from django.utils.http import http_date, parse_http_date

from archive.db import versions
from archive.fold import keys
from archive.models import Alias
from archive.parsers.github import REPO

# Compressed.
_LARGEST_PAGE = 100_000
# For what changes with the clock alone, or with things elsewhere that a text links to.
_SECONDS, _SECONDS_FOR_A_FEED = 3600, 24 * 3600
# These are limited for each client, or may be large, or are about the machine and not the archive.
_NEVER = re.compile(
    r"/(?:admin|api|original)/|/(?:search|login|password|remove|healthz|robots)(?:\.\w+)?$"
    r"|.*/(?:mbox|attachments/[0-9]+)$"
)
_OF_ALL = re.compile(r"/(?:lists|mail|projects|svn|users|help)/")
_IN_REPOSITORY = re.compile(
    rf"/({REPO})(?:/(?:pull|issues|discussions)/([0-9]{{1,9}})\b|/(?P<other>commit/|report)|/|$)"
)
_RELEASE = Path(__file__).stat().st_mtime_ns


class PageCache:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response
        self._everything: object = None
        self._old_names: dict[str, list[str]] = {}

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        try:
            stamps = self._stamps_of(request.path) if _may_be_cached(request) else None
        except DatabaseError:
            stamps = None  # The view will meet the same trouble, and say so.
        if stamps is None:
            return self.get_response(request)
        period = _SECONDS_FOR_A_FEED if request.path.endswith((".rss", ".atom")) else _SECONDS
        modified = max([int(time.time()) // period * period, *(second for _, second, _ in stamps)])
        key = _key(request, stamps, modified)
        headers = {"ETag": f'"{key}"', "Last-Modified": http_date(modified), "Cache-Control": "no-cache"}
        unchanged = HttpResponse(headers=headers | {"Vary": "Authorization, Cookie"})
        response = self._cached(key)
        # A date alone does not tell that there is such a page.
        answer = get_conditional_response(request, headers["ETag"], modified if response else None, unchanged)
        if answer and answer is not unchanged:
            return answer
        return response or self._rendered(request, key, headers)

    def _cached(self, key: str) -> HttpResponse | None:
        stored = caches["pages"].get(key)
        return HttpResponse(zlib.decompress(stored[1]), headers=stored[0]) if stored else None

    def _rendered(self, request: HttpRequest, key: str, headers: dict[str, str]) -> HttpResponseBase:
        response = self.get_response(request)
        if response.status_code != 200 or response.cookies or not isinstance(response, HttpResponse):
            return response
        for name, value in headers.items():
            response[name] = value
        if len(packed := zlib.compress(response.content, 1)) <= _LARGEST_PAGE:
            caches["pages"].set(key, (dict(response.headers), packed))
        return (
            get_conditional_response(request, headers["ETag"], parse_http_date(headers["Last-Modified"]), response)
            or response
        )

    def _stamps_of(self, path: str) -> list[tuple[int, int, int]]:
        stamps = versions.read(_scopes_of(path, self._old_names))
        everything = next((stamp for stamp in stamps if stamp[0] == versions.EVERYTHING), None)
        if everything == self._everything:
            return stamps
        # No key would lead to the old pages again. But a purged text must not stay in memory either.
        caches["pages"].clear()
        self._old_names, self._everything = Alias.objects.earlier_names_of_each(), everything
        return versions.read(_scopes_of(path, self._old_names))


def _may_be_cached(request: HttpRequest) -> bool:
    is_anonymous = settings.SESSION_COOKIE_NAME not in request.COOKIES and "HTTP_AUTHORIZATION" not in request.META
    is_open = settings.ARCHIVE_CACHED_PAGES and not (settings.ARCHIVE_REQUIRE_LOGIN or settings.DEBUG)
    return bool(is_anonymous and is_open and request.method in ("GET", "HEAD") and not _NEVER.match(request.path))


def _scopes_of(path: str, old_names: dict[str, list[str]]) -> list[int]:
    found = None if _OF_ALL.match(path) else _IN_REPOSITORY.match(path)
    # A commit is mentioned anywhere, and a report has its project's mail.
    if not found or found["other"]:
        return [versions.EVERYTHING, versions.ANYTHING]
    repository = keys.repository_id(found[1])
    if not found[2]:
        return [versions.EVERYTHING, versions.of_repository(repository)]
    # A mention changes the version of the thread under the name that it used.
    threads = (keys.thread_id(name, int(found[2])) for name in (found[1], *old_names.get(found[1].lower(), ())))
    return [versions.EVERYTHING, versions.of_surroundings(repository), *map(versions.of_thread, threads)]


def _key(request: HttpRequest, stamps: list[tuple[int, int, int]], modified: int) -> str:
    site = (_RELEASE, settings.ARCHIVE_DATA_DIR, settings.ARCHIVE_NAME, settings.ARCHIVE_BASE_URL)
    choices = (settings.ARCHIVE_SHOW_REMOVED, settings.ARCHIVE_JIRA_URL)
    parts = (site, choices, request.scheme, request.get_host(), request.get_full_path(), stamps, modified)
    return blake2b(repr(parts).encode(errors="replace"), digest_size=16).hexdigest()
