"""Which originals a reader may have."""

from collections.abc import Iterable

from django.conf import settings
from django.db.models import QuerySet

from archive.models import Item, Sighting, Source, Withheld
from archive.models.fields import IsIn
from archive.originals import Form, Original


def refusal_of(source: Source) -> str | None:
    """Why it is not served, if it is not."""
    holds = set(_withheld().filter(source=source).values_list("redacted", flat=True))
    return why_withheld(source, redacted=True in holds, removed=False in holds)


def why_withheld(source: Source, redacted: bool, removed: bool) -> str | None:
    if source.form == Form.PAGE:
        return "This came from a saved web page. Those are not served, since one may hold private details."
    if source.form == Form.BACKUP:
        return "This came from a backup of GitHub's data, and no mail told of it."
    if redacted or source.form == Form.REMNANT:
        return "The original also holds something that was taken out of this archive."
    return "The original holds a comment that was removed on GitHub." if removed else None


def mail_behind(items: Iterable[Item]) -> list[Original]:
    """The mail that told of these items and may be served, oldest first."""
    times = {item.item: item.at for item in sorted(items, key=lambda item: item.at, reverse=True)}
    sightings = Sighting.objects.filter(IsIn("item", times)).values_list("source_id", "item")
    placed = {source: times[item] for source, item in sightings}
    sources = Source.objects.filter(IsIn("id", placed), form=Form.MAIL).exclude(id__in=_withheld().values("source_id"))
    in_order = sorted(sources, key=lambda source: (source.arrived or placed[source.id], source.id))
    return [source.original() for source in in_order]


def _withheld() -> QuerySet[Withheld]:
    return Withheld.objects.filter(redacted=True) if settings.ARCHIVE_SHOW_REMOVED else Withheld.objects.all()
