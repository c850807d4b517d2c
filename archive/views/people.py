from django.core.exceptions import BadRequest
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from archive import activity
from archive.models import Thread
from archive.models.fields import written_by
from archive.store import tallies
from archive.views.streams import stream


def counts_of(login: str) -> dict[str, int]:
    """By kind of comment and event. Raises `Http404` for a login that the archive does not know."""
    counts = dict(tallies.read("person", login.lower()).values_list("label", "count"))
    if not counts and not Thread.objects.filter(written_by(login)).exists():
        raise Http404
    return counts


def choice_of(request: HttpRequest, choices: tuple[str, ...]) -> str | None:
    only = request.GET.get("only") or None
    if only and only not in choices:
        raise BadRequest(f"After only= comes one of: {', '.join(choices)}.")
    return only


@require_safe
def person(request: HttpRequest, login: str) -> HttpResponse:
    counts, only = counts_of(login), choice_of(request, activity.PERSON_FILTERS)
    reviews = sum(counts.get(kind, 0) for kind in ("review_comment", "approved", "changes_requested"))
    context = {
        "login": login,
        "github_url": f"https://github.com/{'apps/' * login.endswith('[bot]')}{login.removesuffix('[bot]')}",
        "only": only,
        "tabs": zip(activity.PERSON_FILTERS, (counts.get("opened", 0), reviews, counts.get("comment", 0)), strict=True),
    }
    return render(request, "archive/person.html", context | stream(request, activity.by_person(login, only)))
