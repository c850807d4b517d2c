from typing import Any

from django.core.management.base import CommandParser

from archive.management.archives import archive_at
from archive.management.base import ArchiveCommand, add_server_option, matching
from archive.rendering.transcript import joined
from archive.text.display import inert


class Command(ArchiveCommand):
    help = "Prints a pull request, issue, commit or mail thread as Markdown."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("target", metavar="TARGET", help="such as apache/ant#145, a link, a hash or a Message-ID")
        parser.add_argument(
            "--page", type=matching("[1-9][0-9]{0,5}|all", "a number or all"), metavar="N", help="of a long one; or all"
        )
        add_server_option(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        archive, wanted = archive_at(options["server"]), options["page"]
        shown = archive.show(options["target"], 1 if wanted == "all" else wanted and int(wanted))
        text = shown["markdown"]
        if wanted == "all" and shown["pages"] > 1:
            later = (archive.show(options["target"], page)["markdown"] for page in range(2, shown["pages"] + 1))
            text = joined([text, *later])
        self.stdout.write(inert(text))
        if wanted != "all" and shown["page"] < shown["pages"]:
            self.tell(f"There is more: add --page {shown['page'] + 1}, or --page all.")
