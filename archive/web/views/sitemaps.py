"""A small archive has one sitemap. A large one has an index, and a sitemap for each run of thread numbers.

Django would divide the threads by offset, and reach the last of a million only by reading all the others.
"""

from collections.abc import Iterable
from datetime import datetime
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from django.contrib import sitemaps
from django.contrib.sitemaps import views
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from archive.models import MailingList, Repository, Thread
from archive.reversing import page_url
from archive.web.context import base_url
from archive.web.exporting import only_project
from archive.web.forms import PageForm
from archive.web.lookups import in_repository

if TYPE_CHECKING:
    _Sitemap = sitemaps.Sitemap[Any]
else:
    _Sitemap = sitemaps.Sitemap

SITEMAP_SIZE = 10_000


class PublicSitemap(_Sitemap):
    """Its links start with the site's public URL. Behind a proxy, the request does not tell that."""

    def __init__(self, request: HttpRequest, rows: Iterable[Any]) -> None:
        self.protocol, self._domain = urlsplit(base_url(request))[:2]
        self._rows = list(rows)

    def get_domain(self, site: object = None) -> str:
        return self._domain

    def items(self) -> list[Any]:
        return self._rows


class PathSitemap(PublicSitemap):
    def location(self, item: str) -> str:
        return item


class ThreadSitemap(PublicSitemap):
    def lastmod(self, thread: Thread) -> datetime | None:
        return thread.at if thread.is_placed else None


@require_safe
def of_archive(request: HttpRequest) -> HttpResponse:
    project = only_project()
    threads = Thread.objects.filter(repository__in=project.repositories) if project else Thread.objects.all()
    if threads[SITEMAP_SIZE:].exists():
        runs = threads.values_list("repository__name", F("number") / SITEMAP_SIZE + 1).distinct()
        return render(request, "archive/sitemap_index.xml", {"runs": sorted(runs)}, "application/xml")
    repositories = project.repositories if project else Repository.objects.sorted_by_name()
    lists = project.lists if project else MailingList.objects.order_by("address")
    paths = [page_url("home"), *(row.get_absolute_url() for row in (*repositories, *lists))]
    return _sitemap(request, paths, threads.with_repository().order_by("repository_id", "number"))


@in_repository
def of_repository(request: HttpRequest, repository: Repository) -> HttpResponse:
    """Page 1 has the numbers below `SITEMAP_SIZE`."""
    end = PageForm.read(request.GET)["page"] * SITEMAP_SIZE
    threads = repository.threads.filter(number__gte=end - SITEMAP_SIZE, number__lt=end).order_by("number")
    return _sitemap(request, [repository.get_absolute_url()], threads)


def _sitemap(request: HttpRequest, paths: list[str], threads: Iterable[Thread]) -> HttpResponse:
    sections: dict[str, Any] = {"pages": PathSitemap(request, paths), "threads": ThreadSitemap(request, threads)}
    return views.sitemap(request, sections, template_name="archive/sitemap.xml")
