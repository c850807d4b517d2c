"""Times pages over HTTP. Nothing is cached: the site has no result cache, and no request is conditional."""

import json
import statistics
import time
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException
from itertools import cycle, islice
from typing import Any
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


def our_pages(port: int) -> dict[str, list[str]]:
    repositories = [row["name"] for row in _api(port, "repos?limit=100")["results"]]
    threads = _api(port, "search?q=ACK+nit+is:pr&limit=100")["results"]
    timelines = {
        urlsplit(row["url"]).path: _api(port, f"repos/{row['repo']}/threads/{row['number']}")["timeline"]
        for row in threads
    }
    files = {
        f"{url.partition('/pull/')[0]}/history/{item['path']}"
        for url, items in timelines.items()
        for item in items
        if item.get("path")
    }
    return {
        "Thread of about 50 comments": sorted(timelines, key=lambda url: abs(len(timelines[url]) - 52))[:10],
        "Repository page": [f"/{name}" for name in repositories[-10:]],
        "File history": sorted(files)[:: max(len(files) // 10, 1)],
        "Feed": [f"/{name}/feed.rss" for name in repositories[-10:]],
    } | (
        {
            "Lists of 100,000 threads": [
                f"/{corpus.WIDE_REPOSITORY}/pulls{rest}" for rest in ("", "?before=500", "?state=merged")
            ],
            "Thread of 5,000 comments": [urlsplit(corpus.LONG_THREAD.url).path],
        }
        if corpus.WIDE_REPOSITORY in repositories
        else {}
    )


def time_in_turns(sites: Mapping[str, tuple[int, Sequence[str]]], rounds: int = 10) -> dict[str, Timings]:
    """One request at a time. The sites take turns, so that a slow spell of the machine falls on them all."""
    timings = {name: Timings() for name in sites}
    for number in range(-_WARMING_ROUNDS, rounds):
        for name, (port, paths) in sites.items():
            _request(port, paths, timings[name] if number >= 0 else Timings())
    return timings


def time_readers(port: int, paths: Sequence[str], readers: int, seconds: float) -> Timings:
    def read(offset: int) -> Timings:
        return _request(port, islice(cycle(paths), offset, None), Timings(), until=time.monotonic() + seconds)

    with ThreadPoolExecutor(readers) as pool:
        each = list(pool.map(read, range(readers)))
    return Timings([ms for timings in each for ms in timings.milliseconds], sum(timings.errors for timings in each))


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


def _api(port: int, path: str) -> Any:
    connection = HTTPConnection("127.0.0.1", port, timeout=120)
    connection.request("GET", f"/api/{path}")
    return json.load(connection.getresponse())
