from typing import Any

from django.core.management.base import CommandParser
from django.db import transaction

from archive.indexing.beside import IndexingBeside
from archive.management.base import ArchiveCommand, matching
from archive.originals import Hints
from archive.parsers.github import REPO
from archive.parsers.headers import LIST_ADDRESS
from archive.sources import inputs
from archive.store.importer import Importer, Summary
from archive.store.locks import writing


class Command(ArchiveCommand):
    help = (
        "Imports mbox files, .eml files, Maildirs, folders, saved pages, compressed archives and URLs, "
        "telling each format from its content. Importing something twice is harmless."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("inputs", nargs="+", metavar="INPUT", help="a file, folder or URL, or - for standard input")
        parser.add_argument(
            "--repo",
            type=matching(REPO, "OWNER/NAME"),
            metavar="OWNER/NAME",
            help="the repository of pages that do not name theirs",
        )
        parser.add_argument(
            "--list",
            type=matching(LIST_ADDRESS.pattern, "an address such as dev@ant.apache.org"),
            metavar="ADDRESS",
            help="the list that this mail was sent to",
        )
        parser.add_argument("--allow-private", action="store_true", help="accept mail of private@ and security@ lists")
        parser.add_argument("--dry-run", action="store_true", help="report what would be imported, and keep nothing")
        parser.add_argument("--json", action="store_true", help="print the summary as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["dry_run"]:
            with writing():
                summary = self._import(options)
                transaction.set_rollback(True)
        else:
            summary = self._import(options)
            self.update_index()
        self.report_import(summary, options["json"], options["dry_run"])

    def _import(self, options: dict[str, Any]) -> Summary:
        arguments = options["inputs"]
        hints = Hints(repo=options["repo"] or "", mailing_list=(options["list"] or "").lower())
        importer = Importer(", ".join(map(inputs.public_name, arguments))[:2000], options["allow_private"])
        with self.progress("Importing", inputs.total_size(arguments)) as advance, IndexingBeside() as index:
            importer.add(inputs.read(arguments, hints, advance), after_batch=index)
        importer.finish()
        return importer.summary
