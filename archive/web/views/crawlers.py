"""What crawlers and browsers ask for."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.templatetags.static import static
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
