"""One list's part in a sync: which of its months are due, fetching each, and what to remember of it."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cached_property

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from archive import cancelling
from archive.db.locks import writing
from archive.models import SetAsideInput, SyncedList, SyncedMonth
from archive.operations import synced_mail
from archive.operations.admission import Permission
from archive.operations.importer import Importer
from archive.operations.interrupting import unless_changed
from archive.operations.reporting import Reporter
from archive.originals import Input, SetAside, UnreadableError, within
from archive.parsers.mail.lists import is_private
from archive.sources.http import Downloader, RefusedError, SlowDownError, TransientError
from archive.sources.inputs import public_name
from archive.sources.ponymail import LoginError, PonyMailList, UnknownListError
from archive.sources.ponymail_month import MonthDownload, ShortMonthError
from archive.text.display import count_of

# After this many months fail in a row, the list is left alone until the next run.
_MOST_FAILED_MONTHS = 3
_REMEMBERED = ("base_url", "since", "allow_private", "found_with_login")
_NEEDS_A_COOKIE = "a private list needs a login: set ARCHIVE_PONYMAIL_COOKIE to a current session's `ponymail` cookie"


def server_of(synced: SyncedList, downloader: Downloader) -> PonyMailList:
    """With a login the server sends private mail, even of a public list. So the cookie goes only where wanted."""
    cookie = settings.ARCHIVE_PONYMAIL_COOKIE if synced.allows_private() else ""
    return PonyMailList(downloader, synced.base_url, synced.address, cookie)


def months_on(server: PonyMailList, synced: SyncedList) -> dict[str, int | None]:
    """As `PonyMailList.months`. Empty for a private list whose wildcard no longer allows it."""
    try:
        if is_private(synced.address) and not synced.allows_private():
            raise UnknownListError("a private list; to sync it anyway, tick Allow private or pass --allow-private")
        server.check_login()
        return server.months()
    except UnknownListError:
        if synced.found_with_login and not synced.allows_private():
            return {}
        raise


def reason_for(error: UnreadableError, synced: SyncedList) -> str:
    if isinstance(error, LoginError | RefusedError | UnknownListError) and synced.allows_private():
        return f"{str(error).partition(';')[0]}; {_NEEDS_A_COOKIE}"
    if isinstance(error, RefusedError):
        return f"{error}; nothing more is asked of it until the next sync"
    if isinstance(error, ShortMonthError):
        return f"{error}; the next sync tries again"
    return str(error)


def forget_failures(synced: SyncedList) -> None:
    SetAsideInput.objects.filter(
        Q(name=synced.address) | Q(name__startswith=f"{synced.address} "), source=None
    ).delete()


class ListSync:
    """A failure is set aside. Only `SlowDownError` is raised too, when the server wants no more requests."""

    def __init__(self, synced: SyncedList, downloader: Downloader, importer: Importer, reporter: Reporter) -> None:
        self._synced, self._importer, self._reporter = synced, importer, reporter
        self._server, self._allows_private = server_of(synced, downloader), synced.allows_private()
        self._open_server = PonyMailList(downloader, synced.base_url, synced.address)
        # With the server's count of each, if it lists them.
        self._due: dict[str, int | None] = {}
        self._problems: list[SetAside] = []
        self._failures = 0
        self._has_answered = False

    def lists_found(self) -> list[str]:
        with self._setting_aside(self._synced.address):
            with self._asking():
                found = self._server.lists_of_its_domain()
            self._remember()
            return found
        return []

    def months_due(self) -> list[str]:
        """The newest first. A month is fetched again only when its count has changed."""
        synced = self._synced
        with self._setting_aside(synced.address):
            with self._asking():
                on_server = months_on(self._server, synced)
            if not on_server:
                self._leave_out()
                return []
            self._remember()
            months = {month: total for month, total in on_server.items() if month >= synced.since}
            if not months:
                self._reporter.tell(f"{synced}: no mail since {synced.since}. Its last is of {max(on_server)}.")
            done = {record.month: record for record in synced.months.all()}
            self._due = {
                month: total
                for month, total in months.items()
                if _is_due(done.get(month), total, is_recent=month in list(months)[-2:])
            }
        return sorted(self._due, reverse=True)

    def fetch(self, month: str) -> bool:
        """Whether it stored anything."""
        # A first sync takes hours, and the admin may untick the wildcard meanwhile.
        if self._failures >= _MOST_FAILED_MONTHS or self._allows_private != self._synced.allows_private():
            return False
        if self._synced.is_outdated():
            return False
        new_before = self._importer.summary.new
        with self._setting_aside(name := f"{self._synced.address} {month}"):
            self._fetch(name, month, self._due[month])
            self._failures = 0
        del self._due[month]
        if self._failures == _MOST_FAILED_MONTHS:
            with self._setting_aside(self._synced.address):
                raise UnreadableError("the server keeps failing; the next sync goes on from here")
        return self._importer.summary.new > new_before

    def finish(self) -> None:
        synced = self._synced
        if not (self._problems or self._has_answered):
            return
        synced.last_error = f"{self._problems[0].name}: {self._problems[0].reason}" if self._problems else ""
        if not self._problems and not self._due:
            synced.last_synced = timezone.now()
        with writing():
            synced.if_unchanged().update(last_error=synced.last_error, last_synced=synced.last_synced)

    def _asking(self) -> AbstractContextManager[object]:
        cancelling.check()
        return self._reporter.progress(f"Asking {public_name(self._synced.base_url)} about {self._synced}")

    def _fetch(self, name: str, month: str, total: int | None) -> None:
        record = self._synced.months.filter(month=month)
        done = record.first()
        expected = self._server.count(month) if total is None else total
        if done and done.count == expected and (done.is_proven or not done.withheld):
            with writing():
                record.update(is_proven=True)
            self._importer.clear_failure(name)
            return
        # Mail that we had before may be gone from the server by now, and that is for a recheck to find.
        is_new = not done and month not in self._months_stored
        with writing():
            record.update(is_proven=False, checked=None)
        self._reporter.tell(
            f"{name}: fetching {count_of(expected, 'mail')}" if expected is not None else f"{name}: fetching"
        )
        server = self._open_server if total is not None and self._open_counts.get(month) == total else self._server
        download = MonthDownload(server, month, total)
        self._import(download, server.input, month)
        count = download.shown if total is None else total
        if (withheld := max(count - download.arrived, 0)) > (done.withheld if done else 0):
            self._reporter.tell(f"{name}: the server withholds {count_of(withheld, 'mail')}, hidden or edited there.")
        self._importer.clear_failure(name)
        with writing():
            cancelling.check()
            self._synced.months.update_or_create(
                month=month,
                defaults={
                    "count": count,
                    "withheld": withheld,
                    "is_proven": True,
                    "shown": download.shown,
                    "checked": timezone.now() if is_new else None,
                },
            )

    def _import(self, download: MonthDownload, input: Input, month: str) -> None:
        self._importer.admission.permission = Permission.given(private=self._allows_private)
        try:
            self._importer.add(within(input, download.mail()))
        finally:
            synced_mail.note_as_synced(self._synced.address, month, download.digests)

    @cached_property
    def _open_counts(self) -> dict[str, int | None]:
        """A month that has as much mail without the login is fetched without it, and so is known to be public."""
        if self._server.input.fetched_with_login and not is_private(self._synced.address):
            with suppress(UnknownListError, RefusedError):
                return self._open_server.months()
        return {}

    @cached_property
    def _months_stored(self) -> set[str]:
        return set(synced_mail.by_month(self._synced.address))

    def _leave_out(self) -> None:
        self._reporter.tell(
            f"{self._synced}: left out, as {self._synced.wildcard_address} no longer allows private lists."
        )
        with writing():
            forget_failures(self._synced)
            self._synced.if_unchanged().update(last_error="")

    def _remember(self) -> None:
        """Only a list that the server knows is remembered, so a mistyped one leaves nothing behind."""
        with writing():
            cancelling.check()
            self._synced.save(update_fields=_REMEMBERED if self._synced.pk else None)
        self._has_answered = True
        self._importer.clear_failure(self._synced.address)

    @contextmanager
    def _setting_aside(self, name: str) -> Iterator[None]:
        before = len(self._importer.summary.set_aside)
        try:
            with unless_changed(self._synced):
                yield
        except UnreadableError as error:
            reason = reason_for(error, self._synced)
            self._importer.set_aside(SetAside(name, reason, exists=self._synced.pk is not None))
            self._failures += isinstance(error, TransientError | LoginError)
            if isinstance(error, RefusedError | SlowDownError):
                raise SlowDownError(reason) from error
        finally:
            self._problems += self._importer.summary.set_aside[before:]


def _is_due(done: SyncedMonth | None, total: int | None, is_recent: bool) -> bool:
    if done is None:
        return True
    if total is None:
        # Where the server lists no counts, only its last two months are asked about again.
        return is_recent or not done.is_proven
    return total != done.count or (done.withheld > 0 and not done.is_proven)
