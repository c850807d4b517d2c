"""The worker's jobs, as the admin sees them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django_tasks import TaskResultStatus
from django_tasks_db.models import DBTaskResult

from archive.cancelling import CancelledError
from archive.models import JobProgress
from archive.text.display import inert_line

_FINISHED_SHOWN = 8
_CANCELLED = f"{CancelledError.__module__}.{CancelledError.__name__}"
# An upload's third argument is the name of its copy, which tells the admin nothing.
_ARGUMENTS_SHOWN = 2


@dataclass(slots=True)
class Job:
    id: UUID
    task_path: str
    title: str
    # "waiting", "running", "done", "failed" or "cancelled".
    state: str
    at: datetime
    outcome: str = ""
    progress: JobProgress | None = None


def is_waiting(task_path: str, arguments: list[Any]) -> bool:
    waiting = DBTaskResult.objects.ready().filter(task_path=task_path)
    return any(job.args_kwargs["args"] == arguments for job in waiting)


def unfinished() -> list[Job]:
    running = [
        _job(job, "running", job.started_at or job.enqueued_at, progress=JobProgress.objects.first())
        for job in DBTaskResult.objects.running()
    ]
    return running + [_job(job, "waiting", job.enqueued_at) for job in DBTaskResult.objects.ready()]


def finished() -> list[Job]:
    """The newest first, and only the last run of each. So a sync every quarter of an hour hides no failure."""
    latest: dict[str, Job] = {}
    for job in DBTaskResult.objects.finished().order_by("-finished_at"):
        if job.status == TaskResultStatus.SUCCESSFUL:
            state, outcome = "done", str(job.return_value)
        else:
            state, outcome = ("cancelled", "") if job.exception_class_path == _CANCELLED else ("failed", _cause_of(job))
        shown = _job(job, state, job.finished_at or job.enqueued_at, outcome=inert_line(outcome))
        latest.setdefault(shown.title, shown)
    return list(latest.values())[:_FINISHED_SHOWN]


def _job(job: Any, state: str, at: datetime, outcome: str = "", progress: JobProgress | None = None) -> Job:
    return Job(job.id, job.task_path, title_of(job), state, at, outcome, progress)


def title_of(job: Any) -> str:
    name = job.task_path.rpartition(".")[2].replace("_", " ").capitalize().replace("github", "GitHub")
    arguments = ", ".join(filter(None, job.args_kwargs["args"][:_ARGUMENTS_SHOWN]))
    return inert_line(f"{name}: {arguments}" if arguments else name)


def _cause_of(job: Any) -> str:
    """The task library keeps only the traceback, which ends with the error's class and text."""
    return str(job.traceback).rpartition(f"{job.exception_class_path.removeprefix('builtins.')}: ")[2].strip()
