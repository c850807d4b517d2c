from typing import Any

from django.core.management.base import CommandParser

from archive.management.base import ArchiveCommand, matching
from archive.operations.importing import import_mail
from archive.parsers.github import REPO
from archive.parsers.headers import LIST_ADDRESS


class Command(ArchiveCommand):
    help = (
        "Imports mbox files, .eml files, Maildirs, folders, saved pages, backups of GitHub, archives and URLs, "
        "telling each format from its content. Importing something twice is harmless."
    )
    gives_way = True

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
        parser.add_argument(
            "--allow-private", action="store_true", help="accept private@ and security@ lists, and private repositories"
        )
        parser.add_argument("--dry-run", action="store_true", help="report what would be imported, and keep nothing")
        parser.add_argument("--json", action="store_true", help="print the summary as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        summary = import_mail(
            *options["inputs"],
            repo=options["repo"] or "",
            mailing_list=options["list"] or "",
            allow_private=options["allow_private"],
            dry_run=options["dry_run"],
            reporter=self,
        )
        self.report_import(summary, options["json"], options["dry_run"])
