from collections.abc import Iterator
from itertools import chain

from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.views.decorators.http import require_safe

from archive.operations import downloads
from archive.queries import matches
from archive.text.display import addresses_shown
from archive.text.tokens import without_reply_tokens
from archive.web import errors, throttle
from archive.web.context import base_url
from search.errors import QueryError, SearchError


@require_safe
def search(request: HttpRequest, format: str) -> HttpResponseBase:
    """Every item that matches."""
    throttle.count_search(request)
    try:
        keys = matches.all_matches(request.GET.get("q", ""))
    except SearchError as error:
        return errors.refusal(request, 400 if isinstance(error, QueryError) else 503, str(error))
    entries = downloads.written(matches.rows(keys), format, base_url(request))
    if (first := next(entries, None)) is None and keys and format == "mbox":
        return errors.refusal(request, 404, downloads.NO_MAIL)
    entries = chain([first or b""], entries)
    headers = {"Content-Disposition": f'attachment; filename="search.{format}"', "X-Robots-Tag": "noindex"}
    return StreamingHttpResponse(
        _for_reader(entries, request.user.is_authenticated), downloads.FORMATS[format], headers=headers
    )


def _for_reader(entries: Iterator[bytes], is_known: bool) -> Iterator[bytes]:
    """The middleware that decides on masks has returned before a stream is written."""
    while True:
        with addresses_shown(is_known):
            entry = next(entries, None)
        if entry is None:
            return
        yield without_reply_tokens(entry)
