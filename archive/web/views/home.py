from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from archive.queries import activity, counts, paging, projects, repositories
from archive.web.exporting import is_static, only_project
from archive.why.example import example

_RECENT = 12
# With more repositories and lists than this, only the projects are named.
_MOST_LISTED = 60


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    only = only_project()
    every = [one for one in projects.every_project().values() if not only or one.name == only.name]
    recent = activity.recent_conversations_in(only.repositories, only.lists, _RECENT) if only else None
    is_small = sum(len(one.repositories) + len(one.lists) for one in every) <= _MOST_LISTED
    rows = sorted((row for one in every for row in one.repositories if is_small), key=lambda row: row.name.lower())
    sizes, latest = counts.Counts.of_each(rows), repositories.latest_activity() if rows else {}
    context = {
        "projects": every,
        "repositories": [(row, sizes[row.id], latest.get(row.id)) for row in rows],
        "lists": [row for one in every for row in one.lists if is_small],
        "recent": paging.newest_first(recent or activity.recent_conversations(), None, _RECENT).rows,
        "example": None if is_static() else example(),
        "needs_an_admin": not every and not User.objects.filter(is_staff=True).exists(),
    }
    return render(request, "archive/home.html", context)
