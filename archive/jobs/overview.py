"""The worker's jobs, as the admin sees them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django_tasks import TaskResultStatus
from django_tasks_db.models import DBTaskResult

from archive.models import JobProgress
from archive.text.display import inert_line

_FINISHED_SHOWN = 8
# An upload's third argument is the name of its copy, which tells the admin nothing.
_ARGUMENTS_SHOWN = 2


@dataclass(slots=True)
class Job:
    title: str
    # "waiting", "running", "done" or "failed".
    state: str
    at: datetime
    outcome: str = ""
    progress: JobProgress | None = None


def is_waiting(task_path: str, arguments: list[Any]) -> bool:
    waiting = DBTaskResult.objects.ready().filter(task_path=task_path)
    return any(job.args_kwargs["args"] == arguments for job in waiting)


def unfinished() -> list[Job]:
    running = [
        Job(_title_of(job), "running", job.started_at or job.enqueued_at, progress=JobProgress.objects.first())
        for job in DBTaskResult.objects.running()
    ]
    return running + [Job(_title_of(job), "waiting", job.enqueued_at) for job in DBTaskResult.objects.ready()]


def finished() -> list[Job]:
    """The newest first, and only the last run of each. So a sync every quarter of an hour hides no failure."""
    latest: dict[str, Job] = {}
    for job in DBTaskResult.objects.finished().order_by("-finished_at"):
        has_failed, title = job.status == TaskResultStatus.FAILED, _title_of(job)
        outcome = inert_line(_cause_of(job) if has_failed else str(job.return_value))
        latest.setdefault(
            title, Job(title, "failed" if has_failed else "done", job.finished_at or job.enqueued_at, outcome)
        )
    return list(latest.values())[:_FINISHED_SHOWN]


def _title_of(job: Any) -> str:
    name = job.task_path.rpartition(".")[2].replace("_", " ").capitalize()
    arguments = ", ".join(filter(None, job.args_kwargs["args"][:_ARGUMENTS_SHOWN]))
    return inert_line(f"{name}: {arguments}" if arguments else name)


def _cause_of(job: Any) -> str:
    """The task library keeps only the traceback, which ends with the error's class and text."""
    return str(job.traceback).rpartition(f"{job.exception_class_path.removeprefix('builtins.')}: ")[2].strip()
