"""A stream is written after the middleware has returned, so it has to do that middleware's work itself."""

from collections.abc import Iterator

from django.http import HttpRequest

from archive.text.display import addresses_shown


def for_reader(request: HttpRequest, entries: Iterator[bytes]) -> Iterator[bytes]:
    """Each entry is made with addresses masked or shown, as for a page."""
    while True:
        with addresses_shown(request.user.is_authenticated):
            entry = next(entries, None)
        if entry is None:
            return
        yield entry
