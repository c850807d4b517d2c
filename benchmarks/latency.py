"""Times pages over HTTP. No request is conditional. A first visit has a parameter that no other request had."""

import random
import sqlite3
import statistics
import time
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException
from itertools import cycle, islice
from pathlib import Path
from urllib.parse import quote, urlsplit

from benchmarks import corpus

# Each query in our language, and as near as public-inbox's comes.
QUERIES = (
    ("valgrind", "valgrind"),
    ("endomorphism", "endomorphism"),
    ("typo", "typo"),
    ("test", "test"),
    ("the", "the"),
    ("stack overflow", "stack overflow"),
    ('"constant time"', '"constant time"'),
    ("schnorr*", "schnorr*"),
    ("secp256k1_fe_sqrt", "secp256k1_fe_sqrt"),
    ("ecmult_gen", "ecmult_gen"),
    ("scalar repo:bench-1 author:sipa created:2019..2021", "scalar s:bench-1 sipa d:20190101..20211231"),
    ("repo:bench-1 is:merged", "s:bench-1 merged"),
    ("author:gmaxwell", "gmaxwell"),
    ("benchmark sort:newest", "benchmark"),
)
# The addresses of threads of the wanted length, of the busiest files, and of the largest repositories.
_PAGES = (
    """SELECT '/' || name || '/pull/' || number FROM archive_thread JOIN archive_repository r ON r.id = repository_id
    WHERE kind = 'pull' AND comment_count BETWEEN 45 AND 55 GROUP BY title LIMIT 20""",
    """SELECT '/' || name || '/history/' || path FROM archive_fileactivity
    JOIN archive_repository r ON r.id = repository_id
    GROUP BY path ORDER BY count(*) DESC LIMIT 10""",
    """SELECT '/' || name FROM archive_thread JOIN archive_repository r ON r.id = repository_id
    GROUP BY name ORDER BY count(*) DESC LIMIT 10""",
)
# In these, each worker loads its code and opens its files.
_WARMING_ROUNDS = 4


@dataclass
class Timings:
    milliseconds: list[float] = field(default_factory=list)
    errors: int = 0

    def percentile(self, rank: int) -> float:
        return statistics.quantiles(self.milliseconds, n=100, method="inclusive")[rank - 1]

    def __str__(self) -> str:
        errors = f", {self.errors} errors" if self.errors else ""
        return f"median {self.percentile(50):,.0f} ms, p95 {self.percentile(95):,.0f} ms{errors}"


def our_searches() -> list[str]:
    return [f"/search?q={quote(query)}" for query, _ in QUERIES]


def public_inbox_searches() -> list[str]:
    return [f"/bench/?q={quote(query)}{'' if 'sort:' in ours else '&r'}" for ours, query in QUERIES]


def our_pages(database: Path) -> dict[str, list[str]]:
    """By kind. A generated corpus repeats itself, so no two of the threads have the same title."""
    with closing(sqlite3.connect(database)) as connection:
        threads, files, repositories = ([row[0] for row in connection.execute(query)] for query in _PAGES)
    pages = {
        "Thread of 45 to 55 comments": threads,
        "Repository page": repositories,
        "File history": files,
        "Feed": [f"{path}/feed.rss" for path in repositories],
    }
    if (wide := f"/{corpus.WIDE_REPOSITORY}") in repositories:
        pages["Lists of 100,000 threads"] = [f"{wide}/pulls{rest}" for rest in ("", "?before=500", "?state=merged")]
        thread = urlsplit(corpus.LONG_THREAD.url).path
        pages["Thread of 5,000 comments"] = [f"{thread}?page={number}" for number in (1, 13, 25)]
        pages["Report on a year of that repository"] = [f"{wide}/report?since=2020-01-01&until=2020-12-31"]
    return pages


def time_in_turns(sites: Mapping[str, tuple[int, Sequence[str]]], rounds: int = 10) -> dict[str, Timings]:
    """First visits, one at a time. The sites take turns, so that a slow spell of the machine falls on them all."""
    timings = {name: Timings() for name in sites}
    for number in range(-_WARMING_ROUNDS, rounds):
        for name, (port, paths) in sites.items():
            _request(port, map(_as_new, paths), timings[name] if number >= 0 else Timings())
    return timings


def rates_of_repeats(port: int, kinds: Mapping[str, Sequence[str]], rounds: int = 10) -> dict[str, float]:
    """Requests a second, one at a time and in turns."""
    timings = {name: Timings() for name in kinds}
    for number in range(-_WARMING_ROUNDS, rounds):
        for name, paths in kinds.items():
            _request(port, islice(cycle(paths), 100), timings[name] if number >= 0 else Timings())
    return {name: 1000 / statistics.mean(one.milliseconds) for name, one in timings.items()}


def some_threads(database: Path, count: int) -> list[str]:
    """Drawn at random."""
    query = """SELECT '/' || name || '/' || replace(kind, 'issue', 'issues') || '/' || number
        FROM archive_thread t JOIN archive_repository r ON r.id = repository_id ORDER BY t.id"""
    with closing(sqlite3.connect(database)) as connection:
        return random.Random(0).sample([row[0] for row in connection.execute(query)], count)


def rate_with_readers(port: int, paths: Sequence[str], readers: int) -> float:
    """Requests a second. Each path is asked for once."""
    waiting, started = iter(paths), time.monotonic()
    with ThreadPoolExecutor(readers) as pool:
        errors = sum(one.errors for one in pool.map(lambda _: _request(port, waiting, Timings()), range(readers)))
    assert not errors
    return len(paths) / (time.monotonic() - started)


def time_readers(port: int, repeated: Sequence[str], new: Sequence[str], readers: int, seconds: float) -> Timings:
    """Every tenth request of a reader is a first visit."""

    def visits(offset: int) -> Iterator[str]:
        again = islice(cycle(repeated), offset, None)
        for path in islice(cycle(new), offset * len(new) // readers, None):
            yield from islice(again, 9)
            yield _as_new(path)

    def read(offset: int) -> Timings:
        return _request(port, visits(offset), Timings(), until=time.monotonic() + seconds)

    with ThreadPoolExecutor(readers) as pool:
        each = list(pool.map(read, range(readers)))
    return Timings([ms for timings in each for ms in timings.milliseconds], sum(timings.errors for timings in each))


def _as_new(path: str) -> str:
    return f"{path}{'&' if '?' in path else '?'}visit={uuid.uuid4().hex}"


def _request(port: int, paths: Iterable[str], timings: Timings, until: float = float("inf")) -> Timings:
    connection = HTTPConnection("127.0.0.1", port, timeout=120)
    for path in paths:
        if (started := time.monotonic()) > until:
            break
        try:
            connection.request("GET", path)
            response = connection.getresponse()
            # A search that could not be answered is a page that says so.
            timings.errors += b'role="alert"' in response.read() or response.status != 200
        except (OSError, HTTPException):
            timings.errors += 1
            connection.close()
        timings.milliseconds.append((time.monotonic() - started) * 1000)
    connection.close()
    return timings
