"""Cuts Jira's JSON into the pieces that are stored: a search's reply, a list of issues, or one issue."""

import re
from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from archive import limits
from archive.originals import UnreadableError
from archive.parsers.jira.objects import Comments, History, Issue, Piece
from archive.parsers.jira.pieces import is_by_github_bot
from archive.parsers.jira_names import APACHE_URL

# A history also has the old text of each description, and of each comment that was deleted.
_CHANGES_KEPT = {"status", "resolution", "assignee", "summary", "key", "fix version", "priority", "attachment"}
# Java may cut a text between the halves of a surrogate pair. msgspec would refuse the whole file for the half left.
_ESCAPES = re.compile(rb"\\(?:\\|ud[89ab]\w\w\\ud[c-f]\w\w|(?P<half>ud[89a-f]\w\w))", re.I)


class _Reply(msgspec.Struct):
    issues: list[msgspec.Raw] | None = None


def issues_in(data: bytes) -> list[msgspec.Raw]:
    """Each is read by itself, so that one which is damaged costs no other."""
    if data.count(b"{") > limits.JSON_OBJECTS:
        raise UnreadableError(f"it has more JSON objects than the limit of {limits.JSON_OBJECTS:,}")
    data = _ESCAPES.sub(lambda found: rb"\ufffd" if found["half"] else found[0], data)
    try:
        if data.lstrip().startswith(b"["):
            return msgspec.json.decode(data, type=list[msgspec.Raw])
        issues = msgspec.json.decode(data, type=_Reply).issues
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise UnreadableError(f"the JSON is damaged or cut short: {error}") from error
    return [msgspec.Raw(data)] if issues is None else issues


def cut(data: msgspec.Raw) -> list[bytes]:
    try:
        issue = msgspec.json.decode(data, type=Issue, strict=False)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise UnreadableError(f"not as version 2 of Jira's REST API gives an issue: {error}") from error
    return [msgspec.json.encode(piece) for piece in _pieces(issue)]


def _pieces(issue: Issue) -> Iterator[Piece]:
    fields = issue.fields
    own = fields.comment or Comments()
    ticket = Piece(
        ticket=issue.key,
        is_apaches=issue.url.startswith(f"{APACHE_URL}/"),
        is_restricted=fields.security is not None,
    )
    yield replace(
        ticket,
        fields=replace(fields, comment=None, worklog=None),
        histories=[
            kept for one in (issue.changelog.histories if issue.changelog else ()) if (kept := _kept(one)).items
        ],
        listed=sorted(filter(None, (one.id for one in own.comments))) if own.total == len(own.comments) else None,
    )
    relayed = filter(is_by_github_bot, (fields.worklog or Comments()).worklogs)
    for comment in (*own.comments, *relayed):
        is_restricted = ticket.is_restricted or comment.visibility is not None or not comment.jsd_public
        yield replace(ticket, comment=replace(comment, visibility=None), is_restricted=is_restricted)


def _kept(history: History) -> History:
    return replace(history, items=[item for item in history.items if item.field.lower() in _CHANGES_KEPT])
