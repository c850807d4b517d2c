"""Which originals a reader may have."""

from collections.abc import Iterable

from django.conf import settings
from django.db.models import QuerySet

from archive.models import DisownedMail, Item, ItemSource, StoredOriginal, Withheld
from archive.originals import Form, Original
from archive.parsers.parse import parse
from archive.parsers.wording import essence, short_digest
from archive.store.item_sources import parse_sources


def refusal_of(source: StoredOriginal) -> str | None:
    """Why it is not served, if it is not."""
    holds = set(_withheld().filter(source=source).values_list("redacted", flat=True))
    return why_withheld(source, redacted=True in holds, removed=False in holds)


def why_withheld(source: StoredOriginal, redacted: bool, removed: bool) -> str | None:
    if source.form == Form.PAGE:
        return "This came from a saved web page. Those are not served, since one may hold private details."
    if source.form == Form.BACKUP:
        return "This came from a backup of GitHub or an export of Jira, and no mail told of it."
    if source.form == Form.GIT:
        return "This came from the git repository, and no mail told of it."
    if redacted or source.form == Form.PURGED:
        return "The original also holds something that was taken out of this archive."
    return "The original holds a text that was removed or replaced on GitHub." if removed else None


def mail_behind(items: Iterable[Item], given_before: set[object] | None = None) -> list[Original]:
    """The mail that told of these items and may be served, oldest first.

    A mail that came from several archives or lists is given once. `given_before` is added to, for the next call.
    """
    given = set() if given_before is None else given_before
    items = sorted(items, key=lambda item: item.at, reverse=True)
    times = {item.item: item.at for item in items}
    pairs = ItemSource.objects.filter(item__any=times).values_list("source_id", "item")
    placed = {source: times[item] for source, item in pairs} | {item.source_id: item.at for item in items}
    sources = StoredOriginal.objects.filter(id__any=placed, form=Form.MAIL).exclude(
        id__in=_withheld().values("source_id")
    )
    disowned = set(DisownedMail.objects.values_list("message_id", flat=True))
    best = {item.source_id for item in items}
    found = []
    for source in sorted(sources, key=lambda source: (source.id not in best, source.id)):
        parsed = parse(original := source.original())
        name = parsed.message_id or short_digest(
            *((seen.when, essence(getattr(seen, "body", ""))) for seen in parsed.observations)
        )
        # Different mails under one Message-ID are each the best copy of an item.
        if source.id not in given and (source.id in best or name not in given) and name not in disowned:
            given |= {name, source.id}
            found.append((source.arrived or placed[source.id], source.id, original))
    return [original for *_, original in sorted(found, key=lambda row: row[:2])]


def message_ids_of(items: Iterable[Item]) -> dict[str, Item]:
    """The Message-ID of each mail that told of these items, and the first of them that it told of."""
    by_key: dict[int, Item] = {}
    for item in items:
        by_key.setdefault(item.item, item)
    pairs = set(ItemSource.objects.filter(item__any=by_key, source__form=Form.MAIL).values_list("source_id", "item"))
    ids = {source: parsed.message_id for source, parsed in parse_sources({source for source, _ in pairs})}
    places = {key: place for place, key in enumerate(by_key)}
    last_first = sorted(pairs, key=lambda pair: places[pair[1]], reverse=True)
    return {message_id: by_key[key] for source, key in last_first if (message_id := ids[source])}


def _withheld() -> QuerySet[Withheld]:
    return Withheld.objects.filter(redacted=True) if settings.ARCHIVE_SHOW_REMOVED else Withheld.objects.all()
