from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from archive.models import Repository
from archive.queries import activity, counts, paging, projects, repositories
from archive.web.lookups import or_404

_RECENT = 20


def index(request: HttpRequest) -> HttpResponse:
    """The home page lists them."""
    return redirect(reverse("home", fragment="projects"))


@require_safe
def project(request: HttpRequest, name: str) -> HttpResponse:
    found = or_404(projects.named(name))
    sizes, latest = counts.Counts.of_each(found.repositories), repositories.latest_activity()
    conversations = activity.recent_conversations_in(found.repositories, found.lists, _RECENT)
    context = {
        "project": found,
        "repositories": [(row, sizes[row.id], latest.get(row.id)) for row in found.repositories],
        "recent": paging.newest_first(conversations, None, _RECENT).rows,
    }
    return render(request, "archive/project.html", context)


@require_safe
def owner(request: HttpRequest, name: str) -> HttpResponse:
    """GitHub's URL of an organisation."""
    own = or_404(
        [row for row in Repository.objects.sorted_by_name() if row.name.lower().startswith(f"{name.lower()}/")] or None
    )
    theirs = [one for one in projects.every_project().values() if not set(own).isdisjoint(one.repositories)]
    return redirect(theirs[0].get_absolute_url()) if len(theirs) == 1 else index(request)
