from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from archive.maintenance.backup import back_up
from archive.management.base import ArchiveCommand
from archive.text.display import count_of


class Command(ArchiveCommand):
    help = "Writes everything that cannot be derived to one file. Imports may run meanwhile."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")

    def handle(self, *args: Any, **options: Any) -> None:
        path = Path(options["file"])
        if path.exists() and not path.is_file():
            raise CommandError(f"{path} is not a file.")
        try:
            originals = back_up(path)
        except OSError as error:
            raise CommandError(f"Cannot write {path}: {error.strerror}.") from error
        self.say(f"Backed up {count_of(originals, 'original')} to {path}.")
