"""Keeps the pages and feeds that anonymous readers ask for, until `archive.db.versions` says that they have changed.

A page's key holds its versions, and is its ETag too. So neither a repeat visit nor a 304 renders anything.

This is middleware and not a view decorator, so that a repeat visit also skips the session and the checks for a login.
That is safe because a site that comes to need a login changes the version of everything.
"""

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
from archive.queries import status
from archive.web.routing import Route, route_of

# The largest page that each cache takes, compressed.
_LARGEST_PAGE = {"pages": 100_000, "blame": 1_000_000}
# For what changes with the clock alone, or with things elsewhere that a text links to.
_SECONDS, _SECONDS_FOR_A_FEED = 3600, 24 * 3600
# These are limited for each client, or may be large, or are about the machine or the reader and not the archive.
NEVER_CACHED = {
    *("search", "search-items", "search-feed", "search-download"),
    *("original", "original-download", "text", "attachment", "thread-attachment", "thread-mbox", "mail-mbox"),
    *("login", "logout", "password", "remove", "undo-removal", "health", "robots"),
}
# These are in a repository, but show more than it. A commit is mentioned anywhere, and a report has its project's mail.
BEYOND_THE_REPOSITORY = {"commit", "commit-markdown", "pull-commit", "repository-report", "repository-report-data"}
_RELEASE = Path(__file__).stat().st_mtime_ns


class PageCache:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response
        self._everything: object = None
        self._old_names: dict[str, list[str]] = {}

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        route = route_of(request.path_info)
        if not _may_be_cached(request, route):
            return self.get_response(request)
        try:
            stamps = self._stamps_of(route)
        except DatabaseError:
            return self.get_response(request)  # The view will meet the same trouble, and say so.
        period = _SECONDS_FOR_A_FEED if "dialect" in route.kwargs else _SECONDS
        modified = max([int(time.time()) // period * period, *(second for _, second, _ in stamps)])
        key = _key(request, stamps, modified)
        headers = {"ETag": f'"{key}"', "Last-Modified": http_date(modified), "Cache-Control": "no-cache"}
        unchanged = HttpResponse(headers=headers | {"Vary": "Authorization, Cookie"})
        cache = "blame" if route.kwargs.get("page") == "blame" else "pages"
        response = self._cached(cache, key)
        # A date alone does not tell that there is such a page.
        answer = get_conditional_response(request, headers["ETag"], modified if response else None, unchanged)
        # Nor does `If-None-Match: *` tell that the reader was ever allowed to see it.
        if answer and answer is not unchanged and (response or not status.needs_login()):
            return answer
        return response or self._rendered(request, cache, key, headers)

    def _cached(self, cache: str, key: str) -> HttpResponse | None:
        stored = caches[cache].get(key)
        return HttpResponse(zlib.decompress(stored[1]), headers=stored[0]) if stored else None

    def _rendered(self, request: HttpRequest, cache: str, key: str, headers: dict[str, str]) -> HttpResponseBase:
        response = self.get_response(request)
        if response.status_code != 200 or response.cookies or not isinstance(response, HttpResponse):
            return response
        for name, value in headers.items():
            response[name] = value
        if len(packed := zlib.compress(response.content, 1)) <= _LARGEST_PAGE[cache]:
            caches[cache].set(key, (dict(response.headers), packed))
        return (
            get_conditional_response(request, headers["ETag"], parse_http_date(headers["Last-Modified"]), response)
            or response
        )

    def _stamps_of(self, route: Route) -> list[tuple[int, int, int]]:
        stamps = versions.read(_scopes_of(route, self._old_names))
        everything = next((stamp for stamp in stamps if stamp[0] == versions.EVERYTHING), None)
        if everything == self._everything:
            return stamps
        # No key would lead to the old pages again. But a purged text must not stay in memory either.
        for cache in _LARGEST_PAGE:
            caches[cache].clear()
        self._old_names, self._everything = Alias.objects.earlier_names_of_each(), everything
        return versions.read(_scopes_of(route, self._old_names))


def is_page(route: Route) -> bool:
    """One that only shows the archive, or a feed of it."""
    return bool(route.name) and not (route.name in NEVER_CACHED or route.is_api or route.is_admin)


def _may_be_cached(request: HttpRequest, route: Route) -> bool:
    is_anonymous = settings.SESSION_COOKIE_NAME not in request.COOKIES and "HTTP_AUTHORIZATION" not in request.META
    is_open = settings.ARCHIVE_CACHED_PAGES and not (settings.ARCHIVE_REQUIRE_LOGIN or settings.DEBUG)
    return bool(is_anonymous and is_open and is_page(route) and request.method in ("GET", "HEAD"))


def _scopes_of(route: Route, old_names: dict[str, list[str]]) -> list[int]:
    """The versions that the page depends on."""
    repo, number = route.kwargs.get("repo"), route.kwargs.get("number")
    if repo is None or route.name in BEYOND_THE_REPOSITORY:
        return [versions.EVERYTHING, versions.ANYTHING]
    repository = keys.repository_id(repo)
    if number is None:
        return [versions.EVERYTHING, versions.of_repository(repository)]
    # A mention changes the version of the thread under the name that it used.
    threads = (keys.thread_id(name, number) for name in (repo, *old_names.get(repo.lower(), ())))
    return [versions.EVERYTHING, versions.of_surroundings(repository), *map(versions.of_thread, threads)]


def _key(request: HttpRequest, stamps: list[tuple[int, int, int]], modified: int) -> str:
    site = (_RELEASE, settings.ARCHIVE_DATA_DIR, settings.ARCHIVE_NAME, settings.ARCHIVE_BASE_URL)
    choices = (settings.ARCHIVE_SHOW_REMOVED, settings.ARCHIVE_JIRA_URL)
    parts = (site, choices, request.scheme, request.get_host(), request.get_full_path(), stamps, modified)
    return blake2b(repr(parts).encode(errors="replace"), digest_size=16).hexdigest()
