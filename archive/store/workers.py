"""Helper processes for a large import. They parse and index; only the importing process writes the database."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ProcessPoolExecutor
from typing import TypeVar

import django

T = TypeVar("T")
R = TypeVar("R")

# Starting a process takes as long as this many batches, so a small import starts none.
_BATCHES_BEFORE_WORKERS = 1
# Every batch has to pass through the writer, so the helpers give way to it.
_NICENESS = 8


def start(count: int) -> ProcessPoolExecutor:
    # Not forked: a child must share neither the database connection nor a lock.
    return ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _prepare)


def spare_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return cores - 1


def map_ahead(function: Callable[[T], R], batches: Iterable[T], processes: int) -> Generator[R, None, None]:
    """`map`, with workers keeping a few batches ahead. If `batches` raises, the earlier results come first."""
    pool: ProcessPoolExecutor | None = None
    waiting: deque[Future[R]] = deque()
    try:
        try:
            for position, batch in enumerate(batches):
                if not processes or position < _BATCHES_BEFORE_WORKERS:
                    yield function(batch)
                    continue
                pool = pool or start(processes)
                waiting.append(pool.submit(function, batch))
                if len(waiting) > processes:
                    yield waiting.popleft().result()
        except Exception:
            yield from (future.result() for future in waiting)
            raise
        yield from (future.result() for future in waiting)
    finally:
        if pool:
            pool.shutdown(cancel_futures=True)


def collect_garbage_seldom() -> None:
    """A batch is a million small objects and hardly a cycle. Searching them all costs a fifth of an import."""
    gc.set_threshold(700_000, 5, 5)


def _prepare() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides how to stop.
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    django.setup()
    collect_garbage_seldom()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
