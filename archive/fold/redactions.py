"""Recognises the copies of a redacted item, including copies that arrive later in another form."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from archive.fold.copies import DELIVERY_SLACK, Copy
from archive.fold.keys import DESCRIPTION
from archive.parsers.diffs import last_line
from archive.parsers.mail.subjects import without_reply_prefix
from archive.parsers.observations import (
    AttachmentSeen,
    CommentSeen,
    CommitSeen,
    EventSeen,
    Fidelity,
    MailSeen,
    ThreadSeen,
)
from archive.parsers.wording import opening_of, short_digest


@dataclass(frozen=True, slots=True)
class RedactionRule:
    kind: str
    repo: str
    number: int | None
    # The keys of the copies known when the item was redacted; for a commit, its hash.
    keys: frozenset[str]
    # Digests of their author and first words, to catch a copy that has another key or none.
    fingerprints: frozenset[str]
    # What those copies had that tells an item from another with the same words: an id, a mail's date.
    proofs: frozenset[str]
    purged: bool = False
    # The mails that hold nothing but this item. Keys and fingerprints can change when a parser does; these cannot.
    sources: frozenset[int] = frozenset()
    redaction_id: int | None = None

    def names(self, copy: Copy[Any]) -> bool:
        seen = copy.seen
        if self.kind == "mail":
            return isinstance(seen, MailSeen) and copy.key in self.keys
        if copy.repo.lower() != self.repo:
            return False
        if self.kind == "commit":
            return isinstance(seen, CommitSeen) and any(_same_commit(copy, key) for key in self.keys)
        if self.kind == "thread":
            return (
                isinstance(seen, ThreadSeen | CommentSeen | EventSeen | AttachmentSeen) and seen.number == self.number
            )
        if isinstance(seen, AttachmentSeen):
            return seen.number == self.number and not self.keys.isdisjoint((copy.key, seen.anchor or DESCRIPTION))
        return isinstance(seen, CommentSeen) and seen.number == self.number and copy.key in self.keys

    def resembles(self, copy: Copy[Any]) -> bool:
        seen = copy.seen
        in_thread = isinstance(seen, CommentSeen) and (copy.repo.lower(), seen.number) == (
            self.repo,
            self.number,
        )
        if not (in_thread if self.kind == "comment" else self.kind == "mail" and isinstance(seen, MailSeen)):
            return False
        if self.proofs & proofs_of(copy):
            return False
        # After a purge no copy is left for an edited one to join, so its time and place have to give it away.
        return fingerprints_of(copy) <= self.fingerprints or (self.purged and bool(traces_of(copy) & self.fingerprints))

    def covers(self, copies: Sequence[Copy[Any]]) -> bool:
        """Whether the item folded from `copies` is the redacted one."""
        if any(copy.source in self.sources and _is_own_text(copy) for copy in copies):
            return True
        if self.kind == "mail" and any(map(self.names, copies)):
            # Another mail may have the same Message-ID. But a backup of version 1 does not say which was meant.
            unsure = "date" in self.proofs and "id" in self.proofs and not (self.sources or self.purged)
            return unsure or any(fingerprints_of(copy) & self.fingerprints for copy in copies)
        return any(map(self.names, copies)) or all(map(self.resembles, copies))


class RedactionRules:
    """Finds the rules that could concern a copy without trying them all."""

    def __init__(self, redactions: Iterable[RedactionRule]) -> None:
        self._by_place: dict[tuple[str, int | None], list[RedactionRule]] = {}
        self._by_source: dict[int, list[RedactionRule]] = {}
        for rule in redactions:
            for source in rule.sources:
                self._by_source.setdefault(source, []).append(rule)
            self._by_place.setdefault((rule.repo, rule.number), []).append(rule)

    def __bool__(self) -> bool:
        return bool(self._by_place)

    def covering(self, copies: Sequence[Copy[Any]]) -> list[RedactionRule]:
        seen = copies[0].seen
        place = ("", None) if isinstance(seen, MailSeen) else (copies[0].repo.lower(), getattr(seen, "number", None))
        by_source = (rule for copy in copies for rule in self._by_source.get(copy.source, ()))
        own = [rule for rule in dict.fromkeys((*self._by_place.get(place, ()), *by_source)) if rule.covers(copies)]
        return own + [rule for copy in copies for claim in copy.claims for rule in self.covering([claim])]


def sole_sources(copies: Iterable[Copy[Any]]) -> set[int]:
    """The mails that hold only this item, where it has no anchor from GitHub to be known by."""
    return {
        copy.source
        for copy in copies
        if copy.seen.fidelity is Fidelity.MAIL and (isinstance(copy.seen, MailSeen) or _has_no_anchor(copy))
    }


def _has_no_anchor(copy: Copy[Any]) -> bool:
    return copy.key.startswith("comment-") and not copy.seen.anchor


def _is_own_text(copy: Copy[Any]) -> bool:
    return isinstance(copy.seen, MailSeen) or (isinstance(copy.seen, CommentSeen) and not copy.seen.quoted)


def fingerprints_of(copy: Copy[Any]) -> set[str]:
    seen, author = copy.seen, (copy.seen.author or "").lower()
    if not isinstance(seen, MailSeen):
        return {short_digest(author, opening_of(seen.body))}
    # Pages obscure a sender after two letters. Without the subject, one "+1" would stand for them all.
    start = author[:2], opening_of(seen.body)
    return {short_digest(*start), short_digest(*start, without_reply_prefix(seen.subject).lower())}


def traces_of(copy: Copy[Any]) -> set[str]:
    """For a mail with no anchor and a backup, whose copies of a comment may differ in its author or in its words.

    Digests of when it was sent and on what line, with the words; and with the author, if it may have been edited.
    """
    seen = copy.seen
    if not isinstance(seen, CommentSeen) or not seen.when:
        return set()
    is_mail = seen.fidelity is Fidelity.MAIL and copy.loose
    if not is_mail and seen.fidelity is not Fidelity.BACKUP:
        return set()
    period = int((seen.sent or seen.when.at).timestamp() // DELIVERY_SLACK.total_seconds())
    marks = [opening_of(seen.body), *([f"by {seen.author.lower()}"] if is_mail or seen.was_edited else ())]
    periods = (period, period - 1) if is_mail else (period,)
    return {short_digest(one, seen.path, last_line(seen.hunk), mark) for one in periods for mark in marks}


def proofs_of(copy: Copy[Any]) -> set[str]:
    dated_mail = copy.seen.fidelity is Fidelity.MAIL and copy.seen.when is not None
    return {proof for proof, holds in (("id", not copy.loose), ("date", dated_mail)) if holds}


def _same_commit(copy: Copy[CommitSeen], key: str) -> bool:
    seen = copy.seen
    if copy.repo:
        return key.startswith(seen.sha) or seen.sha.startswith(key)
    revision, _, author = key.partition("/")
    return seen.sha == revision and (not author or seen.author in (None, author.partition("~")[0]))
