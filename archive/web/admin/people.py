"""Who is who: one person under several names, and bots."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import CharField, QuerySet
from django.http import HttpRequest

from archive.models import (
    BotRule,
    Identity,
    Person,
)
from archive.models.moderation import folded_name
from archive.moderation import people
from archive.text.display import inert
from archive.web.admin.base import Decision, InlineFormSet, TabularInline


class NameField(forms.CharField):
    """Folds the name before it is validated, so that two spellings of it count as a duplicate."""

    def to_python(self, value: Any) -> str:
        return folded_name(super().to_python(value) or "")


@admin.register(BotRule)
class BotRuleAdmin(Decision):
    list_display = ["login", "is_bot"]
    fields = ["login", "is_bot"]
    search_fields = ["login"]
    formfield_overrides = {CharField: {"form_class": NameField}}

    def get_readonly_fields(self, request: HttpRequest, obj: BotRule | None = None) -> list[str]:
        return ["login"] if obj else []

    def save_model(self, request: HttpRequest, obj: BotRule, form: Any, change: bool) -> None:
        obj.save()
        people.apply_bot_rule(obj.login)
        if not people.has_written(obj.login):
            messages.warning(request, f"No author in the archive is called {inert(obj.login)}, so nothing has changed.")

    def delete_model(self, request: HttpRequest, obj: BotRule) -> None:
        obj.delete()
        people.apply_bot_rule(obj.login)


class IdentityFormSet(InlineFormSet):
    def get_unique_error_message(self, unique_check: Any) -> str:
        return "One of these is given twice. Capitals and a leading @ make no difference."


class IdentityInline(TabularInline):
    model = Identity
    formset = IdentityFormSet
    formfield_overrides = {CharField: {"form_class": NameField}}
    verbose_name_plural = "logins, names and addresses"


@admin.register(Person)
class PersonAdmin(Decision):
    list_display = ["name", "known_as"]
    search_fields = ["name", "identities__value"]
    inlines = [IdentityInline]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Person]:
        return Person.objects.prefetch_related("identities").order_by("name")

    def known_as(self, person: Person) -> str:
        return inert(", ".join(identity.value for identity in person.identities.all()))

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        before = _identities_of(form.instance)
        super().save_related(request, form, formsets, change)
        people.reindex([*before, *_identities_of(form.instance)])

    def delete_model(self, request: HttpRequest, obj: Person) -> None:
        theirs = _identities_of(obj)
        obj.delete()
        people.reindex(theirs)


def _identities_of(person: Person) -> list[str]:
    return list(Identity.objects.filter(person=person).values_list("value", flat=True))
