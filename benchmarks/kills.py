"""Kills each command that writes at seeded random moments, runs it again, and compares the result.

python -m benchmarks.kills MBOX [--kills 300]
"""

import argparse
import random
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from subprocess import CalledProcessError, TimeoutExpired

from benchmarks.processes import Archive

_KILLS_IN_A_ROW = 8
_QUERY = "(test OR backoff) is:merged sort:newest"
_RELEASE = Path(__file__).resolve().parent.parent / "tests" / "release" / "recordings" / "e278189"
# Until then a command is only loading its code.
_EARLIEST_SHARE, _LATEST_SHARE = 0.2, 0.85
_QUEUE_AN_UPLOAD = "from archive.operations import jobs; jobs.start_import(open({mbox!r}, 'rb'), 'upload', '')"


@dataclass(frozen=True)
class Trial:
    command: list[str | Path]
    # Gives the archive what the command starts from.
    prepare: Callable[[Archive], object]


def _trials(mbox: Path, whole: Archive) -> list[Trial]:
    whole.run("backup", backup := whole.folder.with_suffix(".backup"))

    def copied(archive: Archive) -> None:
        shutil.copytree(whole.folder, archive.folder)

    def released(archive: Archive) -> None:
        shutil.unpack_archive(_RELEASE / f"{archive.engine}.tar.xz", archive.folder, filter="data")

    def uploaded(archive: Archive) -> None:
        archive.run("migrate")
        archive.run("shell", "--command", _QUEUE_AN_UPLOAD.format(mbox=str(mbox)))

    return [
        Trial(["import_mail", mbox], lambda archive: None),
        Trial(["rebuild"], copied),
        Trial(["reindex"], copied),
        Trial(["restore", backup], lambda archive: None),
        Trial(["migrate", "--verbosity=0"], released),
        Trial(["worker", "--once"], uploaded),
    ]


def _state(archive: Archive) -> tuple[bytes, bytes]:
    return archive.output("export"), archive.output("search", "--json", "--limit=100", _QUERY)


def _begin(trial: Trial, archive: Archive) -> None:
    shutil.rmtree(archive.folder, ignore_errors=True)
    trial.prepare(archive)


def _is_killed(trial: Trial, archive: Archive, seconds: float) -> bool:
    with archive.start(*trial.command) as process:
        with suppress(TimeoutExpired):
            process.wait(seconds)
        was_running = process.poll() is None
        process.kill()
    return was_running


def _finish(trial: Trial, archive: Archive) -> None:
    try:
        archive.run(*trial.command)
    except CalledProcessError:
        if trial.command[0] != "restore":
            raise
        archive.run("reindex")  # It had stored everything, and so refuses to start again.


def _series(folder: Path, engine: str, mbox: Path, kills: int) -> Counter[str]:
    """Several kills in a row on one archive, so that each run starts from the wreck of the last."""
    rng, outcomes = random.Random(engine), Counter[str]()
    whole, archive = Archive(folder / f"{engine}-whole", engine), Archive(folder / engine, engine)
    whole.run("import_mail", mbox)
    unbroken = []
    for trial in _trials(mbox, whole):
        _begin(trial, archive)
        unbroken.append((trial, archive.run(*trial.command).seconds, _state(archive)))
    turns = cycle(unbroken)
    while kills:
        trial, seconds, expected = next(turns)
        _begin(trial, archive)
        for _ in range(min(kills, _KILLS_IN_A_ROW)):
            if not _is_killed(trial, archive, rng.uniform(_EARLIEST_SHARE, _LATEST_SHARE) * seconds):
                break
            kills -= 1
            outcomes[f"kills of {trial.command[0]}"] += 1
        _finish(trial, archive)
        agrees = _state(archive) == expected
        outcomes["comparisons that agreed" if agrees else f"DIFFERENCES after {trial.command[0]}"] += 1
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mbox", type=Path)
    parser.add_argument("--kills", type=int, default=300)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor() as pool:
        engines = ("whoosh", "tantivy")
        series = [pool.submit(_series, Path(scratch), engine, options.mbox, options.kills // 2) for engine in engines]
        outcomes = sum((each.result() for each in series), Counter[str]())
    print(*(f"{count} {name}" for name, count in outcomes.items()), sep="\n")
    sys.exit(any(name.startswith("DIFFERENCES") for name in outcomes))


if __name__ == "__main__":
    main()
