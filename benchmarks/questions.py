"""Times ten-word questions on the search page of archives that exist, beside the usual searches.

    python -m benchmarks.questions FOLDER...

Each archive is searched with the engine that it has, and with meaning if that is on.
"""

import argparse
from pathlib import Path
from urllib.parse import urlencode

from benchmarks import latency
from benchmarks.processes import Archive
from benchmarks.relevance import written_cases


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER", help="an archive's data folder")
    questions = [
        case["query"]
        for case in written_cases()
        if case["kind"] == "question" and 9 <= len(case["query"].split()) <= 11
    ]
    paths = [f"/search?{urlencode({'q': question})}" for question in questions]
    print(f"| Archive | {len(paths)} questions | The usual searches | The site's memory |\n|---|---|---|---|")
    for folder in parser.parse_args().folders:
        with Archive(folder, engine="").served() as server:
            sites = {"questions": (server.port, paths), "usual": (server.port, latency.our_searches())}
            timings = latency.time_in_turns(sites, rounds=3)
            memory = f"{server.unmapped_bytes() / 1e6:,.0f} MB"
        print(f"| {folder.name} | {timings['questions']} | {timings['usual']} | {memory} |", flush=True)


if __name__ == "__main__":
    main()
