"""A file's other names, from the commits whose mail has a diff."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from django.db.models import Q

from archive.models import Commit, FileActivity, Repository

_MOST = 20
# SQLite has the JSON as it was written, and PostgreSQL writes it anew.
_RENAMES_SOMETHING = Q(files__icontains='"old_path":"') | Q(files__icontains='"old_path": "')


class Rename(NamedTuple):
    old: str
    new: str
    at: datetime


def leading_to(repository: Repository, path: str) -> list[Rename]:
    """The latest first."""
    found: list[Rename] = []
    while len(found) < _MOST:
        name = found[-1].old if found else path
        earlier = (one for one in of(repository, name) if one.new == name and one not in found)
        if not (rename := next((one for one in earlier if not found or one.at <= found[-1].at), None)):
            break
        found.append(rename)
    return found


def of(repository: Repository, path: str) -> Iterator[Rename]:
    """To or from this name, the latest first."""
    touching = FileActivity.objects.filter(repository=repository, path=path).values("commit_id")
    for files, at in (
        Commit.objects.filter(_RENAMES_SOMETHING, id__in=touching).order_by("-at").values_list("files", "at")
    ):
        renamed = (file for file in files if file["old_path"] and path in (file["path"], file["old_path"]))
        yield from (Rename(file["old_path"], file["path"], at) for file in renamed)
