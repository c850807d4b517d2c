"""What the admin can do to any list, git repository or backup of GitHub: Pause, Resume, Sync now and Remove."""

from functools import cached_property
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth import get_permission_codename
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.urls import URLPattern, path, reverse

from archive.jobs import tasks
from archive.models.synced import Synced
from archive.operations import sync_settings
from archive.queries.synced import by_project, project_of
from archive.web.admin.actions import Action
from archive.web.admin.base import WritingAdmin


class SyncedAction(Action):
    form_class = forms.Form
    model: type[Synced] | None = None
    verb = "change"

    @cached_property
    def synced(self) -> Synced:
        assert self.model
        return get_object_or_404(self.model, pk=self.kwargs["pk"])

    def get_permission_required(self) -> list[str]:
        assert self.model
        return [f"archive.{get_permission_codename(self.verb, self.model._meta)}"]

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(subtitle=str(self.synced), **context)

    def get_success_url(self) -> str:
        return reverse("admin:project", args=[project_of(self.synced)])


class Pause(SyncedAction):
    title = "Pause"

    def act(self, values: dict[str, Any]) -> None:
        sync_settings.set_paused(self.synced, True)
        also = ", and all that it has found" if self.synced.members() else ""
        messages.success(self.request, f"Paused {self.synced}{also}.")


class Resume(SyncedAction):
    title = "Resume"

    def act(self, values: dict[str, Any]) -> None:
        sync_settings.set_paused(self.synced, False)
        if self.synced.is_active():
            tasks.start_sync(self.synced)
            messages.success(self.request, f"Resumed {self.synced}.")
        else:
            messages.warning(self.request, f"{self.synced} is no longer paused itself, but is still not synced.")


class SyncNow(SyncedAction):
    title = "Sync now"

    def act(self, values: dict[str, Any]) -> None:
        if self.synced.is_active():
            tasks.start_sync(self.synced)
        else:
            messages.warning(self.request, f"{self.synced} is paused or withdrawn, and so is not synced.")


class Remove(SyncedAction):
    title, verb = "Remove", "delete"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        about = f"This stops syncing it{self.synced.REMOVAL}. What it has brought stays; withdraw that under Origins."
        if members := self.synced.members():
            about += f" All that it has found is removed with it: {', '.join(map(str, members))}."
        return super().get_context_data(about=about, **context)

    def act(self, values: dict[str, Any]) -> None:
        self.project = project_of(self.synced)
        sync_settings.remove(self.synced)
        messages.success(self.request, f"Removed {self.synced}.")

    def get_success_url(self) -> str:
        return reverse("admin:project", args=[self.project]) if self.project in by_project() else reverse("admin:index")


class SyncedAdmin(WritingAdmin):
    def get_urls(self) -> list[URLPattern]:
        own = [
            path(
                f"<int:pk>/{name}/",
                self.admin_site.admin_view(view.as_view(model=self.model)),
                name=f"archive_{self.opts.model_name}_{name}",
            )
            for name, view in {"pause": Pause, "resume": Resume, "sync": SyncNow, "remove": Remove}.items()
        ]
        return [*own, *super().get_urls()]

    def save_model(self, request: HttpRequest, obj: Synced, form: Any, change: bool) -> None:
        sync_settings.save(obj)
        if obj.is_active():
            tasks.start_sync(obj)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """The rows that depend on it are only bookkeeping, and need neither a list nor a permission."""
        removed = dict.fromkeys(one for synced in objs for one in (synced, *synced.members()))
        return [f"{synced} (what it has brought stays)" for synced in removed], {}, set(), []

    def delete_model(self, request: HttpRequest, obj: Synced) -> None:
        sync_settings.remove(obj)
