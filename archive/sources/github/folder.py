"""The backup of one repository, as github-backup lays it out, and which of its files are yet to be imported."""

import os
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import msgspec

from archive.originals import Hints
from archive.sources import inputs
from archive.sources.content import Found


class _Times(msgspec.Struct):
    updated_at: datetime | None = None
    updated_at_in_graphql: datetime | None = msgspec.field(default=None, name="updatedAt")


@dataclass(frozen=True)
class Folder:
    path: Path

    @property
    def _imported(self) -> Path:
        """Its time is that of the last import."""
        return self.path / ".imported"

    def changed_threads(self) -> list[Path]:
        since = self._imported.stat().st_mtime_ns if self._imported.exists() else 0
        return sorted(file for file in self._threads() if file.stat().st_mtime_ns >= since)

    def read(self, threads: Iterable[Path], advance: Callable[[int], None]) -> Found:
        for file in threads:
            yield from inputs.read([str(file)], Hints(), advance=lambda size: None)
            advance(1)

    def note_imported(self, threads: Collection[Path]) -> None:
        """github-backup skips a thread whose file is newer than its last change, and so would miss a change that came
        between listing the thread and saving it. So each file gets the time of the last change that it has.
        """
        for file in threads:
            with suppress(FileNotFoundError):  # A purge has taken it.
                saved_until = _last_change_in(file) + 1
                os.utime(file, (saved_until, saved_until))
        self._imported.touch()

    def erase(self, numbers: Collection[int], commits: Collection[str], among: Collection[Path] | None = None) -> None:
        """The threads with these numbers or commits, and their uploads. They come back when they next change."""
        for file in list(self._threads() if among is None else among):
            with suppress(FileNotFoundError):
                text = file.read_bytes() if commits else b""
                if int(file.name.partition(".")[0]) in numbers or any(sha.encode() in text for sha in commits):
                    file.unlink()
        for number in numbers:  # A run that was killed may have left these without the thread's file.
            for uploads in self.path.glob(f"repositories/*/*/attachments/{number}"):
                shutil.rmtree(uploads)
        if among is None:
            for unfinished in self.path.glob("repositories/*/*/*.json.temp"):
                unfinished.unlink(missing_ok=True)

    def delete(self) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(self.path)

    def _threads(self) -> Iterator[Path]:
        return self.path.glob("repositories/*/*/[0-9]*.json")


def _last_change_in(file: Path) -> float:
    """0 for a damaged file, which is then fetched again."""
    try:
        times = msgspec.json.decode(file.read_bytes(), type=_Times)
    except msgspec.DecodeError:
        return 0
    return changed.timestamp() if (changed := times.updated_at or times.updated_at_in_graphql) else 0
