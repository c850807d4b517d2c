import signal
from contextlib import nullcontext
from typing import Any

from django.core.management.base import CommandParser

from archive import workers
from archive.indexing import meaning
from archive.jobs import tasks, worker
from archive.management.base import ArchiveCommand, matching
from archive.models.operations import LISTS
from archive.operations import sync, sync_settings
from archive.operations.meaning import keep_embedding


class Command(ArchiveCommand):
    help = "Runs the background jobs: scheduled syncs and rechecks, indexing, embedding, and what the admin starts."

    def add_arguments(self, parser: CommandParser) -> None:
        address = matching(LISTS, "an address such as dev@ant.apache.org, or '*@ant.apache.org'")
        parser.add_argument("lists", nargs="*", type=address, metavar="LIST", help="add these to the synced lists")
        parser.add_argument(
            "--base-url",
            type=matching(r"https?://\S+", "an http or https address"),
            metavar="URL",
            help="their Pony Mail server, if not lists.apache.org",
        )
        parser.add_argument("--once", action="store_true", help="stop when no job is left")

    def run_from_argv(self, argv: list[str]) -> None:
        # The task library would take Ctrl-C for a failure of the job. Killed, the job goes on at the next start.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        super().run_from_argv(argv)

    def handle(self, *args: Any, **options: Any) -> None:
        for address in options["lists"]:
            (synced,) = sync.lists_to_sync([address], base_url=options["base_url"])
            sync_settings.save(synced)
        if options["lists"]:
            tasks.start(tasks.sync_the_lists)
        if options["once"]:
            if tasks.has_worker():
                self.tell("Another worker is running, and does the jobs.")
            else:
                worker.work(until_idle=True)
            return
        self.tell("Another worker is running. This one stands by." if tasks.has_worker() else "Waiting for jobs.")
        with workers.beside(keep_embedding) if meaning.is_installed() else nullcontext():
            worker.work_for_ever()
