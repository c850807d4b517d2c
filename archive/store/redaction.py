"""Hides items, erases them, and brings hidden ones back."""

import re
from dataclasses import replace
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Q

from archive import addresses
from archive.addresses import Target
from archive.fold import keys
from archive.fold.comments import fold_comments
from archive.fold.copies import Copy, file_copy
from archive.fold.hiding import fingerprint_of, proofs_of
from archive.fold.mails import fold_mails
from archive.models import Comment, Commit, Mail, Outbox, Redaction, Sighting, Source, Thread, Withheld
from archive.models.fields import Among
from archive.originals import Form, Original
from archive.parsers import remnant
from archive.parsers.observations import CommentSeen, MailSeen, Observation, ThreadSeen
from archive.parsers.parse import parse
from archive.store import purging, sightings
from archive.store.derive import refold
from archive.store.locks import writing
from archive.store.rules import Rules, ban_of

_THREAD_ADDRESS = re.compile(r"(?:/[^/]+){3}/[0-9]+/?")
_SHORTEST_QUOTE, _LONGEST_QUOTE = 10, 50
_MOST_QUOTES = 30


def find(target: str) -> list[Target]:
    """The visible items that `target` names."""
    found, local = addresses.resolve(target), addresses.local_part(target)
    # A link to a comment or commit that we do not have must not take its whole thread away.
    if local and not _THREAD_ADDRESS.fullmatch(local):
        found = [item for item in found if not isinstance(item, Thread)]
    if not found:
        raise ValidationError(f"Nothing in the archive is named by {target}.")
    if is_mail_thread(target) and isinstance(found[0], Mail):
        return list(found[0].thread.mails.order_by("at", "id"))
    if not all(isinstance(item, Thread | Comment | Commit | Mail) for item in found):
        raise ValidationError(f"{target} names no comment, thread, commit or mail.")
    if len({getattr(item, "source_id", id(item)) for item in found}) > 1:
        choices = ", ".join(item.get_absolute_url() for item in found)
        raise ValidationError(f"{target} names several items. Give one of these: {choices}")
    return found


def is_mail_thread(target: str) -> bool:
    return (local := addresses.local_part(target)).startswith("/mail/") and "#" not in local


def existing(target: str) -> list[Redaction]:
    """The redactions that `target` names, as it was typed then or in any other form."""
    typed, local = target.strip().strip("<>"), _normal(addresses.local_part(target))
    return [
        redaction
        for redaction in Redaction.objects.all()
        if typed in (redaction.target.strip("<>"), *_short_names(redaction)) or (local and _is_at(redaction, local))
    ]


def hide(item: Target, target: str, who: str, reason: str = "") -> Redaction:
    with writing():
        redaction = Redaction(target=target.strip(), address=item.get_absolute_url(), who=who, reason=reason)
        _identify(redaction, item)
        redaction.save()
        refold(_sources_of(redaction))
    return redaction


def unhide(redaction: Redaction) -> None:
    if redaction.purged:
        raise ValidationError(f"{redaction.address} was purged: its text is erased and cannot be brought back.")
    with writing():
        redaction.delete()
        refold(Withheld.objects.filter(redacted=True).values_list("source_id", flat=True).distinct())


def purge(redaction: Redaction) -> list[Target]:
    """Erases a hidden item from the originals. Returns the other items that quote it.

    The caller then updates the index and calls `purging.wipe_free_space`.
    """
    with writing():
        redaction.purged = True
        redaction.save()
        rules = Rules.load()
        ban = ban_of(redaction, rules.aliases)
        withheld = set(Withheld.objects.filter(redacted=True).values_list("item", "source_id"))
        copies = [
            copy
            for source, parsed in sightings.parse_sources({source for _, source in withheld})
            for seen in parsed.observations
            if ban.covers([copy := file_copy(seen, source, rules.aliases)])
        ]
        sources = {copy.source for copy in copies}
        purging.erase(sources, rules)
        Outbox.objects.create(kind=Outbox.Kind.EVERYTHING)
    return _quoting([getattr(copy.seen, name, "") for copy in copies for name in ("body", "message", "subject")])


def publishable(source: Source) -> Original | None:
    """What may be passed on of an original that holds a redacted item."""
    rules, original = Rules.load(), source.original()
    kept: list[Observation] = [
        seen
        for seen in parse(original).observations
        if not rules.bans.covering([file_copy(seen, source.id, rules.aliases)])
    ]
    return replace(original, form=Form.REMNANT, data=remnant.dump(kept)) if kept else None


def _identify(redaction: Redaction, item: Target) -> None:
    if isinstance(item, Commit):
        redaction.kind, redaction.keys = Redaction.Kind.COMMIT, [item.key]
        redaction.repo = item.repository.name if item.repository else ""
        return
    if isinstance(item, Thread | Comment):
        thread = item if isinstance(item, Thread) else item.thread
        redaction.kind, redaction.repo, redaction.number = (
            Redaction.Kind.THREAD,
            thread.repository.name,
            thread.number,
        )
    if isinstance(item, Comment | Mail):
        copies = _copies_of(item)
        redaction.kind = Redaction.Kind.COMMENT if isinstance(item, Comment) else Redaction.Kind.MAIL
        redaction.keys = sorted({copy.key for copy in copies})
        redaction.fingerprints = sorted(set(map(fingerprint_of, copies)))
        redaction.proofs = sorted(set().union(*map(proofs_of, copies)))


def _copies_of(item: Comment | Mail) -> list[Copy[Any]]:
    aliases = Rules.load().aliases
    ((source, parsed),) = sightings.parse_sources([item.source_id])
    own = [file_copy(seen, source, aliases) for seen in parsed.observations if not isinstance(seen, ThreadSeen)]
    copies = list(sightings.stored_copies(sightings.circle_around(own), set(), aliases))
    kind, fold = (CommentSeen, fold_comments) if isinstance(item, Comment) else (MailSeen, fold_mails)
    folded = fold(copy for copy in copies if isinstance(copy.seen, kind))
    return next(found.copies for found in folded if (found.key, found.copies[0].item) == (item.key, item.item))


def _sources_of(redaction: Redaction) -> set[int]:
    repo = addresses.current_name(redaction.repo)
    if redaction.kind == Redaction.Kind.THREAD:
        rows = Sighting.objects.filter(repository=keys.repository_id(repo), number=redaction.number)
    elif redaction.kind == Redaction.Kind.COMMIT:
        rows = Sighting.objects.filter(item=keys.commit_family_id(repo, redaction.keys[0].partition("/")[0]))
    elif redaction.number is not None:
        rows = Sighting.objects.filter(
            Among("item", (keys.comment_id(repo, redaction.number, k) for k in redaction.keys))
        )
    else:
        rows = Sighting.objects.filter(Among("item", map(keys.mail_id, redaction.keys)))
    return set(rows.values_list("source_id", flat=True))


def _normal(address: str) -> str:
    """The same for a thread's address under any of its kinds and its repository's names."""
    parts = address.split("/")
    if len(parts) > 4 and parts[1] not in ("mail", "svn"):
        parts[1:4] = (
            addresses.current_name(f"{parts[1]}/{parts[2]}").lower(),
            "commit" if parts[3] == "commit" else "",
        )
    return "/".join(parts)


def _short_names(redaction: Redaction) -> list[str]:
    repos = (redaction.repo, redaction.repo.partition("/")[2])
    if redaction.kind == Redaction.Kind.THREAD:
        return [f"{repo}#{redaction.number}" for repo in repos]
    if redaction.kind == Redaction.Kind.COMMIT:
        return [redaction.keys[0][:length] for length in range(keys.SHORT_SHA, 41)]
    return list(redaction.keys) if redaction.kind == Redaction.Kind.MAIL else []


def _is_at(redaction: Redaction, local: str) -> bool:
    stored = _normal(redaction.address)
    if redaction.kind == Redaction.Kind.COMMIT and len(local.rpartition("/")[2]) >= keys.SHORT_SHA:
        return stored.startswith(local) or local.startswith(stored)
    return local in (stored, stored.partition("#mail-")[0])


def _quoting(texts: list[str]) -> list[Target]:
    """Mail programs wrap a quotation anew, so the start of each line is looked for."""
    lines = (line.strip() for text in texts for line in text.split("\n") if not line.startswith(">"))
    starts = {line[:_LONGEST_QUOTE] for line in lines if len(line) >= _SHORTEST_QUOTE}
    longest = sorted(starts, key=lambda start: (-len(start), start))[:_MOST_QUOTES]
    found: list[Target] = []
    for model, field in ((Comment, "body"), (Mail, "body"), (Mail, "subject"), (Commit, "message"), (Thread, "title")):
        quoted = Q(*((f"{field}__contains", start) for start in longest), _connector=Q.OR)
        found += model.objects.filter(quoted).order_by("at")[: addresses.MOST_CANDIDATES] if starts else []
    return found
