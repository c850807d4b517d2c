"""Creates and migrates the database, so that no command has to be run first."""

import pkgutil
from collections.abc import Iterator
from contextlib import contextmanager

from django.apps import apps
from django.core.management import CommandError, call_command
from django.core.management.sql import emit_post_migrate_signal
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django_tasks_db import migrations as task_migrations

from archive import migrations
from archive.db.locks import Lock, holding


def ensure_schema() -> None:
    ours, of_tasks = (
        {module.name for module in pkgutil.iter_modules(one.__path__)} for one in (migrations, task_migrations)
    )
    # Two processes that both switch a new SQLite file to WAL mode can fail, so even connecting waits.
    with holding(Lock.SCHEMA):
        applied = MigrationRecorder(connection).applied_migrations()
        stored = {name for app, name in applied if app == "archive"}
        if max(stored, default="") > max(ours):
            raise CommandError("This archive was written by a newer version of GitBox Archive. Upgrade to open it.")
        of_tasks -= {name for app, name in applied if app == "django_tasks_database"}
        # Sessions migrate last. Without them, an earlier version was killed while it made the tables.
        if ours - stored or of_tasks or not any(app == "sessions" for app, _ in applied):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def create_tables() -> None:
    """For an empty database: straight from the models, with every migration recorded as applied.

    Even a squashed migration takes ten times as long, and would not spare those of Django's own apps.
    """
    recorder = MigrationRecorder(connection)
    with connection.schema_editor() as editor:
        editor.create_model(recorder.Migration)
        for model in apps.get_models():
            if not model._meta.proxy:
                editor.create_model(model)
    applied = sorted(MigrationLoader(None).disk_migrations)
    recorder.migration_qs.bulk_create(recorder.Migration(app=app, name=name) for app, name in applied)
    emit_post_migrate_signal(verbosity=0, interactive=False, db=connection.alias)


def is_current() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan([node for node in executor.loader.graph.leaf_nodes() if node[0] == "archive"])


@contextmanager
def migrating() -> Iterator[None]:
    """One transaction for all of a migration run, so that a kill at any moment undoes it whole.

    By itself, Django commits a migration's tables first and the record of that migration afterwards.
    """
    # SQLite can alter tables only with its checks off, and those cannot be switched inside a transaction.
    with holding(Lock.SCHEMA), connection.constraint_checks_disabled(), transaction.atomic():
        yield
