"""Renamed repositories."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse

from archive.jobs import tasks
from archive.models import (
    Alias,
)
from archive.moderation import aliases
from archive.web.admin.base import Decision, ModelForm


class AliasForm(ModelForm):
    anyway = forms.BooleanField(required=False, label="Join them anyway", help_text="Only needed after a warning.")

    def clean(self) -> None:
        super().clean()
        if {"old", "new"} <= self.cleaned_data.keys():
            old, new = self.cleaned_data["old"], self.cleaned_data["new"]
            aliases.check_alias(old, new)
            if not self.cleaned_data.get("anyway") and (doubts := aliases.doubts_about(old, new)):
                raise ValidationError(doubts)


@admin.register(Alias)
class AliasAdmin(Decision):
    form = AliasForm
    list_display = ["old", "through", "new"]

    def get_fields(self, request: HttpRequest, obj: Alias | None = None) -> list[Any]:
        return ["old", "through", "new"] if obj else ["old", "new", "anyway"]

    def has_change_permission(self, request: HttpRequest, obj: Alias | None = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Alias, form: Any, change: bool) -> None:
        if aliases.takes_long(obj.old, obj.new) and tasks.has_worker():
            tasks.start(tasks.join_repositories, obj.old, obj.new)
        else:
            obj.pk = aliases.add_alias(obj.old, obj.new).pk
            obj.refresh_from_db()

    def response_add(self, request: HttpRequest, obj: Alias, post_url_continue: str | None = None) -> HttpResponse:
        if obj.pk:
            return super().response_add(request, obj, post_url_continue)
        messages.info(request, f"The worker is joining {obj.old} to {obj.new}.")
        return HttpResponseRedirect(reverse("admin:index"))

    def delete_model(self, request: HttpRequest, obj: Alias) -> None:
        if aliases.takes_long(obj.old, obj.new) and tasks.has_worker():
            tasks.start(tasks.part_repositories, obj.old, obj.new)
            messages.info(request, f"{obj} stays in this list until the worker has parted the two.")
        else:
            aliases.remove_alias(obj)
