"""The names that files had before. They are known from git, and from the commits whose mail has a diff."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from django.db.models import QuerySet

from archive.db import bulk
from archive.models import FileActivity, Repository

_LONGEST_CHAIN = 20
_NAMES_AT_ONCE = 500


class Rename(NamedTuple):
    repository_id: int
    old: str
    new: str
    at: datetime


def renames_among(rows: QuerySet[FileActivity]) -> list[Rename]:
    found = rows.filter(old_path__isnull=False).values_list("repository_id", "old_path", "path", "at")
    return sorted(set(map(Rename._make, found)), key=lambda rename: (rename.at, rename), reverse=True)


def with_earlier(renames: list[Rename]) -> list[Rename]:
    """And those that gave the files their old names, and so on back."""
    found = dict.fromkeys(renames)
    for _ in range(_LONGEST_CHAIN):
        rows = FileActivity.objects.filter(id__any=_before(renames, FileActivity.objects.exclude(old_path=None)))
        if not (renames := [rename for rename in renames_among(rows) if rename not in found]):
            break
        found |= dict.fromkeys(renames)
    return list(found)


def activity_before(renames: list[Rename]) -> list[int]:
    """The ids of all that happened to these files under their old names."""
    return _before(renames, FileActivity.objects.all())


def earlier_names(repository: Repository, path: str) -> list[str]:
    """Of one file, the latest first."""
    renames = with_earlier(renames_among(FileActivity.objects.filter(repository=repository, path=path)))
    return [name for name in dict.fromkeys(rename.old for rename in renames) if name != path]


def later_name(repository: Repository, path: str) -> str | None:
    """If the last that happened to a file was that it got another name."""
    rows = FileActivity.objects.filter(repository=repository)
    last = next(iter(renames_among(rows.filter(old_path=path))), None)
    is_reused = last and rows.filter(path=path, at__gt=last.at, commit__isnull=False).exists()
    return last.new if last and not is_reused else None


def _before(renames: Iterable[Rename], rows: QuerySet[FileActivity]) -> list[int]:
    """Another file may have had an old name since."""
    until: dict[int, dict[str, datetime]] = defaultdict(dict)
    for repository, old, _, at in renames:
        until[repository][old] = max(at, until[repository].get(old, at))
    return [
        key
        for repository, times in until.items()
        for names in bulk.batched(times, _NAMES_AT_ONCE)
        for key, path, at in rows.filter(repository_id=repository, path__in=names).values_list("id", "path", "at")
        if at <= times[path]
    ]
