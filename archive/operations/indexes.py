"""Keeps the search index in step with the archive, and builds it anew."""

import logging

from django.conf import settings
from django.core.exceptions import ValidationError

from archive.indexing import live, updating
from archive.models import IndexState
from archive.operations.reporting import SILENT, Reporter
from archive.queries import status
from search.engines import registry
from search.errors import UnavailableError

logger = logging.getLogger(__name__)


def update_index(reporter: Reporter = SILENT) -> bool:
    """Makes all that is stored searchable. False if a cluster is away; the outbox remembers what it lacks."""
    try:
        with reporter.progress("Indexing", updating.backlog() or None) as advance:
            updating.update(advance)
    except UnavailableError as error:
        if live.is_local():
            raise UnavailableError(
                f"Stored, but not searchable yet. {error} Nothing stored earlier is lost; "
                "fix the cause and run the same command again."
            ) from error
        reporter.tell(f"Stored, but not searchable yet. {error} The next import or reindex catches up.")
        return False
    for advice in status.engine_advice(status.index_status()):
        reporter.advise(advice.text, advice.command)
    return True


def check_engine(engine: str) -> None:
    if not registry.is_engine(engine):
        raise ValidationError(f"--engine must be {registry.CHOICES}.")
    if settings.ARCHIVE_SEARCH and registry.public_name(engine) != registry.public_name(settings.ARCHIVE_SEARCH):
        raise ValidationError("ARCHIVE_SEARCH names another engine. Change or unset it first.")


def reindex(engine: str | None = None, reporter: Reporter = SILENT) -> IndexState:
    """Builds a new index beside the live one and swaps it in. The engine is remembered."""
    if engine:
        check_engine(engine)
    with reporter.progress("Indexing", updating.archive_size() or None) as advance:
        state = updating.rebuild(settings.ARCHIVE_SEARCH or engine, advance)
    update_index(reporter)
    return state


def upgrade_index(reporter: Reporter = SILENT) -> None:
    """Builds the index anew if another version of this program built it."""
    if live.is_from_another_version(live.state()):
        reporter.tell("The search index is from another version of this program. Building it anew.")
        update_index(reporter)


def repair_index_for_site() -> None:
    """Runs beside the site, which has no caller to raise an error to."""
    try:
        updating.update()
    except UnavailableError as error:
        logger.error("The search index could not be built. %s", error)
