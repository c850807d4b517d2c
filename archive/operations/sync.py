"""Keeps a list in step with Pony Mail. A month is fetched again only when its count has changed."""

from collections.abc import Callable, Iterable
from contextlib import closing, suppress

from django.utils import timezone

from archive.db.locks import writing
from archive.models import SyncedList
from archive.operations.importer import Importer, Summary
from archive.operations.indexes import update_index
from archive.operations.intake import is_private
from archive.operations.reporting import SILENT, Reporter
from archive.originals import SetAside, UnreadableError
from archive.sources.http import Downloader, SlowDownError, TransientError
from archive.sources.ponymail import PonyMailList

PAUSE_SECONDS = 0.25
# After this many months fail in a row, the server is left alone until the next run.
_MOST_FAILED_MONTHS = 3


def lists_to_sync(
    addresses: Iterable[str] = (),
    *,
    also_known: bool = False,
    since: str | None = None,
    base_url: str | None = None,
    allow_private: bool = False,
) -> list[SyncedList]:
    """With no address: those synced before. The options that are given replace those remembered."""
    known = {synced.address: synced for synced in SyncedList.objects.order_by("address")}
    named = [address.lower() for address in addresses] or list(known)
    lists = {address: known.get(address) or SyncedList(address=address) for address in named}
    for synced in lists.values():
        synced.since, synced.base_url = since or synced.since, base_url or synced.base_url
        synced.allow_private = allow_private or synced.allow_private
    return list(((known if also_known else {}) | lists).values())


def sync(lists: list[SyncedList], pause: float = PAUSE_SECONDS, reporter: Reporter = SILENT) -> Summary:
    """What it imported is searchable when it returns."""
    importer = Importer(f"sync {' '.join(synced.address for synced in lists)}")
    with closing(Downloader(pause)) as downloader, suppress(SlowDownError):
        for synced in lists:
            importer.allow_private = synced.allow_private
            if is_private(synced.address) and not synced.allow_private:
                importer.set_aside(SetAside(synced.address, "a private list; to sync it anyway, pass --allow-private"))
            else:
                sync_list(synced, downloader, importer, reporter.tell)
    importer.finish()
    update_index(reporter)
    return importer.summary


def sync_list(synced: SyncedList, downloader: Downloader, importer: Importer, report: Callable[[str], None]) -> None:
    """Raises `SlowDownError` when the server wants no more requests; other failures are set aside."""
    server = PonyMailList(downloader, synced.base_url, synced.address)
    problems_before = len(importer.summary.set_aside)
    try:
        months = server.months()
        with writing():
            synced.save()
        importer.mended(synced.address)
        _sync_months(synced, server, {m: n for m, n in months.items() if m >= synced.since}, importer, report)
    except UnreadableError as error:
        importer.set_aside(SetAside(synced.address, str(error)))
        if isinstance(error, SlowDownError):
            raise
    finally:
        problems = importer.summary.set_aside[problems_before:]
        if synced.pk:
            synced.last_error = f"{problems[0].name}: {problems[0].reason}" if problems else ""
            synced.last_synced = timezone.now()
            with writing():
                synced.save()


def _sync_months(
    synced: SyncedList,
    server: PonyMailList,
    months: dict[str, int | None],
    importer: Importer,
    report: Callable[[str], None],
) -> None:
    done = dict(synced.months.values_list("month", "count"))
    failures = 0
    for month, listed in months.items():
        name = f"{synced.address} {month}"
        # Where the server lists no counts, only its last two months are asked about again.
        if month in done and listed is None and month not in list(months)[-2:]:
            continue
        try:
            expected = server.count(month) if listed is None else listed
            if done.get(month) == expected:
                continue
            report(f"{name}: fetching {expected:,} mails")
            importer.add(server.mail_of(month, expected) if expected else ())
        except SlowDownError:
            raise
        except UnreadableError as error:
            importer.set_aside(SetAside(name, str(error)))
            if (failures := failures + isinstance(error, TransientError)) == _MOST_FAILED_MONTHS:
                raise UnreadableError("the server keeps failing; the next sync goes on from here") from error
        else:
            failures = 0
            importer.mended(name)
            with writing():
                synced.months.update_or_create(month=month, defaults={"count": expected})
