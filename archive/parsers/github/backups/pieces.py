"""What one stored piece of a backup says."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

import msgspec

from archive.originals import UnreadableError
from archive.parsers import text
from archive.parsers.charsets import storable
from archive.parsers.dates import from_epoch
from archive.parsers.github.backups.layouts import REVIEW
from archive.parsers.github.backups.objects import Comment, Commit, Event, Minimized, Piece, Thread, User
from archive.parsers.github_names import LOGIN, SHA, Place, is_named, place_on_any_server, server_of
from archive.parsers.observations import (
    Account,
    CommentKind,
    CommentSeen,
    CommitSeen,
    EventKind,
    EventSeen,
    Fidelity,
    Moment,
    Observation,
    Size,
    ThreadSeen,
)

_EVENTS = {
    "closed": EventKind.CLOSED,
    "reopened": EventKind.REOPENED,
    "merged": EventKind.MERGED,
    "labeled": EventKind.LABELED,
    "unlabeled": EventKind.UNLABELED,
    "renamed": EventKind.RENAMED,
    "head_ref_force_pushed": EventKind.FORCE_PUSHED,
    "transferred": EventKind.TRANSFERRED,
}
_VERDICTS = {
    "approved": EventKind.APPROVED,
    "changes_requested": EventKind.CHANGES_REQUESTED,
    "dismissed": EventKind.DISMISSED,
}
# GitHub stamps what is one act, such as a merge and its close, up to a few seconds apart.
_AT_ONCE = timedelta(seconds=10)
_LONGEST_REASON = 40
_decoder = msgspec.json.Decoder(Piece)


def parse(data: bytes) -> list[Observation]:
    try:
        piece = _decoder.decode(data)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise UnreadableError("a stored piece of a backup is damaged") from error
    if not (place := place_on_any_server(piece.url)):
        raise UnreadableError("a stored piece of a backup names no thread")
    heading = ThreadSeen(number=place.number, kind=place.kind, server=server_of(piece.url))
    found: list[Observation] = [heading]
    if thread := piece.thread:
        heading.title = _line(thread.title) or None
        # On a company's own server, a repository that is not private may still be only for its staff.
        heading.public = None if piece.private is None or (heading.server and not piece.private) else not piece.private
        if thread.labels is not None:
            heading.labels = tuple(sorted({_line(label.name) for label in thread.labels if label} - {""}))
        found += _of_thread(thread, piece, place.number)
        times = (thread.updated_at, thread.closed_at, thread.created_at, *(event.created_at for event in piece.events))
        observed = max(filter(None, map(_moment, times)), default=None)
        for seen in found:
            seen.observed = observed and observed.at
    if piece.comment:
        found.append(_comment(piece.comment, place))
    if piece.commit:
        found += _commit(piece.commit, place.number)
    for seen in found:
        seen.repo, seen.fidelity = place.repo, Fidelity.BACKUP
    return found


def _of_thread(thread: Thread, piece: Piece, number: int) -> Iterator[Observation]:
    opener, account, opened = _login(thread.user), _account(thread.user), _moment(thread.created_at)
    yield EventSeen(
        number=number,
        kind=EventKind.OPENED,
        actor=opener,
        account=account,
        opener=opener,
        when=opened,
        state=thread.state if thread.state in ("open", "closed") else None,
        state_reason=_state_reason(thread, piece.events),
        commits=tuple(filter(_sha, piece.hashes)),
        listed=tuple((start, tuple(ids)) for start, ids in piece.listed.items()),
        milestone=_line(thread.milestone.title) or None if thread.milestone else None,
        draft=thread.draft,
        size=_size(thread),
        unmerged=thread.state == "open" or bool(thread.state and thread.base and not thread.merged_at),
    )
    # Even if it is empty, as its author may have erased what an earlier copy has.
    yield CommentSeen(
        number=number,
        kind=CommentKind.DESCRIPTION,
        author=opener or "",
        account=account,
        body=_text(thread.body),
        when=opened,
    )
    for event in _with_ending(thread, piece.events):
        if event.event == "reviewed":
            yield from _review(event, number)
        elif event.event in _EVENTS:
            yield from _event(event, number, thread.html_url)


def _size(thread: Thread) -> Size | None:
    if thread.additions is None or thread.deletions is None or thread.changed_files is None:
        return None
    return Size(thread.additions, thread.deletions, thread.changed_files)


def _state_reason(thread: Thread, events: list[Event]) -> str:
    """The thread that stays has the event `marked_as_duplicate` too, but is not closed with it."""
    marked = (event.created_at for event in events if event.event == "marked_as_duplicate")
    if thread.closed_at and any(at and abs(at - thread.closed_at) <= _AT_ONCE for at in marked):
        return "duplicate"
    return thread.state_reason if thread.state_reason in ("duplicate", "not_planned") else ""


def _with_ending(thread: Thread, events: list[Event]) -> list[Event]:
    """A backup may have no events, or lack the last. And a merge is one event here, where GitHub adds a close."""
    merged_at = thread.merged_at or (thread.pull_request and thread.pull_request.merged_at)
    if merged_at:
        events = [event for event in events if not _is_close_at(event, merged_at)]
        if not any(event.event == "merged" for event in events):
            sha = thread.merge_commit_sha
            events.append(Event(event="merged", actor=thread.merged_by, created_at=merged_at, commit_id=sha))
    elif thread.state == "closed" and not any(_is_close_at(event, thread.closed_at) for event in events):
        events = [*events, Event(event="closed", actor=thread.closed_by, created_at=thread.closed_at)]
    return events


def _is_close_at(event: Event, at: datetime | None) -> bool:
    return event.event == "closed" and (not at or not event.created_at or abs(event.created_at - at) <= _AT_ONCE)


def _event(event: Event, number: int, url: str) -> Iterator[Observation]:
    kind, when, sha = _EVENTS[event.event], _moment(event.created_at), _sha(event.commit_id)
    rename = f"{event.rename.old or ''} → {event.rename.to or ''}" if event.rename else ""
    yield EventSeen(
        number=number,
        kind=kind,
        actor=_login(event.actor),
        account=_account(event.actor),
        when=when,
        detail=sha or _line(event.label.name if event.label else rename),
        anchor=f"event-{event.id}" if event.id else None,
    )
    # A commit of another repository can close a thread too.
    repo = "/".join(url.split("/")[3:5]).lower()
    is_ours = not event.commit_url or f"/{repo}/" in event.commit_url.lower()
    if sha and is_ours and kind in (EventKind.MERGED, EventKind.CLOSED):
        yield CommitSeen(sha=sha, partial=True, merged=number, when=when)


def _review(review: Event, number: int) -> Iterator[Observation]:
    author, account, when = _login(review.user), _account(review.user), _moment(review.submitted_at)
    anchor = f"{REVIEW}{review.id}" if review.id else None
    if verdict := _VERDICTS.get((review.state or "").lower()):
        yield EventSeen(number=number, kind=verdict, actor=author, account=account, when=when, anchor=anchor)
    if body := _text(review.body):
        yield CommentSeen(
            number=number,
            kind=CommentKind.SUMMARY,
            author=author or "",
            account=account,
            body=body,
            when=when,
            anchor=anchor,
            has_verdict=bool(verdict and anchor),
        )


def _comment(comment: Comment, thread: Place) -> CommentSeen:
    link = place_on_any_server(comment.html_url or "")
    anchor = link.anchor if link else None
    is_review = bool(comment.path) or (anchor or "").startswith("discussion_r")
    # Sending a review updates its comments, so without its time an edit cannot be told.
    is_in_review = comment.pull_request_review_id is not None
    written = comment.submitted_at and comment.submitted_at + _AT_ONCE if is_in_review else comment.created_at
    observed = _moment(comment.updated_at or comment.created_at)
    seen = CommentSeen(
        number=thread.number,
        kind=CommentKind.REVIEW if is_review else CommentKind.COMMENT,
        author=_login(comment.user) or "",
        account=_account(comment.user),
        body=_text(comment.body),
        anchor=anchor,
        when=_moment(comment.created_at),
        observed=observed and observed.at,
        was_edited=bool(written and comment.updated_at and comment.updated_at > written),
        minimized=_reason(comment.minimized) if comment.minimized else None,
    )
    if is_review:
        seen.path, seen.hunk = _clean(comment.path) or None, _clean(comment.diff_hunk).strip("\n") or None
        if comment.subject_type == "file":  # GitHub gives it line 1.
            seen.hunk = None
        else:
            seen.line, seen.start_line = comment.original_line or comment.line, comment.original_start_line
        # Before there were reviews, a reply did not say what it answered.
        first = anchor if is_in_review else None
        seen.review_thread = f"discussion_r{comment.in_reply_to_id}" if comment.in_reply_to_id else first
        seen.review = f"{REVIEW}{comment.pull_request_review_id}" if is_in_review else None
        seen.sent = sent.at if (sent := _moment(comment.submitted_at)) else None
    return seen


def _reason(minimized: Minimized) -> str:
    """GitHub writes both `off-topic` and `OFF_TOPIC`."""
    return _line(minimized.reason).lower().replace("_", "-")[:_LONGEST_REASON]


def _commit(commit: Commit, number: int) -> Iterator[CommitSeen]:
    if sha := _sha(commit.sha):
        author = commit.author
        yield CommitSeen(
            sha=sha,
            author=_line(author.name)[:200] or None if author else None,
            authored=_moment(author.date) if author else None,
            message=_text(commit.message),
            proposed_in=number,
        )


def _login(user: User | None) -> str | None:
    return user.login if user and user.login and re.fullmatch(LOGIN, user.login) else None


def _account(user: User | None) -> Account | None:
    if not user or not is_named(_login(user)):
        return None
    number = user.id if isinstance(user.id, int) and 0 < user.id < 2**63 else None
    return Account(number, user.type == "Bot") if number or user.type else None


def _sha(value: str | None) -> str:
    return value if value and re.fullmatch(SHA, value) else ""


def _moment(at: datetime | None) -> Moment | None:
    """None for a year in which nothing can have happened."""
    known = from_epoch((at - datetime(1970, 1, 1, tzinfo=UTC)).total_seconds()) if at and at.year < 3000 else None
    return Moment(known) if known else None


def _clean(value: str | None) -> str:
    return storable(value or "").replace("\r\n", "\n").replace("\r", "\n")


def _text(value: str | None) -> str:
    return text.trimmed(_clean(value))


def _line(value: str | None) -> str:
    return " ".join(_clean(value).split())
