"""What one export is of, and where it goes. Each helper process gets a copy."""

import secrets
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import blake2b
from pathlib import Path

from archive.models import Commit, MailThread, Repository, Thread
from archive.operations.changing import exports_folder
from archive.queries.projects import Project, every_project
from archive.rendering.fingerprint import fingerprint
from archive.reports.scopes import Scope
from archive.static_site.addresses import Address, address_of
from archive.static_site.spellings import Spellings

Conversation = Thread | Commit | MailThread


def _scopes() -> dict[str, Scope]:
    scopes = []
    for project in every_project().values():
        scopes += [Scope.of_project(project), *(Scope.of_repository(row, project) for row in project.repositories)]
    return {f"{scope.url}/report": scope for scope in scopes}


@dataclass
class Site:
    folder: Path
    project: Project | None = None
    # Without a slash at its end. Empty if it is not known where the site will be.
    base_url: str = ""
    spellings: Spellings = field(default_factory=Spellings.of_archive)
    # What each report is about, by its URL. To work that out, each would read counts that change with every mail.
    scopes: dict[str, Scope] = field(default_factory=_scopes)
    # What views are given as the base URL, to be replaced afterwards. No user's text can hold it.
    placeholder: str = field(default_factory=lambda: f"https://{secrets.token_hex(8)}.invalid")

    def address(self, url: str) -> Address:
        """Of a URL that a static site has."""
        address = address_of(url, self.spellings)
        assert address, url
        return address

    def has_repository(self, name: str) -> bool:
        return not self.project or name.lower() in self._repositories

    def has_any_list(self, addresses: list[str]) -> bool:
        return not self.project or not set(self.project.addresses).isdisjoint(addresses)

    def repositories(self) -> list[Repository]:
        return self.project.repositories if self.project else list(Repository.objects.sorted_by_name())

    def conversation_ids(self) -> list[int]:
        threads, commits, mail = Thread.objects.all(), Commit.objects.all(), MailThread.objects.all()
        if self.project:
            repositories, lists = self.project.repositories, self.project.addresses
            threads, mail = threads.filter(repository__in=repositories), mail.sent_to(lists)
            commits = commits.filter(repository__in=repositories) | commits.filter(repository=None).sent_to(lists)
        return [key for rows in (threads, commits, mail) for key in rows.order_by("id").values_list("id", flat=True)]

    @cached_property
    def _repositories(self) -> set[str]:
        return {repository.name.lower() for repository in self.repositories()}

    @property
    def cache_folder(self) -> Path:
        """What the last export of this kind learnt. A purge deletes it."""
        kind = repr((self.project and self.project.name, self.base_url))
        return Path(exports_folder(), blake2b(kind.encode(), digest_size=8).hexdigest())

    def fingerprint(self) -> str:
        """Of all that a page depends on, other than its queries."""
        members = [(url, scope.lists, scope.repositories) for url, scope in self.scopes.items()]
        names = sorted(self.spellings.numbers.items()), self.spellings.disputed
        return blake2b(repr((members, names, fingerprint())).encode()).hexdigest()
