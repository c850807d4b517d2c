"""Where things came from, and the pages that publish, withdraw and erase an origin."""

from collections.abc import Callable, Collection
from functools import cached_property
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.urls import URLPattern, path

from archive.jobs import tasks
from archive.models import Origin, UnfinishedPurge
from archive.moderation import publishing
from archive.operations.admission import LOGIN_WARNING
from archive.text.display import count_of, inert_line
from archive.web.admin.actions import Action
from archive.web.admin.base import Log, changing_in


class OriginAction(Action):
    """Says what it is about to do, and to which originals."""

    form_class = forms.Form
    permission_required = "archive.change_origin"
    # Its key in `publishing.ACTIONS`, and what the admin is told before and after.
    action = about = done = ""
    affected: Callable[[Origin], Collection[int]] = staticmethod(publishing.originals_of)

    @cached_property
    def origin(self) -> Origin:
        return get_object_or_404(Origin, id=self.kwargs["origin_id"])

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        sources, name = self.affected(self.origin), inert_line(self.origin.name)
        return super().get_context_data(
            subtitle=name,
            about=self.about.format(originals=count_of(len(sources), "original")),
            examples=[inert_line(title) for title in publishing.sample_of(sources)],
            **context,
        )

    def act(self, values: dict[str, Any]) -> None:
        origin, who = self.origin, self.request.user.get_username()
        if len(publishing.originals_of(origin)) > publishing.QUICK_ORIGINALS and tasks.has_worker():
            tasks.start(tasks.decide_on_an_origin, origin.name, self.action, who)
            messages.info(self.request, f"The worker takes this on. Until it is done, {origin} stays {origin.state}.")
            return
        with changing_in(self.request):
            publishing.ACTIONS[self.action](origin, who)
        if not UnfinishedPurge.objects.filter(target=origin.name).exists():
            messages.success(self.request, inert_line(self.done.format(origin)))


class Publish(OriginAction):
    title, action = "Publish", "publish"
    about, done = "This shows {originals} to everyone, and whatever comes from there later.", "{} is public."
    affected = staticmethod(publishing.exposed_by_publishing)

    def get_form(self, form_class: Any = None) -> forms.Form:
        form: forms.Form = super().get_form(form_class)
        if reason := self.origin.doubt:
            form.fields["anyway"] = forms.BooleanField(
                label="Publish it all the same", help_text=f"It is taken to be private: {reason}."
            )
        return form


class MakePrivate(OriginAction):
    title, action = "Make private", "make private"
    about, done = "This shows {originals} to those who have an account. " + LOGIN_WARNING, "{} is private."


class Withdraw(OriginAction):
    title, action = "Withdraw", "withdraw"
    about = "This takes {originals} off the site, and holds whatever comes from there later. Nothing is erased."
    done = "{} is withdrawn."


class Erase(OriginAction):
    title, action, permission_required = "Erase", "erase", "archive.delete_origin"
    about, done = "This erases what is held of it: {originals}. It cannot be undone.", "What {} held is erased."
    affected = staticmethod(publishing.erased_by_erasing)

    def act(self, values: dict[str, Any]) -> None:
        super().act(values)
        if unread := publishing.set_aside_texts():
            messages.warning(self.request, inert_line(unread))


@admin.register(Origin)
class OriginAdmin(Log):
    list_display = ["origin", "state_and_reason", "originals", "change"]
    list_display_links = None
    list_filter = ["state", "kind"]
    search_fields = ["name"]
    ordering = ["state", "name"]
    actions = None

    class Media:
        css = {"all": ["archive/admin.css"]}

    def get_urls(self) -> list[URLPattern]:
        views = {"publish": Publish, "make-private": MakePrivate, "withdraw": Withdraw, "erase": Erase}
        own = [
            path(f"<int:origin_id>/{name}/", self.admin_site.admin_view(view.as_view()), name=f"origin-{name}")
            for name, view in views.items()
        ]
        return [*own, *super().get_urls()]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Origin]:
        return Origin.objects.that_matter().with_counts()

    def has_delete_permission(self, request: HttpRequest, obj: Origin | None = None) -> bool:
        """Django's own page would delete the row, and leave its originals."""
        return False

    @admin.display(ordering="name")
    def origin(self, origin: Origin) -> str:
        return inert_line(origin.name)

    @admin.display(description="state", ordering="state")
    def state_and_reason(self, origin: Origin) -> str:
        return f"{origin.get_state_display()}: {origin.reason}"

    @admin.display(ordering="count")
    def originals(self, origin: Origin) -> str:
        return f"{origin.count:,}" + (f" ({origin.held_count:,} held)" if 0 < origin.held_count < origin.count else "")

    @admin.display(description="")
    def change(self, origin: Origin) -> str:
        return render_to_string(
            "admin/archive/origin/buttons.html", {"origin": origin, "every_button": True}, using="django"
        )
