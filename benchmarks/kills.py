"""Kills import, rebuild and reindex at seeded random moments, runs each again, and compares the result.

python -m benchmarks.kills MBOX [--kills 100]
"""

import argparse
import random
import shutil
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.processes import Archive

_QUERY = "test is:merged sort:newest"


def _state(archive: Archive) -> tuple[bytes, bytes]:
    return archive.output("export"), archive.output("search", "--json", "--limit=100", _QUERY)


def _series(folder: Path, engine: str, mbox: Path, kills: int, outcomes: Counter[str]) -> None:
    """Several kills in a row on one archive, so that each run starts from the wreck of the last."""
    rng, unbroken = random.Random(engine), Archive(folder / f"{engine}-unbroken", engine)
    commands: list[list[str | Path]] = [["import_mail", mbox], ["rebuild"], ["reindex"]]
    seconds = [unbroken.run(*command).seconds for command in commands]
    expected, broken = _state(unbroken), Archive(folder / engine, engine)
    while kills:
        shutil.rmtree(broken.folder, ignore_errors=True)
        for command, whole in zip(commands, seconds, strict=True):
            for _ in range(min(kills, 5 if command is commands[0] else 2)):
                with broken.start(*command) as process:
                    time.sleep(rng.uniform(0.05, 0.8) * whole)
                    landed = process.poll() is None
                    process.kill()
                kills -= landed
                outcomes[f"kills of {command[0]}"] += landed
            broken.run(*command)
            outcomes["comparisons that agreed" if _state(broken) == expected else "DIFFERENCES"] += 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mbox", type=Path)
    parser.add_argument("--kills", type=int, default=100)
    options, outcomes = parser.parse_args(), Counter[str]()
    with tempfile.TemporaryDirectory() as scratch:
        for engine in ("whoosh", "tantivy"):
            _series(Path(scratch), engine, options.mbox, options.kills // 2, outcomes)
    print(*(f"{count} {name}" for name, count in outcomes.items()), sep="\n")
    sys.exit(bool(outcomes["DIFFERENCES"]))


if __name__ == "__main__":
    main()
