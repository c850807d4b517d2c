"""Runs the jobs, one at a time, and starts those that are due. Of several workers, all but one stand by."""

import logging
import os
import socket
import time
from collections.abc import Callable, Sequence
from datetime import timedelta

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection
from django.utils import timezone
from django_tasks import TaskResultStatus
from django_tasks.base import Task
from django_tasks_db.management.commands.db_worker import Worker
from django_tasks_db.models import DBTaskResult

from archive import cancelling, workers
from archive.db.locks import Lock, holding, writing
from archive.indexing import updating
from archive.jobs import tasks
from archive.models import JobProgress, Outbox, UnfinishedPurge
from archive.models.synced import Synced
from archive.operations import git_sync, github_sync, sync, uploads
from archive.operations.prerendering import Prerenderer
from archive.text.display import inert_line
from search.errors import UnavailableError

logger = logging.getLogger(__name__)

_POLL_SECONDS = 1
# An import drains the outbox itself, so this is only for what one left behind.
_SECONDS_BETWEEN_DRAINS = 30
_SECONDS_AFTER_A_FAILURE = 10
_SECONDS_BETWEEN_RETRIES = 300
# A job that takes its worker down each time must not keep the others waiting for ever.
MOST_TRIES = 10
_JOBS_KEPT = 200
# Each scheduled sync, and what it would fetch.
_SYNCS: "list[tuple[Task[[], str], Callable[[], Sequence[Synced]]]]" = [
    (tasks.sync_the_lists, sync.lists_to_sync),
    (tasks.sync_the_repositories, git_sync.repositories_to_sync),
    (tasks.sync_the_github_backups, github_sync.backups_to_sync),
]


def work_for_ever() -> None:
    workers.give_way()
    while True:
        try:
            work(until_idle=False)
        except DatabaseError as error:
            logger.error("The worker waits for the database. %s", error)
            connection.close()
            time.sleep(_SECONDS_AFTER_A_FAILURE)


def _is_a_fault(record: logging.LogRecord) -> bool:
    """django-tasks logs a traceback for every job that fails. A cause that the admin can mend takes one line."""
    error = record.exc_info[1] if record.exc_info else None
    if isinstance(error, tasks.JobError):
        logger.warning("A job failed. %s", inert_line(str(error)))
    return not isinstance(error, tasks.JobError | cancelling.CancelledError)


def work(until_idle: bool) -> None:
    logging.getLogger("django_tasks").addFilter(_is_a_fault)
    with holding(Lock.WORKER):
        _resume_killed_jobs()
        next_drain = next_retry = 0.0
        prerenderer = Prerenderer()
        while True:
            if time.monotonic() >= next_retry:
                _try_again()
                next_retry = time.monotonic() + _SECONDS_BETWEEN_RETRIES
            for scheduled, to_sync in _SYNCS:
                if _is_due(scheduled, settings.ARCHIVE_SYNC_SECONDS) and to_sync():
                    tasks.start(scheduled)
            if job := DBTaskResult.objects.ready().first():
                _run(job)
                continue
            if _is_due(tasks.hide_mail_gone_from_the_server, settings.ARCHIVE_RECHECK_SECONDS) and sync.lists_to_sync():
                tasks.start(tasks.hide_mail_gone_from_the_server)
                continue
            if time.monotonic() >= next_drain:
                _drain_outbox()
                next_drain = time.monotonic() + _SECONDS_BETWEEN_DRAINS
            if prerenderer.render_some():
                continue
            if until_idle:
                return
            time.sleep(_POLL_SECONDS)


def _resume_killed_jobs() -> None:
    """This worker holds the lock, so whatever is marked as running has lost its own."""
    with writing():
        for job in DBTaskResult.objects.running():
            if len(job.worker_ids) >= MOST_TRIES:
                job.set_failed(RuntimeError(f"Its worker was stopped {MOST_TRIES} times, perhaps for lack of memory."))
            else:
                job.status = TaskResultStatus.READY
                job.save(update_fields=["status"])


def _try_again() -> None:
    """What a full disk, or a long reader, kept from being done."""
    if UnfinishedPurge.objects.exists():
        tasks.start(tasks.finish_erasing)
    failed = DBTaskResult.objects.failed().filter(task_path=tasks.import_a_file.module_path)
    for job in failed.filter(exception_class_path__endswith=tasks.JobError.__name__):
        if uploads.path_of(job.args_kwargs["args"][2]).exists():
            with writing():
                tasks.start(tasks.import_a_file, *job.args_kwargs["args"])
                job.delete()


def _is_due(job: "Task[[], str]", seconds: float) -> bool:
    if not seconds:
        return False
    long_ago = timezone.now() - timedelta(seconds=seconds)
    return not DBTaskResult.objects.filter(task_path=job.module_path).exclude(finished_at__lt=long_ago).exists()


def _run(job: DBTaskResult) -> None:  # type: ignore[type-arg]
    name = f"{socket.gethostname()}:{os.getpid()}"
    with writing():
        job.refresh_from_db()
        if job.finished_at:  # It was cancelled just now.
            return
        JobProgress.objects.all().delete()
        JobProgress.objects.create(id=1)
        job.claim(name)
    runner = Worker(
        queue_names=["*"],
        excluded_queue_names=[],
        backend_name=job.backend_name,
        worker_id=name,
        interval=0,
        batch=True,
        startup_delay=False,
        max_tasks=None,
    )
    with cancelling.cancelled_when(JobProgress.objects.filter(is_cancelled=True).exists):
        runner.run_task(job)
    with writing():
        finished = DBTaskResult.objects.finished().order_by("-finished_at").values_list("id", flat=True)
        # The last recheck says when the next is due, however many jobs have run since.
        last_recheck = finished.filter(task_path=tasks.hide_mail_gone_from_the_server.module_path).first()
        DBTaskResult.objects.filter(id__in=set(finished[_JOBS_KEPT:]) - {last_recheck}).delete()


def _drain_outbox() -> None:
    try:
        if Outbox.objects.exists():
            updating.update()
    except UnavailableError as error:
        logger.warning("The search index is behind. %s", error)
