import sys
from typing import Any

from django.core.management.base import CommandError, CommandParser

from archive.management.base import ArchiveCommand, user_name
from archive.models import Origin
from archive.moderation import publishing
from archive.operations.admission import LOGIN_WARNING
from archive.operations.changing import changing
from archive.text.display import count_of


class Command(ArchiveCommand):
    help = "Says that anyone may read a list, repository or input. What was held of it appears on the site."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("origins", nargs="+", metavar="ORIGIN", help="its name, as `origins` lists it")
        parser.add_argument("--private", action="store_true", help="show it, and put the whole site behind a login")
        parser.add_argument("--no-input", "--noinput", action="store_true", help="do not ask about a private origin")

    def handle(self, *args: Any, **options: Any) -> None:
        for origin in [publishing.find(name) for name in options["origins"]]:
            if options["private"]:
                self.tell(LOGIN_WARNING)
            else:
                self._warn(origin, may_ask=sys.stdin.isatty() and not options["no_input"])
            with changing(self):
                (publishing.make_private if options["private"] else publishing.publish)(origin, user_name())
            self.say(f"{origin} is {'private' if options['private'] else 'public'}.")
            for holder, count in publishing.still_held(origin):
                self.tell(f"Still held: {count_of(count, 'original')} from {holder}: {holder.reason_for_holding}.")
        self.tell_of_login()

    def _warn(self, origin: Origin, may_ask: bool) -> None:
        if sources := publishing.exposed_by_publishing(origin):
            self.tell(f"This exposes {count_of(len(sources), 'original')} from {origin} to everyone, such as:")
            for title in publishing.sample_of(sources):
                self.tell(f"  {title}")
        if origin.doubt:
            self.tell(f"{origin} is taken to be private: {origin.doubt}.")
            if may_ask and not self.asks("Publish it all the same?"):
                raise CommandError(f"{origin} stays {origin.state}.")
