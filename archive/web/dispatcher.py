"""Keeps slow clients and long work from holding up the pages, under `serve`.

Granian's WSGI threads wait, with no time limit, for a client to send its request and to read the response. So each
connection may have such a thread, which only moves bytes, and Django runs in small pools that never wait for a client.
Long work has pools of its own, so no page queues behind it.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from shutil import copyfileobj
from tempfile import SpooledTemporaryFile, TemporaryFile
from typing import Any, TypeVar
from wsgiref.types import StartResponse, WSGIEnvironment
from wsgiref.util import FileWrapper

from django.conf import settings
from django.core.handlers.wsgi import LimitedStream, WSGIRequest, get_path_info

from archive.web import errors
from archive.web.caching import is_page
from archive.web.routing import Route, route_of

T = TypeVar("T")

# In each process.
SEARCH_DOWNLOADS_AT_ONCE, LARGE_RESPONSES_AT_ONCE, GIT_AT_ONCE = 8, 64, 32

# These routes load a whole thread or a whole mail, which may be of any size.
LARGE_RESPONSES = {
    *("original", "original-download", "text", "attachment", "thread-attachment", "thread-mbox", "mail-mbox"),
    *("thread-markdown", "commit-markdown", "mail-markdown", "revision-markdown"),
    *("api:show", "api:mail_thread", "api:thread", "api:timeline"),
}
# These wait for git.
ASKING_GIT = {"code", "pull-files", "why", "why-diff", "api:why_lines", "api:why_diff"}
_CHUNK_BYTES = 64 * 1024
_BYTES_IN_MEMORY = 1024 * 1024


class Pool:
    """Threads that run Django. Each keeps its own database connection."""

    def __init__(self, threads: int, limit: int | None = None, unit: str = "") -> None:
        self.limit, self.unit = limit, unit
        self._executor = ThreadPoolExecutor(threads)
        self._callers: set[int] = set()

    @property
    def is_full(self) -> bool:
        """A download whose reader has paused is not in the pool, so it takes nobody's place."""
        return self.limit is not None and len(self._callers) >= self.limit

    def run(self, function: Callable[..., T], *arguments: Any) -> T:
        self._callers.add(caller := threading.get_ident())
        try:
            return self._executor.submit(function, *arguments).result()
        finally:
            self._callers.remove(caller)


class Dispatcher:
    """WSGI middleware."""

    def __init__(self, django: Callable[[WSGIEnvironment, StartResponse], Any]) -> None:
        self._django = django
        # A page keeps the interpreter busy. Four threads would spend a fifth of their time handing it over.
        self._pages = Pool(2)
        # These may wait: for a search cluster, a password's hash or the lock on writing.
        self._others = Pool(4)
        # More threads would finish no sooner, and would take the interpreter's lock from the pages more often.
        self._search_downloads = Pool(1, SEARCH_DOWNLOADS_AT_ONCE, "downloads of search results")
        self._large_responses = Pool(1, LARGE_RESPONSES_AT_ONCE, "whole threads and files")
        self._asking_git = Pool(2, GIT_AT_ONCE, "questions about code")

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        pool = self._pool_for(route_of(get_path_info(environ)))
        with SpooledTemporaryFile(_BYTES_IN_MEMORY) as body:
            copyfileobj(LimitedStream(environ["wsgi.input"], _length_to_read(environ)), body)
            body.seek(0)
            environ["wsgi.input"] = body
            if pool.is_full:
                return _refuse(pool, environ, start_response)
            return pool.run(self._respond, pool, environ, start_response)

    def _pool_for(self, route: Route) -> Pool:
        if route.name == "search-download":
            return self._search_downloads
        if route.name in ASKING_GIT:
            return self._asking_git
        if route.name in LARGE_RESPONSES:
            return self._large_responses
        return self._pages if is_page(route) else self._others

    def _respond(self, pool: Pool, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        response = self._django(environ, start_response)
        if response.streaming:
            return _Stream(response, pool)
        with closing(response):
            return _buffered(response.content)


class _Stream:
    """A streaming response that is made in its pool, a chunk at a time as the client reads. So downloads take turns."""

    def __init__(self, response: Any, pool: Pool) -> None:
        self._response, self._pool = response, pool

    def __iter__(self) -> Iterator[bytes]:
        return iter(partial(self._pool.run, _next_chunk, iter(self._response)), b"")

    def close(self) -> None:
        self._pool.run(self._response.close)


def _next_chunk(parts: Iterator[bytes]) -> bytes:
    chunk = bytearray()
    while len(chunk) < _CHUNK_BYTES and (part := next(parts, None)) is not None:
        chunk += part
    return bytes(chunk)


def _buffered(content: bytes) -> Iterable[bytes]:
    """Granian sends a list without a thread. A large body waits on disk, since its reader may never come back."""
    if len(content) <= _BYTES_IN_MEMORY:
        return [content]
    try:
        with ExitStack() as on_failure:
            file = on_failure.enter_context(TemporaryFile())
            file.write(content)
            file.seek(0)
            on_failure.pop_all()
    except OSError:  # A full disk should not take the site down too.
        return [content]
    return FileWrapper(file, _CHUNK_BYTES)


def _length_to_read(environ: WSGIEnvironment) -> int:
    """Django refuses a large body without reading it, unless it is an upload."""
    length = int(environ.get("CONTENT_LENGTH") or 0)
    is_upload = environ.get("CONTENT_TYPE", "").lower().startswith("multipart/form-data")
    return length if is_upload or length <= settings.DATA_UPLOAD_MAX_MEMORY_SIZE else 0


def _refuse(pool: Pool, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    response = errors.busy(WSGIRequest(environ), f"The site is at its limit of {pool.limit} {pool.unit} at once.")
    start_response(f"{response.status_code} {response.reason_phrase}", list(response.items()))
    return [response.content]
