from array import array
from itertools import chain

from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.views.decorators.http import require_safe

from archive.operations import downloads
from archive.queries import matches
from archive.web import errors, throttle
from archive.web.context import base_url
from archive.web.forms import DownloadForm
from archive.web.middleware import for_reader
from search.errors import QueryError, SearchError


@require_safe
def search(request: HttpRequest, format: str) -> HttpResponseBase:
    """Every item that matches."""
    throttle.check_downloads(request)  # Finding every match is itself long work.
    throttle.count_search(request)
    try:
        # Packed, because they stay in memory for as long as the reader takes.
        keys = array("q", matches.all_matches(DownloadForm.read(request.GET)["q"]))
    except SearchError as error:
        return errors.refusal(request, 400 if isinstance(error, QueryError) else 503, str(error))
    if format == "mbox":
        throttle.charge_download(request, mails=len(keys))
    else:
        throttle.charge_download(request, rows=len(keys))
    entries = downloads.written(matches.rows(keys), format, base_url(request))
    if (first := next(entries, None)) is None and keys and format == "mbox":
        return errors.refusal(request, 404, downloads.NO_MAIL)
    entries = chain([first or b""], entries)
    headers = {"Content-Disposition": f'attachment; filename="search.{format}"', "X-Robots-Tag": "noindex"}
    return StreamingHttpResponse(for_reader(request, entries), downloads.FORMATS[format], headers=headers)
