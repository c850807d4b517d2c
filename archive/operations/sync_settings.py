"""The admin's changes to what is kept in step: adding, correcting, pausing and removing. None asks a server."""

from collections.abc import Iterable

from django.core.exceptions import ValidationError
from django.db.models import F

from archive.db import versions
from archive.db.locks import writing
from archive.models import GitHubBackup, ProjectMember, SyncedList, SyncedRepository
from archive.models.synced import Synced
from archive.operations import git_sync, sync
from archive.queries import projects
from archive.sources.github.folder import Folder


def add(synced: Synced, **values: object) -> list[str] | None:
    """Saves it with these values, and resumes it. Returns the fields that changed, or None if it is new."""
    if (group := synced.group()) and group.is_paused:
        raise ValidationError(f"{group} is paused, and {synced} with it. Resume {group} first.")
    if synced.is_withdrawn():
        raise ValidationError(f"{synced} is withdrawn, and so is not synced. Publish it under Origins first.")
    values["is_paused"] = False
    changed = [name for name, value in values.items() if getattr(synced, name) != value] if synced.pk else None
    for name, value in values.items():
        setattr(synced, name, value)
    if changed != []:
        save(synced)
    return changed


def put_in_project(name: str, project: str) -> None:
    """An owner or repository on GitHub, unless it is there anyway."""
    with writing():
        if projects.names_of([name], {})[name] != project:
            ProjectMember.objects.update_or_create(member=name, defaults={"project": project})
            versions.change_everything()


def save(synced: Synced) -> None:
    """A sync that is at work on it lets go. A wildcard passes its changes on to its lists."""
    with writing():
        before = type(synced)._default_manager.filter(pk=synced.pk).first()
        synced.version = before.version + 1 if before else 0
        synced.save()
        if isinstance(synced, SyncedList) and isinstance(before, SyncedList):
            _follow_changes(before, synced)
        if (
            isinstance(synced, GitHubBackup)
            and isinstance(before, GitHubBackup)
            and synced.adds_code > before.adds_code
        ):
            GitHubBackup.objects.filter(pk__in=[one.pk for one in synced.members()]).update(adds_code=True)
        _interrupt(synced.members())


def set_paused(synced: Synced, is_paused: bool) -> None:
    """A group's members are paused with it, and each keeps its own setting for when the group is resumed."""
    with writing():
        type(synced)._default_manager.filter(pk=synced.pk).update(is_paused=is_paused)
        _interrupt([synced, *synced.members()])
    synced.refresh_from_db()


def remove(synced: Synced) -> None:
    """With its members, and its clone or backup. What it brought stays, and its group does not find it again."""
    if isinstance(synced, SyncedRepository):
        git_sync.forget(synced)
        return
    with writing():
        if isinstance(group := synced.group(), SyncedList | GitHubBackup):
            group.removed = sorted({*group.removed, str(synced)})
            group.save(update_fields=["removed"])
        for one in (*synced.members(), synced):
            if isinstance(one, SyncedList):
                sync.forget(one)
            type(one)._default_manager.filter(pk=one.pk).delete()
    if isinstance(synced, GitHubBackup):
        Folder(synced.folder).delete()


def _interrupt(rows: Iterable[Synced]) -> None:
    for row in rows:
        type(row)._default_manager.filter(pk=row.pk).update(version=F("version") + 1)


def _follow_changes(before: SyncedList, after: SyncedList) -> None:
    """A list that has a server or a first month of its own keeps it."""
    if (before.address, before.base_url) != (after.address, after.base_url):
        sync.forget(before)
    for member in after.members():
        inherited = [name for name in ("base_url", "since") if getattr(member, name) == getattr(before, name)]
        for name in inherited:
            setattr(member, name, getattr(after, name))
        save(member)
    if before.git_server and after.git_server:
        for name in after.repositories_added:
            SyncedRepository.objects.filter(address=git_sync.address_on(before.git_server, name)).update(
                address=git_sync.address_on(after.git_server, name), version=F("version") + 1
            )
