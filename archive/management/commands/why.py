import sys
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from archive import limits
from archive.management import archives, asking_why
from archive.management.base import WRONG_CALL, ArchiveCommand, add_server_option, matching
from archive.parsers.charsets import decode
from archive.parsers.github_names import REPO
from archive.rendering.why_markdown import diff_lines
from archive.rendering.why_text import why_lines
from archive.text.display import inert_line
from archive.why.places import WrongPlaceError


class Command(ArchiveCommand):
    help = "The commit, the pull request and the reviews behind some lines, a function or a whole change."

    def add_arguments(self, parser: CommandParser) -> None:
        what = parser.add_mutually_exclusive_group(required=True)
        what.add_argument("place", nargs="?", metavar="FILE:LINE[-LINE]", help="or FILE:FUNCTION")
        what.add_argument("--diff", metavar="RANGE", help="such as main..HEAD, or - for a diff on standard input")
        parser.add_argument(
            "--repo", type=matching(REPO, "OWNER/NAME"), metavar="OWNER/NAME", help="if no checkout's remote tells"
        )
        add_server_option(parser)
        parser.add_argument("--json", action="store_true", help="print the answer as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            found = self._ask(archives.archive_at(options["server"]), options)
        except WrongPlaceError as error:
            raise CommandError(inert_line(str(error)), returncode=WRONG_CALL) from error
        if options["place"] is not None:
            for note in found["notes"]:
                self.tell(note)
        if options["json"]:
            self.say_json(found)
        elif options["place"] is None:
            for line in diff_lines(found):
                self.say(line)
        else:
            for line in map(inert_line, why_lines(found)):
                self.stdout.write(line if line.startswith(" ") or not line else self.style.MIGRATE_HEADING(line))

    def _ask(self, archive: archives.Archive, options: dict[str, Any]) -> archives.Json:
        repo = options["repo"] or ""
        if options["place"] is not None:
            return asking_why.why_of_lines(archive, options["place"], repo)
        if options["diff"] != "-":
            return asking_why.why_of_range(archive, options["diff"], repo, Path.cwd())
        return asking_why.why_of_diff(archive, decode(sys.stdin.buffer.read(2 * limits.DIFF_BYTES + 4)), repo)
