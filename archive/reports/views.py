from datetime import date
from functools import partial

from django import forms
from django.core.exceptions import BadRequest, ValidationError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from archive.models import Repository
from archive.queries import projects
from archive.rendering.transcript import link_to
from archive.reports import formats
from archive.reports.parts import Count
from archive.reports.report import report_on
from archive.reports.scopes import Scope, calendar_periods, period_of
from archive.web.context import base_url
from archive.web.forms import QueryForm
from archive.web.lookups import in_repository, or_404, tab_counts
from archive.web.views.chart import STEP, Bar, Chart, paths_of

_TAGS_OFFERED = 200


class PeriodForm(QueryForm):
    """Each is a day or a tag, which `period_of` checks against the scope."""

    since = forms.CharField(required=False)
    until = forms.CharField(required=False)


@in_repository
def of_repository(request: HttpRequest, repository: Repository, format: str | None = None) -> HttpResponse:
    scope = Scope.of_repository(repository)
    return _data(request, scope, format) if format else page(request, scope)


@require_safe
def of_project(request: HttpRequest, name: str, format: str | None = None) -> HttpResponse:
    scope = Scope.of_project(or_404(projects.named(name)))
    return _data(request, scope, format) if format else page(request, scope)


def page(request: HttpRequest, scope: Scope) -> HttpResponse:
    typed, repository = PeriodForm.read(request.GET), None if scope.is_project else scope.repositories[0]
    context = {
        "scope": scope,
        "duration": formats.duration,
        "vote": formats.vote,
        "outcome": formats.outcome,
        "totals": formats.totals,
        "not_counted": formats.not_counted,
        "typed": typed,
        "tags": scope.tags().values_list("ref", flat=True)[:_TAGS_OFFERED],
        "periods": partial(calendar_periods, scope),
        "repository": repository,
        "counts": repository and tab_counts(repository),
    }
    try:
        report = report_on(scope, period_of(scope, **typed))
    except ValidationError as error:
        return render(request, "archive/report.html", context | {"problem": error.messages[0]}, status=400)
    charts = {"Opened": chart_of_counts(report.opened_over_time), "Merged": chart_of_counts(report.merged_over_time)}
    return render(request, "archive/report.html", context | {"report": report, "charts": charts})


def _data(request: HttpRequest, scope: Scope, format: str) -> HttpResponse:
    typed = PeriodForm.read(request.GET)
    try:
        report = report_on(scope, period_of(scope, **typed), partial(link_to, base_url=base_url(request)))
    except ValidationError as error:
        raise BadRequest(error.messages[0]) from error
    if format == "json":
        return JsonResponse(formats.as_json(report), headers={"X-Robots-Tag": "noindex"})
    return HttpResponse(
        formats.as_markdown(report), "text/markdown; charset=utf-8", headers={"X-Robots-Tag": "noindex"}
    )


def chart_of_counts(counts: list[Count]) -> Chart | None:
    """The label of each is its first day."""
    if not (peak := max(one.count for one in counts)):
        return None
    bars = [
        Bar(one.label[:7], f"From {one.label}: {one.count:,}", *paths_of(place, one.count / peak), one.url)
        for place, one in enumerate(counts)
        if one.count
    ]
    first, last = (date.fromisoformat(one.label) for one in (counts[0], counts[-1]))
    return Chart(bars, len(counts) * STEP, first, last, peak)
