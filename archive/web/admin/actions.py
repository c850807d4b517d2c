"""The admin's forms that start something, and belong to no table."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.contrib.auth.mixins import PermissionRequiredMixin
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse_lazy
from django.views.generic import FormView

from archive import limits
from archive.jobs import tasks
from archive.models import StoredOriginal
from archive.moderation import people
from archive.operations import git_sync, github_sync, importing, indexes, sync
from archive.operations.admission import LOGIN_WARNING, Permission
from archive.originals import Form
from archive.parsers.charsets import decode
from archive.parsers.github_names import REPO
from archive.text.display import count_of, inert_line
from archive.web.admin.base import Messages, changing_in

_NOT_A_REPOSITORY = {"invalid": "Expected OWNER/NAME, such as apache/tvm."}


class Action(PermissionRequiredMixin, FormView):  # type: ignore[type-arg]
    template_name = "admin/action.html"
    success_url = reverse_lazy("admin:index")
    title = ""

    def act(self, values: dict[str, Any]) -> None:
        """A `ValidationError` is shown above the form."""
        raise NotImplementedError

    def form_valid(self, form: forms.Form) -> HttpResponse:
        try:
            self.act(form.cleaned_data)
        except ValidationError as error:
            form.add_error(None, error)
            return self.form_invalid(form)
        return super().form_valid(form)

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(**admin.site.each_context(self.request), title=self.title, **context)


class SyncNow(Action):
    title, form_class, permission_required = "Sync now", forms.Form, "archive.change_syncedlist"

    def act(self, values: dict[str, Any]) -> None:
        if sync.lists_to_sync():
            tasks.start(tasks.sync_the_lists)
        if git_sync.repositories_to_sync():
            tasks.start(tasks.sync_the_repositories)
        if github_sync.backups_to_sync():
            tasks.start(tasks.sync_the_github_backups)


class Rebuild(Action):
    title, form_class, permission_required = "Rebuild", forms.Form, "archive.add_importrun"
    extra_context = {"about": "This reads every stored original again. The site stays whole and in use meanwhile."}

    def act(self, values: dict[str, Any]) -> None:
        tasks.start(tasks.rebuild_the_archive)


class ReindexForm(forms.Form):
    engine = forms.ChoiceField(
        choices={"": "The same as now", "whoosh": "Whoosh", "tantivy": "Tantivy"}, required=False
    )


class Reindex(Action):
    title, form_class, permission_required = "Build the index", ReindexForm, "archive.add_importrun"
    extra_context = {"about": "This builds a new search index beside the one in use, and then swaps it in."}

    def get_initial(self) -> dict[str, Any]:
        return {"engine": self.request.GET.get("engine")}

    def act(self, values: dict[str, Any]) -> None:
        if values["engine"]:
            indexes.check_engine(values["engine"])
        tasks.start(tasks.build_the_index, values["engine"])


class UploadForm(forms.Form):
    file = forms.FileField(
        help_text="An mbox, a mail, a saved page, a backup of GitHub or an export of Jira. It may be compressed."
    )
    repository = forms.RegexField(
        rf"\A{REPO}\Z",
        strip=True,
        required=False,
        error_messages=_NOT_A_REPOSITORY,
        help_text="Only for the copied text of a GitHub page, which does not name its own. It is taken to be public.",
    )
    public = forms.BooleanField(
        required=False,
        label="All of it is public",
        help_text="Otherwise what is not known to be public is held, and you decide on the next page.",
    )
    allow_private = forms.BooleanField(required=False, help_text=f"Show what is not public too. {LOGIN_WARNING}")


class Upload(Action):
    title, form_class, permission_required = "Upload a file", UploadForm, "archive.add_importrun"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        about = f"This site needs a login, so what is not known to be public is admitted as private. {LOGIN_WARNING}"
        return super().get_context_data(about=about if settings.ARCHIVE_REQUIRE_LOGIN else "", **context)

    def act(self, values: dict[str, Any]) -> None:
        permission = Permission.given(values["public"], values["allow_private"])
        tasks.start_import(values["file"].chunks(), values["file"].name, values["repository"], permission)


class RepositoryForm(forms.Form):
    repository = forms.RegexField(rf"\A{REPO}\Z", strip=True, error_messages=_NOT_A_REPOSITORY)


class FilePage(Action):
    title, form_class, permission_required = "File this page", RepositoryForm, "archive.add_importrun"

    def page(self) -> StoredOriginal:
        return get_object_or_404(StoredOriginal, id=self.kwargs["source_id"], form=Form.PAGE)

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(about=f"Which repository is {inert_line(self.page().name)} from?", **context)

    def act(self, values: dict[str, Any]) -> None:
        importing.file_page(self.page(), values["repository"], Messages(self.request))
        messages.success(self.request, f"The page is now part of {values['repository']}.")


class MailmapForm(forms.Form):
    file = forms.FileField(help_text="The .mailmap of a git repository.")


class ImportMailmap(Action):
    title, form_class, permission_required = "Import a .mailmap", MailmapForm, "archive.add_person"
    success_url = reverse_lazy("admin:archive_person_changelist")

    def act(self, values: dict[str, Any]) -> None:
        if values["file"].size > limits.MAILMAP_BYTES:
            raise ValidationError(f"That file is larger than the limit of {limits.in_mib(limits.MAILMAP_BYTES)}.")
        with changing_in(self.request):
            count, problems = people.import_mailmap(decode(values["file"].read()))
        messages.success(self.request, f"Joined {count_of(count, 'person', 'people')}.")
        if problems:
            messages.warning(self.request, f"{count_of(len(problems), 'line')} left out: {problems[0]}.")
