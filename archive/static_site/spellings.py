"""Names that differ only in case, which cannot be two folders on every disk."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate

from archive.models import Comment, Event, FileActivity, Repository, Thread
from archive.static_site.names import safe_name, without_case
from archive.text.display import always_masked


@dataclass(frozen=True)
class Spellings:
    # A login or an owner means the same however it is written, so one spelling stands for all. By its lower case.
    logins: dict[str, str]
    owners: dict[str, str]
    # `README` and `readme` are two files. Here is the number of each but the first, by its repository and path.
    numbers: dict[str, int]
    # The choices that a later import could overturn.
    disputed: tuple[str, ...]

    @classmethod
    def of_archive(cls) -> "Spellings":
        repositories = dict(Repository.objects.values_list("id", "name"))
        authors = (table.exclude(author=None).values_list("author", flat=True) for table in _WITH_AUTHORS)
        logins = _alike(author for column in authors for author in column.distinct())
        owners = _alike(name.partition("/")[0] for name in repositories.values())
        touched = FileActivity.objects.values_list("repository_id", "path").distinct()
        paths = _alike(start for key, path in touched for start in _starts(repositories.get(key, ""), path))
        return cls(
            logins={key: names[0] for key, names in logins.items()},
            owners={key: names[0] for key, names in owners.items()},
            numbers={name: number for names in paths.values() for number, name in enumerate(names[1:], 2)},
            disputed=tuple(sorted(names[0] for names in (*logins.values(), *owners.values()) if len(names) > 1)),
        )

    def login(self, login: str) -> str:
        return self.logins.get(without_case(login), login.lower())

    def owner(self, owner: str) -> str:
        return self.owners.get(without_case(owner), owner)

    def folders_for(self, repo: str, path: str) -> list[str]:
        """For a file's history. Its path may hold someone's address."""
        numbers = (self.numbers.get(start) for start in _starts(repo, path))
        names = (safe_name(always_masked(name)) for name in path.split("/"))
        return [f"{name}~{number}" if number else name for name, number in zip(names, numbers, strict=True)]


_WITH_AUTHORS = (Thread.objects, Comment.objects, Event.objects)


def _starts(repo: str, path: str) -> list[str]:
    return list(accumulate(path.split("/"), lambda start, name: f"{start}/{name}", initial=repo))[1:]


def _alike(names: Iterable[str | None]) -> dict[str, list[str]]:
    groups = defaultdict[str, list[str]](list)
    for name in sorted(filter(None, set(names))):
        groups[without_case(always_masked(name))].append(name)
    return groups
