"""The table of jobs, and its Cancel button."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST
from django_tasks_db.models import DBTaskResult

from archive.jobs import cancellation, overview, tasks


def jobs_context(request: HttpRequest) -> dict[str, Any]:
    """For `admin/jobs.html`."""
    return {
        "has_worker": tasks.has_worker(),
        "unfinished": overview.unfinished(),
        "may_cancel": [task for task, needed in cancellation.PERMISSIONS.items() if request.user.has_perm(needed)],
    }


@require_POST
def cancel(request: HttpRequest, job_id: UUID) -> HttpResponse:
    job = get_object_or_404(DBTaskResult, id=job_id, task_path__in=cancellation.PERMISSIONS)
    if not request.user.has_perm(cancellation.PERMISSIONS[job.task_path]):
        raise PermissionDenied
    if cancellation.cancel(job):
        messages.success(request, f"Cancelled “{overview.title_of(job)}”. What it has imported stays.")
    else:
        messages.info(request, f"“{overview.title_of(job)}” had ended already.")
    back = request.POST.get("next", "")
    return redirect(back if back.startswith("/") and url_has_allowed_host_and_scheme(back, None) else "admin:index")
