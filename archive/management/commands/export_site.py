import shlex
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.template.defaultfilters import filesizeformat

from archive.management.base import ArchiveCommand, matching
from archive.static_site.export import export_site
from archive.text.display import count_of


class Command(ArchiveCommand):
    help = "Writes the site as plain files that any static host can serve. Run it again to bring them up to date."
    logs_progress = gives_way = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, metavar="FOLDER", help="a new or empty one, or that of an earlier run")
        parser.add_argument("--project", default="", metavar="NAME", help="only this project")
        parser.add_argument(
            "--base-url",
            type=matching(r"https?://[\w.:\[\]-]+(?:/[\w.~%/-]*)?", "an address such as https://example.org/archive"),
            metavar="URL",
            help="where the site will be, for the links in its feeds, Markdown and sitemap",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        folder = Path(options["folder"])
        summary = export_site(folder, options["project"], options["base_url"] or "", self)
        size = filesizeformat(summary.size).replace("\N{NO-BREAK SPACE}", " ")
        self.say(
            f"{folder} has {count_of(summary.files, 'file')}, {size}: "
            f"{summary.written:,} written, {summary.deleted:,} deleted."
        )
        self.say(f"To look at it, run: python -m http.server --bind 127.0.0.1 --directory {shlex.quote(str(folder))}")
        self.say("Then open http://127.0.0.1:8000/")
        if not options["base_url"]:
            self.tell("To publish it, add --base-url: feed readers and search engines need whole links.")
        self.fail_if_any(summary.set_aside)
