from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser

from archive.indexing import live, updating
from archive.management.base import WRONG_CALL, ArchiveCommand
from archive.rendering.text import count_of
from search.engines import registry


class Command(ArchiveCommand):
    help = "Builds a new search index beside the live one and swaps it in. The engine is remembered."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--engine", metavar="ENGINE", help=registry.CHOICES)

    def handle(self, *args: Any, **options: Any) -> None:
        engine, fixed = options["engine"], settings.ARCHIVE_SEARCH
        if engine and not registry.is_engine(engine):
            raise CommandError(f"--engine must be {registry.CHOICES}.", returncode=WRONG_CALL)
        if engine and fixed and registry.public_name(engine) != registry.public_name(fixed):
            raise CommandError("ARCHIVE_SEARCH names another engine. Change or unset it first.", returncode=WRONG_CALL)
        with self.progress("Indexing", updating.archive_size() or None) as advance:
            state = updating.rebuild(fixed or engine, advance)
        self.update_index()
        self.say(f"Indexed {count_of(live.size(), 'document')} with {state.engine}.")
