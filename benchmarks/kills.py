"""Kills import, rebuild and reindex at seeded random moments, runs each again, and compares the result.

python -m benchmarks.kills MBOX [--kills 100]
"""

import argparse
import random
import shutil
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from subprocess import TimeoutExpired

from benchmarks.processes import Archive

_KILLS_IN_A_ROW = 6
_QUERY = "test is:merged sort:newest"


def _state(archive: Archive) -> tuple[bytes, bytes]:
    return archive.output("export"), archive.output("search", "--json", "--limit=100", _QUERY)


def _series(folder: Path, engine: str, mbox: Path, kills: int) -> Counter[str]:
    """Several kills in a row on one archive, so that each run starts from the wreck of the last."""
    rng, unbroken = random.Random(engine), Archive(folder / f"{engine}-unbroken", engine)
    commands: list[list[str | Path]] = [["import_mail", mbox], ["rebuild"], ["reindex"]]
    seconds = [unbroken.run(*command).seconds for command in commands]
    expected, broken = _state(unbroken), Archive(folder / engine, engine)
    outcomes = Counter[str]()
    while kills:
        shutil.rmtree(broken.folder, ignore_errors=True)
        for command, whole in zip(commands, seconds, strict=True):
            for _ in range(min(kills, _KILLS_IN_A_ROW)):
                with broken.start(*command) as process:
                    with suppress(TimeoutExpired):
                        process.wait(rng.uniform(0.05, 0.8) * whole)
                    landed = process.poll() is None
                    process.kill()
                kills -= landed
                outcomes[f"kills of {command[0]}"] += landed
                if not landed:
                    break
            broken.run(*command)
            outcomes["comparisons that agreed" if _state(broken) == expected else "DIFFERENCES"] += 1
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mbox", type=Path)
    parser.add_argument("--kills", type=int, default=100)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor() as pool:
        engines = ("whoosh", "tantivy")
        series = [pool.submit(_series, Path(scratch), engine, options.mbox, options.kills // 2) for engine in engines]
        outcomes = sum((each.result() for each in series), Counter[str]())
    print(*(f"{count} {name}" for name, count in outcomes.items()), sep="\n")
    sys.exit(bool(outcomes["DIFFERENCES"]))


if __name__ == "__main__":
    main()
