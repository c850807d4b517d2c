"""Indexes in another process while a large import goes on."""

from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import suppress
from types import TracebackType

from django.db import connection

from archive import workers
from archive.indexing import live, updating
from archive.models import Outbox
from search.errors import UnavailableError

_WORTH_A_PROCESS = 1500
# Each write ends a segment, and the fewer there are, the less is merged later. But what waits at the end is indexed
# with the other cores idle, so early in an import the writes are smaller.
_WORTH_A_WRITE = 5000


class BackgroundIndexer:
    """Call it after each batch. It may leave a rest in the outbox, for `updating.update`."""

    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None
        self._running: Future[list[int]] | None = None
        self._indexed = 0
        # Another process cannot see an open transaction.
        self._enabled = workers.spare_cores() > 0 and not connection.in_atomic_block

    def __enter__(self) -> "BackgroundIndexer":
        if self._enabled and live.state() is None:  # Built later, it would keep the import's own process busy.
            try:
                updating.ensure_index()
            except (UnavailableError, OSError):  # The mail is stored all the same, and the final update reports it.
                self._enabled = False
        return self

    def __call__(self) -> None:
        if self._running is None or self._running.done():
            self._collect()
            self._index(waiting=max(_WORTH_A_PROCESS, min(self._indexed // 10, _WORTH_A_WRITE)))

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        if not self._pool:
            return
        with self._pool:
            if error is None:
                self._collect()
                self._index(waiting=0)  # The helper has met the words already, and so is quicker with the rest.
                self._collect()
            else:  # Its work is still in the outbox, so there is no need to wait for it.
                for process in list(self._pool._processes.values()):
                    with suppress(ValueError):
                        process.kill()

    def _index(self, waiting: int) -> None:
        """Sets the helper to work, if more rows than `waiting` are in the outbox."""
        if self._enabled and Outbox.objects.all()[waiting:].exists():
            try:
                if self._pool is None:
                    updating.ensure_index()
                    self._pool = workers.start(1)
                self._running = self._pool.submit(updating.index_some)
            except UnavailableError:
                self._enabled = False

    def _collect(self) -> None:
        running, self._running = self._running, None
        try:
            updating.strike_off(done := running.result() if running else [])
            self._indexed += len(done)
        except UnavailableError:
            self._enabled = False  # The final update will meet the same trouble, and report it.
