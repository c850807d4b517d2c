"""The admin: what was imported, and the decisions that change what is shown.

It lists no derived table, so it is as quick on a large archive as on a small one.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import ValidationError
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.html import format_html
from django.utils.http import urlencode

from archive.db.locks import Lock, holding
from archive.models import (
    Alias,
    BotRule,
    DisownedMail,
    ImportRun,
    Redaction,
    SetAsideInput,
    SyncedList,
    SyncedMonth,
    Thread,
)
from archive.operations import aliases, bots, disowning, purging, redaction
from archive.operations.indexes import update_index
from archive.operations.reporting import Reporter
from archive.queries import targets
from archive.text.display import inert
from search.errors import UnavailableError

if TYPE_CHECKING:  # These are generic only in the stubs.
    ModelAdmin = admin.ModelAdmin[Any]
    ModelForm = forms.ModelForm[Any]
    TabularInline = admin.TabularInline[Any, Any]
else:
    ModelAdmin, ModelForm, TabularInline = admin.ModelAdmin, forms.ModelForm, admin.TabularInline

admin.site.site_header = admin.site.site_title = "GitBox Archive admin"


class Log(ModelAdmin):
    show_full_result_count = False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False


@admin.register(ImportRun)
class ImportRunAdmin(Log):
    list_display = ["started", "what", "read", "new", "duplicate", "set_aside", "finished"]
    search_fields = ["inputs"]

    @admin.display(description="inputs")
    def what(self, run: ImportRun) -> str:
        return inert(run.inputs[:120])


@admin.register(SetAsideInput)
class SetAsideInputAdmin(Log):
    list_display = ["input", "cause", "is_kept", "created"]
    fields = ["input", "cause", "is_kept", "created"]
    search_fields = ["name", "reason"]

    def input(self, row: SetAsideInput) -> str:
        return inert(row.name)

    def cause(self, row: SetAsideInput) -> str:
        return inert(row.reason)

    @admin.display(boolean=True, description="text kept")
    def is_kept(self, row: SetAsideInput) -> bool:
        return row.source_id is not None

    def delete_model(self, request: HttpRequest, obj: SetAsideInput) -> None:
        self.delete_queryset(request, SetAsideInput.objects.filter(id=obj.id))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[SetAsideInput]) -> None:
        """With the text that was kept, or the next rebuild would set it aside again."""
        purging.delete_sources(queryset.values_list("source_id", flat=True))
        queryset.delete()


class SyncedMonthInline(TabularInline):
    model = SyncedMonth
    readonly_fields = ["month", "count"]
    ordering = ["-month"]
    max_num = 0
    verbose_name_plural = "complete months (delete one to have it fetched again)"


@admin.register(SyncedList)
class SyncedListAdmin(ModelAdmin):
    list_display = ["address", "since", "last_synced", "last_error"]
    readonly_fields = ["last_synced", "last_error"]
    inlines = [SyncedMonthInline]


class _Messages(Reporter):
    def __init__(self, request: HttpRequest) -> None:
        self._request = request

    def tell(self, line: str) -> None:
        messages.warning(self._request, line)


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

    def finish(self, request: HttpRequest) -> None:
        update_index(_Messages(request))

    def after_indexing(self, request: HttpRequest) -> None:
        """For a subclass that has more to do."""

    def _applying(
        self, view: Callable[..., HttpResponse], request: HttpRequest, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        if request.method != "POST":
            return view(request, *args, **kwargs)
        # The lock comes before the admin's transaction and outlasts it, as it does in an import.
        with holding(Lock.WRITE):
            response = view(request, *args, **kwargs)
        try:
            self.finish(request)
        except UnavailableError as error:
            messages.warning(request, str(error))
        self.after_indexing(request)
        return response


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
    list_display = ["old", "new"]

    def get_fields(self, request: HttpRequest, obj: Alias | None = None) -> list[Any]:
        return ["old", "new"] if obj else ["old", "new", "anyway"]

    def has_change_permission(self, request: HttpRequest, obj: Alias | None = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Alias, form: Any, change: bool) -> None:
        obj.pk = aliases.add_alias(obj.old, obj.new).pk

    def delete_model(self, request: HttpRequest, obj: Alias) -> None:
        aliases.remove_alias(obj)


@admin.register(BotRule)
class BotRuleAdmin(Decision):
    list_display = ["login", "is_bot"]
    fields = ["login", "is_bot"]
    search_fields = ["login"]

    def get_readonly_fields(self, request: HttpRequest, obj: BotRule | None = None) -> list[str]:
        return ["login"] if obj else []

    def save_model(self, request: HttpRequest, obj: BotRule, form: Any, change: bool) -> None:
        obj.save()
        bots.apply_bot_rule(obj.login)

    def delete_model(self, request: HttpRequest, obj: BotRule) -> None:
        obj.delete()
        bots.apply_bot_rule(obj.login)


class DisownedMailForm(ModelForm):
    def clean_message_id(self) -> str:
        disowning.check(message_id := targets.bare_id(self.cleaned_data["message_id"]))
        return message_id


@admin.register(DisownedMail)
class DisownedMailAdmin(Decision):
    form = DisownedMailForm
    list_display = ["message_id", "who", "created", "reason"]

    def has_change_permission(self, request: HttpRequest, obj: DisownedMail | None = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: DisownedMail, form: Any, change: bool) -> None:
        obj.pk = disowning.disown(obj.message_id, request.user.get_username(), obj.reason).pk

    def delete_model(self, request: HttpRequest, obj: DisownedMail) -> None:
        disowning.believe_again(obj.message_id)


class RedactionForm(ModelForm):
    def clean_target(self) -> str:
        target: str = self.cleaned_data["target"]
        self.items = targets.find(target)
        return target

    def clean(self) -> None:
        """Erasing a whole thread needs a look at what is in it."""
        super().clean()
        items = getattr(self, "items", [])
        if self.cleaned_data.get("purged") and (len(items) > 1 or any(isinstance(item, Thread) for item in items)):
            address = f"{reverse('remove')}?{urlencode({'target': self.cleaned_data['target']})}"
            warning = 'That is a whole thread. <a href="{}">See what would be erased</a>, and erase it from there.'
            raise ValidationError(format_html(warning, address))
        if "purged" in self.changed_data and self.instance.kind == Redaction.Kind.THREAD:
            raise ValidationError(
                "That is a whole thread. Delete this redaction, and use Remove on the thread's page to see "
                "what would be erased."
            )


@admin.register(Redaction)
class RedactionAdmin(Decision):
    form = RedactionForm
    list_display = ["address", "kind", "purged", "who", "created", "reason"]
    search_fields = ["address", "target", "reason"]

    def get_fields(self, request: HttpRequest, obj: Redaction | None = None) -> list[Any]:
        return ["target", "reason", "purged", *(["address", "who", "created"] if obj else [])]

    def get_readonly_fields(self, request: HttpRequest, obj: Redaction | None = None) -> list[str]:
        return ["target", "address", "who", "created", *(["purged"] if obj.purged else [])] if obj else []

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "target":
            kwargs["widget"] = forms.TextInput({"size": 90})
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def has_delete_permission(self, request: HttpRequest, obj: Redaction | None = None) -> bool:
        """Deleting a redaction brings its item back. A purged one has to stay, or an import would."""
        return not (obj and obj.purged) and super().has_delete_permission(request, obj)

    def save_model(self, request: HttpRequest, obj: Redaction, form: Any, change: bool) -> None:
        if change:
            obj.save()
        items, hidden = ([], [obj]) if change else (form.items, [])
        who, erase = request.user.get_username(), "purged" in form.changed_data
        removal = redaction.remove(items, obj.target, who, obj.reason, erase=erase, hidden=hidden)
        obj.pk, obj.address = removal.redactions[0].pk, removal.redactions[0].address
        for item in removal.quoting:
            messages.warning(request, f"Still quoted in {item.get_absolute_url()}")

    def delete_model(self, request: HttpRequest, obj: Redaction) -> None:
        redaction.unhide(obj)

    def finish(self, request: HttpRequest) -> None:
        redaction.finish(bool(request.POST.get("purged")), _Messages(request))
