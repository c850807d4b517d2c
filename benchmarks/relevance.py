"""How often a find-that-thread query has its thread at the top: MRR@10, by words and with meaning, beside notmuch.

    python -m benchmarks.relevance MBOX [--events FILE] [--split tune]

The queries are model-labelled. Tune only on the half marked "tune".
"""

import argparse
import json
import random
import re
import shutil
import statistics
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

from benchmarks import fixes
from benchmarks.peers import Notmuch
from benchmarks.processes import Archive

# For each result, the number of the thread that it is, or None.
Ranker = Callable[[str], Sequence[int | None]]
Case = dict[str, Any]

REPOSITORY = "apache/bench-0"
_QUERY_FILES = ("half_remembered_queries.jsonl", "relevance_queries.jsonl")
_HUNKS = 200
_THREAD_OF_MAIL = re.compile(rb"^URL: https://github\.com/[^/]+/[^/]+/\w+/(\d+)", re.MULTILINE)


def results_of(port: int, query: str, match: str) -> list[dict[str, Any]]:
    body = json.dumps({"q": query, "limit": 10, "match": match}).encode()
    request = Request(f"http://127.0.0.1:{port}/api/search", body, {"Content-Type": "application/json"})
    try:
        with build_opener(ProxyHandler({})).open(request) as reply:
            return list(json.load(reply)["results"])
    except HTTPError:  # A query that is refused has found nothing.
        return []


def ours(port: int, match: str = "all") -> Ranker:
    return lambda query: [result["number"] for result in results_of(port, query, match)]


def theirs(notmuch: Notmuch) -> Ranker:
    def rank(query: str) -> Sequence[int | None]:
        """A thread's mails count as one result, as ours do. A query that it cannot parse is tried as a phrase."""
        files = notmuch.files(query) or notmuch.files('"{}"'.format(query.replace('"', " ")))
        threads = (_THREAD_OF_MAIL.search(file.read_bytes()) for file in files)
        return [*dict.fromkeys(int(found[1]) for found in threads if found)][:10]

    return rank


def written_cases() -> list[Case]:
    lines = (line for name in _QUERY_FILES for line in Path(__file__).with_name(name).read_text("utf-8").splitlines())
    return [case | {"numbers": {case["number"]}} for case in map(json.loads, lines)]


def scores_by_kind(rank: Ranker, cases: list[Case]) -> dict[str, list[float]]:
    scores: dict[str, list[float]] = {}
    for case in cases:
        places = (place for place, number in enumerate(rank(case["query"]), 1) if number in case["numbers"])
        scores.setdefault(case["kind"], []).append(1 / place if (place := next(places, 0)) else 0)
    return dict(sorted(scores.items()))


def share_of_hunks_found(rank: Ranker, archive: Archive) -> float:
    """Of pasted review hunks: those whose pull request is in the top three."""
    records = map(json.loads, archive.output("export").splitlines())
    reviews = [record for record in records if record.get("hunk") and record["repo"] == REPOSITORY]
    chosen = random.Random(0).sample(reviews, _HUNKS)
    return statistics.mean(review["number"] in rank(review["hunk"])[:3] for review in chosen)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mbox", type=Path)
    parser.add_argument(
        "--events", type=Path, help="the GitHub events that the mbox was made of, as gzipped JSON lines"
    )
    parser.add_argument("--split", choices=["kept", "tune"], default="kept")
    options = parser.parse_args()
    cases = [*written_cases(), *(fixes.cases(options.events) if options.events else ())]
    cases = [case for case in cases if case["split"] == options.split]
    kinds = sorted({case["kind"] for case in cases})
    print(f"| MRR@10 | all | {' | '.join(kinds)} | hunks in the top three |\n{'|---' * (len(kinds) + 3)}|")

    def report(name: str, rank: Ranker, archive: Archive | None = None) -> None:
        scores = scores_by_kind(rank, cases)
        means = [
            statistics.mean(each) for each in ([score for own in scores.values() for score in own], *scores.values())
        ]
        hunks = f"{share_of_hunks_found(rank, archive):.0%}" if archive else ""
        print(f"| {name} | {' | '.join(f'{mean:.2f}' for mean in means)} | {hunks} |", flush=True)

    with tempfile.TemporaryDirectory() as scratch:
        whoosh, tantivy = (Archive(Path(scratch) / engine, engine) for engine in ("whoosh", "tantivy"))
        for archive in (whoosh, tantivy):
            archive.run("import_mail", options.mbox)
            with archive.served() as server:
                if archive is whoosh:
                    report("All words only, Whoosh", ours(server.port))
                report(f"By words, {archive.engine.capitalize()}", ours(server.port, "best"), archive)
        tantivy.run("reindex", "--meaning")
        with tantivy.served() as server:
            report("With meaning, Tantivy", ours(server.port, "best"), tantivy)
        if shutil.which("notmuch"):
            notmuch = Notmuch(Path(scratch) / "notmuch")
            notmuch.load(options.mbox)
            report("notmuch", theirs(notmuch))


if __name__ == "__main__":
    main()
