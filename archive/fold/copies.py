"""A copy is an observation, filed under the item it is about."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any, Generic, TypeVar

from archive.fold import keys
from archive.parsers.diffs import last_line
from archive.parsers.mail.subjects import without_reply_prefix
from archive.parsers.observations import (
    Account,
    AttachmentSeen,
    CommentKind,
    CommentSeen,
    CommitSeen,
    EventSeen,
    Fidelity,
    MailSeen,
    Moment,
    Observation,
    Precision,
    PushSeen,
    Seen,
    ThreadSeen,
)
from archive.parsers.wording import essence, opening_of, short_digest

S = TypeVar("S", bound=Seen)

NEVER = datetime.max.replace(tzinfo=UTC)
LONG_AGO = datetime.min.replace(tzinfo=UTC)
# A page's day is in the reader's zone, and Pony Mail's clock has been hours out.
PAGE_SLACK = timedelta(hours=38)
DELIVERY_SLACK = timedelta(minutes=10)
RELAY_SLACK = timedelta(hours=6)


@dataclass(slots=True)
class Copy(Generic[S]):
    seen: S
    source: int
    # The repository after aliases, or "".
    repo: str
    # Copies with one `item` are folded together.
    item: int
    key: str = ""
    # Copies that share a `text_hash` start with the same words. A `loose` one has no id of its own,
    # and may be a copy of any of them.
    text_hash: int | None = None
    loose: bool = False
    # Like `text_hash`, for a comment that may have been edited: its line of code, and its day.
    context_hashes: tuple[int, ...] = ()
    # See `MailSeen.claims`.
    claims: "tuple[Copy[Any], ...]" = ()
    _wording: str | None = field(default=None, repr=False)

    @property
    def hashes(self) -> tuple[int, ...]:
        return () if self.text_hash is None else (self.text_hash, *self.context_hashes)

    @property
    def wording(self) -> str:
        if self._wording is None:
            self._wording = essence(getattr(self.seen, "body", ""))
        return self._wording


def copy_of(seen: Observation, source: int, aliases: Mapping[str, str]) -> Copy[Any]:
    repo = aliases.get(seen.repo.lower(), seen.repo) if seen.repo else ""
    copy: Copy[Any] = Copy(seen, source, repo, item=0)
    match seen:
        case ThreadSeen():
            copy.item = keys.thread_id(repo, seen.number)
        case CommentSeen():
            copy.key = _comment_key(seen, copy)
            copy.item = keys.comment_id(repo, seen.number, copy.key)
            thread = keys.thread_id(repo, seen.number)
            copy.text_hash = keys.id_near(thread, thread, seen.author.lower(), opening_of(seen.body))
            copy.loose = seen.anchor is None and seen.kind is not CommentKind.DESCRIPTION
            copy.context_hashes = tuple(keys.id_near(thread, thread, context) for context in _contexts(seen))
        case AttachmentSeen():
            copy.key = keys.attachment_key(seen.url)
            copy.item = keys.comment_id(repo, seen.number, copy.key)
        case EventSeen():
            copy.item = keys.history_id(repo, seen.number)
        case CommitSeen():
            copy.item = keys.commit_family_id(repo, seen.sha)
        case PushSeen():
            copy.key = short_digest(seen.ref, seen.action, (seen.old or "")[:7], (seen.new or "")[:7])
            copy.item = keys.id_of("push", repo.lower(), copy.key)
        case MailSeen():
            topic = essence(without_reply_prefix(seen.subject))
            content = (seen.author, topic, copy.wording, _stamp(seen), seen.occurrence)
            copy.key = seen.message_id or f"{short_digest(*content)}@content.invalid"
            copy.item = keys.mail_id(copy.key)
            copy.text_hash = keys.id_of(topic, (seen.author or "")[:2].lower(), opening_of(seen.body))
            copy.loose = seen.message_id is None
            copy.claims = tuple(copy_of(claim, source, aliases) for claim in seen.claims)
    return copy


def _contexts(seen: CommentSeen) -> list[str]:
    if seen.path:
        return [f"{seen.path} {last_line(seen.hunk)}"]
    if not seen.when or seen.kind is CommentKind.DESCRIPTION:
        return []
    if seen.fidelity is Fidelity.MAIL and not seen.anchor:
        return sorted({str((seen.when.at - delay).date()) for delay in (timedelta(), DELIVERY_SLACK)})
    return [str(seen.when.at.date())] if seen.fidelity is Fidelity.BACKUP else []


def _comment_key(seen: CommentSeen, copy: Copy[CommentSeen]) -> str:
    if seen.kind is CommentKind.DESCRIPTION:
        return keys.DESCRIPTION
    if seen.anchor:
        return seen.anchor
    if seen.follows:
        # An edited first comment is sent again with other comments behind it.
        place = short_digest(seen.path, (seen.hunk or "").split()[:3])[:4]
        return f"{seen.follows}-{seen.position + 1}-{place}"
    return f"comment-{short_digest(seen.author.lower(), copy.wording, _stamp(seen), seen.occurrence)}"


def _stamp(seen: Seen) -> int | None:
    return int(seen.when.at.timestamp()) if seen.when else None


def grouped(copies: Iterable[Copy[S]], by: Callable[[Copy[S]], Any]) -> dict[Any, list[Copy[S]]]:
    groups: dict[Any, list[Copy[S]]] = {}
    for copy in copies:
        groups.setdefault(by(copy), []).append(copy)
    return groups


def slack(seen: Seen) -> timedelta:
    """How far this copy's time may be from that of another copy of the same item."""
    if seen.when and seen.when.precision is Precision.ABOUT:
        return RELAY_SLACK
    trusted = seen.fidelity in (Fidelity.BACKUP, Fidelity.MAIL, Fidelity.RENDERED)
    return DELIVERY_SLACK if trusted and seen.when and seen.when.precision is Precision.EXACT else PAGE_SLACK


def vagueness(seen: Seen) -> timedelta:
    """A backup has GitHub's own clock, so its times count before any other."""
    if seen.when is None:
        return timedelta.max
    return timedelta() if seen.fidelity is Fidelity.BACKUP else slack(seen)


def gap(one: Seen, other: Seen) -> timedelta | None:
    return abs(one.when.at - other.when.at) if one.when and other.when else None


def near_in_time(one: Seen, other: Seen) -> bool:
    between = gap(one, other)
    return between is None or between <= max(slack(one), slack(other))


def earliest(seens: Iterable[Seen]) -> Moment | None:
    """The first time given by the copies whose times are the most trustworthy."""
    dated = [(vagueness(seen), -seen.when.precision, seen.when) for seen in seens if seen.when]
    return min(dated)[2] if dated else None


def account_of(login: str | None, seens: Iterable[CommentSeen | EventSeen]) -> Account | None:
    """The account of an item's author. The only copy that has it may call them by another login, after a rename."""
    told = [
        (login == (seen.author if isinstance(seen, CommentSeen) else seen.actor), seen.account.id or 0, seen.account)
        for seen in seens
        if seen.account
    ]
    return max(told)[2] if told else None


def with_mail_anchors(names: list[str], copies: list[Copy[S]]) -> list[str]:
    """An item's names, and the anchors that Jira's mails of it have as ordinary mail. Empty if it has only one name.

    Its feed entry goes by the first, which is a mail's if that came before any other copy.
    """
    seens = [copy.seen for copy in sorted(copies, key=lambda copy: copy.source)]
    anchors = [f"mail-{keys.mail_id(seen.stands_for):016x}" for seen in seens if seen.stands_for]
    used = list(dict.fromkeys([*anchors, *names] if seens[0].stands_for else [*names, *anchors]))
    return used if len(used) > 1 else []


def lists_of(copies: Iterable[Copy[S]]) -> list[str]:
    return sorted({address for copy in copies for address in copy.seen.lists})


def first_name_used(copies: Iterable[Copy[S]]) -> str:
    """The repository as the earliest copy named it. Feed GUIDs use it, so an alias changes none."""
    seens = [copy.seen for copy in copies]
    # A backup and git give old items under the repository's name of today.
    return min(
        (seen.fidelity >= Fidelity.BACKUP, seen.when.at if seen.when else NEVER, seen.repo or "") for seen in seens
    )[2]
