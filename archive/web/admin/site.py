"""The admin's first page: health, jobs and advice."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, URLResolver, path

from archive.jobs import overview
from archive.models import (
    DisownedMail,
    GitHubBackup,
    HiddenMail,
    Origin,
    Redaction,
    SetAsideInput,
    StoredOriginal,
    SyncedList,
    SyncedRepository,
)
from archive.queries import status
from archive.web.admin import jobs

_FAILING_SHOWN = 10
# One more than a table shows, which tells that there are others.
_ORIGINS_READ = 21


class ArchiveAdminSite(admin.AdminSite):
    site_header = site_title = "GitBox Archive admin"
    index_title = "Overview"
    index_template = "admin/overview.html"

    def get_urls(self) -> list[URLPattern | URLResolver]:
        from archive.web.admin import actions, add_project, projects  # They need this site to exist.

        views = {
            "add-project": add_project.AddProject,
            "sync-now": actions.SyncNow,
            "upload": actions.Upload,
            "rebuild": actions.Rebuild,
            "reindex": actions.Reindex,
            "import-mailmap": actions.ImportMailmap,
            "file-page/<int:source_id>": actions.FilePage,
        }
        own = [
            path(f"{route}/", self.admin_view(view.as_view()), name=route.partition("/")[0])
            for route, view in views.items()
        ]
        return [
            *own,
            path("projects/<str:name>/", self.admin_view(projects.project), name="project"),
            path("jobs/<uuid:job_id>/cancel/", self.admin_view(jobs.cancel), name="cancel-job"),
            *super().get_urls(),
        ]

    def logout(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        return super().logout(request, extra_context) if request.method == "POST" else redirect("logout")

    def index(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> TemplateResponse:
        from archive.web.admin.projects import summaries

        index, lists = status.index_status(), SyncedList.objects.active()
        repositories = SyncedRepository.objects.active()
        backups = GitHubBackup.objects.active()
        may_see = any(request.user.has_perm(f"archive.{verb}_origin") for verb in ("view", "change"))
        origins = Origin.objects.order_by("-id") if may_see else Origin.objects.none()
        context = {
            "held": origins.holding().with_held_count()[:_ORIGINS_READ],
            "private": origins.private().with_counts()[:_ORIGINS_READ],
            "to_review": origins.to_review().with_counts()[:_ORIGINS_READ],
            "is_empty": not StoredOriginal.objects.exists(),
            "projects": summaries(request),
            "index": index,
            "meaning": status.meaning_status(),
            "advice": list(status.advice(index)),
            **jobs.jobs_context(request),
            "finished": overview.finished(),
            "list_count": lists.count(),
            "last_synced": lists.exclude(last_synced=None)
            .order_by("-last_synced")
            .values_list("last_synced", flat=True)
            .first(),
            "failing_lists": lists.exclude(last_error="").order_by("address")[:_FAILING_SHOWN],
            "repository_count": repositories.count(),
            "failing_repositories": repositories.exclude(last_error="").order_by("name")[:_FAILING_SHOWN],
            "backup_count": backups.count(),
            "failing_backups": backups.exclude(last_error="").order_by("name")[:_FAILING_SHOWN],
            "set_aside_count": SetAsideInput.objects.count(),
            "gone_count": status.gone_and_still_shown().count(),
            "recheck": HiddenMail.WHO,
            "hidden_count": Redaction.objects.filter(who=HiddenMail.WHO).count(),
            "disowned_count": DisownedMail.objects.filter(who=HiddenMail.WHO).count(),
        }
        return super().index(request, context | (extra_context or {}))
