"""What crawlers and browsers ask for."""

from collections.abc import Iterable

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.templatetags.static import static
from django.urls import reverse
from django.views.decorators.http import require_safe

from archive.models import Repository, Thread
from archive.queries import counts, repositories, status
from archive.reversing import page_url
from archive.web.forms import PageForm
from archive.web.lookups import in_repository

# A small archive has one sitemap. A large one has one for each run of this many numbers in a repository.
SITEMAP_SIZE = 10_000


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
def sitemap(request: HttpRequest) -> HttpResponse:
    if repositories.has_more_threads_than(SITEMAP_SIZE):
        runs = repositories.runs_of_numbers(SITEMAP_SIZE)
        return render(request, "archive/sitemap_index.xml", {"runs": runs}, "application/xml")
    pages = [reverse("home"), *(row.get_absolute_url() for row in Repository.objects.sorted_by_name())]
    pages += [page_url("list", tally.label) for tally in counts.of_lists()]
    return _urlset(request, pages, repositories.all_threads())


@in_repository
def repository_sitemap(request: HttpRequest, repository: Repository) -> HttpResponse:
    threads = repositories.threads_in_run(repository, PageForm.read(request.GET)["page"], SITEMAP_SIZE)
    return _urlset(request, [repository.get_absolute_url()], threads)


def _urlset(request: HttpRequest, pages: list[str], threads: Iterable[Thread]) -> HttpResponse:
    return render(request, "archive/sitemap.xml", {"pages": pages, "threads": threads}, "application/xml")
