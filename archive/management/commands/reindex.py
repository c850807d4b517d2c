from argparse import BooleanOptionalAction
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import CommandError, CommandParser

from archive.indexing import live
from archive.indexing.meaning import state as meaning_state
from archive.management.base import WRONG_CALL, ArchiveCommand
from archive.operations import indexes, meaning
from archive.operations.changing import finish_purges
from archive.text.display import count_of
from search.engines import registry


class Command(ArchiveCommand):
    help = "Builds a new search index beside the live one and swaps it in. The engine is remembered."
    gives_way = True
    logs_progress = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--engine", metavar="ENGINE", help=registry.CHOICES)
        parser.add_argument(
            "--meaning",
            action=BooleanOptionalAction,
            help="turn search by meaning on or off; remembered. Without --engine, the index of words is kept",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if options["engine"] or options["meaning"] is None:
            self._reindex(options["engine"])
        else:
            indexes.update_index(self)
        finish_purges(self)
        if options["meaning"] is False:
            meaning.turn_off()
            self.say("Search by meaning is off.")
        elif options["meaning"] or meaning_state():
            self.tell("Embedding. Searches work meanwhile; if you stop this, run it again to go on.")
            self.say(f"Search by meaning is on, with {count_of(meaning.turn_on(self), 'vector')}.")

    def _reindex(self, engine: str | None) -> None:
        try:
            state = indexes.reindex(engine, self)
        except ValidationError as error:
            raise CommandError(error.message, returncode=WRONG_CALL) from error
        self.say(f"Indexed {count_of(live.size(), 'document')} with {state.engine}.")
