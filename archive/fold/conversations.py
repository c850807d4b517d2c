"""Threads ordinary mail: by `References`, and by subject only when that is safe."""

import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from archive.fold.copies import NEVER
from archive.parsers.subjects import without_reply_prefix

SUBJECT_WINDOW = timedelta(days=30)
_SHORTEST_SAFE_SUBJECT = 12
_TICKET = re.compile(r"\[jira\] (?:\[[\w ]{1,20}\]|[\w ]{1,20}:) \(([A-Z][A-Z0-9_]{0,30}-[0-9]{1,9})\)", re.I)


@dataclass(frozen=True, slots=True)
class Posted:
    key: str
    message_id: str | None
    references: Sequence[str]
    subject: str
    at: datetime | None
    lists: Sequence[str]


def topic_of(subject: str) -> str:
    return without_reply_prefix(subject).lower()


def ticket_of(subject: str) -> str | None:
    """The Jira key of a ticket's mail."""
    found = _TICKET.match(without_reply_prefix(subject))
    return found[1].upper() if found else None


def is_orphan(mail: Posted) -> bool:
    """A reply that does not say what it replies to, under a subject that could tell."""
    topic = topic_of(mail.subject)
    replies = len(topic) < len(mail.subject) and not mail.subject.lower().startswith("fw")
    return replies and not mail.references and mail.at is not None and len(topic) >= _SHORTEST_SAFE_SUBJECT


def names_in(mail: Posted) -> set[str]:
    """The names that can tie this mail to another."""
    return {*mail.references, *filter(None, (mail.message_id, ticket_of(mail.subject)))}


def thread_mails(mails: Iterable[Posted]) -> dict[str, list[Posted]]:
    """Each conversation in order, under its key: the ID of the mail that began it."""
    mails = sorted(mails, key=lambda mail: (mail.at or NEVER, bool(mail.references), mail.key))
    sets = _DisjointSets()
    holders: dict[str, list[Posted]] = {}
    for mail in mails:
        if mail.message_id:
            holders.setdefault(mail.message_id, []).append(mail)
    for mail in mails:
        for reference in mail.references:
            sets.join(mail.key, _meant(reference, holders.get(reference, []), mail))
        if ticket := ticket_of(mail.subject):
            sets.join(mail.key, ("ticket", ticket))
    _adopt_orphans(mails, sets)
    conversations: dict[Hashable, list[Posted]] = {}
    for mail in mails:
        conversations.setdefault(sets.root(mail.key), []).append(mail)
    return {_key(members, holders): members for members in conversations.values()}


def _meant(reference: str, holders: list[Posted], reply: Posted) -> Hashable:
    """Of several mails with one ID, a reply means the one with its subject."""
    if not holders:
        return "missing", reference
    same = (holder for holder in holders if topic_of(holder.subject) == topic_of(reply.subject))
    return next(same, holders[0]).key


def _adopt_orphans(mails: list[Posted], sets: "_DisjointSets") -> None:
    """An orphan joins the only conversation that had its subject, on its list, in the month before."""
    earlier: dict[str, list[Posted]] = {}
    for mail in mails:
        recent = earlier.setdefault(topic_of(mail.subject), [])
        if is_orphan(mail) and mail.at:
            recent[:] = [other for other in recent if other.at and mail.at - other.at <= SUBJECT_WINDOW]
            roots = {
                sets.root(other.key)
                for other in recent
                if set(other.lists) & set(mail.lists) or not (other.lists or mail.lists)
            }
            if len(roots) == 1:
                sets.join(mail.key, roots.pop())
        recent.append(mail)


def _key(members: list[Posted], holders: dict[str, list[Posted]]) -> str:
    first = members[0]
    root = first.references[0] if first.references else first.key
    # The root may be a mail that we do not have, and the key then holds when that mail arrives.
    return first.key if root in holders and holders[root][0] not in members else root


class _DisjointSets:
    def __init__(self) -> None:
        self._parents: dict[Hashable, Hashable] = {}

    def root(self, member: Hashable) -> Hashable:
        while (parent := self._parents.get(member, member)) != member:
            self._parents[member] = grandparent = self._parents.get(parent, parent)
            member = grandparent
        return member

    def join(self, one: Hashable, other: Hashable) -> None:
        self._parents[self.root(one)] = self.root(other)
