"""Renders the newest threads ahead of their readers, and stores them for every machine. The worker does it."""

import logging
import time
import zlib

from django.conf import settings
from django.db import Error as DatabaseError
from django.http import HttpRequest

from archive.db import bulk, versions
from archive.db.locks import writing
from archive.models import Outbox, RenderedThread, Thread
from archive.queries import status
from archive.rendering.fingerprint import fingerprint
from archive.rendering.threads import Options, ThreadContent, still_current
from archive.text.display import addresses_shown

logger = logging.getLogger(__name__)

_THREADS_AT_ONCE = 25


class Prerenderer:
    def __init__(self) -> None:
        self._waiting: list[int] = []
        # The archive's last change and the hour, when that list was made.
        self._listed: tuple[int, int] | None = None

    def render_some(self) -> bool:
        """False if there was nothing to do."""
        # Then an import is under way, which should have the machine. Related threads need the index too.
        if Outbox.objects.exists():
            return False
        as_of = versions.last_second()
        if self._listed != (now := (as_of, int(time.time()) // 3600)):
            self._listed, self._waiting = now, _out_of_date()
        batch, self._waiting = self._waiting[:_THREADS_AT_ONCE], self._waiting[_THREADS_AT_ONCE:]
        if batch:
            _store(batch, as_of)
        return bool(batch)


def _out_of_date() -> list[int]:
    """The newest first. It also deletes those that are no longer among the newest."""
    # A reader who has logged in sees addresses, and so is never given a stored page.
    most = 0 if status.needs_login() else settings.ARCHIVE_RENDERED_THREADS
    wanted = list(Thread.objects.order_by("-at").values_list("id", flat=True)[:most])
    stored = RenderedThread.objects.defer("packed_html", "summary").in_bulk()
    if surplus := stored.keys() - wanted:
        with writing():
            bulk.delete(RenderedThread, "id", surplus)
    current = {row.id for row in still_current(list(stored.values()))}
    return [key for key in wanted if key not in current]


def _store(ids: list[int], as_of: int) -> None:
    rows = []
    for thread in Thread.objects.filter(id__any=ids).with_repository():
        try:
            with addresses_shown(False):
                content = ThreadContent(thread, Options(), HttpRequest())
        except DatabaseError:
            raise
        except Exception:  # One page must not stop the worker's jobs.
            logger.exception("%s could not be rendered.", thread)
            continue
        rows.append(
            RenderedThread(
                id=thread.id,
                fingerprint=fingerprint(),
                as_of=as_of,
                scopes=sorted(content.scopes()),
                summary=content.summary,
                packed_html=zlib.compress(content.html.encode()),
            )
        )
    with writing():
        # A text may have been purged while its page was being rendered.
        bulk.replace(RenderedThread, ids, still_current(rows))
