"""The files of the demo's repository, as they were at its first commit and are at its last."""

from archive.demo import story

README = """\
# Apache Lantern

A message queue that does not exist. Open a file to see the pull request behind each of its lines.
"""
RETRY = '''\
"""Waits between attempts to reach a broker."""

import logging
import random
import time
from collections.abc import Callable

from lantern.client.errors import BrokerGone, GaveUp

log = logging.getLogger(__name__)


def reconnect(connect: Callable[[], None], policy: "RetryPolicy", most_attempts: int = 100) -> int:
    """Calls `connect` until it works. Returns how many attempts that took."""
    for attempt in range(most_attempts):
        try:
            connect()
        except BrokerGone as error:
            if attempt + 1 == most_attempts:
                raise GaveUp(most_attempts) from error
            delay = policy.next_delay(attempt)
            log.info("The broker is away. Trying again in %.1f s", delay)
            time.sleep(delay)
        else:
            return attempt + 1


class NoRetry:
    """For tools that should fail at once."""

    cap = 0.0

    def next_delay(self, attempt: int) -> float:
        raise GaveUp(1)


class RetryPolicy:
    def __init__(self, base: float = 0.2, cap: float = 30.0):
        self.base = base
        self.cap = cap
        self._random = random.Random()

    def next_delay(self, attempt: int) -> float:
        """Doubles with each attempt, spread so that clients do not move in step."""
        ceiling = min(self.cap, self.base * 2**attempt)
        return self._random.uniform(ceiling / 2, ceiling)
'''
RETRY_TEST = """\
from lantern.client.retry import RetryPolicy


def test_delay_is_capped():
    policy = RetryPolicy()
    assert policy.next_delay(50) <= policy.cap


def test_reconnect_backoff_spreads():
    delays = {RetryPolicy().next_delay(4) for _ in range(20)}
    assert len(delays) > 15
"""
FETCHER = '''\
"""Reads batches of messages ahead of the consumer."""

from lantern.client.buffer import Batch, Buffer


class Fetcher:
    def __init__(self, connection, high_water: int = 8_000_000):
        self._connection = connection
        self._buffer = Buffer()
        self.high_water = high_water

    def on_batch(self, batch: Batch) -> None:
        self._buffer.append(batch)
        if self._buffer.size > self.high_water:
            self._connection.pause_reading()

    def poll(self) -> Batch:
        self._connection.resume_reading()
        return self._buffer.pop()
'''
COMPACTOR = """\
package org.apache.lantern.log;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

/** Replaces a run of segments with one that has only the latest message for each key. */
final class SegmentCompactor {
    private final Directory directory;
    private final Path target;

    void finish(Segment merged) throws IOException {
        merged.flush();
        directory.fsync(); // The rename is not durable until this returns.
        Files.move(merged.path(), target, ATOMIC_MOVE);
    }
}
"""

LATEST = {
    "README.md": README,
    story.RETRY: RETRY,
    story.RETRY_TEST: RETRY_TEST,
    story.FETCHER: FETCHER,
    story.COMPACTOR: COMPACTOR,
}


def _without(text: str, *starts: str) -> str:
    return "".join(line for line in text.splitlines(keepends=True) if not line.strip().startswith(starts))


FIRST = {
    "README.md": README,
    story.RETRY: _without(RETRY, "import random", "self._random", "return self._random")
    .replace(", spread so that clients do not move in step", "")
    .replace("ceiling =", "return"),
    story.RETRY_TEST: RETRY_TEST.partition("\n\ndef test_reconnect")[0],
    story.FETCHER: _without(FETCHER, "if self._buffer", "self._connection."),
    story.COMPACTOR: _without(COMPACTOR, "directory.fsync"),
}
