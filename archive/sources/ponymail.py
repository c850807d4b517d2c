"""A list's months from Pony Mail's API, which fails silently in several ways. Every reply is counted."""

import calendar
import json
import re
from collections.abc import Generator, Iterator
from typing import Any

from archive.originals import Hints, Original, SetAside
from archive.parsers.headers import LIST_ADDRESS
from archive.sources import content, streams
from archive.sources.http import Downloader, DownloadError, TransientError

_MONTH = re.compile(r"[0-9]{4}-(?:0[1-9]|1[0-2])")
# With this many days failing in a row the server is down, and asking on would only add to its load.
_MOST_FAILED_DAYS = 3


class ShortMonthError(DownloadError):
    missing = 0


class UnknownListError(DownloadError):
    pass


class PonyMailList:
    def __init__(self, downloader: Downloader, base_url: str, address: str, cookie: str = "") -> None:
        """`cookie` is that of a session, for a private list: its value, or `ponymail=` and its value."""
        self._downloader, self._address = downloader, address
        self._cookie = cookie if "=" in cookie or not cookie else f"ponymail={cookie}"
        self._api = f"{base_url.rstrip('/').removesuffix('/api')}/api"

    def lists_of_its_domain(self) -> list[str]:
        """The busiest first. One that is dormant has a count of 0, and still has its mail."""
        domain = self._address.partition("@")[2]
        domains = self._json("preferences.lua").get("lists")
        counts = domains.get(domain) if isinstance(domains, dict) else None
        if not counts or not isinstance(counts, dict):
            raise UnknownListError(f"the server has no public list at {domain}; check its spelling")
        names = sorted(counts, key=lambda name: (-counts[name] if isinstance(counts[name], int) else 0, name))
        return [address for name in names if LIST_ADDRESS.fullmatch(address := f"{name}@{domain}".lower())]

    def months(self) -> dict[str, int | None]:
        """Each month that has mail, oldest first, with its count if the server gives one."""
        stats = self._stats(quick="true", d="lte=1M")
        active = stats.get("active_months")
        months: dict[str, int | None]
        if isinstance(active, dict):
            counts = sorted((month, count) for month, count in active.items() if isinstance(count, int))
            months = {month: count for month, count in counts if count > 0 and _MONTH.fullmatch(month)}
        else:
            months = dict.fromkeys(_months_between(stats))
        if not months:
            raise UnknownListError("the server has no public mail for this list; check its spelling")
        return months

    def count(self, month: str) -> int:
        hits = self._stats(quick="true", d=month).get("hits")
        if not isinstance(hits, int):
            raise DownloadError("the server gave no count for this month")
        return hits

    def mail_of(self, month: str, expected: int, missing_before: int = 0) -> Generator[Original | SetAside, None, int]:
        """All of a month. Returns how many the server withholds; raises after the last if it may have dropped some.

        It counts the mail that its admins have hidden or edited, and never sends that. Hidden mail shows in a search's
        count. Edited mail does not, so a month is believed if it is as short as it was before.
        """
        received: set[str] = set()
        try:
            count = yield from self._period(month, month, received)
        except TransientError:
            count = 0
        else:
            if count < expected and (expected - count == missing_before or count >= self.count(month)):
                return expected - count
        if count < expected:
            count = yield from self._days(month, received)
        if count < expected:
            error = ShortMonthError(f"only {count} of {expected} mails arrived; the next sync tries again")
            error.missing = expected - count
            raise error
        return 0

    def reply_for(self, month: str) -> Iterator[Original | SetAside]:
        """Whatever one request gives."""
        yield from self._period(month, month, set())

    def _days(self, month: str, received: set[str]) -> Generator[Original | SetAside, None, int]:
        year, number = map(int, month.split("-"))
        count = failures = 0
        for day in (f"{month}-{n:02}" for n in range(1, calendar.monthrange(year, number)[1] + 1)):
            try:
                count += yield from self._period(day, f"dfr={day}|dto={day}", received)
                failures = 0
            except TransientError:
                if (failures := failures + 1) == _MOST_FAILED_DAYS:
                    raise
        # The day form leaves out each day's first and last second, which the month may have had.
        return max(count, len(received))

    def _period(self, label: str, dates: str, received: set[str]) -> Generator[Original | SetAside, None, int]:
        """The mails of a period that are not in `received`. Returns how many the reply held."""
        count = 0
        with self._downloader.fetch(f"{self._api}/mbox.lua", self._query(d=dates), self._cookie) as file:
            start = file.read(200)
            if start.strip() and not start.lstrip().startswith(b"From "):
                raise DownloadError(f"the server sent no mbox but {start[:60].decode(errors='replace')!r}")
            file.seek(0)
            hints = Hints(mailing_list=self._address)
            name = f"{self._address} {label}"
            for found in content.read(name, streams.chunks_of(file), hints) if start.strip() else ():
                count += 1
                if isinstance(found, SetAside):
                    yield found
                elif (digest := found.digest()) not in received:
                    received.add(digest)
                    yield found
        return count

    def _stats(self, **query: str) -> dict[str, Any]:
        return self._json("stats.lua", self._query(**query))

    def _json(self, endpoint: str, query: dict[str, str] | None = None) -> dict[str, Any]:
        with self._downloader.fetch(f"{self._api}/{endpoint}", query, self._cookie) as file:
            try:
                stats = json.load(file)
            except (ValueError, RecursionError):
                stats = None
        if not isinstance(stats, dict):
            raise DownloadError(f"{self._api}/{endpoint} did not answer with JSON; is this a Pony Mail server?")
        return stats

    def _query(self, **query: str) -> dict[str, str]:
        name, _, domain = self._address.partition("@")
        return {"list": name, "domain": domain, **query}


def _months_between(stats: dict[str, Any]) -> list[str]:
    bounds = [stats.get(name) for name in ("firstYear", "firstMonth", "lastYear", "lastMonth")]
    numbers = [bound for bound in bounds if isinstance(bound, int)]
    if len(numbers) < 4 or not 1980 <= numbers[0] <= numbers[2] < 2100:
        return []
    first, last = (year * 12 + min(max(month, 1), 12) - 1 for year, month in (numbers[:2], numbers[2:]))
    return [f"{index // 12}-{index % 12 + 1:02}" for index in range(first, last + 1)]
