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
    return _oldest(repository, _hashes_in(pulls))


def _oldest(repository: Repository, hashes: list[tuple[int, str]]) -> dict[int, str]:
    if not hashes or not (synced := _synced_as(map(str.lower, repository.all_names()))):
        return {}
    # Given the repository too, SQLite would read all that repository's rows.
    tags = {sha: (created, tag) for key, sha, created, tag in _releases(sha for _, sha in hashes) if key in synced}
    newest_first = sorted(((tags[sha], key) for key, sha in hashes if sha in tags), reverse=True)
    return {key: tag for (_, tag), key in newest_first}


@compiled
def _hashes_in(pull_ids: Iterable[int]) -> Iterable[tuple[int, str]]:
    return PullCommit.objects.filter(thread_id__any=pull_ids).values_list("thread_id", "commit__sha")


@compiled
def _synced_as(names: Iterable[str]) -> Iterable[int]:
    return SyncedRepository.objects.under_any_of(names).shown().values_list("id", flat=True)[:1]


@compiled
def _releases(hashes: Iterable[str]) -> Iterable[tuple[int, str, int, str]]:
    return FirstRelease.objects.filter(sha__any=hashes).values_list("synced_repository", "sha", "created", "tag")
