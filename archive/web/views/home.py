from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from archive.queries import activity, counts, paging, repositories

_RECENT = 12


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    rows = sorted(repositories.by_name(), key=lambda row: row.name.lower())
    sizes, latest = counts.Counts.of_each(rows), repositories.latest_activity()
    context = {
        "repositories": [(row, sizes[row.id], latest.get(row.id)) for row in rows],
        "lists": counts.of_lists(),
        "recent": paging.newest_first(activity.until_now(activity.everywhere()), None, _RECENT).rows,
    }
    return render(request, "archive/home.html", context)
