"""What it means that someone changed a ticket's fields. Jira's mail and the history in its JSON both tell of that."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from archive.parsers.jira_names import is_key
from archive.parsers.observations import EventKind

STATUS, RESOLUTION = "Status", "Resolution"
# The fields that a ticket's page shows, by each name that Jira has had for them.
SHOWN_FIELDS = {
    STATUS: "status",
    RESOLUTION: "resolution",
    "Type": "type",
    "Issue Type": "type",
    "Assignee": "assignee",
    "Fix For": "fix_versions",
}
_ENDED = ("Resolved", "Closed")
_LONGEST_VALUE = 200


class Change(NamedTuple):
    field: str
    new: str
    old: str = ""


def events_in(changes: Sequence[Change]) -> Iterator[tuple[EventKind, str]]:
    """Each event's kind and detail."""
    if turn := _turn_in(changes):
        yield turn, ""
    for field, new, old in changes:
        new, old = new[:_LONGEST_VALUE], old[:_LONGEST_VALUE]
        if field == "Key" and is_key(old):
            yield EventKind.TRANSFERRED, old
        elif field == "Summary":
            yield EventKind.RENAMED, f"{old} → {new}"
        elif field not in ("Key", "Project") and not (turn and field == STATUS) and (new or field != RESOLUTION):
            yield EventKind.CHANGED, f"{field}: {new}" if new else f"{field}: no longer {old}" if old else field


def _turn_in(changes: Sequence[Change]) -> EventKind | None:
    """A project may name its statuses as it likes, but whatever ends a ticket gives it a resolution."""
    for field, new, old in changes:
        if (field == STATUS and new in _ENDED) or (field == RESOLUTION and new and not old):
            return EventKind.CLOSED
        if (field == STATUS and (new == "Reopened" or old in _ENDED)) or (field == RESOLUTION and old and not new):
            return EventKind.REOPENED
    return None
