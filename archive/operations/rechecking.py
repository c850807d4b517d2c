"""Finds the mail that a Pony Mail server has stopped showing since it was synced, so that an admin can remove it."""

from collections.abc import Iterator
from contextlib import closing

from django.core.exceptions import ValidationError

from archive.db.locks import writing
from archive.models import Comment, Commit, GoneMail, Mail, Source, SyncedList
from archive.operations.list_sync import server_of
from archive.operations.reporting import SILENT, Reporter
from archive.operations.sync import PAUSE_SECONDS
from archive.originals import Original, UnreadableError
from archive.parsers.parse import parse
from archive.queries import addresses
from archive.sources.http import Downloader
from archive.sources.ponymail import PonyMailList
from archive.store import sightings


def recheck(synced: SyncedList, pause: float = PAUSE_SECONDS, reporter: Reporter = SILENT) -> list[GoneMail]:
    """Downloads every synced month again, and removes nothing. Raises `ValidationError` if the server fails."""
    months = list(synced.months.order_by("-month").values_list("month", flat=True)) if synced.pk else []
    gone: dict[str, str] = {}
    with closing(Downloader(pause)) as downloader, reporter.progress(f"Checking {synced}", len(months)) as advance:
        server = server_of(synced, downloader)
        try:
            for month in months:
                gone |= dict.fromkeys(_addresses_of(_sources_gone(synced.address, month, server)), month)
                advance(1)
        except UnreadableError as error:
            raise ValidationError(f"{synced.address} could not be checked: {error}") from error
    with writing():
        GoneMail.objects.filter(synced_list_id=synced.pk or 0).delete()
        return GoneMail.objects.bulk_create(
            GoneMail(synced_list=synced, month=month, address=address) for address, month in gone.items()
        )


def _sources_gone(address: str, month: str, server: PonyMailList) -> set[int]:
    """The server drops mail now and then, so a mail has to be missing from two replies."""
    synced = Source.objects.filter(list_hint=address, name__startswith=f"{address} {month}")
    missing = {digest.hex: key for key, digest in synced.values_list("id", "digest")}
    for _ in range(2):
        sent = [found for found in server.reply_for(month) if isinstance(found, Original)] if missing else []
        # The same mail may come with another separator line.
        others = [original for original in sent if missing.pop(original.digest(), None) is None]
        if ids := {parse(original).message_id for original in others if missing} - {None}:
            present = {key for key, parsed in sightings.parse_sources(missing.values()) if parsed.message_id in ids}
            missing = {digest: key for digest, key in missing.items() if key not in present}
    return set(missing.values())


def _addresses_of(sources: set[int]) -> Iterator[str]:
    """Of the items that these mails told of, as far as they are still shown and can be removed."""
    for source, parsed in sightings.parse_sources(sources):
        items = addresses.by_message_id(parsed.message_id) if parsed.message_id else Mail.objects.filter(source=source)
        yield from (item.get_absolute_url() for item in items if isinstance(item, Comment | Commit | Mail))
