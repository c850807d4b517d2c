"""Polite downloads: a name in the User-Agent, time-outs, backoff, and respect for Retry-After."""

import tempfile
import time
from collections import Counter
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version
from typing import IO

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception_type

from archive import cancelling
from archive.originals import UnreadableError
from archive.parsers.dates import read_date
from archive.sources.streams import ExpansionGuard

ATTEMPTS = 4
FIRST_BACKOFF_SECONDS = 1.0
TIMEOUT_SECONDS = 60.0
LONGEST_RETRY_AFTER_SECONDS = 600
# A reply that brings less than this in `TIMEOUT_SECONDS` has stalled, though its server keeps the connection open.
_FEWEST_BYTES = 1024
# Each costs a whole time-out, while other jobs wait.
_STALLS_OF_A_REQUEST, _STALLS_OF_A_SERVER = 2, 4


class DownloadError(UnreadableError):
    pass


class TransientError(DownloadError):
    """Trying again, or asking for less, may work."""

    retry_after = 0.0


class SlowDownError(DownloadError):
    """The server wants no more requests for now."""


class RefusedError(DownloadError):
    """The server has answered 401 or 403."""


class NotFoundError(DownloadError):
    """The server has answered 404."""


class _RateLimitedError(TransientError):
    pass


class _StalledError(TransientError):
    pass


class _Pace:
    """Of one reply."""

    def __init__(self) -> None:
        self._received, self._since = 0, time.monotonic()

    def note(self, received: int) -> None:
        if received - self._received >= _FEWEST_BYTES:
            self._received, self._since = received, time.monotonic()

    def has_stalled(self) -> bool:
        return time.monotonic() - self._since > TIMEOUT_SECONDS


class Downloader:
    def __init__(self, pause: float = 0.0, sleep: Callable[[float], None] = time.sleep) -> None:
        self._pause, self._sleep, self._started = pause, sleep, False
        # For each server, how many attempts in a row have timed out.
        self._stalls: Counter[str] = Counter()
        # httpx speaks only http and https, so a redirect cannot lead to a file or another protocol.
        self._client = httpx.Client(
            headers={"User-Agent": f"gitbox-archive/{version('gitbox-archive')} (mailing list archiver)"},
            timeout=TIMEOUT_SECONDS,
            follow_redirects=True,
            max_redirects=5,
        )

    def close(self) -> None:
        self._client.close()

    def fetch(self, url: str, params: Mapping[str, str] | None = None, cookie: str = "") -> IO[bytes]:
        """The reply in a temporary file. Pony Mail drops mails when its reader is slow, as an import is."""
        server = "/".join(url.split("/")[:3])
        if self._stalls[server] >= _STALLS_OF_A_SERVER:
            raise _StalledError(f"the download timed out {_STALLS_OF_A_SERVER} times in a row; try again later")
        if self._started:
            self._sleep(self._pause)
        self._started = True
        # The whole download is retried. A retrying transport would miss a body that breaks off, and would make httpx
        # ignore the proxy in the environment.
        retrying = Retrying(
            retry=retry_if_exception_type(TransientError),
            stop=lambda state: state.attempt_number >= (_STALLS_OF_A_REQUEST if self._stalls[server] else ATTEMPTS),
            wait=_backoff,
            sleep=lambda seconds: cancelling.wait_for(partial(self._sleep, seconds)),
            reraise=True,
        )
        try:
            return retrying(self._attempt, server, url, params, cookie)
        except _RateLimitedError as error:
            raise SlowDownError(f"{error}, {ATTEMPTS} times; try again later") from error

    def _attempt(self, server: str, url: str, params: Mapping[str, str] | None, cookie: str) -> IO[bytes]:
        spool = tempfile.TemporaryFile()  # noqa: SIM115 (The caller closes it.)
        pace, stalls = _Pace(), self._stalls.pop(server, 0)
        try:
            cancelling.wait_for(partial(self._download, url, params, cookie, spool, pace), pace.has_stalled)
        except TimeoutError as error:
            spool.close()
            self._stalls[server] = stalls + 1
            raise _StalledError(f"the download timed out after {TIMEOUT_SECONDS:g} seconds with no progress") from error
        except BaseException:
            spool.close()
            raise
        spool.seek(0)
        return spool

    def _download(self, url: str, params: Mapping[str, str] | None, cookie: str, spool: IO[bytes], pace: _Pace) -> None:
        guard, received = ExpansionGuard(), 0
        try:
            with self._client.stream(
                "GET", url, params=params, headers={"Cookie": cookie} if cookie else None
            ) as response:
                _check(response)
                for chunk in response.iter_bytes():
                    guard.packed(response.num_bytes_downloaded - received)
                    guard.unpacked(len(chunk))
                    pace.note(received := response.num_bytes_downloaded)
                    spool.write(chunk)
        except httpx.TimeoutException as error:
            raise TimeoutError from error
        except httpx.UnsupportedProtocol as error:
            raise DownloadError("only http and https addresses are followed") from error
        except (httpx.InvalidURL, httpx.TooManyRedirects, UnicodeError) as error:
            raise DownloadError(f"the address cannot be followed: {error}") from error
        except httpx.HTTPError as error:
            raise TransientError(f"the download failed: {error or type(error).__name__}") from error


def _check(response: httpx.Response) -> None:
    if response.is_success:
        return
    cause = f"the server answered {response.status_code} {response.reason_phrase}".strip()
    if response.status_code in (401, 403):
        raise RefusedError(cause)
    if response.status_code == 404:
        raise NotFoundError(cause)
    if response.status_code != 429 and not response.is_server_error:
        raise DownloadError(cause)
    error = _RateLimitedError(cause) if response.status_code == 429 else TransientError(cause)
    error.retry_after = _seconds(response.headers.get("Retry-After", ""))
    if error.retry_after > LONGEST_RETRY_AFTER_SECONDS:
        raise SlowDownError(f"{cause} and asks for a pause of {error.retry_after:.0f} seconds; try again later")
    raise error


def _seconds(retry_after: str) -> float:
    if retry_after.strip().isdecimal():
        return float(retry_after)
    until = read_date(retry_after)
    return (until - datetime.now(UTC)).total_seconds() if until else 0.0


def _backoff(state: RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    asked = error.retry_after if isinstance(error, TransientError) else 0.0
    return max(asked, FIRST_BACKOFF_SECONDS * 2.0 ** (state.attempt_number - 1))
