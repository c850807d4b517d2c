"""The work that the admin hands to the worker. A job that was killed is run again, so each has to bear that."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.core.exceptions import ValidationError
from django.db import Error as DatabaseError
from django_tasks import task
from django_tasks.base import Task

from archive import cancelling
from archive.db.locks import Lock, is_held, writing
from archive.indexing import updating
from archive.jobs import overview
from archive.models import Alias, GitHubBackup, JobProgress, SyncedList, SyncedRepository
from archive.models.synced import Synced
from archive.moderation import aliases, publishing, rechecking
from archive.operations import git_sync, github_sync, importing, indexes, rebuild, sync, uploads
from archive.operations.admission import Permission
from archive.operations.changing import catch_up, changing, finish_purges
from archive.operations.importer import Summary
from archive.operations.reporting import Reporter
from archive.text.display import count_of
from search.errors import UnavailableError

# With more changes than this to index, a request would take too long.
_MOST_INDEXED_IN_A_REQUEST = 2000
_PROBLEMS_NAMED = 3
_INDEXING = "The pages have changed. The worker is bringing the search index up to date."
_ERASING = "The text is off the site. The worker has yet to erase it from the files of the index and the database."


class JobError(Exception):
    """Its text is for the admin."""


class _Progress(Reporter):
    """Writes to the row that the admin's first page shows."""

    def tell(self, line: str) -> None:
        with writing():
            JobProgress.objects.update(line=line)

    @contextmanager
    def progress(self, label: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
        done, last_written = 0, 0.0

        def advance(amount: int) -> None:
            nonlocal done, last_written
            done += amount
            if time.monotonic() - last_written > 1:
                with writing():
                    JobProgress.objects.update(done=done)
                cancelling.check()
                last_written = time.monotonic()

        with writing():
            JobProgress.objects.update_or_create(id=1, defaults={"line": label, "done": 0, "total": total})
        yield advance


def start(job: "Task[..., str]", *arguments: Any) -> None:
    """Puts it in the queue, unless the same is waiting there already."""
    with writing():
        if not overview.is_waiting(job.module_path, list(arguments)):
            job.enqueue(*arguments)


def has_worker() -> bool:
    return is_held(Lock.WORKER)


def catch_up_or_hand_over(has_purged: bool, reporter: Reporter) -> None:
    """For `changing` in a request, which should not wait for long."""
    if (has_purged or updating.backlog() > _MOST_INDEXED_IN_A_REQUEST) and has_worker():
        start(finish_erasing if has_purged else update_the_index)
        reporter.tell(_ERASING if has_purged else _INDEXING)
        return
    try:
        catch_up(has_purged, reporter)
    except UnavailableError as error:
        reporter.tell(str(error))


def start_import(chunks: Iterable[bytes], name: str, repo: str, permission: Permission) -> None:
    start(import_a_file, name, repo, uploads.keep(chunks), permission.public, permission.private)


def start_sync(synced: Synced) -> None:
    match synced:
        case SyncedList():
            start(sync_a_list, synced.address)
        case SyncedRepository():
            start(sync_a_repository, synced.name)
        case GitHubBackup():
            start(sync_a_github_backup, synced.name)


@task()
def sync_the_lists() -> str:
    return _sync_lists(sync.lists_to_sync())


@task()
def sync_a_list(address: str) -> str:
    return _sync_lists([synced for synced in sync.lists_to_sync() if synced.address == address])


@task()
def sync_the_repositories() -> str:
    return _outcome_of(git_sync.sync_repositories(git_sync.repositories_to_sync(), reporter=_Progress()))


@task()
def sync_a_repository(name: str) -> str:
    repositories = [synced for synced in git_sync.repositories_to_sync() if synced.name == name]
    return _outcome_of(git_sync.sync_repositories(repositories, reporter=_Progress()))


@task()
def sync_the_github_backups() -> str:
    return _sync_backups(github_sync.backups_to_sync())


@task()
def sync_a_github_backup(name: str) -> str:
    return _sync_backups([backup for backup in github_sync.backups_to_sync() if backup.name == name])


@task()
def check_a_list_again(address: str) -> str:
    if not (synced := SyncedList.objects.filter(address=address).first()):
        raise JobError(f"{address} is no longer among the synced lists.")
    with _in_plain_words():
        findings = rechecking.recheck(synced, reporter=_Progress())
    return _unless_failed(f"{count_of(len(findings.gone), 'item')} gone from the server.", findings.problems)


@task()
def hide_mail_gone_from_the_server() -> str:
    findings = rechecking.hide_what_is_gone(reporter=_Progress())
    return _unless_failed(f"{count_of(findings.hidden, 'mail')} hidden.", findings.problems)


# Before the syncs that wait: someone is waiting for this one.
@task(priority=1)
def import_a_file(name: str, repo: str, token: str, public: bool = False, private: bool = False) -> str:
    if not (path := uploads.path_of(token)).exists():
        raise JobError(f"{name} is not in the worker's data folder. It has to be the same as the site's.")
    try:
        summary = importing.import_upload(path, name, repo, Permission.given(public, private, [repo]), _Progress())
    except (OSError, DatabaseError, UnavailableError) as error:
        raise JobError(f"{str(error).rstrip('.')}. The upload is kept, and the worker tries again.") from error
    except cancelling.CancelledError:
        path.unlink()
        raise
    path.unlink()
    return _outcome_of(summary)


@task(priority=5)
def decide_on_an_origin(name: str, action: str, who: str) -> str:
    with _in_plain_words(), changing(_Progress()):
        publishing.ACTIONS[action](publishing.find(name), who)
    return ""


@task()
def rebuild_the_archive() -> str:
    return f"Rebuilt. {count_of(len(rebuild.rebuild_archive(_Progress())), 'original')} set aside."


@task()
def build_the_index(engine: str) -> str:
    with _in_plain_words():
        state = indexes.reindex(engine or None, _Progress())
    finish_purges(_Progress())
    return f"Everything is searchable, in {state.engine}."


@task()
def update_the_index() -> str:
    return (
        "Everything is searchable." if indexes.update_index(_Progress()) else "The index is away, and catches up later."
    )


# Before the others: until it has run, an erased text is still in the files of the index and the database.
@task(priority=10)
def finish_erasing() -> str:
    finish_purges(_Progress())
    return "The text is gone from the files of the index and the database."


@task()
def join_repositories(old: str, new: str) -> str:
    with _in_plain_words(), changing(_Progress()):
        aliases.add_alias(old, new)
    return ""


@task()
def part_repositories(old: str, new: str) -> str:
    with changing(_Progress()):
        for alias in Alias.objects.filter(old=old, new=new):
            aliases.remove_alias(alias)
    return ""


def _sync_lists(lists: list[SyncedList]) -> str:
    summary = sync.sync(lists, reporter=_Progress())
    if git_sync.add_repositories_of(lists):
        start(sync_the_repositories)
    return _outcome_of(summary)


def _sync_backups(backups: list[GitHubBackup]) -> str:
    repositories = SyncedRepository.objects.count()
    summary = github_sync.sync_backups(backups, _Progress())
    if SyncedRepository.objects.count() > repositories:
        start(sync_the_repositories)
    return _outcome_of(summary)


@contextmanager
def _in_plain_words() -> Iterator[None]:
    """A `ValidationError` prints as a list."""
    try:
        yield
    except ValidationError as error:
        raise JobError(" ".join(error.messages)) from error


def _unless_failed(outcome: str, problems: list[str]) -> str:
    if problems:
        raise JobError(" ".join([outcome, *(f"{problem.rstrip('.')}." for problem in problems[:_PROBLEMS_NAMED])]))
    return outcome


def _outcome_of(summary: Summary) -> str:
    outcome = f"{summary.new:,} new, {summary.duplicate:,} duplicate, {len(summary.set_aside):,} set aside."
    if summary.updated:
        outcome += f" {count_of(summary.updated, 'thread')} updated."
    if held := sum(one.count for one in summary.held):
        outcome += f" {held:,} held."
    return _unless_failed(outcome, [f"{problem.name}: {problem.reason}" for problem in summary.set_aside])
