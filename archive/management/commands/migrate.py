from typing import Any

from django.core.management.commands import migrate
from django.db import connection

from archive.db.schema import create_tables, is_current, migrating
from archive.maintenance.upgrade import upgrade_archive
from archive.management.base import ArchiveCommand


class Command(migrate.Command):
    """Django's, made safe to kill."""

    def handle(self, *args: Any, **options: Any) -> None:
        if options["check_unapplied"] or options["plan"]:
            super().handle(*args, **options)
            return
        with migrating():
            if not options["app_label"] and not connection.introspection.table_names():
                create_tables()
                if options["verbosity"]:
                    self.stdout.write("Created the tables.")
                return
            # The first release, when killed, may have left tables whose migration is not recorded.
            super().handle(*args, **options | {"fake_initial": True})
            if is_current():
                upgrade_archive(ArchiveCommand(stderr=options.get("stderr")))
