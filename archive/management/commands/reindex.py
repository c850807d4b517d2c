from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import CommandError, CommandParser

from archive.indexing import live
from archive.management.base import WRONG_CALL, ArchiveCommand
from archive.operations.indexes import reindex
from archive.text.display import count_of
from search.engines import registry


class Command(ArchiveCommand):
    help = "Builds a new search index beside the live one and swaps it in. The engine is remembered."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--engine", metavar="ENGINE", help=registry.CHOICES)

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            state = reindex(options["engine"], self)
        except ValidationError as error:
            raise CommandError(error.message, returncode=WRONG_CALL) from error
        self.say(f"Indexed {count_of(live.size(), 'document')} with {state.engine}.")
