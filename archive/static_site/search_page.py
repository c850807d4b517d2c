"""The static site's `/search/`. Its script does the searching."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from archive.models import Repository
from archive.web.exporting import only_project
from search.stopwords import STOPWORDS


def search(request: HttpRequest) -> HttpResponse:
    project = only_project()
    repositories = project.repositories if project else Repository.objects.sorted_by_name()
    context = {
        "repositories": [(row.name, row.name) for row in repositories],
        "stopwords": " ".join(sorted(STOPWORDS)),
    }
    return render(request, "archive/static_site/search.html", context)
