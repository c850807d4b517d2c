"""The form that adds a project, or corrects one that was added before."""

import re
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.urls import reverse_lazy
from django.utils.text import get_text_list

from archive.db.locks import writing
from archive.jobs import tasks
from archive.models import GitHubBackup, SyncedList, SyncedRepository
from archive.models.operations import LISTS, PONY_MAIL_URL
from archive.models.synced import Synced
from archive.operations import github_sync, sync_settings
from archive.parsers.github_names import GITHUB_URL
from archive.parsers.mail.lists import is_private
from archive.queries.synced import by_project, project_of
from archive.sources.inputs import public_name
from archive.web.admin.actions import Action

_CHANGES = {
    "base_url": "it has another server",
    "since": "it has another first month",
    "git_server": "its code settings have changed",
    "adds_code": "its code settings have changed",
    "is_paused": "it is resumed",
}


class ProjectForm(forms.Form):
    project = forms.CharField(
        required=False,
        max_length=254,
        help_text="Such as maven, for every public list at maven.apache.org. Or a domain, or one list. "
        "Leave it empty for a project that is only on GitHub.",
    )
    github = forms.CharField(
        required=False,
        max_length=400,
        label="GitHub",
        help_text="Such as apache/maven, or an owner for each of its public repositories. For approvals, labels, "
        "issues and discussions. The worker needs an access token in ARCHIVE_GITHUB_TOKEN.",
    )
    since = SyncedList._meta.get_field("since").formfield(
        help_text="The first month of mail to fetch, as YYYY-MM. Empty for all.",
        validators=SyncedList._meta.get_field("since").validators,
    )
    server = forms.RegexField(
        r"\Ahttps?://\S+\Z", required=False, max_length=500, initial=PONY_MAIL_URL, help_text="Its Pony Mail."
    )
    with_code = forms.BooleanField(
        required=False,
        initial=True,
        label="Import the code of each repository",
        help_text="For blame, file histories and releases. Each is then on the project's page, to pause or remove.",
    )
    git_server = SyncedList._meta.get_field("git_server").formfield(
        initial=GITHUB_URL,
        help_text="Where the repositories are that its mail tells of.",
        validators=SyncedList._meta.get_field("git_server").validators,
    )

    def clean_project(self) -> str:
        typed: str = self.cleaned_data["project"].lower()
        if not typed or ("/" in typed and not self.data.get("github") and github_sync.name_in(typed)):
            return typed
        address = typed if "@" in typed else f"*@{typed}" if "." in typed else f"*@{typed}.apache.org"
        if not re.fullmatch(LISTS, address):
            raise ValidationError("Expected a name such as maven, a domain, or an address such as dev@ant.apache.org.")
        if is_private(address):
            raise ValidationError("That is a private list. Add it under Synced lists, and allow private mail there.")
        return address

    def clean_github(self) -> str:
        if (typed := self.cleaned_data["github"]) and not github_sync.name_in(typed):
            raise ValidationError(f"Expected OWNER or OWNER/NAME, or its address at {settings.ARCHIVE_GITHUB_URL}.")
        return github_sync.name_in(typed)

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if values.get("project") and "@" not in values["project"]:
            values["project"], values["github"] = "", github_sync.name_in(values["project"])
        if not self.errors and not (values["project"] or values["github"]):
            raise ValidationError("Name a project, its repository on GitHub, or both.")
        return values


class AddProject(Action):
    title, form_class, permission_required = "Add project", ProjectForm, "archive.add_syncedlist"

    def get_initial(self) -> dict[str, Any]:
        """From a project's page, the form starts with its settings."""
        rows = by_project().get(self.request.GET["project"], []) if "project" in self.request.GET else []
        if not (synced := next((row for row in rows if isinstance(row, SyncedList)), None)):
            return {}
        return {
            "project": synced.address,
            "since": synced.since,
            "server": public_name(synced.base_url),
            "with_code": bool(synced.git_server),
            "git_server": synced.git_server or GITHUB_URL,
        }

    def act(self, values: dict[str, Any]) -> None:
        added: list[tuple[Synced, list[str] | None]] = []
        with writing():
            if address := values["project"]:
                synced = SyncedList.objects.filter(address=address).first() or SyncedList(address=address)
                git_server = (values["git_server"] or GITHUB_URL) if values["with_code"] else ""
                server = values["server"] or PONY_MAIL_URL
                added.append(self._add(synced, base_url=server, since=values["since"], git_server=git_server))
            if name := values["github"]:
                backup = GitHubBackup.objects.filter(name=name).first() or GitHubBackup(name=name)
                adds_code = values["with_code"] and not SyncedRepository.objects.named(name).exists()
                added.append(self._add(backup, adds_code=adds_code))
            if address and name:
                sync_settings.put_in_project(name, project_of(synced))
        for row, changed in added:
            tasks.start(tasks.sync_the_lists if isinstance(row, SyncedList) else tasks.sync_the_github_backups)
            if "git_server" in (changed or ()) and SyncedRepository.objects.exists():
                tasks.start(tasks.sync_the_repositories)
            messages.success(self.request, _outcome(row, changed))
        self.success_url = reverse_lazy("admin:project", args=[project_of(added[0][0])])

    def _add(self, synced: Synced, **values: object) -> tuple[Synced, list[str] | None]:
        verb = "change" if synced.pk else "add"
        if not self.request.user.has_perm(f"archive.{verb}_{synced._meta.model_name}"):
            raise ValidationError(f"You do not have the permission to {verb} {synced}.")
        return synced, sync_settings.add(synced, **values)


def _outcome(synced: Synced, changed: list[str] | None) -> str:
    if changed is None:
        return f"Added {synced}."
    news = get_text_list([_CHANGES[name] for name in changed], "and")
    return f"{synced} was here already. Now {news}." if news else f"{synced} is here already, with these settings."
