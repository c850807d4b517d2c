"""The git repositories and the backups of GitHub that are kept in step."""

from django.contrib import admin
from django.core.exceptions import ValidationError
from django.http import HttpRequest

from archive.git import remotes
from archive.git.program import GitError
from archive.models import GitHubBackup, SyncedRepository
from archive.web.admin.base import ModelForm
from archive.web.admin.synced import SyncedAdmin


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
class SyncedRepositoryAdmin(SyncedAdmin):
    form = SyncedRepositoryForm
    list_display = ["name", "address", "branch", "last_synced", "last_error", "is_paused"]
    search_fields = ["name"]
    ordering = ["name"]

    def get_readonly_fields(self, request: HttpRequest, obj: SyncedRepository | None = None) -> list[str]:
        """Its commits are stored under its name. An alias renames a repository."""
        return ["name", "branch", "last_synced", "last_error"] if obj else []


@admin.register(GitHubBackup)
class GitHubBackupAdmin(SyncedAdmin):
    list_display = ["name", "last_synced", "last_error", "is_paused"]
    search_fields = ["name"]
    ordering = ["name"]

    def get_readonly_fields(self, request: HttpRequest, obj: GitHubBackup | None = None) -> list[str]:
        return ["name", "last_synced", "last_error"] if obj else []
