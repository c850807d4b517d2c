"""Which route a request is for. Django tells only after the dispatcher and the middleware have had the request."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from django.urls import Resolver404, resolve

_LONGEST_REMEMBERED = 500


class Route(NamedTuple):
    # As `reverse` takes it, such as "thread" or "api:search". Empty if no route matches.
    name: str
    kwargs: Mapping[str, Any]

    @property
    def is_api(self) -> bool:
        return self.name.startswith("api:")

    @property
    def is_admin(self) -> bool:
        return self.name.startswith("admin:")


def route_of(path: str) -> Route:
    """Remembered, because resolving would be a large part of the time that a cached page takes."""
    return _remembered(path) if len(path) <= _LONGEST_REMEMBERED else _resolved(path)


def _resolved(path: str) -> Route:
    try:
        match = resolve(path)
    except Resolver404:
        return Route("", {})
    return Route(match.view_name, match.kwargs)


_remembered = lru_cache(maxsize=4096)(_resolved)
