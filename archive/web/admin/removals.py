"""Items that are hidden or erased, and mail that is not believed."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.http import urlencode

from archive.models import (
    DisownedMail,
    Redaction,
    Thread,
)
from archive.moderation import disowning, redaction, targets
from archive.web.admin.base import Decision, ModelForm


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
        for place in removal.places():
            messages.warning(request, place)

    def delete_model(self, request: HttpRequest, obj: Redaction) -> None:
        redaction.unhide(obj)
