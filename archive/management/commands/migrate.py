from typing import Any

from django.core.management.commands import migrate

from archive.db.schema import adopt_unrecorded_tables, is_current, migrating
from archive.maintenance.upgrade import upgrade_archive
from archive.management.base import ArchiveCommand


class Command(migrate.Command):
    """Django's, made safe to kill."""

    def handle(self, *args: Any, **options: Any) -> None:
        if options["check_unapplied"] or options["plan"]:
            super().handle(*args, **options)
            return
        with migrating():
            # The first release, when killed, may have left tables whose migration is not recorded.
            adopt_unrecorded_tables()
            super().handle(*args, **options | {"fake_initial": True})
            if is_current():
                upgrade_archive(ArchiveCommand(stderr=options.get("stderr")))
