import re

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from archive.models.threads import REVIEW_KINDS
from archive.parsers.github_names import LOGIN
from archive.queries import activity
from archive.web.forms import PersonForm
from archive.web.lookups import counts_of
from archive.web.views.streams import stream


@require_safe
def person(request: HttpRequest, login: str) -> HttpResponse:
    counts, only = counts_of(login), PersonForm.read(request.GET)["only"]
    reviews = sum(counts.get(kind, 0) for kind in REVIEW_KINDS)
    account = f"apps/{login.removesuffix('[bot]')}" if login.endswith("[bot]") else login
    context = {
        "login": login,
        "github_url": f"{settings.ARCHIVE_GITHUB_URL}/{account}" if re.fullmatch(LOGIN, login) else None,
        "only": only,
        "tabs": zip(activity.PERSON_FILTERS, (counts.get("opened", 0), reviews, counts.get("comment", 0)), strict=True),
    }
    return render(request, "archive/person.html", context | stream(request, activity.by_person(login, only)))
