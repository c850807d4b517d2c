"""Everything that cannot be derived, in one file that either database can read.

The file is gzip around JSON lines: a header, one line for each row, and a trailer with their number.
gzip's checksum finds damage; the trailer finds a file that was cut short between members.
"""

import base64
import gzip
import json
import zlib
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from django.contrib.auth.models import Group, Permission, User
from django.core.exceptions import ValidationError
from django.core.management.color import no_style
from django.core.serializers.json import DjangoJSONEncoder
from django.db import IntegrityError, connection
from django.db.models import Model, QuerySet

from archive import upgrades
from archive.db import bulk
from archive.db.locks import Lock, holding, snapshot
from archive.maintenance import upgrade
from archive.models import (
    Alias,
    BotRule,
    DisownedMail,
    FirstRelease,
    GitHubBackup,
    HiddenMail,
    Identity,
    ImportRun,
    Origin,
    Outbox,
    Person,
    ProjectMember,
    RebuildProgress,
    Redaction,
    SetAsideInput,
    SourceOrigin,
    StoredOriginal,
    SyncedList,
    SyncedMonth,
    SyncedRepository,
)
from archive.operations.changing import changing
from archive.operations.rebuild import rebuild
from archive.operations.reporting import SILENT, Reporter
from archive.originals import SetAside

FORMAT = "gitbox-archive backup"
VERSION = 3

# By their names in a backup, which never change.
_MODELS: dict[str, type[Model]] = {
    "archive.alias": Alias,
    "archive.botrule": BotRule,
    "archive.redaction": Redaction,
    "archive.disownedmail": DisownedMail,
    "archive.projectmember": ProjectMember,
    "archive.person": Person,
    "archive.identity": Identity,
    "archive.syncedlist": SyncedList,
    "archive.syncedmonth": SyncedMonth,
    "archive.syncedrepository": SyncedRepository,
    "archive.firstrelease": FirstRelease,
    "archive.githubbackup": GitHubBackup,
    "archive.hiddenmail": HiddenMail,
    "archive.importrun": ImportRun,
    "auth.user": User,
    "archive.origin": Origin,
    "archive.source": StoredOriginal,
    "archive.sourceorigin": SourceOrigin,
    "archive.setasideinput": SetAsideInput,
}
_GRANT = "grant"
_MUST_BE_EMPTY = (StoredOriginal, Alias, Redaction)


def back_up(path: Path) -> int:
    """Returns the number of originals. The file appears under its name only once it is whole."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        partial.touch(mode=0o600)
        with snapshot(), gzip.open(partial, "wt", encoding="utf-8", compresslevel=1) as file:
            print(json.dumps({"format": FORMAT, "version": VERSION}), file=file)
            count = 0
            for line in _lines():
                print(json.dumps(line, default=_encode), file=file)
                count += 1
            print(json.dumps({"rows": count}), file=file)
            originals = StoredOriginal.objects.count()
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    return originals


def restore(path: Path, reporter: Reporter = SILENT) -> list[SetAside]:
    """One transaction, so a damaged file leaves the archive empty."""
    with holding(Lock.REBUILD), changing(reporter):
        if any(model.objects.exists() for model in _MUST_BE_EMPTY):
            raise ValidationError("This archive is not empty. Restore into a new ARCHIVE_DATA_DIR or database.")
        for model in reversed(_MODELS.values()):
            if model is not User:
                model._default_manager.all().delete()
        try:
            for label, rows in groupby(_rows(path), lambda line: line[0]):
                _load(label, (row for _, row in rows))
        except (
            ValueError,
            KeyError,
            TypeError,
            EOFError,
            zlib.error,
            gzip.BadGzipFile,
            IntegrityError,
        ) as error:
            raise ValidationError(f"{path} is damaged, or is not a backup: {error}") from error
        with connection.cursor() as cursor:
            for statement in connection.ops.sequence_reset_sql(no_style(), list(_MODELS.values())):
                cursor.execute(statement)
        if _version_of(path) < 3:
            upgrades.take_back_copied_permissions(SyncedList, ImportRun)
        RebuildProgress.objects.all().delete()
        upgrade.upgrade_originals(reporter)
        with reporter.progress("Restoring", StoredOriginal.objects.count()) as advance:
            problems = rebuild(advance)
        upgrade.upgrade_redactions()
        Outbox.objects.all().delete()
        Outbox.objects.create(kind=Outbox.Kind.EVERYTHING)
    return problems


def _rows(path: Path) -> Iterator[list[Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        header = json.loads(file.readline(1000))
        if header["format"] != FORMAT:
            raise ValueError("it has another format")
        if header["version"] > VERSION:
            raise ValidationError(f"{path} was written by a newer version of GitBox Archive.")
        for count, line in enumerate(map(json.loads, file)):
            if line == {"rows": count} and not file.read(1):
                return
            yield line
    raise EOFError("it is cut short")


def _lines() -> Iterator[tuple[str, dict[str, Any]]]:
    for label, model in _MODELS.items():
        yield from ((label, row) for row in model._default_manager.order_by("pk").values().iterator(200))
    yield from ((_GRANT, row) for row in grants())


def _load(label: str, rows: Iterator[dict[str, Any]]) -> None:
    if label == _GRANT:
        for row in rows:
            grant(row)
        return
    for batch in bulk.batched((_instance(_MODELS[label], row) for row in rows), 200):
        _save(batch)


def _version_of(path: Path) -> int:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return int(json.loads(file.readline())["version"])


def _instance(model: type[Model], row: dict[str, Any]) -> Model:
    fields = {field.attname: field for field in model._meta.concrete_fields}
    return model(**{name: fields[name].to_python(value) for name, value in row.items()})


def _save(rows: list[Model]) -> None:
    if not isinstance(rows[0], User):
        type(rows[0])._default_manager.bulk_create(rows)
        return
    # An account that was made here before the restore keeps its password.
    for user in rows:
        if isinstance(user, User) and not User.objects.filter(username=user.username).exists():
            user.pk = None
            user.save()


def _encode(value: Any) -> Any:
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return DjangoJSONEncoder().default(value)


def grants() -> Iterator[dict[str, Any]]:
    """Groups and permissions go by name, since each database numbers its permissions itself."""
    for group in Group.objects.order_by("name"):
        yield {"group": group.name, "permissions": _names(group.permissions.all())}
    for user in User.objects.order_by("username"):
        groups = sorted(user.groups.values_list("name", flat=True))
        yield {"user": user.username, "groups": groups, "permissions": _names(user.user_permissions.all())}


def grant(row: dict[str, Any]) -> None:
    """One of `grants`, in their order. A permission that no longer exists is passed over."""
    permissions = [one for one in Permission.objects.select_related("content_type") if _name(one) in row["permissions"]]
    if "group" in row:
        Group.objects.get_or_create(name=row["group"])[0].permissions.add(*permissions)
    elif user := User.objects.filter(username=row["user"]).first():
        user.groups.add(*Group.objects.filter(name__in=row["groups"]))
        user.user_permissions.add(*permissions)


def _names(permissions: QuerySet[Permission]) -> list[str]:
    return sorted(map(_name, permissions.select_related("content_type")))


def _name(permission: Permission) -> str:
    return f"{permission.content_type.app_label}.{permission.codename}"
