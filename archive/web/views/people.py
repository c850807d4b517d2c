import re

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from archive.models.threads import REVIEW_KINDS
from archive.parsers.github_names import LOGIN
from archive.queries import activity
from archive.web.exporting import only_project
from archive.web.forms import PersonForm
from archive.web.lookups import counts_of
from archive.web.views.streams import stream


@require_safe
def person(request: HttpRequest, login: str) -> HttpResponse:
    counts, only = counts_of(login), PersonForm.read(request.GET)["only"]
    numbers = [counts.get("opened", 0), sum(counts.get(kind, 0) for kind in REVIEW_KINDS), counts.get("comment", 0)]
    if only_project():
        numbers = [sum(rows.count() for rows in activity_of(login, name)) for name in activity.PERSON_FILTERS]
    account = f"apps/{login.removesuffix('[bot]')}" if login.endswith("[bot]") else login
    context = {
        "login": login,
        "github_url": f"{settings.ARCHIVE_GITHUB_URL}/{account}" if re.fullmatch(LOGIN, login) else None,
        "only": only,
        "tabs": zip(activity.PERSON_FILTERS, numbers, strict=True),
    }
    return render(request, "archive/person.html", context | stream(request, activity_of(login, only)))


def activity_of(login: str, only: str | None) -> activity.QuerySets:
    sources, project = activity.by_person(login, only), only_project()
    return [rows.filter(repository__in=project.repositories) for rows in sources] if project else sources
