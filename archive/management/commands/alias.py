from typing import Any

from django.core.management.base import CommandError, CommandParser

from archive.management.base import ArchiveCommand, matching
from archive.models import Alias
from archive.parsers.github import REPO
from archive.store import decisions


class Command(ArchiveCommand):
    help = "Joins a renamed repository to its new name. Old addresses redirect, and feed GUIDs stay."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("old", type=matching(REPO, "OWNER/NAME"), metavar="OLD")
        parser.add_argument("new", type=matching(REPO, "OWNER/NAME"), metavar="NEW")
        parser.add_argument("--undo", action="store_true", help="part the two again")

    def handle(self, *args: Any, **options: Any) -> None:
        old, new = options["old"], options["new"]
        if not options["undo"]:
            result = f"{old} is now part of {decisions.add_alias(old, new).new}."
        elif alias := Alias.objects.filter(old=old.lower(), new__iexact=new).first():
            decisions.remove_alias(alias)
            result = f"{old} is a repository of its own again."
        else:
            raise CommandError(f"{old} is not an alias of {new}.")
        self.update_index()
        self.say(result)
