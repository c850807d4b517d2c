"""Tells views and templates that they are making a static site, which has no server for a form or a login."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from archive.queries.projects import Project


class Export(NamedTuple):
    base_url: str
    # None for the whole archive.
    project: Project | None


_export = ContextVar[Export | None]("export", default=None)


@contextmanager
def exporting(export: Export) -> Iterator[None]:
    token = _export.set(export)
    try:
        yield
    finally:
        _export.reset(token)


def current_export() -> Export | None:
    return _export.get()


def is_static() -> bool:
    return _export.get() is not None


def only_project() -> Project | None:
    """The project that the static site is limited to, if any."""
    export = _export.get()
    return export.project if export else None
