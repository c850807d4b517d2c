import json
import re
import sys
from typing import Any

from django.core.management.base import CommandParser

from archive.management.base import ArchiveCommand
from archive.store import export
from archive.store.locks import snapshot

# JSON allows these bare, but some readers end a line at them and terminals obey them.
_UNSAFE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


class Command(ArchiveCommand):
    help = "Writes the archive's records as JSON lines, or its original mail as an mbox, to standard output."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--format", choices=["jsonl", "mbox"], default="jsonl")

    def handle(self, *args: Any, **options: Any) -> None:
        # The bytes must not depend on the locale. A caller's text stream has none.
        binary = getattr(options.get("stdout") or sys.stdout, "buffer", None)
        with snapshot():
            for entry in export.mbox_entries() if options["format"] == "mbox" else map(_line, export.records()):
                if binary:
                    binary.write(entry)
                else:
                    self.stdout.write(entry.decode("utf-8", "surrogateescape"), ending="")
        self.stdout.flush()


def _line(record: dict[str, Any]) -> bytes:
    text = _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(record, ensure_ascii=False))
    return f"{text}\n".encode()
