import sys
from typing import Any

from django.core.management.base import CommandParser

from archive.management.base import ArchiveCommand
from archive.operations import export


class Command(ArchiveCommand):
    help = "Writes the archive's records as JSON lines, or its original mail as an mbox, to standard output."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--format", choices=["jsonl", "mbox"], default="jsonl")

    def handle(self, *args: Any, **options: Any) -> None:
        # The bytes must not depend on the locale. A caller's text stream has none.
        binary = getattr(options.get("stdout") or sys.stdout, "buffer", None)
        export.write(binary.write if binary else self._write_as_text, options["format"])
        self.stdout.flush()

    def _write_as_text(self, entry: bytes) -> None:
        self.stdout.write(entry.decode("utf-8", "surrogateescape"), ending="")
