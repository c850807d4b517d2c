"""The live index: which one it is, and whether it can be searched."""

import secrets
from functools import lru_cache
from pathlib import Path

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from archive.models import IndexState
from archive.models.compiled import compiled
from search.documents import SCHEMA_VERSION
from search.engines import registry
from search.engines.base import Deadline, Engine
from search.errors import TimeLimitError, UnavailableError
from search.tree import TEXT_FIELDS, Either, Order, Term

DEFAULT_ENGINE = "whoosh"
_SIZE_SECONDS = 5
_REINDEX = "It is built when the site starts, by the next import, or by a reindex."
_states = compiled(IndexState.objects.all)


def state() -> IndexState | None:
    return next(iter(_states()), None)


def wanted_engine(current: IndexState | None) -> str:
    name = settings.ARCHIVE_SEARCH or (current.engine if current else DEFAULT_ENGINE)
    if not registry.is_engine(name):
        raise ImproperlyConfigured(f"ARCHIVE_SEARCH must be {registry.CHOICES}.")
    return str(name)


def fault(current: IndexState | None) -> str | None:
    """Why the index has to be built before it can be used."""
    if current is None or not current.schema_version:
        return "The search index has not been built yet."
    if current.schema_version != SCHEMA_VERSION:
        return "The search index was built by another version of this program."
    if current.engine != registry.public_name(wanted_engine(current)):
        return "The search index was built with another engine than ARCHIVE_SEARCH names."
    if current.shows_removed != settings.ARCHIVE_SHOW_REMOVED:
        return "The search index was built before ARCHIVE_SHOW_REMOVED changed."
    # A cluster is not asked: every page would wait for one that hangs, and its searches say so themselves.
    if current.engine in registry.LOCAL_ENGINES and not engine_of(current).exists():
        return "The search index is missing."
    return None


def is_from_another_version(current: IndexState | None) -> bool:
    return current is not None and current.schema_version not in (0, SCHEMA_VERSION)


def needs_building() -> bool:
    return bool(fault(state()))


def engine() -> Engine:
    current = state()
    if (problem := fault(current)) or current is None:
        raise UnavailableError(f"{problem} {_REINDEX}")
    return engine_of(current)


def is_local() -> bool:
    return wanted_engine(state()) in registry.LOCAL_ENGINES


def size() -> int:
    try:
        return _tried(engine(), Deadline.after(_SIZE_SECONDS))
    except TimeLimitError as error:
        raise UnavailableError(f"The search index did not answer within {_SIZE_SECONDS} seconds.") from error


def is_lost() -> bool:
    """Gone or damaged. A cluster that does not answer is neither: its index will be there when it is back."""
    if not is_local():
        return not engine().exists()
    try:
        _tried(engine(), Deadline.unlimited())
    except UnavailableError:
        return True
    return False


def _tried(index: Engine, deadline: Deadline) -> int:
    """Its size, after a search: an engine reads some of its files only then."""
    index.search([Either(tuple(Term(field, "test") for field in TEXT_FIELDS))], Order.RELEVANCE, 1, deadline)
    return index.size(deadline)


def engine_of(current: IndexState) -> Engine:
    # The setting has the cluster's password, which the database is never told.
    same = registry.public_name(settings.ARCHIVE_SEARCH) == current.engine
    return open_index(settings.ARCHIVE_SEARCH if same else current.engine, folder(), current.name)


@lru_cache(maxsize=2)
def open_index(engine_name: str, where: Path, name: str) -> Engine:
    return registry.open_engine(
        engine_name,
        where,
        name,
        user=settings.ARCHIVE_SEARCH_USER,
        password=settings.ARCHIVE_SEARCH_PASSWORD,
        ca_file=settings.ARCHIVE_SEARCH_CA_FILE,
    )


def folder() -> Path:
    return Path(settings.ARCHIVE_DATA_DIR) / "index"


def name_for_next_build(current: IndexState | None) -> str:
    """Its first part stays, and tells this archive's builds from another's in one folder or cluster."""
    archive = current.name.rpartition("-")[0] if current else f"gitbox-{secrets.token_hex(4)}"
    return f"{archive}-{secrets.token_hex(4)}"
