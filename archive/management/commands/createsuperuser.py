from typing import Any

from django.contrib.auth.management.commands import createsuperuser

from archive.db.schema import ensure_schema


class Command(createsuperuser.Command):
    """Django's, on a database that may not exist yet."""

    def execute(self, *args: Any, **options: Any) -> Any:
        ensure_schema()
        return super().execute(*args, **options)
