import logging
import os
import shlex
import shutil
import socket
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser
from django.db import connections
from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels

from archive import workers
from archive.demo import backup, checkout, discussion, story, ticket
from archive.indexing import live, meaning
from archive.jobs.worker import work_for_ever
from archive.management.base import WRONG_CALL, ArchiveCommand, matching
from archive.operations import git_sync
from archive.operations.importing import import_originals
from archive.operations.indexes import repair_index_for_site
from archive.operations.meaning import keep_embedding

_BIND = r"(?:[\w.-]+|\[[0-9a-fA-F:.]+\]):[0-9]{1,5}"
_CONNECTIONS_PER_PROCESS = 256
_LOG_TO_STDERR = {
    "handlers": {
        name: {"class": "logging.StreamHandler", "formatter": formatter, "stream": "ext://sys.stderr"}
        for name, formatter in (("console", "generic"), ("access", "access"))
    }
}


class Command(ArchiveCommand):
    help = "Serves the site with a production server."
    works_in_bulk = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--bind",
            type=matching(_BIND, "HOST:PORT"),
            default="127.0.0.1:8000",
            metavar="HOST:PORT",
            help="(127.0.0.1:8000)",
        )
        parser.add_argument(
            "--workers",
            type=matching("[1-9][0-9]?", "1 to 99"),
            default="2",
            metavar="N",
            help="processes (2)",
        )
        parser.add_argument("--worker", action="store_true", help="also run the background jobs")
        parser.add_argument("--demo", action="store_true", help="serve an invented project from a temporary folder")

    def handle(self, *args: Any, **options: Any) -> None:
        host, _, port = options["bind"].rpartition(":")
        address, port = self._claim(host, int(port))
        if options["demo"]:
            self._import_demo()
            self._offer_why(f"http://{host}:{port}")
        if address not in ("0.0.0.0", "::"):
            # For workers that are forked, and for those that read the settings anew.
            settings.ALLOWED_HOSTS.append(host)
            os.environ["ARCHIVE_ALLOWED_HOSTS"] = " ".join(settings.ALLOWED_HOSTS)
        elif not settings.ARCHIVE_BASE_URL:
            self.tell("Only requests for localhost are answered until ARCHIVE_BASE_URL is set.")
        self.tell(
            f"Serving {'the demo' if options['demo'] else 'the archive'} at http://{host}:{port}/ (Ctrl-C stops it)"
        )
        background = [work_for_ever] if options["worker"] else []
        if live.state() and live.needs_building():
            self.tell("The search index has to be built anew. That goes on beside the site.")
            background.append(repair_index_for_site)
        if meaning.is_installed() and not options["demo"]:
            background.append(keep_embedding)
        connections.close_all()
        server = Granian(
            "archive.site.wsgi:dispatcher",
            address=address,
            port=port,
            interface=Interfaces.WSGI,
            workers=int(options["workers"]),
            # A thread for each connection that needs one. HTTP/2 would let one connection take them all.
            blocking_threads=_CONNECTIONS_PER_PROCESS,
            backpressure=_CONNECTIONS_PER_PROCESS,
            http=HTTPModes.http1,
            websockets=False,
            log_level=LogLevels.warning,
            log_dictconfig=_LOG_TO_STDERR,
            respawn_failed_workers=True,
            workers_kill_timeout=5,
        )
        # Granian warns of so many threads. But they only wait for clients: see `archive.web.dispatcher`.
        logging.getLogger("_granian").addFilter(lambda record: "Python threads" not in record.getMessage())
        with ExitStack() as processes:
            for function in background:
                processes.enter_context(workers.beside(function))
            server.serve()

    def _claim(self, host: str, port: int) -> tuple[str, int]:
        """Granian would share a port that is in use, and so answer only some of its requests."""
        if port > 65535:
            raise CommandError(f"{port} is not a port.", returncode=WRONG_CALL)
        try:
            family = socket.AF_INET6 if host.startswith("[") else socket.AF_INET
            with socket.create_server((host.strip("[]"), port), family=family) as probe:
                address, port = probe.getsockname()[:2]
        except OSError as error:
            raise CommandError(f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --bind.") from error
        return address, port

    def _import_demo(self) -> None:
        folder = os.environ.get("ARCHIVE_DEMO_DIR")
        if not folder or Path(folder).resolve() != settings.ARCHIVE_DATA_DIR:
            raise CommandError("Start the demo with: gitbox-archive serve --demo", returncode=WRONG_CALL)
        import_originals("demo", [one for part in (story, backup, discussion, ticket) for one in part.originals()])

    def _offer_why(self, site: str) -> None:
        if not shutil.which("git"):
            self.tell("Without the git program, the demo has no code and no blame.")
            return
        checkout.write(folder := settings.ARCHIVE_DATA_DIR / "lantern")
        git_sync.sync_repositories([git_sync.repository_at(str(folder))])
        program = Path(sys.executable).with_name("gitbox-archive")  # It may not be on the user's PATH.
        self.tell(f"To try `why`: {shlex.quote(str(program))} why {checkout.PLACE} --server {site}")
