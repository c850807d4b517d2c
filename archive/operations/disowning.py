"""Stops believing a mail, such as one with a forged sender, and believes it again."""

from collections.abc import Iterable

from django.core.exceptions import ValidationError

from archive.db.locks import writing
from archive.fold import keys
from archive.models import DisownedMail, Reading
from archive.models.fields import IsIn
from archive.parsers.wording import essence
from archive.store import sightings
from archive.store.rederive import refold


def check(message_id: str) -> set[int]:
    """Its stored copies."""
    if not (sources := sources_of([message_id])):
        raise ValidationError(f"No mail in the archive has the Message-ID {message_id}.")
    return sources


def disown(message_id: str, who: str, reason: str = "") -> DisownedMail:
    """Every copy goes, those that come later too, and what it overwrote is back. Call `update_index` afterwards."""
    with writing():
        sources = check(message_id)
        row, _ = DisownedMail.objects.get_or_create(message_id=message_id, defaults={"who": who, "reason": reason})
        refold(sources)
    return row


def wordings_of(message_id: str) -> int:
    """More than one if a forger has used the ID of a true mail."""
    parsed = sightings.parse_sources(sources_of([message_id]))
    return len({tuple(essence(getattr(seen, "body", "")) for seen in found.observations) for _, found in parsed})


def believe_again(message_id: str) -> None:
    with writing():
        if not DisownedMail.objects.filter(message_id=message_id).delete()[0]:
            raise ValidationError(f"{message_id} is not disowned.")
        refold(sources_of([message_id]))


def is_disowned(message_id: str) -> bool:
    return DisownedMail.objects.filter(message_id=message_id).exists()


def sources_of(message_ids: Iterable[str]) -> set[int]:
    wanted = set(message_ids)
    alike = Reading.objects.filter(IsIn("message", map(keys.mail_id, wanted))).values_list("source_id", flat=True)
    return {source for source, parsed in sightings.parse_sources(alike) if parsed.message_id in wanted}
