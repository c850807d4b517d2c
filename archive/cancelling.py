"""Lets a job be cancelled, even while it waits for a server or a program that does not answer."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

POLL_SECONDS = 0.5

_is_cancelled: ContextVar[Callable[[], bool]] = ContextVar("is_cancelled", default=lambda: False)


class CancelledError(BaseException):
    """Like Ctrl-C, it passes every handler that would set an input aside and go on."""


@contextmanager
def cancelled_when(condition: Callable[[], bool]) -> Iterator[None]:
    """Or when the condition of an enclosing block holds."""
    enclosing = _is_cancelled.get()
    token = _is_cancelled.set(lambda: enclosing() or condition())
    try:
        yield
    finally:
        _is_cancelled.reset(token)


def check() -> None:
    if _is_cancelled.get()():
        raise CancelledError


def wait_for(call: Callable[[], T], has_stalled: Callable[[], bool] = lambda: False) -> T:
    """Makes a blocking call in a thread, which is left behind on `CancelledError` or, if it stalls, `TimeoutError`.

    The caller then has to close the connection, or end the program, that the thread waits for.
    """
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(call())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()  # An executor's thread would keep the process from ending.
    while not wait([future], POLL_SECONDS).done:
        check()
        if has_stalled():
            raise TimeoutError
    return future.result()
