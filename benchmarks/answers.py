"""How often the comment that answers a query is the first hit of its thread.

    python -m benchmarks.answers FOLDER [--set tune]

FOLDER is the data folder of an archive of bitcoin-core/secp256k1. The queries are model-labelled. Tune only on those
marked "tune".
"""

import argparse
import json
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.processes import Archive
from benchmarks.relevance import Case, results_of


class Outcome(NamedTuple):
    thread_is_first: bool
    # These two are false if the thread is not among the first ten results.
    answer_is_first_hit: bool
    answer_is_shown: bool


def outcome_of(case: Case, results: list[dict[str, Any]]) -> Outcome:
    numbers = [result["number"] for result in results]
    hits = results[numbers.index(case["number"])]["hits"] if case["number"] in numbers else []
    answers = [hit["url"].partition("#")[2] in case["anchors"] for hit in hits]
    return Outcome(numbers[:1] == [case["number"]], any(answers[:1]), any(answers))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--set", choices=["test", "tune"], default="test")
    options = parser.parse_args()
    lines = Path(__file__).with_name("answer_queries.jsonl").read_text("utf-8").splitlines()
    by_kind: dict[str, list[Outcome]] = {}
    with Archive(options.folder, engine="").served() as server:
        for case in map(json.loads, lines):
            if case["set"] == options.set:
                results = results_of(server.port, case["query"], "best")
                by_kind.setdefault(case["kind"], []).append(outcome_of(case, results))
    print("| Kind | Queries | Thread first | Answer is its first hit | Answer is shown |\n|---|---|---|---|---|")
    for kind, outcomes in sorted(by_kind.items()):
        counts = (str(sum(column)) for column in zip(*outcomes, strict=True))
        print(f"| {kind} | {len(outcomes)} | {' | '.join(counts)} |")


if __name__ == "__main__":
    main()
