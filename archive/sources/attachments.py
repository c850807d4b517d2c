"""Finds the uploads that github-backup saved with a thread. Those of `issues/7.json` are in `issues/attachments/7/`.

Their manifest does not reliably name the repository, nor ever the comment. So they are read with the thread's file.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO

from archive import limits
from archive.originals import Form, Hints, Original, SetAside, UnreadableError
from archive.sources import streams
from archive.sources.streams import Chunks

Found = Iterator[Original | SetAside]

_THREAD_FILE = re.compile(r"((?:.*/)?(?:issues|pulls|discussions))/([0-9]+)\.json")
_SAVED_FILE = re.compile(r"(?:.*/)?(?:issues|pulls|discussions)/attachments/[0-9]+/[^/]+")
_MANIFEST = "manifest.json"


def with_those_beside(file: Path, found: Found) -> Found:
    """What was found in a file on disk, and then its attachments if it is a thread that has any."""
    folder = file.parent / "attachments" / file.stem
    if file.suffix != ".json" or not (folder / _MANIFEST).exists():
        yield from found
        return
    originals = list(found)
    yield from originals
    if pieces := [one for one in originals if isinstance(one, Original) and one.form is Form.BACKUP]:
        inside = file.parent.resolve() / "attachments" / file.stem
        yield from _read(str(folder), pieces[0].hints, [one.data for one in pieces], partial(_on_disk, inside))


class Spool:
    """Keeps what an archive has of threads and their attachments until its end, since they may come in any order."""

    def __init__(self, temporary_file: IO[bytes]) -> None:
        self._file = temporary_file
        # Where each saved file starts, and its size.
        self._saved: dict[str, tuple[int, int]] = {}
        # The same for each thread's pieces, by the folder that would have its attachments.
        self._threads: dict[str, tuple[Hints, int, int]] = {}

    def takes(self, member: str) -> bool:
        return bool(_SAVED_FILE.fullmatch(member))

    def keep(self, member: str, content: Chunks) -> None:
        start = self._file.tell()
        for chunk in content:
            self._file.write(chunk)
            if self._file.tell() - start > limits.ATTACHMENT_BYTES:
                break  # That is enough to have it refused.
        self._saved[_composed(member)] = start, self._file.tell() - start

    def noting(self, member: str, found: Found) -> Found:
        """Passes on what was found in any other member."""
        thread, start = _THREAD_FILE.fullmatch(member), self._file.tell()
        for one in found:
            if thread and isinstance(one, Original) and one.form is Form.BACKUP:
                self._file.write(one.data + b"\n")
                self._threads[f"{thread[1]}/attachments/{thread[2]}"] = one.hints, start, self._file.tell() - start
            yield one

    def attachments(self, archive: str) -> Found:
        for folder, (hints, start, size) in self._threads.items():
            if _composed(f"{folder}/{_MANIFEST}") in self._saved:
                pieces = self._part(start, size).splitlines()
                yield from _read(f"{archive}/{folder}", hints, pieces, partial(self._content, folder))

    def _content(self, folder: str, name: str) -> Chunks:
        if not (place := self._saved.get(_composed(f"{folder}/{name}"))):
            raise UnreadableError("the manifest lists it, but it is not there")
        yield self._part(*place)

    def _part(self, start: int, size: int) -> bytes:
        self._file.seek(start)
        return self._file.read(size)


def _composed(name: str) -> str:
    """A copy made on macOS may have a letter and its accent apart."""
    return unicodedata.normalize("NFC", name)


def _on_disk(folder: Path, name: str) -> Chunks:
    """A backup may be someone else's. Neither a name nor a link in it may publish another file of this machine."""
    try:
        alike = (file for file in folder.iterdir() if _composed(file.name) == _composed(name))
        path = folder / name if (folder / name).exists() else next(alike, folder / name)
        if path.resolve().parent != folder:
            raise UnreadableError("it leads out of its folder")
        if not path.is_file():
            raise UnreadableError("the manifest lists it, but it is not there")
        with path.open("rb") as file:
            yield from streams.chunks_of(file)
    except (OSError, ValueError, RuntimeError) as error:
        raise UnreadableError(getattr(error, "strerror", None) or str(error)) from error


def _read(folder: str, hints: Hints, pieces: list[bytes], chunks_of: Callable[[str], Chunks]) -> Found:
    from archive.parsers.github.backups import attachments  # Most imports are only mail, and need not load msgspec.

    try:
        manifest = streams.whole(chunks_of(_MANIFEST), limits.ATTACHMENT_BYTES, "a manifest")
        saved = attachments.saved_files(b"".join(streams.as_plain_bytes(*streams.peek(iter([manifest])))))
    except UnreadableError as error:
        yield SetAside(f"{folder}/{_MANIFEST}", str(error))
        return
    for header, entry in attachments.headers_of(saved, pieces):
        name = f"{folder}/{header.name}"
        try:
            content = streams.whole(chunks_of(header.name), limits.ATTACHMENT_BYTES, "an attachment")
            if entry.size_bytes not in (None, len(content)):
                raise UnreadableError(f"it has {len(content):,} bytes, and its manifest says {entry.size_bytes:,}")
        except UnreadableError as error:
            yield SetAside(name, str(error))
        else:
            yield Original(name, Form.ATTACHMENT, attachments.stored(header, content), hints)
