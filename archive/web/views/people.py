import re

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from archive.models.comments import REVIEW_KINDS
from archive.parsers.github_names import LOGIN
from archive.queries import activity, paging
from archive.web.exporting import is_static, only_project
from archive.web.forms import PersonForm
from archive.web.lookups import counts_of
from archive.web.views.streams import stream


@require_safe
def person(request: HttpRequest, login: str) -> HttpResponse:
    only = PersonForm.read(request.GET)["only"]
    sources = activity_of(login, only)
    # One new comment should not change every page of a static site. So only the first has the counts, and it
    # takes the rows that do not fill a page.
    is_later_page = is_static() and "before" in request.GET
    numbers = {} if is_later_page else _numbers_of(login)
    extra_rows = sum(rows.count() for rows in sources) % paging.PAGE_SIZE if is_static() and not is_later_page else 0
    account = f"apps/{login.removesuffix('[bot]')}" if login.endswith("[bot]") else login
    context = {
        "login": login,
        "github_url": f"{settings.ARCHIVE_GITHUB_URL}/{account}" if re.fullmatch(LOGIN, login) else None,
        "only": only,
        "tabs": [(name, numbers.get(name)) for name in activity.PERSON_FILTERS],
    }
    return render(request, "archive/person.html", context | stream(request, sources, extra_rows))


def _numbers_of(login: str) -> dict[str, int]:
    counts = counts_of(login)
    if only_project():
        return {name: sum(rows.count() for rows in activity_of(login, name)) for name in activity.PERSON_FILTERS}
    reviews = sum(counts.get(kind, 0) for kind in REVIEW_KINDS)
    return {"opened": counts.get("opened", 0), "reviews": reviews, "comments": counts.get("comment", 0)}


def activity_of(login: str, only: str | None) -> activity.QuerySets:
    sources, project = activity.by_person(login, only), only_project()
    return [rows.filter(repository__in=project.repositories) for rows in sources] if project else sources
