"""Keeps lists in step with Pony Mail. A month is fetched again only when its count has changed."""

from collections.abc import Iterable
from contextlib import closing, suppress

from archive.indexing import updating
from archive.models import SyncedList
from archive.operations.importer import Importer, Summary
from archive.operations.indexes import update_index
from archive.operations.list_sync import ListSync, forget_failures
from archive.operations.reporting import SILENT, Reporter
from archive.parsers.mail.lists import is_private
from archive.sources.http import Downloader, SlowDownError
from search.errors import UnavailableError

PAUSE_SECONDS = 0.25
_LONGEST_DESCRIPTION = 2000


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
    active = {address: synced for address, synced in known.items() if synced.is_active()}
    named = [address.lower() for address in addresses]
    lists = {address: known.get(address) or SyncedList(address=address) for address in named or active}
    for synced in lists.values():
        synced.since, synced.base_url = since or synced.since, base_url or synced.base_url
        # A list that is not named has the permission from its wildcard, and so loses it with that.
        if allow_private and (named or synced.is_wildcard or synced.wildcard_address not in lists):
            synced.allow_private = True
        if named and not synced.allows_private():
            synced.found_with_login = False
    return list(((active if also_known else {}) | lists).values())


def sync(lists: list[SyncedList], pause: float = PAUSE_SECONDS, reporter: Reporter = SILENT) -> Summary:
    """The newest months of all the lists come first, and each is searchable as soon as it has arrived."""
    importer = Importer(
        f"sync {' '.join(synced.address for synced in lists)}"[:_LONGEST_DESCRIPTION], reporter=reporter
    )
    with closing(Downloader(pause)) as downloader:
        _sync_all(with_found_lists(lists, downloader, importer, reporter), downloader, importer, reporter)
    importer.finish()
    update_index(reporter)
    return importer.summary


def with_found_lists(
    lists: list[SyncedList], downloader: Downloader, importer: Importer, reporter: Reporter
) -> list[SyncedList]:
    """Each `*@domain` gives way to the lists that the server has there. Empty if the server wants no more requests."""
    found = {synced.address: synced for synced in lists if not synced.is_wildcard}
    for wildcard in (synced for synced in lists if synced.is_wildcard):
        last_server = wildcard.if_unchanged().values_list("base_url", flat=True).first()
        asking = ListSync(wildcard, downloader, importer, reporter)
        try:
            addresses = asking.lists_found()
        except SlowDownError:
            return []
        finally:
            asking.finish()
        known = {synced.address: synced for synced in wildcard.members()}
        removed = wildcard.if_unchanged().values_list("removed", flat=True).first() or ()
        for address in (address for address in addresses if address in known or address not in removed):
            new = SyncedList(address=address, base_url=wildcard.base_url, since=wildcard.since)
            synced = found.get(address) or known.get(address) or new
            if synced.base_url == last_server:
                synced.base_url = wildcard.base_url
            synced.since = min(synced.since, wildcard.since)
            synced.found_with_login |= wildcard.allow_private
            is_left_alone = synced.is_paused or synced.is_withdrawn()
            if not is_left_alone and (synced.allows_private() or not is_private(address)):
                found[address] = synced
    return list(found.values())


def _sync_all(lists: list[SyncedList], downloader: Downloader, importer: Importer, reporter: Reporter) -> None:
    started: list[ListSync] = []
    due: list[tuple[str, ListSync]] = []
    try:
        for synced in lists:
            started.append(one := ListSync(synced, downloader, importer, reporter))
            due += ((month, one) for month in one.months_due())
        due.sort(key=lambda pair: pair[0], reverse=True)
        with reporter.progress("Syncing", len(due) or None) as advance:
            for month, one in due:
                if one.fetch(month):
                    with suppress(UnavailableError):  # The last update will meet the same trouble, and report it.
                        updating.update()
                advance(1)
    except SlowDownError:
        pass  # It is set aside under the list that met it.
    finally:
        for one in started:
            one.finish()


def forget(synced: SyncedList) -> None:
    """For a list that is deleted, or gets another address or server. The mail that it brought stays."""
    forget_failures(synced)
    for rows in (synced.months, synced.gone):
        rows.all().delete()
    SyncedList.objects.filter(id=synced.id).update(last_synced=None, last_error="")
