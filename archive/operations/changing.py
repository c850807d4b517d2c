"""What has to follow a decision of the admin's: the page cache, the search index, and after a purge the files."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.db.models import Model

from archive.db import versions
from archive.db.locks import writing
from archive.db.vacuum import vacuum
from archive.models import (
    KEYED_MODELS,
    Attachment,
    Embedding,
    GitHubBackup,
    MailThread,
    RenderedThread,
    StoredOriginal,
    SyncedRepository,
    UnfinishedPurge,
)
from archive.operations import git_sync, github_sync
from archive.operations.indexes import update_index
from archive.operations.reporting import SILENT, Reporter
from search.errors import UnavailableError

_MODELS_WITH_TEXT: tuple[type[Model], ...] = (
    StoredOriginal,
    *KEYED_MODELS,
    MailThread,
    Embedding,
    Attachment,
    RenderedThread,
)
_NOT_YET = "The purge is not finished. The text is off the site, but still"
_LATER = "The worker tries again, and so does the same command."

_is_changing = ContextVar("is_changing", default=False)


def catch_up(has_purged: bool, reporter: Reporter) -> None:
    if has_purged:
        finish_purges(reporter)
    else:
        update_index(reporter)


@contextmanager
def changing(reporter: Reporter = SILENT, then: Callable[[bool, Reporter], None] = catch_up) -> Iterator[None]:
    """A transaction that may change any page. Once it is committed, `then` does what cannot be part of it.

    Inside another such block it only joins that one. So a caller can group changes, or hand `then` to the worker.
    """
    if _is_changing.get():
        yield
        return
    token = _is_changing.set(True)
    try:
        with writing():
            purges = UnfinishedPurge.objects.count()
            yield
            versions.change_everything()
            has_purged = UnfinishedPurge.objects.count() > purges
    finally:
        _is_changing.reset(token)
    then(has_purged, reporter)


def exports_folder() -> Path:
    """Where `export_site` keeps what spares it work the next time. That includes paths, names and Message-IDs."""
    return Path(settings.ARCHIVE_DATA_DIR, "exports")


def finish_purges(reporter: Reporter = SILENT) -> None:
    """Rewrites the index, the database, the clones and GitHub's files. Raises `UnavailableError` if the text stays."""
    if not (begun := list(UnfinishedPurge.objects.values_list("id", flat=True))):
        return
    try:
        is_indexed = update_index(reporter)
    finally:
        is_wiped = connection.in_atomic_block or vacuum(_MODELS_WITH_TEXT)
    for synced in SyncedRepository.objects.all():
        git_sync.erase_purged(synced)
    for backup in GitHubBackup.objects.all():
        github_sync.erase_purged(backup)
    shutil.rmtree(exports_folder(), ignore_errors=True)
    if not is_wiped:
        raise UnavailableError(f"{_NOT_YET} in the database's files, which an export or a backup is reading. {_LATER}")
    if not is_indexed:
        raise UnavailableError(f"{_NOT_YET} in the search index, which is away. {_LATER}")
    with writing():
        UnfinishedPurge.objects.filter(id__in=begun).delete()
