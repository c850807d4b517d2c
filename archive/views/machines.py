"""What crawlers, browsers and monitors ask for."""

from django.conf import settings
from django.db import Error as DatabaseError
from django.db.models import F, QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.templatetags.static import static
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from archive import status
from archive.models import Repository, Thread
from archive.store import tallies
from archive.views import paging
from archive.views.lookups import in_repository

# A small archive has one sitemap. A large one has one for each run of this many numbers in a repository.
SITEMAP_SIZE = 10_000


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


@require_safe
def robots(request: HttpRequest) -> HttpResponse:
    return render(request, "archive/robots.txt", {"closed": settings.ARCHIVE_REQUIRE_LOGIN}, "text/plain")


@require_safe
def opensearch(request: HttpRequest) -> HttpResponse:
    return render(request, "archive/opensearch.xml", content_type="application/opensearchdescription+xml")


@require_safe
def favicon(request: HttpRequest) -> HttpResponse:
    return redirect(static("archive/icon.svg"))


@require_safe
def sitemap(request: HttpRequest) -> HttpResponse:
    if not Thread.objects.all()[SITEMAP_SIZE:].exists():
        pages = ["/", *(f"/{name}" for name in Repository.objects.values_list("name", flat=True))]
        return _urlset(
            request,
            pages + [f"/lists/{tally.label}" for tally in tallies.read("lists")],
            Thread.objects.all(),
        )
    runs = Thread.objects.values_list("repository__name", F("number") / SITEMAP_SIZE + 1).distinct()
    return render(request, "archive/sitemap_index.xml", {"runs": sorted(runs)}, "application/xml")


@in_repository
def repository_sitemap(request: HttpRequest, repository: Repository) -> HttpResponse:
    end = paging.page_number(request.GET.get("page")) * SITEMAP_SIZE
    threads = repository.threads.filter(number__gte=end - SITEMAP_SIZE, number__lt=end)
    return _urlset(request, [repository.get_absolute_url()], threads)


def _urlset(request: HttpRequest, pages: list[str], threads: QuerySet[Thread]) -> HttpResponse:
    rows = threads.select_related("repository").order_by("repository_id", "number")
    return render(request, "archive/sitemap.xml", {"pages": pages, "threads": rows}, "application/xml")
