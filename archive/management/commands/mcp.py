from importlib.util import find_spec
from typing import Any

from django.core.management.base import CommandError, CommandParser

from archive.management.archives import archive_at
from archive.management.base import ArchiveCommand, add_server_option
from archive.operations.indexes import upgrade_index


class Command(ArchiveCommand):
    help = "Serves the archive to a coding agent, by the Model Context Protocol on standard input and output."
    works_in_bulk = False

    def add_arguments(self, parser: CommandParser) -> None:
        add_server_option(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        if not find_spec("mcp"):
            raise CommandError("This needs the product's [mcp] extra, which is not installed.")
        from archive.management.mcp_server import server_for

        if not options["server"]:
            upgrade_index(self)
        server_for(archive_at(options["server"])).run()
