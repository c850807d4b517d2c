"""The work that the admin hands to the worker. A job that was killed is run again, so each has to bear that."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.core.exceptions import ValidationError
from django.db import Error as DatabaseError
from django_tasks import task
from django_tasks.base import Task

from archive.db.locks import Lock, is_held, writing
from archive.indexing import updating
from archive.jobs import overview
from archive.models import Alias, JobProgress, SyncedList
from archive.moderation import aliases, publishing, rechecking
from archive.operations import git_sync, importing, indexes, rebuild, sync, uploads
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


@task()
def sync_the_lists() -> str:
    summary = sync.sync(lists := sync.lists_to_sync(), reporter=_Progress())
    if git_sync.add_repositories_of(lists):
        start(sync_the_repositories)
    return _outcome_of(summary)


@task()
def sync_the_repositories() -> str:
    return _outcome_of(git_sync.sync_repositories(git_sync.repositories_to_sync(), reporter=_Progress()))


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


@task()
def import_a_file(name: str, repo: str, token: str, public: bool = False, private: bool = False) -> str:
    if not (path := uploads.path_of(token)).exists():
        raise JobError(f"{name} is not in the worker's data folder. It has to be the same as the site's.")
    try:
        summary = importing.import_upload(path, name, repo, Permission.given(public, private, [repo]), _Progress())
    except (OSError, DatabaseError, UnavailableError) as error:
        raise JobError(f"{str(error).rstrip('.')}. The upload is kept, and the worker tries again.") from error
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
