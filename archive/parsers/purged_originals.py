"""Observations as JSON: what is kept of an original once part of it has been purged."""

import json
from typing import Any

from pydantic import TypeAdapter

from archive.originals import UnreadableError
from archive.parsers.observations import (
    AttachmentSeen,
    CommentSeen,
    CommitSeen,
    EventSeen,
    MailSeen,
    Observation,
    PushSeen,
    ThreadSeen,
)

# These names are stored in archives and backups, as are the names of the classes' fields. When a class is renamed,
# its stored name has to stay.
_STORED_NAMES: dict[type[Observation], str] = {
    ThreadSeen: "ThreadSeen",
    CommentSeen: "CommentSeen",
    EventSeen: "EventSeen",
    CommitSeen: "CommitSeen",
    PushSeen: "PushSeen",
    MailSeen: "MailSeen",
    AttachmentSeen: "AttachmentSeen",
}
_ADAPTERS: dict[str, TypeAdapter[Any]] = {name: TypeAdapter(kind) for kind, name in _STORED_NAMES.items()}


def dump(observations: list[Observation]) -> bytes:
    named = ((_STORED_NAMES[type(seen)], seen) for seen in observations)
    return json.dumps([[name, _ADAPTERS[name].dump_python(seen, mode="json")] for name, seen in named]).encode()


def load(data: bytes) -> list[Observation]:
    try:
        return [_ADAPTERS[name].validate_python(fields) for name, fields in json.loads(data)]
    except (ValueError, KeyError, TypeError) as error:
        raise UnreadableError("what was kept of a purged original is damaged") from error
