import sys
from collections.abc import Sequence
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser

from archive.management.base import FAILED, WRONG_CALL, ArchiveCommand
from archive.operations import downloads, export
from archive.operations.indexes import upgrade_index
from archive.queries import matches
from archive.text.display import inert_line
from search.errors import QueryError, SearchError


class Command(ArchiveCommand):
    help = "Writes the archive's records as JSON lines or CSV, or its original mail as an mbox, to standard output."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--format", choices=["jsonl", "mbox", "csv"], default="jsonl")
        parser.add_argument(
            "--query", metavar="QUERY", help="only the items that match; write --query=-word for a minus"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        # The bytes must not depend on the locale. A caller's text stream has none.
        binary = getattr(options.get("stdout") or sys.stdout, "buffer", None)
        output, query = binary.write if binary else self._write_as_text, options["query"]
        if query is None and options["format"] != "csv":
            export.write(output, options["format"])
        else:
            rows = downloads.every_row() if query is None else matches.rows(self._keys_of(query))
            entry = None
            for entry in downloads.written(rows, options["format"], settings.ARCHIVE_BASE_URL):
                output(entry)
            if entry is None and options["format"] == "mbox":
                self.tell(downloads.NO_MAIL)
        self.stdout.flush()

    def _keys_of(self, query: str) -> Sequence[int]:
        upgrade_index(self)
        try:
            return matches.all_matches(query)
        except SearchError as error:
            code = WRONG_CALL if isinstance(error, QueryError) else FAILED
            raise CommandError(inert_line(str(error)), returncode=code) from error

    def _write_as_text(self, entry: bytes) -> None:
        self.stdout.write(entry.decode("utf-8", "surrogateescape"), ending="")
