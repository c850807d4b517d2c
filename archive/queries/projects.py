"""A project is its lists, and the repositories that mail to them. It is worked out on reading, so it has no rows."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatch

from archive.models import MailingList, ProjectMember, Repository, StoredCount
from archive.parsers import jira_names
from archive.reversing import url_prefix
from archive.store.counts import scope_id

_HOSTS = ("lists", "list", "mail", "mailman", "groups")
_SHARED_DOMAINS = ("googlegroups.com", "groups.io", "lists.sourceforge.net")


@dataclass(slots=True)
class Project:
    name: str
    repositories: list[Repository] = field(default_factory=list)
    lists: list[MailingList] = field(default_factory=list)
    # The repositories of other projects that mail to its lists.
    guests: list[Repository] = field(default_factory=list)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return url_prefix("project") + self.name

    @property
    def addresses(self) -> list[str]:
        return [row.address for row in self.lists]


def every_project() -> dict[str, Project]:
    """By name, in order."""
    corrected = dict(ProjectMember.objects.values_list("member", "project"))
    projects: dict[str, Project] = {}
    of_list = {}
    for mailing_list in sorted(MailingList.objects.all(), key=lambda row: row.address.split("@")[::-1]):
        address = mailing_list.address
        name = of_list[address] = corrected.get(address) or _name_of_list(address)
        projects.setdefault(name, Project(name)).lists.append(mailing_list)
    repositories = sorted(Repository.objects.all(), key=lambda row: row.name.lower())
    mailed_to = {scope_id("sources", row.id): Counter[str]() for row in repositories}
    for scope, source, count in StoredCount.objects.filter(scope__any=mailed_to).values_list("scope", "label", "count"):
        if source in of_list:
            mailed_to[scope][of_list[source]] += count
    for row in repositories:
        hosts = mailed_to[scope_id("sources", row.id)]
        busiest = max(sorted(hosts), key=hosts.__getitem__, default=_name_of_owner(row.name, corrected))
        name = corrected.get(row.name.lower()) or busiest
        projects.setdefault(name, Project(name)).repositories.append(row)
        for other in hosts.keys() - {name}:
            projects[other].guests.append(row)
    return dict(sorted(projects.items()))


def named(name: str) -> Project | None:
    return every_project().get(name.lower())


def of_repository(repository: Repository) -> Project:
    return next((one for one in every_project().values() if repository in one.repositories), Project(""))


def names_of(members: Iterable[str], known_from: Mapping[str, str]) -> dict[str, str]:
    """The project of each list, repository or owner, even if nothing of it is shown. They are in lower case.

    `known_from` gives the list that has told of a repository.
    """
    corrected = dict(ProjectMember.objects.values_list("member", "project"))
    known = corrected | {row.name.lower(): one.name for one in every_project().values() for row in one.repositories}

    def name_of(member: str) -> str:
        if member in known:
            return known[member]
        if member in known_from:
            return name_of(known_from[member])
        return _name_of_list(member) if "@" in member else _name_of_owner(member, corrected)

    return {member: name_of(member) for member in members}


def repositories_mailing(lists: str) -> list[Repository]:
    """Those of the projects that have this list, or with `*@domain` any list there."""
    having = (one for one in every_project().values() if any(fnmatch(address, lists) for address in one.addresses))
    return [repository for project in having for repository in project.repositories]


def _name_of_list(address: str) -> str:
    """dev@maven.apache.org is Maven's, and so would dev@maven.incubator.apache.org be."""
    name, _, domain = address.partition("@")
    if domain in _SHARED_DOMAINS:
        return name.partition("-")[0]
    return next((label for label in domain.split(".") if label not in _HOSTS), domain)


def _name_of_owner(repo: str, corrected: Mapping[str, str]) -> str:
    """Apache owns the repositories of all its projects, and each one's name starts with its project's."""
    owner, _, name = repo.lower().partition("/")
    if owner in corrected:
        return corrected[owner]
    is_shared = owner in ("apache", jira_names.OWNER)
    return name.removeprefix("incubator-").partition("-")[0] or owner if is_shared else owner
