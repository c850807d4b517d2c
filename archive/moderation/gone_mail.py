"""Hides here the mail that its list's server has stopped showing."""

from collections.abc import Collection, Iterator

from django.db.models import Q

from archive.fold.comments import fold_comments
from archive.fold.copies import copy_of
from archive.fold.mails import fold_mails
from archive.models import (
    Comment,
    Commit,
    DisownedMail,
    HiddenMail,
    ItemSource,
    Mail,
    StoredOriginal,
    Thread,
    Withheld,
)
from archive.moderation import disowning, redaction
from archive.operations.changing import changing
from archive.parsers.observations import CommentSeen, CommitSeen, MailSeen
from archive.parsers.parse import Parsed, parse
from archive.parsers.wording import essence, short_digest
from archive.store import item_sources
from archive.store.rules import Rules


def hide(sources: Collection[int], reason: str) -> int:
    """Returns how many mails it hid. Each is hidden only once, so an undo holds."""
    hidden = 0
    with changing():
        for source in StoredOriginal.objects.filter(id__any=sources).order_by("id"):
            fingerprint = fingerprint_of(parsed := parse(source.original()))
            if not HiddenMail.objects.filter(Q(digest=source.digest) | Q(fingerprint=fingerprint)).exists():
                hidden += _disown_held(parsed, reason) if source.held_by_id else _hide(source.id, parsed, reason)
            HiddenMail.objects.get_or_create(digest=source.digest, defaults={"fingerprint": fingerprint})
    return hidden


def fingerprint_of(parsed: Parsed) -> str:
    """The same for a mail's copies, whatever their separator lines and the headers that a list has added."""
    words = (essence(getattr(seen, "body", "")) for seen in parsed.observations)
    return short_digest(parsed.message_id, *words, *(() if parsed.message_id else _times_in(parsed)))


def items_in(source: int, parsed: Parsed) -> Iterator[Comment | Commit | Mail]:
    """Those that are shown and can be redacted, even if their text is taken from another copy."""
    rules = Rules.load()
    own = [copy_of(seen, source, rules.aliases) for seen in parsed.observations]
    yield from Commit.objects.filter(item__in=[copy.item for copy in own if isinstance(copy.seen, CommitSeen)])
    related = item_sources.related_to([copy for copy in own if isinstance(copy.seen, CommentSeen | MailSeen)])
    copies = list(item_sources.stored_copies(related, set(), rules))
    for comment in fold_comments(copy for copy in copies if isinstance(copy.seen, CommentSeen)):
        if any(copy.source == source and not copy.seen.quoted for copy in comment.copies):
            yield from Comment.objects.filter(item=comment.copies[0].item, key=comment.key)
    for mail in fold_mails(copy for copy in copies if isinstance(copy.seen, MailSeen)):
        if any(copy.source == source for copy in mail.copies):
            yield from Mail.objects.filter(item=mail.copies[0].item, key=mail.key)


def _hide(source: int, parsed: Parsed, reason: str) -> bool:
    if not any(isinstance(seen, CommentSeen | CommitSeen | MailSeen) for seen in parsed.observations):
        # No redaction can name an event or a push.
        if not parsed.message_id or not parsed.observations or disowning.is_disowned(parsed.message_id):
            return False
        is_shared = len(disowning.different_mails(parsed.message_id)) > 1
        disowning.disown(parsed.exact_id if is_shared else parsed.message_id, HiddenMail.WHO, reason)
        return True
    items = list(items_in(source, parsed))
    for item in items:
        redaction.hide(item, parsed.message_id or item.get_absolute_url(), HiddenMail.WHO, reason)
    for thread in Thread.objects.filter(id__in={item.thread_id for item in items if isinstance(item, Comment)}):
        if _is_known_only_from_hidden_mail(thread):
            redaction.hide(thread, parsed.message_id or thread.get_absolute_url(), HiddenMail.WHO, reason)
    return bool(items)


def _disown_held(parsed: Parsed, reason: str) -> bool:
    """It has no item to redact, and must not appear when its origin is published."""
    defaults = {"who": HiddenMail.WHO, "reason": reason}
    return (
        bool(parsed.message_id)
        and DisownedMail.objects.get_or_create(message_id=parsed.message_id, defaults=defaults)[1]
    )


def _is_known_only_from_hidden_mail(thread: Thread) -> bool:
    """Then its title would give that mail's subject away."""
    told = ItemSource.objects.filter(repository=thread.repository_id, number=thread.number)
    hidden = Withheld.objects.filter(redacted=True, source__form="mail").values("source_id")
    return not told.exclude(source_id__in=hidden).exists()


def _times_in(parsed: Parsed) -> list[object]:
    return [seen.when.at if seen.when else None for seen in parsed.observations]
