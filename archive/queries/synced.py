"""The lists, git repositories and backups of GitHub that are kept in step, project by project."""

from collections import defaultdict
from collections.abc import Iterable

from archive.models import GitHubBackup, Origin, SyncedList, SyncedRepository
from archive.models.synced import Synced
from archive.queries import projects


def by_project() -> dict[str, list[Synced]]:
    """In order. A project is here as soon as it is added, before anything of it has arrived."""
    lists = list(SyncedList.objects.order_by("address"))
    rows = [*lists, *SyncedRepository.objects.order_by("name"), *GitHubBackup.objects.order_by("name")]
    # A repository stays with the list that added it while nothing of it is shown.
    added_by = {name.lower(): synced.address for synced in lists for name in synced.repositories_added}
    names = projects.names_of((str(row).lower() for row in rows), added_by)
    found = defaultdict(list)
    for row in rows:
        found[names[str(row).lower()]].append(row)
    return dict(sorted(found.items()))


def project_of(synced: Synced) -> str:
    return next(name for name, rows in by_project().items() if synced in rows)


def origins_hiding(rows: Iterable[Synced]) -> dict[Synced, Origin]:
    """For each of which something is not shown, the origin that is the cause."""
    hiding = (Origin.objects.holding() | Origin.objects.withdrawn()).filter(state=Origin.State.HELD)
    by_name = {origin.name: origin for origin in hiding.with_counts()}
    return {row: by_name[name] for row in rows for name in row.origin_names() if name in by_name}
