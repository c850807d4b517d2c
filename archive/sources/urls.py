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


def read(url: str, hints: Hints, advance: Callable[[int], None]) -> Found:
    with closing(Downloader()) as downloader:
        yield from _read(downloader, url, hints, advance, follow=True)


def _read(downloader: Downloader, url: str, hints: Hints, advance: Callable[[int], None], follow: bool) -> Found:
    name = re.sub(r"//[^/@]*@", "//", url, count=1)  # Names are stored and shown; a password is not.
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
    folder = url if url.endswith(("/", ".html")) else f"{url}/"
    for month in reversed(dict.fromkeys(months)):
        yield from _read(downloader, urljoin(folder, month.decode()), hints, advance, follow=False)
