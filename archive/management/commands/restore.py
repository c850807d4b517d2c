from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from archive.maintenance.backup import restore
from archive.management.base import ArchiveCommand
from archive.models import StoredOriginal
from archive.text.display import count_of


class Command(ArchiveCommand):
    help = "Fills an empty archive from a backup, which may come from either kind of database."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")

    def handle(self, *args: Any, **options: Any) -> None:
        path = Path(options["file"])
        if not path.is_file():
            raise CommandError(f"{path} is not a file.")
        restore(path, self)
        self.say(f"Restored {count_of(StoredOriginal.objects.count(), 'original')}.")
