from typing import Any

from django.core.management.base import CommandParser

from archive.management.base import ArchiveCommand, matching
from archive.moderation import aliases
from archive.operations.changing import changing
from archive.parsers.github_names import REPO


class Command(ArchiveCommand):
    help = "Joins a renamed repository to its new name. Old addresses redirect, and feed GUIDs stay."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("old", type=matching(REPO, "OWNER/NAME"), metavar="OLD")
        parser.add_argument("new", type=matching(REPO, "OWNER/NAME"), metavar="NEW")
        parser.add_argument("--undo", action="store_true", help="part the two again")

    def handle(self, *args: Any, **options: Any) -> None:
        old, new = options["old"], options["new"]
        if not options["undo"]:
            doubts = aliases.doubts_about(old, new)
            with changing(self):
                result = f"{old} is now part of {aliases.add_alias(old, new).new}."
            for doubt in doubts:
                self.tell(f"{doubt} If this was a mistake, run it again with --undo.")
        else:
            with changing(self):
                aliases.remove_alias(aliases.alias_between(old, new))
            result = f"{old} is a repository of its own again."
        self.say(result)
