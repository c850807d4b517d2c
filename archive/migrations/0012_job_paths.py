from typing import Any

from django.db import migrations
from django.db.models import Value
from django.db.models.functions import Replace


def follow_the_jobs(apps: Any, schema_editor: Any) -> None:
    """The task library stores each job under the path of its function."""
    apps.get_model("django_tasks_database", "DBTaskResult").objects.update(
        task_path=Replace("task_path", Value("archive.operations.jobs."), Value("archive.jobs.tasks."))
    )


class Migration(migrations.Migration):
    dependencies = [("archive", "0011_origins"), ("django_tasks_database", "0001_initial")]

    operations = [migrations.RunPython(follow_the_jobs, migrations.RunPython.noop)]
