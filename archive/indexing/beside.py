"""Indexes in another process while a large import goes on."""

from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import suppress
from types import TracebackType

from django.db import connection

from archive.indexing import updating
from archive.models import Outbox
from archive.store import workers
from search.errors import UnavailableError

_WORTH_A_PROCESS = 1500


class IndexingBeside:
    """Call it after each batch. It leaves a rest in the outbox, for `updating.update`."""

    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None
        self._running: Future[list[int]] | None = None
        # Another process cannot see an open transaction.
        self._enabled = workers.spare_cores() > 0 and not connection.in_atomic_block

    def __enter__(self) -> "IndexingBeside":
        return self

    def __call__(self) -> None:
        if not self._enabled or (self._running and not self._running.done()):
            return
        self._collect()
        if self._enabled and Outbox.objects.all()[_WORTH_A_PROCESS:].exists():
            try:
                if self._pool is None:
                    updating.ensure_index()
                    self._pool = workers.start(1)
                self._running = self._pool.submit(updating.index_some)
            except UnavailableError:
                self._enabled = False

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        if self._pool:
            if error is None:
                self._collect()
            else:  # Its work is still in the outbox, so there is no need to wait for it.
                for process in list(self._pool._processes.values()):
                    with suppress(ValueError):
                        process.kill()
            self._pool.shutdown()

    def _collect(self) -> None:
        running, self._running = self._running, None
        try:
            updating.strike_off(running.result() if running else [])
        except UnavailableError:
            self._enabled = False  # The final update will meet the same trouble, and report it.
