"""Downloads a month from Pony Mail in ever smaller parts, until the server's count proves that it is whole."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import partial

from archive.originals import Original, SetAside
from archive.sources.content import Found
from archive.sources.http import DownloadError, TransientError
from archive.sources.ponymail import PonyMailList, days_of, period_of

_MESSAGE_ID = re.compile(rb"(?:[^\r\n]+\r?\n)*?Message-ID:\s*<?([^\s<>]+)", re.IGNORECASE)
# With this many days failing in a row the server is down, and asking on would only add to its load.
_MOST_FAILED_DAYS = 3
# Asking for this many mails one by one takes fewer requests than asking for every day.
_FEW_MAILS = 20
_MOST_MAILS_ONE_BY_ONE = 1000
# Stands for the digest of a mail that was sent but is set aside.
_UNREADABLE = ""


class ShortMonthError(DownloadError):
    """Not all of a month has arrived, or it is not known whether all has."""


class MonthDownload:
    def __init__(self, server: PonyMailList, month: str, total: int | None = None) -> None:
        """`total` is the month's figure in `PonyMailList.months`, which includes hidden mail."""
        self._server, self._month, self._total = server, month, total
        # How many mails the server shows. It is known once `mail` has ended without an error.
        self.shown = 0
        self._count: int | None = None
        # The mbox replies overlap, and one may hold the same mail twice.
        self._digests: Counter[str] = Counter()
        self._message_ids: set[str] = set()
        # The Message-IDs of the mails that were asked for one by one, by their permalinks.
        self._fetched: dict[str, str] = {}
        self._edited: dict[str, str] = {}

    @property
    def arrived(self) -> int:
        return self._digests.total() + self._not_in_an_mbox(self._fetched)

    @property
    def digests(self) -> set[str]:
        return self._digests.keys() - {_UNREADABLE}

    def mail(self) -> Found:
        """Raises `ShortMonthError` after the last mail, unless that is proven to be all."""
        for step in (
            self._at_once,
            partial(self._one_by_one, _FEW_MAILS),
            self._day_by_day,
            partial(self._one_by_one, _MOST_MAILS_ONE_BY_ONE),
        ):
            before = self._accounted_for()
            yield from step()
            if self._total is not None and self._accounted_for() >= self._total:
                self.shown = self._total
                return
            # Counted afterwards, so that a mail that has just been posted cannot stand in for a dropped one.
            if step == self._at_once or self._accounted_for() > before:
                self._count = self._server.count(self._month)
            if self._count == self._accounted_for():
                self._server.check_access()
                self.shown = self._accounted_for()
                return
        if self._count is None or self._count < self.arrived:
            raise ShortMonthError(f"{self.arrived:,} mails arrived, but the server cannot count whether that is all")
        raise ShortMonthError(f"only {self.arrived:,} of {self._count:,} mails arrived")

    def refuses(self, message_ids: Iterable[str]) -> bool:
        """Whether the server, asked for each of these mails, says that it has none of them."""
        return not any(map(self._server.has, message_ids)) and self._serves_single_mails()

    def _at_once(self) -> Found:
        with suppress(TransientError):  # Some months stall every time.
            yield from self._new_in(self._month, self._month)

    def _day_by_day(self) -> Found:
        failures = 0
        for day in days_of(self._month):
            try:
                yield from self._new_in(str(day), period_of(day, day))
                failures = 0
            except TransientError:
                if (failures := failures + 1) == _MOST_FAILED_DAYS:
                    raise

    def _one_by_one(self, most: int) -> Found:
        """This gets the mail of a day's first and last second, and tells edited mail from dropped mail."""
        if (self._count or 0) - self._accounted_for() > most:
            return
        missing = {
            permalink: message_id
            for permalink, message_id in self._server.listing(self._month).items()
            if message_id not in self._message_ids and permalink not in self._fetched and permalink not in self._edited
        }
        if len(missing) > most:
            return
        refused = {}
        for permalink, listed_id in missing.items():
            if not (original := self._server.source(self._month, permalink)):
                refused[permalink] = listed_id
            elif (message_id := _message_id_of(original)) and message_id not in self._message_ids:
                self._fetched[permalink] = message_id
                yield original
        if refused and self._serves_single_mails():
            self._edited |= refused

    def _new_in(self, label: str, period: str) -> Found:
        reply: Counter[str] = Counter()
        for found in self._server.mbox(label, period):
            key = _UNREADABLE if isinstance(found, SetAside) else found.digest()
            reply[key] += 1
            if reply[key] > self._digests[key]:
                self._digests[key] = reply[key]
                if isinstance(found, Original) and (message_id := _message_id_of(found)):
                    self._message_ids.add(message_id)
                yield found

    def _serves_single_mails(self) -> bool:
        """A server whose store of sources is down answers 404 for every mail, even one that it has just sent."""
        sent = min(self._message_ids | set(self._fetched.values()), default=None)
        return sent is not None and self._server.has(sent)

    def _accounted_for(self) -> int:
        return self.arrived + self._not_in_an_mbox(self._edited)

    def _not_in_an_mbox(self, mails: dict[str, str]) -> int:
        return sum(message_id not in self._message_ids for message_id in mails.values())


def _message_id_of(original: Original) -> str | None:
    """Parsing the whole mail for this would slow every sync."""
    found = _MESSAGE_ID.match(original.data)
    return found[1].decode(errors="replace") if found else None
