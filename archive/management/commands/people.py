from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from archive.management.base import WRONG_CALL, ArchiveCommand
from archive.moderation import people
from archive.operations.changing import changing
from archive.originals import SetAside
from archive.parsers.charsets import decode
from archive.text.display import count_of


class Command(ArchiveCommand):
    help = "Joins the logins, names and addresses of one person, so that author: finds them all by any of them."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("identities", nargs="*", metavar="NAME", help="two or more logins, names or addresses")
        parser.add_argument("--mailmap", type=Path, metavar="FILE", help="join the people in a git .mailmap")

    def handle(self, *args: Any, **options: Any) -> None:
        names, mailmap = [name for name in options["identities"] if name.strip()], options["mailmap"]
        if len(names) == 1 or not (names or mailmap):
            raise CommandError("Give two or more names of one person, or --mailmap FILE.", returncode=WRONG_CALL)
        with changing(self):
            count, problems = people.import_mailmap(decode(mailmap.read_bytes())) if mailmap else (0, [])
            person = people.join(names[0], names) if names else None
        if person:
            self.say(f"One person: {', '.join(person.identities.values_list('value', flat=True))}")
        if mailmap:
            self.say(f"Joined {count_of(count, 'person', 'people')}.")
        self.fail_if_any([SetAside(str(mailmap), problem) for problem in problems])
