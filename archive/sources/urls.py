"""Imports what a URL serves. A pipermail index stands for the monthly files that it links."""

import re
from collections.abc import Callable
from contextlib import closing
from urllib.parse import urljoin

from archive.originals import Hints, SetAside, UnreadableError
from archive.sources import content, streams
from archive.sources.content import Found
from archive.sources.http import Downloader

_PIPERMAIL_MONTH = re.compile(rb'href="([0-9]{4}(?:-[A-Za-z]+|q[1-4])?\.txt(?:\.gz)?)"', re.IGNORECASE)


def read(url: str, name: str, hints: Hints, advance: Callable[[int], None]) -> Found:
    with closing(Downloader()) as downloader:
        yield from _read(downloader, url, name, hints, advance, follow=True)


def _read(
    downloader: Downloader, url: str, name: str, hints: Hints, advance: Callable[[int], None], follow: bool
) -> Found:
    try:
        file = downloader.fetch(url)
    except UnreadableError as error:
        yield SetAside(name, str(error))
        return
    with file:
        start = file.read(streams.CHUNK)
        months = _PIPERMAIL_MONTH.findall(start) if follow and start.lstrip().startswith(b"<") else []
        if not months:
            file.seek(0)
            yield from content.read(name, streams.counted(streams.chunks_of(file), advance), hints)
    for month in reversed(dict.fromkeys(map(bytes.decode, months))):
        yield from _read(downloader, _beside(url, month), _beside(name, month), hints, advance, follow=False)


def _beside(index: str, file: str) -> str:
    return urljoin(index if index.endswith(("/", ".html")) else f"{index}/", file)
