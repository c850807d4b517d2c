from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from archive import activity
from archive.models import MailThread, Repository, Thread
from archive.models.items import UNDATED
from archive.store import tallies
from archive.store.tallies import Counts
from archive.views import paging

_RECENT = 12


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    latest = {int(tally.label): tally.latest for tally in tallies.read("repositories").exclude(latest=UNDATED)}
    repositories = sorted(Repository.objects.all(), key=lambda row: row.name.lower())
    counts = Counts.of_each(repositories)
    sources: activity.Sources = [
        Thread.objects.select_related("repository"),
        MailThread.objects.filter(bot=False),
    ]
    context = {
        "repositories": [(row, counts[row.id], latest.get(row.id)) for row in repositories],
        "lists": sorted(tallies.read("lists"), key=lambda tally: tally.label.partition("@")[::-1]),
        "recent": paging.newest_first([rows.filter(at__lte=timezone.now()) for rows in sources], None, _RECENT).rows,
    }
    return render(request, "archive/home.html", context)
