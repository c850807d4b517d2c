from typing import Any

from django.core.management.base import CommandParser

from archive.management.base import ArchiveCommand
from archive.models import Origin


class Command(ArchiveCommand):
    help = "Shows the lists, repositories and inputs that things came from: each public, held or private."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--json", action="store_true", help="print them as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        origins = sorted(Origin.objects.that_matter().with_counts(), key=lambda origin: (origin.state, origin.name))
        if options["json"]:
            self.say_json([origin.as_json() for origin in origins])
            return
        for origin in origins:
            self.say(f"{origin.state:<8}{origin.count:>9,}  {origin}: {origin.reason}")
            if origin.held_count and origin.state != Origin.State.HELD:
                self.say(f"{'  held':<8}{origin.held_count:>9,}  {origin.reason_for_holding}")
        if not origins:
            self.tell("Nothing has been imported yet.")
