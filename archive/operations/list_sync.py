"""One list's part in a sync: which of its months are due, fetching each, and what to remember of it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.conf import settings
from django.utils import timezone

from archive.db.locks import writing
from archive.models import SyncedList
from archive.operations.importer import Importer
from archive.originals import Original, SetAside, UnreadableError
from archive.parsers.lists import is_private
from archive.sources.http import Downloader, RefusedError, SlowDownError, TransientError
from archive.sources.ponymail import PonyMailList, ShortMonthError, UnknownListError
from archive.text.display import count_of

# After this many months fail in a row, the list is left alone until the next run.
_MOST_FAILED_MONTHS = 3
_NEEDS_A_COOKIE = "a private list needs a login: set ARCHIVE_PONYMAIL_COOKIE to a current session's `ponymail` cookie"


def server_of(synced: SyncedList, downloader: Downloader) -> PonyMailList:
    """With a login the server sends private mail, even of a public list. So the cookie goes only where wanted."""
    cookie = settings.ARCHIVE_PONYMAIL_COOKIE if synced.allow_private else ""
    return PonyMailList(downloader, synced.base_url, synced.address, cookie)


class ListSync:
    """A failure is set aside. Only `SlowDownError` is raised too, when the server wants no more requests."""

    def __init__(
        self, synced: SyncedList, downloader: Downloader, importer: Importer, report: Callable[[str], None]
    ) -> None:
        self._synced, self._importer, self._report = synced, importer, report
        self._server = server_of(synced, downloader)
        # With the server's count of each, if it lists them.
        self._due: dict[str, int | None] = {}
        self._problems: list[SetAside] = []
        self._failures = 0

    def lists_found(self) -> list[str]:
        with self._setting_aside(self._synced.address):
            found = self._server.lists_of_its_domain()
            self._remember()
            return found
        return []

    def months_due(self) -> list[str]:
        """The newest first. A month is fetched again only when its count has changed."""
        synced = self._synced
        with self._setting_aside(synced.address):
            if is_private(synced.address) and not synced.allow_private:
                raise UnknownListError("a private list; to sync it anyway, pass --allow-private")
            months = {month: count for month, count in self._server.months().items() if month >= synced.since}
            self._remember()
            done = dict(synced.months.values_list("month", "count"))
            # Where the server lists no counts, only its last two months are asked about again.
            self._due = {
                month: count
                for month, count in months.items()
                if month not in done or (month in list(months)[-2:] if count is None else count != done[month])
            }
        return sorted(self._due, reverse=True)

    def fetch(self, month: str) -> bool:
        """Whether it stored anything."""
        if self._failures >= _MOST_FAILED_MONTHS:
            return False
        new_before = self._importer.summary.new
        with self._setting_aside(name := f"{self._synced.address} {month}"):
            expected = self._due[month]
            self._fetch(name, month, self._server.count(month) if expected is None else expected)
            self._failures = 0
        del self._due[month]
        if self._failures == _MOST_FAILED_MONTHS:
            with self._setting_aside(self._synced.address):
                raise UnreadableError("the server keeps failing; the next sync goes on from here")
        return self._importer.summary.new > new_before

    def finish(self) -> None:
        synced = self._synced
        synced.last_error = f"{self._problems[0].name}: {self._problems[0].reason}" if self._problems else ""
        if not self._problems and not self._due:
            synced.last_synced = timezone.now()
        with writing():
            SyncedList.objects.filter(id=synced.pk or 0).update(
                last_error=synced.last_error, last_synced=synced.last_synced
            )

    def _fetch(self, name: str, month: str, expected: int) -> None:
        done, short = self._synced.months.filter(month=month).first(), self._synced.short_months.filter(month=month)
        if done and done.count == expected:
            return
        known = done.withheld if done else 0
        withheld = 0

        def mail() -> Iterator[Original | SetAside]:
            nonlocal withheld
            missing = short.values_list("missing", flat=True).first() or known
            withheld = yield from self._server.mail_of(month, expected, missing)

        self._report(f"{name}: fetching {expected:,} mails")
        try:
            self._importer.add(mail() if expected else ())
        except ShortMonthError as error:
            with writing():
                self._synced.short_months.update_or_create(month=month, defaults={"missing": error.missing})
            raise
        if withheld > known:
            self._report(f"{name}: the server withholds {count_of(withheld, 'mail')}, probably hidden or edited there.")
        self._importer.mended(name)
        with writing():
            short.delete()
            self._synced.months.update_or_create(month=month, defaults={"count": expected, "withheld": withheld})

    def _remember(self) -> None:
        """Only a list that the server knows is remembered, so a mistyped one leaves nothing behind."""
        with writing():
            self._synced.save()
        self._importer.mended(self._synced.address)

    @contextmanager
    def _setting_aside(self, name: str) -> Iterator[None]:
        before = len(self._importer.summary.set_aside)
        try:
            yield
        except UnreadableError as error:
            is_refused, reason = isinstance(error, RefusedError), str(error)
            if self._synced.allow_private and (is_refused or isinstance(error, UnknownListError)):
                reason = f"{reason.partition(';')[0]}; {_NEEDS_A_COOKIE}"
            elif is_refused:
                reason += "; nothing more is asked of it until the next sync"
            self._importer.set_aside(SetAside(name, reason, exists=self._synced.pk is not None))
            self._failures += isinstance(error, TransientError)
            if is_refused or isinstance(error, SlowDownError):
                raise SlowDownError(reason) from error
        finally:
            self._problems += self._importer.summary.set_aside[before:]
