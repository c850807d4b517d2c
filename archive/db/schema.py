"""Creates and migrates the database, so that no command has to be run first."""

import pkgutil
from collections.abc import Iterator
from contextlib import contextmanager

from django.core.management import CommandError, call_command
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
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
        if stored - ours:
            raise CommandError("This archive was written by a newer version of GitBox Archive. Upgrade to open it.")
        of_tasks -= {name for app, name in applied if app == "django_tasks_database"}
        # Sessions migrate last. Without them, an earlier version was killed while it made the tables.
        if ours - stored or of_tasks or not any(app == "sessions" for app, _ in applied):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def adopt_unrecorded_tables() -> None:
    """What `--fake-initial` does for other apps. It would look for the tables of the squashed migration instead."""
    recorder = MigrationRecorder(connection)
    is_recorded = any(app == "archive" for app, _ in recorder.applied_migrations())
    if not is_recorded and "archive_source" in connection.introspection.table_names():
        recorder.record_applied("archive", "0001_initial")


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
