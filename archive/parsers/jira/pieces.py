"""What one stored piece of an export of Jira says, and where it came from."""

from collections.abc import Iterator
from datetime import datetime

import msgspec

from archive.originals import UnreadableError
from archive.parsers import text
from archive.parsers.charsets import storable
from archive.parsers.dates import from_epoch
from archive.parsers.jira import relays
from archive.parsers.jira.changes import Change, events_in
from archive.parsers.jira.objects import Comment, Fields, Named, Piece, User
from archive.parsers.jira_names import place_of_key
from archive.parsers.mail.parsed_mail import ParsedMail
from archive.parsers.observations import (
    CommentKind,
    CommentSeen,
    EventKind,
    EventSeen,
    Fidelity,
    Moment,
    Observation,
    ThreadKind,
    ThreadSeen,
)
from archive.parsers.origins import OriginSeen, origins_of_export

_decoder = msgspec.json.Decoder(Piece)


def parse(data: bytes) -> tuple[list[Observation], tuple[OriginSeen, ...]]:
    try:
        piece = _decoder.decode(data)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise UnreadableError("a stored piece of an export of Jira is damaged") from error
    repo, number = place_of_key(piece.ticket)
    heading = ThreadSeen(number=number, kind=ThreadKind.TICKET)
    own: list[Observation] = [heading]
    relayed = _relayed(piece.comment) if piece.comment and piece.is_apaches else None
    if piece.fields:
        _describe(heading, piece.fields)
        own += _of_ticket(piece, piece.fields, number)
        for seen in own:
            seen.observed = _time(piece.fields.updated or piece.fields.created)
    elif piece.comment and relayed:
        when, detail = _moment(piece.comment.created), relays.thread_in(relayed)
        own.append(EventSeen(number=number, kind=EventKind.LINKED, actor=None, detail=detail, when=when))
    elif piece.comment and piece.comment.body:
        own.append(_comment(piece.comment, number))
    for seen in own:
        seen.repo, seen.fidelity = repo, Fidelity.BACKUP
    found = [*own, *(relayed or ())]
    return found, origins_of_export(found, piece.is_apaches, piece.is_restricted)


def is_by_github_bot(comment: Comment) -> bool:
    """By its account, which unlike its name nobody else can take. One that another has edited is theirs."""
    return all(user and user.name == "githubbot" for user in (comment.author, comment.update_author or comment.author))


def _relayed(comment: Comment) -> list[Observation] | None:
    if not is_by_github_bot(comment):
        return None
    body = _text(comment.body or comment.comment)
    return relays.notification_in(ParsedMail(body=body, when=_moment(comment.created)), body)


def _describe(heading: ThreadSeen, fields: Fields) -> None:
    """An export may have been asked for only some fields. One that it lacks is not thereby empty."""
    heading.title = _line(fields.summary) or None
    heading.labels = None if fields.labels is None else tuple(sorted(set(map(_line, fields.labels)) - {""}))
    named = {"status": _name(fields.status), "type": _name(fields.issuetype)}
    heading.fields = {name: value for name, value in named.items() if value}
    if fields.assignee is not msgspec.UNSET:
        heading.fields["assignee"] = _person(fields.assignee) or ""
    if fields.resolution or _state(fields) == "open":
        heading.fields["resolution"] = _name(fields.resolution)
    if fields.fix_versions is not None:
        heading.fields["fix_versions"] = ", ".join(map(_name, fields.fix_versions))


def _of_ticket(piece: Piece, fields: Fields, number: int) -> Iterator[Observation]:
    reporter, opened = _person(fields.reporter), _moment(fields.created)
    yield EventSeen(
        number=number,
        kind=EventKind.OPENED,
        actor=reporter,
        opener=reporter,
        when=opened,
        state=_state(fields),
        listed=() if piece.listed is None else (("comment-", tuple(piece.listed)),),
    )
    if body := _text(fields.description):
        yield CommentSeen(number=number, kind=CommentKind.DESCRIPTION, author=reporter or "", body=body, when=opened)
    for history in piece.histories:
        changes = [Change(one.field.title(), _line(one.to_string), _line(one.from_string)) for one in history.items]
        for kind, detail in events_in(changes):
            actor, when = _person(history.author), _moment(history.created)
            yield EventSeen(number=number, kind=kind, actor=actor, detail=detail, when=when)
    if fields.resolutiondate:
        yield EventSeen(number=number, kind=EventKind.CLOSED, actor=None, when=_moment(fields.resolutiondate))


def _state(fields: Fields) -> str | None:
    category = fields.status and fields.status.status_category
    if fields.resolution or (category and category.key == "done"):
        return "closed"
    return "open" if category else None


def _comment(comment: Comment, number: int) -> CommentSeen:
    return CommentSeen(
        number=number,
        kind=CommentKind.COMMENT,
        author=_person(comment.author) or "",
        body=_text(comment.body),
        anchor=f"comment-{comment.id}" if comment.id and comment.id > 0 else None,
        when=_moment(comment.created),
        observed=_time(comment.updated or comment.created),
        was_edited=bool(comment.created and comment.updated and comment.updated > comment.created),
    )


def _person(user: User | None) -> str | None:
    """By the name that Jira's mail gives too."""
    return _line(user.display_name or user.name)[:200] or None if user else None


def _name(named: Named | None) -> str:
    return _line(named.name) if named else ""


def _time(at: datetime | None) -> datetime | None:
    return from_epoch(int(at.timestamp())) if at else None


def _moment(at: datetime | None) -> Moment | None:
    return Moment(known) if (known := _time(at)) else None


def _text(value: str | None) -> str:
    return text.trimmed(storable(value or "").replace("\r\n", "\n").replace("\r", "\n"))


def _line(value: str | None) -> str:
    return " ".join(_text(value).split())
