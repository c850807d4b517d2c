"""Cuts the given mbox to size, and writes the shapes that it lacks."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path

from archive.demo.letters import GitBox
from archive.originals import Form, Hints, Original
from archive.sources import inputs, mbox

WIDE_REPOSITORY, WIDE_THREADS = "apache/wide", 100_000
LONG_THREAD, LONG_COMMENTS = GitBox("apache/wide", WIDE_THREADS + 1, "A thread that never ends"), 5000
_START = datetime.fromisoformat("2018-01-01")


def mails_in(path: Path, count: int | None = None) -> Iterator[Original]:
    found = inputs.read([str(path)], Hints(), lambda size: None)
    return islice((original for original in found if isinstance(original, Original)), count)


def write_mbox(mails: Iterable[Original], path: Path) -> int:
    count = 0
    with path.open("wb") as file:
        for original in mails:
            file.write(mbox.entry(original))
            count += 1
    return count


def write_maildir(mails: Iterable[Original], folder: Path) -> None:
    (folder / "cur").mkdir(parents=True)
    for number, original in enumerate(mails):
        (folder / "cur" / f"{number}:2,").write_bytes(original.data)


def extremes() -> Iterator[Original]:
    """One repository with 100,000 threads, and in it one thread with 5,000 comments."""
    for number in range(1, WIDE_THREADS + 1):
        thread = GitBox(WIDE_REPOSITORY, number, f"Routine change {number}")
        yield _original(thread.tell(_time(number), f"user{number % 500}", "opened", f"Touches module{number % 900}."))
    yield from map(long_thread_comment, range(1, LONG_COMMENTS + 1))


def long_thread_comment(number: int) -> Original:
    text = f"Attempt {number}: still **failing** in `step_{number % 40}`, see #{number}. marker{number}x"
    return _original(LONG_THREAD.tell(_time(number), f"user{number % 50}", "commented", text, number))


def _time(number: int) -> str:
    return (_START + timedelta(minutes=30 * number)).isoformat()


def _original(data: bytes) -> Original:
    return Original("", Form.MAIL, data)
