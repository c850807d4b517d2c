"""What was imported, and what could not be."""

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse

from archive.models import (
    FiledPage,
    ImportRun,
    SetAsideInput,
    StoredOriginal,
)
from archive.moderation import purging
from archive.originals import NO_REPOSITORY
from archive.text.display import inert
from archive.web.admin.base import Decision, Log, link


@admin.register(ImportRun)
class ImportRunAdmin(Log):
    list_display = ["started", "what", "read", "new", "duplicate", "set_aside", "finished"]
    search_fields = ["inputs"]

    @admin.display(description="inputs")
    def what(self, run: ImportRun) -> str:
        return inert(run.inputs[:120])


@admin.register(SetAsideInput)
class SetAsideInputAdmin(Log, Decision):
    list_display = ["input", "cause", "is_kept", "created", "complete"]
    fields = ["input", "cause", "is_kept", "created", "complete"]
    search_fields = ["name", "reason"]

    def input(self, row: SetAsideInput) -> str:
        return inert(row.name)

    def cause(self, row: SetAsideInput) -> str:
        return NO_REPOSITORY if row.needs_repository else inert(row.reason)

    @admin.display(boolean=True, description="text kept")
    def is_kept(self, row: SetAsideInput) -> bool:
        return row.source_id is not None

    @admin.display(description="")
    def complete(self, row: SetAsideInput) -> str:
        if not row.needs_repository:
            return ""
        return link(reverse("admin:file-page", args=[row.source_id]), "Name its repository")

    def delete_model(self, request: HttpRequest, obj: SetAsideInput) -> None:
        purging.purge_set_aside(obj)


@admin.register(FiledPage)
class FiledPageAdmin(Log):
    list_display = ["page", "repo_hint", "move"]
    list_display_links = None
    search_fields = ["name", "repo_hint"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[StoredOriginal]:
        return FiledPage.objects.exclude(completes=None).defer("packed")

    def has_delete_permission(self, request: HttpRequest, obj: FiledPage | None = None) -> bool:
        return False

    def page(self, row: FiledPage) -> str:
        return inert(row.name)

    @admin.display(description="")
    def move(self, row: FiledPage) -> str:
        return link(reverse("admin:file-page", args=[row.id]), "Move to another repository")
