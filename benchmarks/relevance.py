"""How often a find-that-thread query has its thread at the top: MRR@10 for both engines and for notmuch.

    python -m benchmarks.relevance MBOX [--split tune]

The queries in relevance_queries.jsonl are model-labelled. Tune only on the half marked "tune".
"""

import argparse
import json
import re
import shutil
import statistics
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from benchmarks.peers import Notmuch
from benchmarks.processes import Archive

# For each result, the number of the thread that it is, or None.
Ranker = Callable[[str], Sequence[int | None]]

_THREAD_OF_MAIL = re.compile(rb"^URL: https://github\.com/[^/]+/[^/]+/\w+/(\d+)", re.MULTILINE)


def ours(port: int) -> Ranker:
    def rank(query: str) -> Sequence[int | None]:
        url = f"http://127.0.0.1:{port}/api/search?{urlencode({'q': query, 'limit': 10})}"
        with build_opener(ProxyHandler({})).open(url) as reply:
            return [result["number"] for result in json.load(reply)["results"]]

    return rank


def theirs(notmuch: Notmuch) -> Ranker:
    def rank(query: str) -> Sequence[int | None]:
        """A thread's mails count as one result, as ours do. A query that it cannot parse is tried as a phrase."""
        files = notmuch.files(query) or notmuch.files('"{}"'.format(query.replace('"', " ")))
        threads = (_THREAD_OF_MAIL.search(file.read_bytes()) for file in files)
        return [*dict.fromkeys(int(found[1]) for found in threads if found)][:10]

    return rank


def report(name: str, rank: Ranker, split: str) -> None:
    lines = Path(__file__).with_name("relevance_queries.jsonl").read_text(encoding="utf-8").splitlines()
    scores: dict[str, list[float]] = {
        "all": [],
        "remembered": [],
        "identifier": [],
        "error": [],
        "paraphrase": [],
    }
    for case in (case for case in map(json.loads, lines) if case["split"] == split):
        ranked = rank(case["query"])
        for kind in ("all", case["kind"]):
            scores[kind].append(1 / (ranked.index(case["number"]) + 1) if case["number"] in ranked else 0)
    print(f"| {name} | {' | '.join(f'{statistics.mean(each):.2f}' for each in scores.values())} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mbox", type=Path)
    parser.add_argument("--split", choices=["kept", "tune"], default="kept")
    options = parser.parse_args()
    print(
        "| MRR@10 | All | Remembered words | Identifier parts | Error text | Paraphrases |\n|---|---|---|---|---|---|"
    )
    with tempfile.TemporaryDirectory() as scratch:
        for engine in ("whoosh", "tantivy"):
            archive = Archive(Path(scratch) / engine, engine)
            archive.run("import_mail", options.mbox)
            with archive.served() as server:
                report(engine.capitalize(), ours(server.port), options.split)
        if shutil.which("notmuch"):
            notmuch = Notmuch(Path(scratch) / "notmuch")
            notmuch.load(options.mbox)
            report("notmuch", theirs(notmuch), options.split)


if __name__ == "__main__":
    main()
