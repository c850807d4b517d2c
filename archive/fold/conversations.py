"""Threads ordinary mail: by `References`, and by subject only when that is safe."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from archive.fold.copies import NEVER
from archive.parsers.jira_names import ticket_in_subject
from archive.parsers.mail.subjects import topic_in, without_reply_prefix

SUBJECT_WINDOW = timedelta(days=30)
_SHORTEST_SAFE_SUBJECT = 12


@dataclass(frozen=True, slots=True)
class Posted:
    key: str
    message_id: str | None
    references: Sequence[str]
    subject: str
    at: datetime | None
    lists: Sequence[str]


def topic_of(subject: str) -> str:
    return topic_in(subject).text


def ticket_of(subject: str) -> str | None:
    """The Jira key of a ticket's mail."""
    return ticket_in_subject(without_reply_prefix(subject))


def is_orphan(mail: Posted) -> bool:
    """A reply that does not say what it replies to, under a subject that could tell."""
    topic, is_reply = topic_in(mail.subject)
    return is_reply and not mail.references and mail.at is not None and len(topic) >= _SHORTEST_SAFE_SUBJECT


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
    # Of several mails with one ID, a reply means the first with its subject.
    by_topic = {(mail.message_id, topic_of(mail.subject)): mail for mail in reversed(mails)}
    for mail in mails:
        topic = topic_of(mail.subject)
        for reference in mail.references:
            meant = by_topic.get((reference, topic)) or next(iter(holders.get(reference, ())), None)
            sets.join(mail.key, meant.key if meant else ("missing", reference))
        if ticket := ticket_of(mail.subject):
            sets.join(mail.key, ("ticket", ticket))
    _adopt_orphans(mails, sets)
    conversations: dict[Hashable, list[Posted]] = {}
    for mail in mails:
        conversations.setdefault(sets.root(mail.key), []).append(mail)
    return {_key(members, holders): members for members in conversations.values()}


def _adopt_orphans(mails: list[Posted], sets: "_DisjointSets") -> None:
    """An orphan joins the only conversation that had its subject, on its list, in the month before."""
    earlier: dict[tuple[str, str], list[Posted]] = {}
    for mail in mails:
        places = [earlier.setdefault((topic_of(mail.subject), address), []) for address in mail.lists or [""]]
        if is_orphan(mail) and mail.at:
            roots = {root for posted in places for root in _latest_roots(posted, mail.at - SUBJECT_WINDOW, sets)}
            if len(roots) == 1:
                sets.join(mail.key, roots.pop())
        for posted in places:
            posted.append(mail)


def _latest_roots(posted: list[Posted], since: datetime, sets: "_DisjointSets") -> list[Hashable]:
    """Up to two. Mails that the latest can stand for are dropped from `posted`, or each reply would read them all."""
    while len(posted) > 1 and sets.root(posted[-2].key) == sets.root(posted[-1].key):
        del posted[-2]
    return [sets.root(mail.key) for mail in posted[-2:] if mail.at and mail.at >= since]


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
