"""Creates and migrates the database, so that no command has to be run first."""

import pkgutil

from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from archive import migrations
from archive.store.locks import Lock, holding


def ensure_schema() -> None:
    ours = {module.name for module in pkgutil.iter_modules(migrations.__path__)}
    # Two processes that both switch a new SQLite file to WAL mode can fail, so even connecting waits.
    with holding(Lock.SCHEMA):
        applied = MigrationRecorder(connection).applied_migrations()
        stored = {name for app, name in applied if app == "archive"}
        if stored - ours:
            raise CommandError("This archive was written by a newer version of GitBox Archive. Upgrade to open it.")
        # Sessions migrate last, so a run that was killed halfway is finished now.
        if ours - stored or not any(app == "sessions" for app, _ in applied):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
