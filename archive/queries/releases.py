"""The release that first had a commit, or a pull request. It is the oldest tag, as git tells it."""

from collections.abc import Iterable

from archive.models import Commit, FirstRelease, PullCommit, Repository, SyncedRepository, Thread
from archive.models.compiled import compiled


def first_release_of(row: Thread | Commit) -> str | None:
    if not row.repository:
        return None
    if isinstance(row, Commit):
        return _oldest(row.repository, [(row.id, row.sha)]).get(row.id)
    return first_releases(row.repository, [row]).get(row.id)


def first_releases(repository: Repository, threads: Iterable[Thread]) -> dict[int, str]:
    """By the thread's id. A backport may have been released before the commit that it was picked from."""
    pulls = [thread.id for thread in threads if thread.kind == "pull"]
    return _oldest(repository, _hashes_in(pulls)) if pulls else {}


def _oldest(repository: Repository, hashes: list[tuple[int, str]]) -> dict[int, str]:
    if not hashes:
        return {}
    releases = _releases(map(str.lower, repository.all_names()), {sha for _, sha in hashes})
    tags = {sha: (created, tag) for sha, created, tag in releases}
    newest_first = sorted(((tags[sha], key) for key, sha in hashes if sha in tags), reverse=True)
    return {key: tag for (_, tag), key in newest_first}


@compiled
def _hashes_in(pull_ids: Iterable[int]) -> Iterable[tuple[int, str]]:
    return PullCommit.objects.filter(thread_id__any=pull_ids).values_list("thread_id", "commit__sha")


@compiled
def _releases(names: Iterable[str], hashes: Iterable[str]) -> Iterable[tuple[str, int, str]]:
    synced = SyncedRepository.objects.under_any_of(names).shown()[:1]
    releases = FirstRelease.objects.filter(synced_repository__in=synced, sha__any=hashes)
    return releases.values_list("sha", "created", "tag")
