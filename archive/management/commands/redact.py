from typing import Any

from django.core.management.base import CommandError, CommandParser

from archive.management.base import WRONG_CALL, ArchiveCommand, user_name
from archive.models import Redaction
from archive.moderation import disowning, redaction, targets
from archive.moderation.targets import bare_id
from archive.operations.changing import changing


class Command(ArchiveCommand):
    help = "Hides a comment, thread, commit or mail for good: it stays hidden whatever is imported later."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "target", metavar="TARGET", help="its address on this site, its GitHub URL or its Message-ID"
        )
        action = parser.add_mutually_exclusive_group()
        action.add_argument("--purge", action="store_true", help="also erase its text; this cannot be undone")
        action.add_argument("--undo", action="store_true", help="show it again")
        parser.add_argument(
            "--disown",
            action="store_true",
            help="stop believing the mail with this Message-ID, as if it had never come",
        )
        parser.add_argument("--reason", default="", metavar="TEXT", help="recorded for the other admins")
        parser.add_argument("--no-input", "--noinput", action="store_true", help="do not ask before purging")

    def handle(self, *args: Any, **options: Any) -> None:
        target = options["target"]
        redactions = targets.existing(target)
        if options["disown"] or (options["undo"] and not redactions and disowning.is_disowned(bare_id(target))):
            self._disown(bare_id(target), options)
            return
        if options["undo"]:
            self._undo(target, redactions)
            return
        items = targets.still_visible(target, redactions)
        if options["purge"] and not options["no_input"]:
            places = [hidden.address for hidden in redactions] + [item.get_absolute_url() for item in items]
            self.confirm(f"This erases {', '.join(places)} and cannot be undone.")
        removal = None
        try:
            with changing(self):
                removal = redaction.remove(
                    items, target, user_name(), options["reason"], erase=options["purge"], hidden=redactions
                )
            for hidden in removal.redactions:
                self.say(f"{'Purged' if options['purge'] else 'Hid'} {hidden.address}")
        finally:  # A second run could not tell these, as the text is gone by then.
            if removal:
                for place in removal.places():
                    self.say(place)

    def _disown(self, message_id: str, options: dict[str, Any]) -> None:
        if options["purge"]:
            raise CommandError("--disown keeps the mail's text, so it cannot go with --purge.", returncode=WRONG_CALL)
        if options["undo"]:
            disowning.believe_again(message_id)
        else:
            disowning.disown(message_id, user_name(), options["reason"])
        self.say(f"Believed {message_id} again" if options["undo"] else f"Disowned {message_id}")

    def _undo(self, target: str, redactions: list[Redaction]) -> None:
        if not redactions:
            raise CommandError(f"{target!r} is not redacted.")
        for hidden in redactions:
            redaction.unhide(hidden)
            self.say(f"Brought back {hidden.address}")
