"""Observations as JSON: what is kept of an original once part of it has been purged."""

import json
from typing import Any, get_args

from pydantic import TypeAdapter

from archive.originals import UnreadableError
from archive.parsers.observations import Observation

_ADAPTERS: dict[str, TypeAdapter[Any]] = {kind.__name__: TypeAdapter(kind) for kind in get_args(Observation)}


def dump(observations: list[Observation]) -> bytes:
    names = [type(seen).__name__ for seen in observations]
    pairs = zip(names, observations, strict=True)
    return json.dumps([[name, _ADAPTERS[name].dump_python(seen, mode="json")] for name, seen in pairs]).encode()


def load(data: bytes) -> list[Observation]:
    try:
        return [_ADAPTERS[name].validate_python(fields) for name, fields in json.loads(data)]
    except (ValueError, KeyError, TypeError) as error:
        raise UnreadableError("the remnant of a purged original is damaged") from error
