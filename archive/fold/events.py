"""A thread's history from all the copies of its events, and the state that follows from it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial

from archive.fold.copies import (
    DELIVERY_SLACK,
    LONG_AGO,
    NEVER,
    Copy,
    account_of,
    earliest,
    gap,
    near_in_time,
    vagueness,
    with_mail_anchors,
)
from archive.fold.deletions import Listings, latest_listings
from archive.parsers.github_names import is_named
from archive.parsers.observations import Account, EventKind, EventSeen, Fidelity, Moment, Size
from archive.parsers.wording import short_digest

EventCopy = Copy[EventSeen]

_OPENINGS = (EventKind.OPENED, EventKind.REOPENED)
_STATE_CHANGES = (*_OPENINGS, EventKind.CLOSED, EventKind.MERGED)
_VERDICTS = (EventKind.APPROVED, EventKind.CHANGES_REQUESTED, EventKind.DISMISSED)
_ORDER = list(EventKind)


@dataclass(slots=True)
class FoldedEvent:
    key: str
    copies: list[EventCopy]
    kind: EventKind
    actor: str | None
    when: Moment | None
    detail: str

    @property
    def known_as(self) -> list[str]:
        """The key that it had when its first copy came, then its own, then GitHub's anchors. Empty if those are one."""
        first = min(self.copies, key=lambda copy: copy.source).seen
        alike = [copy.seen for copy in self.copies if _is_githubs(copy.seen) == _is_githubs(first)]
        first_key = self.key if len(alike) == len(self.copies) else _key(self.kind, alike)
        seens = [copy.seen for copy in sorted(self.copies, key=lambda copy: copy.source)]
        # A dismissed review had another key while its verdict stood.
        as_told = [_key(seen.kind, [seen]) for seen in seens] if self.kind is EventKind.DISMISSED else []
        anchors = sorted(filter(None, (seen.anchor or seen.review for seen in seens)))
        return with_mail_anchors([*as_told, first_key, self.key, *anchors], self.copies)


@dataclass(slots=True)
class History:
    events: list[FoldedEvent]
    author: str | None
    state: str
    created: Moment | None
    # When it was merged, or closed for the last time.
    ended: Moment | None = None
    # A pull request's commits, as the latest backup lists them.
    commits: tuple[str, ...] = ()
    listings: Listings = field(default_factory=dict)
    account: Account | None = None
    state_reason: str = ""
    # As the latest backup has them.
    milestone: str | None = None
    draft: bool | None = None
    size: Size | None = None


def fold_history(copies: Iterable[EventCopy]) -> History:
    copies = _without_false_merges(list(copies))
    first_opening = min((c.seen.when.at for c in copies if c.seen.when and c.seen.kind in _OPENINGS), default=NEVER)
    chronology = partial(_chronology, first_opening)
    copies.sort(key=chronology)
    groups: list[list[EventCopy]] = []
    # The most trustworthy times lay the history out; vaguer copies then look for their place in it.
    for tier in sorted({vagueness(copy.seen) for copy in copies}):
        firmer = groups.copy()
        unmatched = [c for c in copies if vagueness(c.seen) == tier and not _join(c, firmer)]
        groups += _without_repeats(unmatched)
    events = _label(sorted(groups, key=lambda group: (_time_of(group), chronology(group[0])[1:])))
    openers = [copy.seen.opener for copy in copies if copy.seen.opener]
    opening = next((event for event in events if event.kind is EventKind.OPENED), None)
    author = (opening.actor if opening else None) or (openers[0] if openers else None)
    reports = [copy.seen for copy in copies if copy.seen.observed and copy.seen.state]
    reports.sort(key=lambda seen: (seen.observed, seen.state, seen.commits, seen.state_reason), reverse=True)
    state, ended = _state(events, reports[0] if reports else None)
    commits = next((seen.commits for seen in reports if _is_backup(seen)), ())
    created, account = opening.when if opening else None, account_of(author, reports)
    # A later close may have had another reason.
    is_current = (
        state == "closed" and reports and not (ended and ended.at - DELIVERY_SLACK > (reports[0].observed or NEVER))
    )
    reason = reports[0].state_reason if is_current else ""
    history = History(events, author, state, created, ended, commits, latest_listings(reports), account, reason)
    if backups := sorted(filter(_is_backup, reports), key=_fullness, reverse=True):
        history.milestone = backups[0].milestone
        # Some options of a backup leave these out.
        history.draft = next((seen.draft for seen in backups if seen.draft is not None), None)
        history.size = next((seen.size for seen in backups if seen.size), None)
    return history


def _fullness(seen: EventSeen) -> tuple[object, ...]:
    """Of two backups with one time, the one that says more counts. Earlier versions stored less."""
    return seen.observed, seen.milestone or "", bool(seen.draft), seen.size or ()


def _without_false_merges(copies: list[EventCopy]) -> list[EventCopy]:
    """A merge is final. So a mail that tells of one is wrong if a later backup has none."""
    unmerged = max((c.seen.observed for c in copies if c.seen.unmerged and c.seen.observed), default=LONG_AGO)

    def is_false(seen: EventSeen) -> bool:
        is_mailed = seen.kind is EventKind.MERGED and seen.fidelity is Fidelity.MAIL
        return is_mailed and seen.known_at is not None and seen.known_at.at < unmerged

    return [copy for copy in copies if not is_false(copy.seen)]


def _is_backup(seen: EventSeen) -> bool:
    return seen.fidelity is Fidelity.BACKUP


def _is_githubs(seen: EventSeen) -> bool:
    return _is_backup(seen) or seen.notification


def _chronology(first_opening: datetime, copy: EventCopy) -> tuple[object, ...]:
    seen = copy.seen
    at = seen.when.at if seen.when else NEVER
    # A script closes and reopens within one second, and the mail calls a reopening an opening.
    again = seen.kind is EventKind.OPENED and at < NEVER and at - first_opening > DELIVERY_SLACK
    return (
        at,
        _ORDER.index(EventKind.REOPENED if again else seen.kind),
        seen.anchor or "",
        # The latest backup has an account's latest name.
        -seen.observed.timestamp() if seen.observed else 0,
        seen.actor is None,
        seen.actor or "",
        seen.detail,
        seen.opener or "",
    )


def _alike(one: EventSeen, other: EventSeen) -> bool:
    if one.anchor and other.anchor:
        return one.anchor == other.anchor and (one.kind is other.kind or _is_one_review(one, other))
    if one.kind is other.kind and one.kind in _STATE_CHANGES and (_is_backup(one) or _is_backup(other)):
        return True  # The account may have been renamed or deleted since, and a hash may be short.
    if one.kind in _OPENINGS and other.kind in _OPENINGS:
        # Mail names the author for a reopening, and a page the person who did it.
        return one.kind is not other.kind or _agree(one.actor, other.actor)
    if one.kind is not other.kind:
        return False
    return one.kind is EventKind.MERGED or (_agree(one.actor, other.actor) and _agree(one.detail, other.detail))


def _is_one_review(one: EventSeen, other: EventSeen) -> bool:
    """Before it was dismissed, and after."""
    return one.kind in _VERDICTS and other.kind in _VERDICTS and EventKind.DISMISSED in (one.kind, other.kind)


def _agree(one: str | None, other: str | None) -> bool:
    return not one or not other or one.lower() == other.lower()


def _join(copy: EventCopy, groups: list[list[EventCopy]]) -> bool:
    seen = copy.seen
    matches = [group for group in groups if _alike(seen, group[0].seen) and _may_be_at_once(seen, group[0].seen)]
    if seen.kind is EventKind.REOPENED and matches and matches[0] is groups[0]:
        matches = [group for group in matches if group is not groups[0] or group[0].seen.kind is seen.kind]
    if matches:
        min(matches, key=lambda group: gap(seen, group[0].seen) or timedelta()).append(copy)
    return bool(matches)


def _may_be_at_once(one: EventSeen, other: EventSeen) -> bool:
    """There is only one merge, so a backup's is the one, whatever the date."""
    is_the_merge = other.kind is EventKind.MERGED and _is_backup(other)
    return is_the_merge or bool(one.anchor and other.anchor) or near_in_time(one, other)


def _without_repeats(copies: list[EventCopy]) -> list[list[EventCopy]]:
    """One close may be mailed twice. But close, reopen, close within a minute is how people rerun CI."""
    groups: list[list[EventCopy]] = []
    last_change: list[EventCopy] | None = None
    others: dict[tuple[object, ...], list[EventCopy]] = {}
    for copy in copies:
        seen = copy.seen
        changes_state = seen.kind in _STATE_CHANGES
        slot = (seen.anchor,) if seen.anchor else (seen.kind, seen.actor, seen.detail)
        last = last_change if changes_state else others.get(slot)
        if last and _alike(seen, last[-1].seen) and (gap(seen, last[-1].seen) or timedelta()) <= DELIVERY_SLACK:
            last.append(copy)
            continue
        groups.append([copy])
        if changes_state:
            last_change = groups[-1]
        else:
            others[slot] = groups[-1]
    return groups


def _label(groups: list[list[EventCopy]]) -> list[FoldedEvent]:
    """Tells reopenings from openings, which the mail does not, and keeps one opening and one merge."""
    events: dict[str, FoldedEvent] = {}
    was_closed = False
    for group in groups:
        seens = [copy.seen for copy in group]
        kind, when = seens[0].kind, earliest(seens)
        says_reopened = any(seen.kind is EventKind.REOPENED for seen in seens)
        if kind is EventKind.OPENED and (says_reopened or (was_closed and when)):
            kind = EventKind.REOPENED
        if any(seen.kind is EventKind.DISMISSED for seen in seens):
            kind = EventKind.DISMISSED
        was_closed = was_closed or kind is EventKind.CLOSED
        actor, detail = _actor(kind, seens), _detail(seens)
        # A copy from GitHub that comes after Apache's mail must not change the key, which is in links and feeds.
        key = _key(kind, [seen for seen in seens if not _is_githubs(seen)] or seens)
        if key in events:
            events[key].copies += group
        else:
            events[key] = FoldedEvent(key, group, kind, actor, when, detail)
    return list(events.values())


def _actor(kind: EventKind, seens: list[EventSeen]) -> str | None:
    actors = [seen.actor for seen in seens if seen.actor and seen.kind is kind]
    return next(filter(is_named, actors), actors[0] if actors else None)


def _detail(seens: list[EventSeen]) -> str:
    return max((seen.detail for seen in seens), key=lambda text: (len(text), text))


def _key(kind: EventKind, seens: list[EventSeen]) -> str:
    if kind in (EventKind.OPENED, EventKind.MERGED):
        return str(kind)
    if kind is EventKind.LINKED:  # Every notification that is relayed tells of it again.
        return f"{kind}-{short_digest(_detail(seens).lower())[:8]}"
    when, anchor = earliest(seens), min(filter(None, (seen.anchor for seen in seens)), default=None)
    parts = (when and int(when.at.timestamp()), _actor(kind, seens), _detail(seens))
    return f"{kind}-{(short_digest(anchor) if anchor else short_digest(*parts))[:8]}"


def _time_of(group: list[EventCopy]) -> datetime:
    when = earliest(copy.seen for copy in group)
    return when.at if when else LONG_AGO if group[0].seen.kind is EventKind.OPENED else NEVER


def _state(events: list[FoldedEvent], report: EventSeen | None) -> tuple[str, Moment | None]:
    """The last known state and when it ended: merged beats all, then the last close or reopening.

    Some backups have no events. The state that one reports counts unless something happened after it.
    """
    if merge := next((event for event in events if event.kind is EventKind.MERGED), None):
        return "merged", merge.when
    changes = [event for event in events if event.kind in (EventKind.CLOSED, EventKind.REOPENED)]
    last = ([event for event in changes if event.when] or changes)[-1] if changes else None
    if report and report.state and report.observed and not (last and last.when and last.when.at > report.observed):
        closes = [event.when for event in changes if event.kind is EventKind.CLOSED and event.when]
        return report.state, closes[-1] if closes and report.state == "closed" else None
    if last:
        return ("closed", last.when) if last.kind is EventKind.CLOSED else ("open", None)
    return "open" if any(event.kind is EventKind.OPENED for event in events) else "unknown", None
