"""Stops believing a mail, such as one with a forged sender, and believes it again."""

from django.core.exceptions import ValidationError

from archive.models import DisownedMail
from archive.operations.changing import changing
from archive.parsers.parse import Parsed
from archive.store import item_sources
from archive.store.rederive import refold


def check(message_id: str) -> set[int]:
    """Its stored copies. A forger may have used the ID of a true mail, and then the admin has to choose."""
    if not (sources := item_sources.sources_of_mails([message_id])):
        raise ValidationError(f"No mail in the archive has the Message-ID {message_id}.")
    if len(different := different_mails(message_id)) > 1:
        choices = "; ".join(f"{name} ({_gist_of(parsed)})" for name, parsed in different.items())
        raise ValidationError(f"{len(different)} different mails have this Message-ID. Name one of them: {choices}")
    return sources


def disown(message_id: str, who: str, reason: str = "") -> DisownedMail:
    """Every copy goes, those that come later too, and what it overwrote is back."""
    with changing():
        sources = check(message_id)
        row, _ = DisownedMail.objects.get_or_create(message_id=message_id, defaults={"who": who, "reason": reason})
        refold(sources)
    return row


def different_mails(message_id: str) -> dict[str, Parsed]:
    return {
        parsed.exact_id: parsed for _, parsed in item_sources.parse_sources(item_sources.sources_of_mails([message_id]))
    }


def believe_again(message_id: str) -> None:
    with changing():
        if not DisownedMail.objects.filter(message_id=message_id).delete()[0]:
            raise ValidationError(f"{message_id} is not disowned.")
        refold(item_sources.sources_of_mails([message_id]))


def is_disowned(message_id: str) -> bool:
    return DisownedMail.objects.filter(message_id=message_id).exists()


def _gist_of(parsed: Parsed) -> str:
    seen = parsed.observations[-1]
    said = getattr(seen, "body", "") or getattr(seen, "message", "") or getattr(seen, "kind", "")
    return f"{seen.when.at:%Y-%m-%d %H:%M}, {said[:60]}" if seen.when else f"undated, {said[:60]}"
