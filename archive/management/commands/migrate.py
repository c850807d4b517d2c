from typing import Any

from django.core.management.commands import migrate

from archive.db.schema import migrating


class Command(migrate.Command):
    """Django's, made safe to kill."""

    def handle(self, *args: Any, **options: Any) -> None:
        if options["check_unapplied"] or options["plan"]:
            super().handle(*args, **options)
            return
        with migrating():
            # An earlier version, when killed, may have left tables whose migration is not recorded.
            super().handle(*args, **options | {"fake_initial": True})
