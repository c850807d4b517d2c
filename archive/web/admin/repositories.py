"""The git repositories that are kept in step."""

from typing import Any

from django.contrib import admin
from django.core.exceptions import ValidationError
from django.http import HttpRequest

from archive.git import remotes
from archive.git.program import GitError
from archive.jobs import tasks
from archive.models import SyncedRepository
from archive.operations import git_sync
from archive.web.admin.base import ModelForm, WritingAdmin


class SyncedRepositoryForm(ModelForm):
    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if SyncedRepository.objects.named(name).exists():
            raise ValidationError("That repository is here already.")
        return name

    def clean_address(self) -> str:
        try:
            return remotes.checked_address(self.cleaned_data["address"])
        except GitError as error:
            raise ValidationError(str(error)) from error


@admin.register(SyncedRepository)
class SyncedRepositoryAdmin(WritingAdmin):
    form = SyncedRepositoryForm
    list_display = ["name", "address", "branch", "last_synced", "last_error", "is_paused"]
    search_fields = ["name"]
    ordering = ["name"]

    def get_readonly_fields(self, request: HttpRequest, obj: SyncedRepository | None = None) -> list[str]:
        """Its commits are stored under its name. An alias renames a repository."""
        return ["name", "branch", "last_synced", "last_error"] if obj else []

    def save_model(self, request: HttpRequest, obj: SyncedRepository, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if not obj.is_paused:
            tasks.start(tasks.sync_the_repositories)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        return [f"{synced} and its clone (the commits that it brought stay)" for synced in objs], {}, set(), []

    def delete_model(self, request: HttpRequest, obj: SyncedRepository) -> None:
        git_sync.forget(obj)
