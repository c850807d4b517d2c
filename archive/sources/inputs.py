"""The arguments of `import_mail`: files, folders, URLs and standard input."""

import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from urllib.parse import urljoin

from archive.originals import Hints, Input, SetAside, UnreadableError, within
from archive.sources import attachments, backups, content, streams
from archive.sources.content import Found

_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+://")
_PIPERMAIL_MONTH = re.compile(rb'href="([0-9]{4}(?:-[A-Za-z]+|q[1-4])?\.txt(?:\.gz)?)"', re.IGNORECASE)
_PONY_MAIL_KEYS = {"list", "domain", "d", "date", "s", "e"}
_THREAD_FOLDERS = ("issues", "pulls", "discussions")


def read(arguments: Sequence[str], hints: Hints, advance: Callable[[int], None]) -> Found:
    """Every original in the inputs. `advance` is told of each stretch of bytes read."""
    for argument in arguments:
        found = _read(argument, hints, advance)
        if not _is_maildir(Path(argument)):  # One that has had no mail yet is no mistake.
            found = content.at_least_one(public_name(argument), found)
        yield from within(_input(argument), found)


def _input(argument: str) -> Input:
    if not _URL.match(argument):
        return Input("standard input" if argument == "-" else os.path.abspath(argument))  # noqa: PTH100
    # A query may hold a token, unless it only says which month of which list to send.
    keys = {pair.partition("=")[0] for pair in argument.partition("?")[2].split("&") if pair}
    return Input(name := public_name(argument), fetched_openly=name == argument and keys <= _PONY_MAIL_KEYS)


def _read(argument: str, hints: Hints, advance: Callable[[int], None]) -> Found:
    if argument == "-":
        yield from content.read("standard input", streams.counted(streams.chunks_of(sys.stdin.buffer), advance), hints)
    elif _URL.match(argument):
        yield from _read_url(argument, hints, advance)
    else:
        for file in _files(Path(argument)):
            if isinstance(file, SetAside):
                yield file
            else:
                found = content.read(str(file), streams.counted(_chunks(file), advance), hints)
                yield from attachments.with_those_beside(file, found)


def _read_url(url: str, hints: Hints, advance: Callable[[int], None]) -> Found:
    """What the URL serves. A pipermail index stands for the monthly files that it links."""
    from archive.sources.http import Downloader  # Loading httpx would slow every other import's start.

    def download(url: str, name: str, may_be_index: bool) -> Found:
        try:
            file = downloader.fetch(url)
        except UnreadableError as error:
            yield SetAside(name, str(error))
            return
        with file:
            months = _pipermail_months(file.read(streams.CHUNK))
            if not (may_be_index and months):
                file.seek(0)
                yield from content.read(name, streams.counted(streams.chunks_of(file), advance), hints)
                return
        for month in months:
            yield from download(_beside(url, month), _beside(name, month), may_be_index=False)

    with closing(Downloader()) as downloader:
        yield from download(url, public_name(url), may_be_index=True)


def _pipermail_months(page: bytes) -> list[str]:
    """The monthly files that an index page links, the oldest first."""
    if not page.lstrip().startswith(b"<"):
        return []
    return [name.decode() for name in reversed(dict.fromkeys(_PIPERMAIL_MONTH.findall(page)))]


def _beside(index: str, file: str) -> str:
    return urljoin(index if index.endswith(("/", ".html")) else f"{index}/", file)


def public_name(argument: str) -> str:
    """Names are stored and shown; the password in a URL is not."""
    return re.sub(r"://[^/]*@", "://", argument, count=1)


def total_size(arguments: Sequence[str]) -> int | None:
    """The bytes that `read` will go through, if that can be known beforehand."""
    if any(argument == "-" or _URL.match(argument) for argument in arguments):
        return None
    files = (file for argument in arguments for file in _files(Path(argument)) if isinstance(file, Path))
    return sum(file.stat().st_size for file in files if os.path.isfile(file)) or None  # noqa: PTH113


def _chunks(path: Path) -> streams.Chunks:
    with path.open("rb") as file:
        yield from streams.chunks_of(file)


def _files(path: Path) -> Iterator[Path | SetAside]:
    if not os.path.isdir(path):  # noqa: PTH112 (`Path.is_dir` raises for a name that is too long.)
        yield path
        return
    empty = True
    for file in _walk(path, set(), backups.Layout()):
        empty = False
        yield file
    if empty and not _is_maildir(path):
        yield SetAside(str(path), "the folder holds no files")


def _walk(folder: Path, visited: set[Path], layout: backups.Layout) -> Iterator[Path | SetAside]:
    if (real := folder.resolve()) in visited:
        return
    visited.add(real)
    try:
        with os.scandir(folder) as listing:
            entries = sorted((entry.name, entry.is_dir(), entry.is_file()) for entry in listing)
    except OSError as error:
        yield SetAside(str(folder), error.strerror or str(error))
        return
    pages = {name.rpartition(".")[0] for name, _, _ in entries if name.endswith((".htm", ".html"))}
    for name in _THREAD_FOLDERS:
        for file in islice((folder / name).glob("[0-9]*.json"), 1):
            layout.note(file.as_posix())
    for name, is_folder, is_file in entries:
        path = folder / name
        if layout.holds_nothing(path.as_posix() + "/" * is_folder):
            continue
        if is_folder:
            # Mail still being delivered, and the scripts and images that a browser saves beside a page.
            unwanted = (name == "tmp" and _is_maildir(folder)) or name.rpartition("_files")[0] in pages
            if not unwanted and (not content.is_housekeeping(name) or _is_maildir(path)):
                yield from _walk(path, visited, layout)
        elif not content.is_housekeeping(name):
            yield path if is_file else SetAside(str(path), "not a regular file")


def _is_maildir(folder: Path) -> bool:
    return any(os.path.isdir(folder / name) for name in ("cur", "new"))  # noqa: PTH112
