import sys
from typing import Any

from django.core.management.base import CommandParser

from archive.management.base import matching, user_name
from archive.management.importing import ImportingCommand
from archive.moderation import publishing
from archive.operations.admission import Held
from archive.operations.importing import import_mail
from archive.parsers.github_names import REPO
from archive.parsers.mail.headers import LIST_ADDRESS
from archive.text.display import count_of


class Command(ImportingCommand):
    help = (
        "Imports mail, backups of GitHub and saved pages, from files, folders, archives and URLs. It tells each format "
        "from its content, and holds back what is not known to be public. Importing something twice is harmless."
    )
    gives_way = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("inputs", nargs="+", metavar="INPUT", help="a file, folder or URL, or - for standard input")
        parser.add_argument(
            "--repo",
            type=matching(REPO, "OWNER/NAME"),
            metavar="OWNER/NAME",
            help="the repository of pages that do not name theirs; it is taken to be public",
        )
        parser.add_argument(
            "--list",
            type=matching(LIST_ADDRESS.pattern, "an address such as dev@ant.apache.org"),
            metavar="ADDRESS",
            help="the list that this mail was sent to; it is taken to be public",
        )
        parser.add_argument(
            "--public", action="store_true", help="all of it is public, but for what is known to be private"
        )
        parser.add_argument(
            "--allow-private",
            action="store_true",
            help="show what is not public too; the whole site then needs a login",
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
            public=options["public"],
            reporter=self,
        )
        if sys.stdin.isatty() and sys.stderr.isatty() and not (options["json"] or options["dry_run"]):
            summary.held = [held for held in summary.held if not self._offer_to_publish(held)]
        self.report_import(summary, options["json"], options["dry_run"])

    def _offer_to_publish(self, held: Held) -> bool:
        """Offers to publish the origin. Returns whether nothing of it stays held."""
        origin = held.origin
        if origin.is_barred or not (sources := publishing.exposed_by_publishing(origin)):
            return False
        self.tell(f"Nothing says that {origin} is public. It holds {count_of(len(sources), 'original')}, such as:")
        for title in publishing.sample_of(sources):
            self.tell(f"  {title}")
        if not self.asks("Publish it?"):
            return False
        publishing.publish(origin, user_name())
        return not origin.held.exists()
