"""What programs ask for: crawlers, browsers and monitors."""

from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.templatetags.static import static
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from archive.queries import status


@require_safe
def robots(request: HttpRequest) -> HttpResponse:
    return render(request, "archive/robots.txt", {"closed": status.needs_login()}, "text/plain")


@require_safe
def opensearch(request: HttpRequest) -> HttpResponse:
    return render(request, "archive/opensearch.xml", content_type="application/opensearchdescription+xml")


@require_safe
def favicon(request: HttpRequest) -> HttpResponse:
    return redirect(static("archive/icon.svg"))


@require_safe
@never_cache
def health(request: HttpRequest) -> HttpResponse:
    try:
        index = status.index_status()
    except DatabaseError:
        return JsonResponse({"status": "down", "database": "unreachable"}, status=503)
    # Threads and feeds work without the index, so its trouble is reported and is no failure.
    state = {"lag": index.lag, "available": index.problem is None}
    return JsonResponse({"status": "degraded" if index.problem else "ok", "database": "ok", "index": state})
