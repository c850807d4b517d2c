from typing import Any

from django.core.management.base import CommandError, CommandParser

from archive.management.archives import archive_at
from archive.management.base import FAILED, WRONG_CALL, ArchiveCommand, add_server_option, matching
from archive.parsers.github_names import REPO
from archive.rendering.answers import why_lines
from archive.text.display import inert_line
from archive.why.asking import WrongPlaceError, ask
from archive.why.git import CheckoutError


class Command(ArchiveCommand):
    help = "In a git checkout: the commit, the pull request and the reviews behind some lines."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("place", metavar="FILE:LINE[-LINE]")
        parser.add_argument(
            "--repo", type=matching(REPO, "OWNER/NAME"), metavar="OWNER/NAME", help="if the remotes do not tell"
        )
        add_server_option(parser)
        parser.add_argument("--json", action="store_true", help="print the answer as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            asked = ask(options["place"], options["repo"] or "")
        except CheckoutError as error:
            code = WRONG_CALL if isinstance(error, WrongPlaceError) else FAILED
            raise CommandError(inert_line(str(error)), returncode=code) from error
        found = archive_at(options["server"]).why(asked.question)
        for note in asked.notes:
            self.tell(note)
        if options["json"]:
            self.say_json(found)
            return
        for line in map(inert_line, why_lines(asked, found)):
            self.stdout.write(line if line.startswith(" ") or not line else self.style.MIGRATE_HEADING(line))
