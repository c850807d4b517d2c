"""Helper processes. They parse and index beside an import, a rebuild or the site."""

import gc
import multiprocessing
import os
import pickle
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

import django

T = TypeVar("T")
R = TypeVar("R")

# Every batch has to pass through the writer, so the helpers give way to it.
_NICENESS = 2
_NICENESS_OF_BULK_WORK = 8
_SECONDS_BEFORE_A_RESTART = 3


def start(count: int) -> ProcessPoolExecutor:
    # Not forked: a child must share neither the database connection nor a lock.
    return ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _prepare)


def spare_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return cores - 1


def parsers() -> int:
    """How many to start. One process writes, and two are as many as it can keep up with."""
    return min(spare_cores(), 2)


@contextmanager
def beside(function: Callable[[], None]) -> Iterator[None]:
    """Runs the function in another process until the block ends. If that process is killed, a new one follows."""
    supervisor = multiprocessing.get_context("spawn").Process(target=_supervise, args=(pickle.dumps(function),))
    supervisor.start()
    try:
        yield
    finally:
        supervisor.kill()


def map_ahead(function: Callable[[T], R], batches: Iterable[T], processes: int) -> Generator[R, None, None]:
    """`map`, with workers keeping a few batches ahead. If `batches` raises, the earlier results come first."""
    pool: ProcessPoolExecutor | None = None
    waiting: deque[Callable[[], R]] = deque()
    try:
        try:
            for position, batch in enumerate(batches):
                if processes and position:
                    pool = pool or start(processes)
                    waiting.append(pool.submit(function, batch).result)
                else:  # The first is done here while the workers start, and an import of one batch starts none.
                    waiting.append(partial(function, batch))
                if len(waiting) > 2 * processes:
                    yield waiting.popleft()()
        except Exception:
            yield from (result() for result in waiting)
            raise
        yield from (result() for result in waiting)
    finally:
        if pool:
            pool.shutdown(cancel_futures=True)


def give_way() -> None:
    """To the site's processes, on a machine that does both. Helpers inherit it."""
    if hasattr(os, "nice"):
        os.nice(_NICENESS_OF_BULK_WORK)


def collect_garbage_seldom() -> None:
    """A batch is a million small objects and hardly a cycle. Searching them all costs a fifth of an import."""
    gc.set_threshold(700_000, 5, 5)


def collect_garbage_as_the_site_does() -> None:
    """Pages leave cycles behind. But all that is loaded lives as long as the process, and need not be searched."""
    gc.freeze()
    gc.set_threshold(20_000, 10, 10)


def _supervise(pickled: bytes) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    while True:
        process = multiprocessing.get_context("spawn").Process(target=_run, args=(pickled,))
        process.start()
        process.join()
        if process.exitcode == 0:
            return
        time.sleep(_SECONDS_BEFORE_A_RESTART)


def _run(pickled: bytes) -> None:
    _prepare()
    pickle.loads(pickled)()  # Its module can be imported only once Django is set up.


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
