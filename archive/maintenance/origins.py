"""Gives origins to the originals of an archive, or a backup, from before there were origins. All stay shown."""

from django.conf import settings

from archive.db import bulk
from archive.db.locks import writing
from archive.models import Origin, SetAsideInput, StoredOriginal, SyncedList
from archive.operations.admission import LOGIN_WARNING, Admission, Arrival, Permission, arrival_of
from archive.operations.reporting import Reporter
from archive.originals import Input
from archive.parsers.parse import parse
from archive.store import holding, item_sources
from archive.text.display import count_of


def give_origins(reporter: Reporter) -> None:
    with writing():
        _record(StoredOriginal.objects.count(), reporter)
        for origin in _holders():
            is_private = origin.private_sign or settings.ARCHIVE_REQUIRE_LOGIN
            origin.imported_as = Origin.State.PRIVATE if is_private else Origin.State.PUBLIC
            origin.shown_before = True
            origin.save()
        # What is left are GitHub's notices to one reader, which only a private origin shows.
        for origin in _holders():
            origin.decision, origin.decided_by = Origin.State.PRIVATE, "the upgrade"
            origin.save()
    _report(reporter)


def _record(total: int, reporter: Reporter) -> None:
    with_login = {
        synced.address: synced.allow_private or synced.found_with_login for synced in SyncedList.objects.all()
    }
    set_aside = set(SetAsideInput.objects.values_list("source_id", flat=True))

    def arrival(source: StoredOriginal) -> Arrival:
        found = arrival_of(source, parse(source.original()))
        if source.list_hint not in with_login or not source.name.startswith(f"{source.list_hint} "):
            return found
        return found._replace(
            input=Input(source.list_hint, not with_login[source.list_hint], with_login[source.list_hint])
        )

    recorder = Admission(Permission())
    with reporter.progress("Finding where each original came from", total) as advance:
        for batch in item_sources.source_batches():
            recorder.record(arrival(source) for source in batch if source.id not in set_aside)
            advance(len(batch))


def _holders() -> set[Origin]:
    """The origins that would keep some original from being shown."""
    found: set[Origin] = set()
    for batch in bulk.batched(StoredOriginal.objects.values_list("id", flat=True), 5000):
        for origins in holding.origins_of(batch).values():
            if holder := holding.holder_among(origins):
                found |= {holder, *(origin for origin, _ in origins if origin.is_barred)}
    return found


def _report(reporter: Reporter) -> None:
    if private := list(Origin.objects.private().order_by("name").values_list("name", flat=True)):
        reporter.tell(f"This archive is private now, as it shows {', '.join(private)}. {LOGIN_WARNING}")
        reporter.tell("To open the site, withdraw or publish each of those. See: gitbox-archive origins")
    if count := Origin.objects.to_review().count():
        reporter.tell(
            f"{count_of(count, 'origin')} with no evidence of being public will stay on the site. "
            "Review with: gitbox-archive status"
        )
