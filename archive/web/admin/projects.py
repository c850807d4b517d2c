"""A project's page, with all its sources."""

from collections import Counter
from dataclasses import dataclass

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.views.decorators.http import require_safe

from archive.models import GitHubBackup, Origin, SyncedList, SyncedRepository
from archive.models.synced import Synced
from archive.queries import projects
from archive.queries.synced import by_project, origins_hiding
from archive.sources.inputs import public_name
from archive.text.display import count_of
from archive.web.admin.jobs import jobs_context

_CAPTIONS: dict[type[Synced], str] = {
    SyncedList: "Mailing lists",
    SyncedRepository: "Git repositories",
    GitHubBackup: "GitHub",
}


@dataclass(frozen=True)
class Row:
    """Of a project's page."""

    synced: Synced
    # The origin that keeps it from being shown, if one does.
    origin: Origin | None
    paused_by: Synced | None

    @property
    def address(self) -> str:
        return public_name(self.synced.fetched_from)

    @property
    def removed(self) -> list[str]:
        """What it would find, if the admin had not removed that."""
        names = getattr(self.synced, "removed", [])
        return sorted(set(names) - set(map(str, self.synced.members()))) if names else []

    @property
    def is_withdrawn(self) -> bool:
        return bool(self.origin and self.origin.is_withdrawn)

    @property
    def state(self) -> str:
        if self.is_withdrawn:
            return "Withdrawn"
        if self.paused_by:
            return "Paused" if self.synced.is_paused else f"Paused with {self.paused_by}"
        return "Failing" if self.synced.last_error else "Active" if self.synced.last_synced else "Not synced yet"


def visible_projects(request: HttpRequest) -> dict[str, list[Synced]]:
    """Each with the sources that this user may see."""
    models = tuple(model for model in _CAPTIONS if admin.site.get_model_admin(model).has_view_permission(request))
    visible = {name: [row for row in rows if isinstance(row, models)] for name, rows in by_project().items()}
    return {name: rows for name, rows in visible.items() if rows}


def summaries(request: HttpRequest) -> list[tuple[str, str, int]]:
    """For each project its name, its sources in words, and how many of them are failing."""
    return [
        (name, _in_words(rows), sum(bool(row.last_error) and row.is_active() for row in rows))
        for name, rows in visible_projects(request).items()
    ]


def _in_words(rows: list[Synced]) -> str:
    counts = Counter(row._meta for row in rows)
    return ", ".join(count_of(n, str(opts.verbose_name), str(opts.verbose_name_plural)) for opts, n in counts.items())


@require_safe
def project(request: HttpRequest, name: str) -> HttpResponse:
    if not (sources := visible_projects(request).get(name)):
        raise PermissionDenied if name in by_project() else Http404
    origins = origins_hiding(sources)
    tables = [
        {
            "caption": caption,
            "opts": model._meta,
            "rows": [Row(one, origins.get(one), one.paused_by()) for one in sources if isinstance(one, model)],
            "may_change": admin.site.get_model_admin(model).has_change_permission(request),
            "may_remove": admin.site.get_model_admin(model).has_delete_permission(request),
        }
        for model, caption in _CAPTIONS.items()
    ]
    context = {"title": f"Project {name}", "name": name, "tables": tables, "shown": projects.named(name)}
    return TemplateResponse(
        request, "admin/project.html", admin.site.each_context(request) | jobs_context(request) | context
    )
