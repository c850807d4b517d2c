"""What the pages of the admin share."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html
from django.utils.safestring import SafeString

from archive.db.locks import Lock, holding
from archive.jobs import tasks
from archive.operations.changing import changing
from archive.operations.reporting import Reporter
from archive.text.display import inert

if TYPE_CHECKING:  # These are generic only in the stubs.
    ModelAdmin = admin.ModelAdmin[Any]
    ModelForm = forms.ModelForm[Any]
    TabularInline = admin.TabularInline[Any, Any]
    InlineFormSet = forms.BaseInlineFormSet[Any, Any, Any]
else:
    InlineFormSet = forms.BaseInlineFormSet
    ModelAdmin, ModelForm, TabularInline = admin.ModelAdmin, forms.ModelForm, admin.TabularInline


def link(address: str, text: str) -> SafeString:
    return format_html('<a href="{}">{}</a>', address, inert(text))


class Log(ModelAdmin):
    show_full_result_count = False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False


class WritingAdmin(ModelAdmin):
    """For a table that a sync writes to as well. The lock comes before the admin's transaction, as in an import."""

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        with holding(Lock.WRITE) if request.method == "POST" else nullcontext():
            return super().changeform_view(request, *args, **kwargs)

    def delete_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        with holding(Lock.WRITE) if request.method == "POST" else nullcontext():
            return super().delete_view(request, *args, **kwargs)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        for row in queryset:
            self.delete_model(request, row)


class Messages(Reporter):
    def __init__(self, request: HttpRequest) -> None:
        self._request = request

    def tell(self, line: str) -> None:
        messages.warning(self._request, line)


def changing_in(request: HttpRequest) -> AbstractContextManager[None]:
    return changing(Messages(request), then=tasks.catch_up_or_hand_over)


class Decision(ModelAdmin):
    """A change here takes effect at once, in the pages and then in the search index."""

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return self._applying(super().changeform_view, request, *args, **kwargs)

    def delete_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return self._applying(super().delete_view, request, *args, **kwargs)

    def changelist_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return self._applying(super().changelist_view, request, *args, **kwargs)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        for row in queryset:
            self.delete_model(request, row)

    def _applying(
        self, view: Callable[..., HttpResponse], request: HttpRequest, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        if request.method != "POST":
            return view(request, *args, **kwargs)
        with changing_in(request):
            return view(request, *args, **kwargs)
