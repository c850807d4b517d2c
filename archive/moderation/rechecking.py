"""Finds the mail that a Pony Mail server has stopped showing since it was synced. Mail is gone only on proof."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.utils import timezone

from archive.db.locks import writing
from archive.models import GoneMail, SyncedList
from archive.moderation import gone_mail
from archive.operations import synced_mail
from archive.operations.list_sync import months_on, reason_for, server_of
from archive.operations.reporting import SILENT, Reporter
from archive.operations.sync import PAUSE_SECONDS, lists_to_sync
from archive.originals import Original, UnreadableError
from archive.parsers.parse import parse
from archive.sources.http import Downloader, RefusedError, SlowDownError
from archive.sources.ponymail_month import MonthDownload, ShortMonthError
from archive.store import item_sources

# Pony Mail goes on counting a mail that its admins have edited, so only a download shows that it is no longer sent.
_BETWEEN_DOWNLOADS = timedelta(days=30)


@dataclass(slots=True)
class Findings:
    gone: list[GoneMail] = field(default_factory=list)
    hidden: int = 0
    # The lists and months of which it is not known, each with the reason.
    problems: list[str] = field(default_factory=list)


def recheck(synced: SyncedList, pause: float = PAUSE_SECONDS, reporter: Reporter = SILENT) -> Findings:
    """Downloads every month again, and removes nothing. Raises `ValidationError` if the server fails."""
    findings = Findings()
    gone: dict[str, str] = {}
    with closing(Downloader(pause)) as downloader:
        check = _ListCheck(synced, downloader, findings)
        try:
            for month in check.months(reporter):
                for source, parsed in item_sources.parse_sources(check.sources_gone(month) or ()):
                    gone |= {item.get_absolute_url(): month for item in gone_mail.items_in(source, parsed)}
        except UnreadableError as error:
            raise ValidationError(_not_checked(synced, error)) from error
    with writing():
        synced.gone.all().delete()
        findings.gone = GoneMail.objects.bulk_create(
            GoneMail(synced_list=synced, month=month, address=address) for address, month in gone.items()
        )
    return findings


def hide_what_is_gone(pause: float = PAUSE_SECONDS, reporter: Reporter = SILENT) -> Findings:
    """Of every list that is not paused. A month whose count has not changed is seldom downloaded."""
    findings = Findings()
    with closing(Downloader(pause)) as downloader:
        for synced in lists_to_sync():
            check = _ListCheck(synced, downloader, findings)
            try:
                for month in check.months(reporter):
                    check.hide_what_is_gone(month)
            except UnreadableError as error:
                findings.problems.append(_not_checked(synced, error))
                if isinstance(error, SlowDownError | RefusedError):
                    break
            except ValidationError as error:
                findings.problems += error.messages
    return findings


class _ListCheck:
    def __init__(self, synced: SyncedList, downloader: Downloader, findings: Findings) -> None:
        self._synced, self._findings = synced, findings
        self._server = server_of(synced, downloader)
        self._stored = {} if synced.is_wildcard else synced_mail.by_month(synced.address)

    def months(self, reporter: Reporter) -> Iterator[str]:
        """Each that we have mail of, whether or not it arrived whole. The newest first."""
        if not self._stored:
            return
        with reporter.progress(f"Checking {self._synced}", len(self._stored)) as advance:
            if not months_on(self._server, self._synced):
                return
            for month in sorted(self._stored, reverse=True):
                yield month
                advance(1)

    def hide_what_is_gone(self, month: str) -> None:
        record, count = self._synced.months.filter(month=month), self._server.count(month)
        if count is not None and record.filter(shown=count, checked__gt=timezone.now() - _BETWEEN_DOWNLOADS).exists():
            return
        if (sources := self.sources_gone(month)) is not None:
            reason = f"{self._synced.base_url} no longer shows this mail of {self._synced.address}, {month}."
            self._findings.hidden += gone_mail.hide(sources, reason) if sources else 0
            with writing():
                record.update(shown=count, checked=timezone.now())

    def sources_gone(self, month: str) -> set[int] | None:
        """None if that is not known."""
        stored, download = self._stored[month], MonthDownload(self._server, month)
        digests, fingerprints, other_ids = set(), set(), set()
        doubt = None
        try:
            for original in (found for found in download.mail() if isinstance(found, Original)):
                digests.add(digest := original.digest())
                fingerprints.add(gone_mail.fingerprint_of(parsed := parse(original)))
                # The server may write a mail differently from the way in which we have it.
                if digest not in stored and parsed.message_id:
                    other_ids.add(parsed.message_id)
        except ShortMonthError as error:
            doubt = error
        synced_mail.note_as_synced(self._synced.address, month, digests - stored.keys())
        missing = {
            source: parsed.message_id or ""
            for source, parsed in item_sources.parse_sources(stored[digest] for digest in stored.keys() - digests)
            if parsed.message_id not in other_ids and gone_mail.fingerprint_of(parsed) not in fingerprints
        }
        if missing and doubt:
            if not (all(missing.values()) and download.refuses(missing.values())):
                self._findings.problems.append(f"{self._synced.address} {month} could not be checked: {doubt}")
                return None
            self._server.check_access()
        return set(missing)


def _not_checked(synced: SyncedList, error: UnreadableError) -> str:
    return f"{synced.address} could not be checked: {reason_for(error, synced)}"
