import time
from contextlib import closing, suppress
from typing import Any

from django.core.management.base import CommandError, CommandParser
from django.db import close_old_connections

from archive.management.base import WRONG_CALL, ArchiveCommand, matching
from archive.models import SyncedList
from archive.models.operations import MONTH
from archive.originals import SetAside
from archive.parsers.headers import LIST_ADDRESS
from archive.sources.http import Downloader, SlowDownError
from archive.store.importer import Importer
from archive.store.intake import is_private
from archive.store.sync import sync_list


class Command(ArchiveCommand):
    help = "Downloads lists from Pony Mail and imports what is new. With no list: those synced before."

    def add_arguments(self, parser: CommandParser) -> None:
        address = matching(LIST_ADDRESS.pattern, "an address such as dev@ant.apache.org")
        seconds = matching(r"[0-9]{1,6}(?:\.[0-9]+)?", "a number of seconds")
        parser.add_argument("lists", nargs="*", type=address, metavar="LIST")
        parser.add_argument(
            "--since", type=matching(MONTH, "YYYY-MM"), metavar="YYYY-MM", help="the first month; remembered"
        )
        parser.add_argument(
            "--base-url",
            type=matching(r"https?://\S+", "an http or https address"),
            metavar="URL",
            help="the Pony Mail server, if not lists.apache.org; remembered",
        )
        parser.add_argument("--all", action="store_true", help="also sync the lists synced before")
        parser.add_argument(
            "--allow-private", action="store_true", help="accept private@ and security@ lists; remembered"
        )
        parser.add_argument("--pause", type=seconds, default="0.25", metavar="SECONDS", help="between requests (0.25)")
        parser.add_argument("--every", type=seconds, metavar="SECONDS", help="keep running, and sync this often")
        parser.add_argument("--json", action="store_true", help="print the summary as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        if not options["every"]:
            if not (lists := self._lists(options)):
                raise CommandError(
                    "No list has been synced yet. Name one, such as dev@ant.apache.org.",
                    returncode=WRONG_CALL,
                )
            self._sync(lists, options)
            return
        while True:
            with suppress(SystemExit):  # What was set aside has been reported, and is tried again next time.
                self._sync(self._lists(options), options)
            time.sleep(float(options["every"]))
            close_old_connections()

    def _lists(self, options: dict[str, Any]) -> list[SyncedList]:
        known = {synced.address: synced for synced in SyncedList.objects.order_by("address")}
        named = [address.lower() for address in options["lists"]] or list(known)
        lists = {address: known.get(address) or SyncedList(address=address) for address in named}
        for synced in lists.values():
            for name in ("since", "base_url", "allow_private"):
                setattr(synced, name, options[name] or getattr(synced, name))
        return list(((known if options["all"] else {}) | lists).values())

    def _sync(self, lists: list[SyncedList], options: dict[str, Any]) -> None:
        importer = Importer(f"sync {' '.join(synced.address for synced in lists)}")
        with closing(Downloader(float(options["pause"]))) as downloader, suppress(SlowDownError):
            for synced in lists:
                importer.allow_private = synced.allow_private
                if is_private(synced.address) and not synced.allow_private:
                    importer.set_aside(
                        SetAside(synced.address, "a private list; to sync it anyway, pass --allow-private")
                    )
                else:
                    sync_list(synced, downloader, importer, self.tell)
        importer.finish()
        self.update_index()
        self.report_import(importer.summary, options["json"])
