from functools import partial
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from archive.management.base import ArchiveCommand
from archive.rendering.transcript import link_to
from archive.reports import formats
from archive.reports.report import report_on
from archive.reports.scopes import Scope, period_of


class Command(ArchiveCommand):
    help = "Prints what happened in a repository or a project during a period, as Markdown."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "scope", metavar="SCOPE", help="a repository such as apache/ant, or a project such as maven"
        )
        parser.add_argument("--since", default="", metavar="DAY", help="the first day, as 2024-01-01, or a tag")
        parser.add_argument("--until", default="", metavar="DAY", help="the last day, or a tag")
        parser.add_argument("--json", action="store_true", help="print JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        scope = Scope.named(options["scope"])
        period = period_of(scope, options["since"], options["until"])
        report = report_on(scope, period, partial(link_to, base_url=settings.ARCHIVE_BASE_URL))
        if options["json"]:
            self.say_json(formats.as_json(report))
        else:
            self.stdout.write(formats.as_markdown(report))
