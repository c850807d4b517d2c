from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import CommandParser

from archive.management.base import ArchiveCommand, command_line, user_name
from archive.models import Origin, UnfinishedPurge
from archive.moderation import publishing
from archive.operations.changing import changing, finish_purges
from archive.text.display import count_of


class Command(ArchiveCommand):
    help = "Takes a whole list, repository or input off the site, and holds whatever comes from it later."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("origin", metavar="ORIGIN", help="its name, as `origins` lists it")
        parser.add_argument("--purge", action="store_true", help="also erase its originals; this cannot be undone")
        parser.add_argument("--no-input", "--noinput", action="store_true", help="do not ask before purging")

    def handle(self, *args: Any, **options: Any) -> None:
        names = publishing.spellings_of(options["origin"])
        # An input is forgotten with its last original.
        is_begun = UnfinishedPurge.objects.filter(target__in=names).exists()
        if options["purge"] and is_begun and not Origin.objects.filter(name__in=names).exists():
            finish_purges(self)
            self.say(f"Purged {options['origin']}.")
            return
        origin = publishing.find(options["origin"])
        if (later := publishing.later_imports_of(origin)) and not options["origin"].endswith(publishing.FIRST_IMPORT):
            others = ", ".join(repr(other.name) for other in later)
            if options["purge"]:
                first = origin.name + publishing.FIRST_IMPORT
                raise ValidationError(f"It was imported more than once. Name the first as {first!r}, or else {others}.")
            self.tell(f"This is its first import. Not withdrawn: {others}.")
        originals = count_of(len(publishing.originals_of(origin)), "original")
        if options["purge"] and not options["no_input"]:
            self.confirm(f"This erases {originals} from {origin} and cannot be undone.")
        with changing(self):
            publishing.withdraw(origin, user_name())
            if options["purge"]:
                publishing.erase(origin)
        if options["purge"]:
            self.say(f"Purged {originals} from {origin}.")
            if unread := publishing.set_aside_texts():
                self.tell(unread)
        else:
            self.say(f"Withdrew {originals} from {origin}.")
            if origin.state != Origin.State.HELD:
                undo = "publish --private" if origin.state == Origin.State.PRIVATE else "publish"
                self.tell(f"To undo: {command_line(undo, origin.name)}")
        self.tell_of_login()
