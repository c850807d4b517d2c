"""The admin's Cancel."""

from django_tasks import TaskResultStatus
from django_tasks_db.models import DBTaskResult

from archive.cancelling import CancelledError
from archive.db.locks import writing
from archive.jobs import tasks
from archive.models import JobProgress
from archive.operations import uploads

# The jobs that can be cancelled, and the permission that it takes. The others leave the archive half changed.
PERMISSIONS = {
    tasks.sync_the_lists.module_path: "archive.change_syncedlist",
    tasks.sync_a_list.module_path: "archive.change_syncedlist",
    tasks.check_a_list_again.module_path: "archive.change_syncedlist",
    tasks.hide_mail_gone_from_the_server.module_path: "archive.change_syncedlist",
    tasks.sync_the_repositories.module_path: "archive.change_syncedrepository",
    tasks.sync_a_repository.module_path: "archive.change_syncedrepository",
    tasks.sync_the_github_backups.module_path: "archive.change_githubbackup",
    tasks.sync_a_github_backup.module_path: "archive.change_githubbackup",
    tasks.import_a_file.module_path: "archive.add_importrun",
}


def cancel(job: DBTaskResult) -> bool:  # type: ignore[type-arg]
    """False if it has ended already. What it has imported stays."""
    has_worker = tasks.has_worker()
    with writing():
        job.refresh_from_db()
        if job.finished_at:
            return False
        if job.status == TaskResultStatus.RUNNING and has_worker:
            JobProgress.objects.update(is_cancelled=True)
            return True
        job.set_failed(CancelledError())
    if job.task_path == tasks.import_a_file.module_path:
        uploads.path_of(job.args_kwargs["args"][2]).unlink(missing_ok=True)
    return True
