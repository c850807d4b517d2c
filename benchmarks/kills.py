"""Kills each command that writes at seeded random moments, runs it again, and compares the result.

python -m benchmarks.kills MBOX [--kills 300] [--only COMMAND...] [--engines ENGINE...]
"""

import argparse
import json
import random
import shutil
import sys
import tempfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from pathlib import Path
from subprocess import CalledProcessError, TimeoutExpired

from benchmarks.code import make_repository
from benchmarks.processes import Archive, Command
from benchmarks.why import git

_COMMANDS = (
    *("import_mail", "rebuild", "reindex", "restore", "migrate", "worker"),
    *("publish", "withdraw", "sync", "export_site"),
)
_ENGINES = ("whoosh", "tantivy")
_KILLS_IN_A_ROW = 8
_QUERIES = ("(test OR backoff) is:merged sort:newest", "is:commit sort:newest")
_RELEASES = Path(__file__).resolve().parent.parent / "tests" / "release" / "recordings"
# Until then a command is only loading its code.
_EARLIEST_SHARE, _LATEST_SHARE = 0.2, 0.85
_QUEUE_AN_UPLOAD = """
from archive.jobs.tasks import start_import
from archive.operations.admission import Permission
start_import(open({mbox!r}, 'rb'), 'upload', '', Permission())
"""
_LIST_FIRST_RELEASES = """
from archive.models import FirstRelease
print(sorted(FirstRelease.objects.values_list('sha', 'tag')))
"""
# Enough for a tag.
_COMMITS = 1000
_REPO = "apache/lantern"

State = dict[str, object]


@dataclass(frozen=True)
class Trial:
    command: Command
    # Gives the archive what the command starts from.
    prepare: Callable[[], object] = lambda: None
    # Tells it from another trial of the same command.
    detail: str = ""
    # What the command makes besides records and an index.
    made: Callable[[], object] = lambda: None

    def __str__(self) -> str:
        return f"{self.command[0]} {self.detail}".strip()


def _trials(archive: Archive, mbox: Path) -> Iterator[Trial]:
    whole = Archive(archive.folder.with_name("whole"), archive.engine)
    whole.run("import_mail", mbox)
    whole.run("backup", backup := archive.folder.with_name("backup"))
    make_repository(repository := archive.folder.with_name("repository.git"), _COMMITS)
    largest = max(json.loads(whole.output("origins", "--json")), key=lambda origin: origin["count"])["name"]
    site = archive.folder / "site"
    withdraw = ["withdraw", largest]
    export = ["export_site", str(site), "--base-url", "https://archive.example"]

    def copied(*then: Command) -> None:
        shutil.copytree(whole.folder, archive.folder)
        for command in then:
            archive.run(*command)

    def uploaded() -> None:
        archive.run("migrate")
        archive.run("shell", "--command", _QUEUE_AN_UPLOAD.format(mbox=str(mbox)))

    def history() -> tuple[bytes, bytes]:
        """`why` reads the clone."""
        path = git("-C", str(repository), "ls-tree", "-r", "--name-only", "main").split()[0]
        why = archive.output("why", "--json", "--repo", _REPO, f"{path}:1")
        return why, archive.output("shell", "--command", _LIST_FIRST_RELEASES)

    yield Trial(["import_mail", mbox])
    yield Trial(["rebuild"], copied)
    yield Trial(["reindex"], copied)
    yield Trial(["restore", backup])
    for packed in sorted(_RELEASES.glob(f"*/{archive.engine}.tar.xz")):
        unpacked = partial(shutil.unpack_archive, packed, archive.folder, filter="data")
        yield Trial(["migrate", "--verbosity=0"], unpacked, f"from {packed.parent.name}")
    yield Trial(["worker", "--once"], uploaded, made=partial(_files, archive.folder / "uploads"))
    yield Trial(["publish", largest], partial(copied, withdraw))
    yield Trial(withdraw, copied)
    yield Trial(["sync", "--git", repository, "--repo", _REPO], copied, made=history)
    yield Trial(export, copied, "to a new folder", partial(_files, site))
    yield Trial(export, partial(copied, export, withdraw), "after a withdrawal", partial(_files, site))


def _files(folder: Path) -> dict[Path, int | None]:
    """With their checksums. An empty folder is a leftover too."""
    return {path: zlib.crc32(path.read_bytes()) if path.is_file() else None for path in folder.rglob("*")}


def _state(trial: Trial, archive: Archive) -> State:
    status = json.loads(archive.output("status", "--json"))
    return {
        "status": [status[name] for name in ("counts", "index", "held")],
        "records": archive.output("export"),
        "results": [archive.output("search", "--json", "--limit=100", query) for query in _QUERIES],
        "files": trial.made(),
    }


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


def _series(folder: Path, engine: str, mbox: Path, kills: int, commands: list[str]) -> Counter[str]:
    """Several kills in a row on one archive, so that each run starts from the wreck of the last."""
    rng, outcomes = random.Random(engine), Counter[str]()
    archive, unbroken = Archive(folder / "archive", engine), []
    for trial in (trial for trial in _trials(archive, mbox) if trial.command[0] in commands):
        trial.prepare()
        archive.folder.mkdir(exist_ok=True)
        start = shutil.copytree(archive.folder, folder / str(trial))
        unbroken.append((trial, start, archive.run(*trial.command).seconds, _state(trial, archive)))
        shutil.rmtree(archive.folder)
    turns = cycle(unbroken)
    while kills:
        trial, start, seconds, expected = next(turns)
        shutil.copytree(start, archive.folder)
        for _ in range(min(kills, _KILLS_IN_A_ROW)):
            if not _is_killed(trial, archive, rng.uniform(_EARLIEST_SHARE, _LATEST_SHARE) * seconds):
                break
            kills -= 1
            outcomes[f"kills of {trial}"] += 1
        _finish(trial, archive)
        parts = ", ".join(part for part, found in _state(trial, archive).items() if found != expected[part])
        outcomes[f"DIFFERENCES in {parts} after {trial}, with {engine}" if parts else "comparisons that agreed"] += 1
        shutil.rmtree(archive.folder)
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mbox", type=Path)
    parser.add_argument("--kills", type=int, default=300)
    parser.add_argument("--only", nargs="+", choices=_COMMANDS, default=_COMMANDS)
    parser.add_argument("--engines", nargs="+", choices=_ENGINES, default=_ENGINES)
    options = parser.parse_args()
    kills = options.kills // len(options.engines)
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor() as pool:
        series = [
            pool.submit(_series, Path(scratch, engine), engine, options.mbox, kills, options.only)
            for engine in options.engines
        ]
        outcomes = sum((each.result() for each in series), Counter[str]())
    print(*(f"{count} {name}" for name, count in outcomes.items()), sep="\n")
    sys.exit(any(name.startswith("DIFFERENCES") for name in outcomes))


if __name__ == "__main__":
    main()
