"""Pony Mail's API for one list. It fails silently in several ways, and its figures differ:

| Mail that its admins have | `active_months` | `hits` and `emails` | `mbox.lua` and `source.lua` |
|---|---|---|---|
| edited | counted | counted | not sent |
| hidden | counted | not counted | not sent |

`hits` and `emails` also stop at a limit, which the server does not tell. `mbox.lua` has none, but may drop mail.
"""

import calendar
import json
import re
from datetime import date, timedelta
from itertools import pairwise
from typing import Any

from archive import limits
from archive.originals import Form, Hints, Input, Original
from archive.parsers.mail.headers import LIST_ADDRESS
from archive.sources import content, streams
from archive.sources.http import Downloader, DownloadError, NotFoundError

_MONTH = re.compile(r"[12][0-9]{3}-(?:0[1-9]|1[0-2])")
_DAY = timedelta(days=1)
_ALL_TIME = "dfr=1970-01-01|dto=2100-01-01"
# A list whose whole mail is of one or two days gives no larger count to compare with. No limit is as low as this.
_BELOW_ANY_LIMIT = 10


class LoginError(DownloadError):
    pass


class UnknownListError(DownloadError):
    pass


class _UncountableError(Exception):
    pass


class PonyMailList:
    def __init__(self, downloader: Downloader, base_url: str, address: str, cookie: str = "") -> None:
        """`cookie` is that of a session, for a private list: its value, or `ponymail=` and its value."""
        self._downloader, self._address = downloader, address
        self._cookie = cookie if "=" in cookie or not cookie else f"ponymail={cookie}"
        self._api = f"{base_url.rstrip('/').removesuffix('/api')}/api"
        has_login = bool(cookie) or "@" in base_url
        self.input = Input(address, fetched_openly=not has_login, fetched_with_login=bool(cookie))
        # The largest count that the server has given. Its limit is no lower, so any smaller count is exact.
        self._most_hits = 0
        self._has_counted_all_time = False

    def check_login(self) -> None:
        """To a session that has expired the server answers as to anyone, so private mail seems not to exist."""
        if self._cookie:
            self._preferences()

    def check_access(self) -> None:
        """Raises if mail may seem to be absent only because the login or the whole list is."""
        self.check_login()
        self.months()

    def lists_of_its_domain(self) -> list[str]:
        """The busiest first. One that is dormant has a count of 0, and still has its mail."""
        domain = self._address.partition("@")[2]
        domains = self._preferences().get("lists")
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

    def count(self, month: str) -> int | None:
        """How many mails the server shows for a month. None if even two days reach its limit.

        It is never too low. In a month past the limit, it includes any mail of the second before and the second after.
        """
        stats = self._stats(quick="true", d=month)
        hits, totals = self._hits_in(stats), stats.get("active_months")
        if (isinstance(totals, dict) and totals.get(month) == hits) or self._is_exact(hits):
            return hits
        # A period leaves out its first and last second, so it has to start and end outside the month.
        days = days_of(month)
        before, after = days[0] - _DAY, days[-1] + _DAY
        try:
            count = self._count(before, after) - self._count(before, before) - self._count(after, after)
        except _UncountableError:
            return hits if hits <= _BELOW_ANY_LIMIT else None
        return count if count >= hits else None

    def listing(self, month: str) -> dict[str, str]:
        """The Message-IDs of the mails that the server shows, by their permalinks. It may not list them all."""
        stats = self._stats(emailsOnly="true", d=month)
        listed = _listed_in(stats)
        if listed and not self._is_exact(self._hits_in(stats)) and len(listed) != self.count(month):
            for first, last in pairwise(days_of(month)):
                listed |= _listed_in(self._stats(emailsOnly="true", d=period_of(first, last)))
        return listed

    def mbox(self, label: str, period: str) -> content.Found:
        """Whatever one request gives."""
        with self._downloader.fetch(f"{self._api}/mbox.lua", self._query(d=period), self._cookie) as file:
            if not (start := file.read(200)).strip():
                return
            if not start.lstrip().startswith(b"From "):
                raise DownloadError(f"the server sent no mbox but {start[:60].decode(errors='replace')!r}")
            file.seek(0)
            hints = Hints(mailing_list=self._address)
            yield from content.read(f"{self._address} {label}", streams.chunks_of(file), hints)

    def source(self, label: str, permalink: str) -> Original | None:
        """One mail, or None if the server says that it has none such."""
        if (data := self._source(id=permalink)) is None:
            return None
        if len(data) > limits.MAIL_BYTES:
            raise DownloadError(f"a mail is larger than the limit of {limits.in_mib(limits.MAIL_BYTES)}")
        data = data.partition(b"\n")[2] if data.startswith(b"From ") else data
        return Original(f"{self._address} {label}", Form.MAIL, data, Hints(mailing_list=self._address))

    def has(self, message_id: str) -> bool:
        return self._source(id=f"<{message_id}>", listid=f"<{self._address.replace('@', '.')}>") is not None

    def _source(self, **query: str) -> bytes | None:
        try:
            with self._downloader.fetch(f"{self._api}/source.lua", query, self._cookie) as file:
                return file.read(limits.MAIL_BYTES + 1)
        except NotFoundError:
            return None

    def _count(self, first: date, last: date) -> int:
        if self._is_exact(hits := self._hits_of(period_of(first, last))):
            return hits
        if last - first <= _DAY:
            raise _UncountableError
        # The halves share a day, since neither would count the two seconds around a midnight between them.
        middle = first + (last - first).days // 2 * _DAY
        return self._count(first, middle) + self._count(middle, last) - self._count(middle, middle)

    def _is_exact(self, hits: int) -> bool:
        if 0 < hits == self._most_hits and not self._has_counted_all_time:
            self._hits_of(_ALL_TIME)
            self._has_counted_all_time = True
        return hits == 0 or hits < self._most_hits

    def _hits_of(self, period: str) -> int:
        return self._hits_in(self._stats(quick="true", d=period))

    def _hits_in(self, stats: dict[str, Any]) -> int:
        if not isinstance(hits := stats.get("hits"), int):
            raise DownloadError("the server gave no count for this month")
        self._most_hits = max(self._most_hits, hits)
        return hits

    def _preferences(self) -> dict[str, Any]:
        preferences = self._json("preferences.lua")
        login = preferences.get("login")
        if self._cookie and isinstance(login, dict) and not login.get("credentials"):
            raise LoginError("the login has expired or is wrong")
        return preferences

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


def days_of(month: str) -> list[date]:
    year, number = map(int, month.split("-"))
    return [date(year, number, day + 1) for day in range(calendar.monthrange(year, number)[1])]


def period_of(first: date, last: date) -> str:
    """The server leaves out the first second of the first day, and the last second of the last."""
    return f"dfr={first}|dto={last}"


def _listed_in(stats: dict[str, Any]) -> dict[str, str]:
    mails = stats.get("emails")
    if not isinstance(mails, list):
        return {}
    return {
        str(mail["mid"]): str(mail["message-id"]).strip().strip("<>")
        for mail in mails
        if isinstance(mail, dict) and mail.get("mid") and mail.get("message-id")
    }


def _months_between(stats: dict[str, Any]) -> list[str]:
    bounds = [stats.get(name) for name in ("firstYear", "firstMonth", "lastYear", "lastMonth")]
    numbers = [bound for bound in bounds if isinstance(bound, int)]
    if len(numbers) < 4 or not 1980 <= numbers[0] <= numbers[2] < 2100:
        return []
    first, last = (year * 12 + min(max(month, 1), 12) - 1 for year, month in (numbers[:2], numbers[2:]))
    return [f"{index // 12}-{index % 12 + 1:02}" for index in range(first, last + 1)]
