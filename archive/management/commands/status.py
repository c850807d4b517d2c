from typing import Any

from django.core.management.base import CommandParser
from django.db import connection

from archive.management.base import ArchiveCommand
from archive.queries import status
from archive.text.display import count_of

_MOST_SHOWN = 50
_ADVICE_ON_ORIGINS = {
    "held": "To show one: gitbox-archive publish ORIGIN",
    "private": "The whole site needs a login until each is withdrawn or published.",
    "to_review": "Decide on each with: gitbox-archive publish ORIGIN, or withdraw ORIGIN",
}


class Command(ArchiveCommand):
    help = "Shows counts, the inputs set aside and why, the index's lag, and advice."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--json", action="store_true", help="print the status as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        report = status.report()
        index = status.IndexStatus(**report["index"])
        if options["json"]:
            self.say_json(report)
            return
        self.say(f"{'Data folder':<14}{report['data_dir']}")
        self.say(f"{'Database':<14}{connection.display_name}")
        for name, count in report["counts"].items():
            self.say(f"{name.capitalize():<14}{count:,}")
        built = f"{index.engine}, {count_of(index.documents, 'document')}" if index.documents is not None else "none"
        self.say(f"{'Index':<14}{built}; {count_of(index.lag, 'change')} waiting")
        if meaning := report["meaning"]:
            vectors = count_of(meaning["vectors"], "vector")
            self.say(f"{'Meaning':<14}{meaning['model']}, {vectors}; {meaning['waiting']:,} waiting")
        for synced in (*report["lists"], *report["git"], *report["github"]):
            when = f"last synced {synced['last_synced']}" if synced["last_synced"] else "never synced"
            self.say(f"{'Source':<14}{synced['address']}, {when}")
            if synced["error"]:
                self.say(f"{'':<14}Failed: {synced['error']}")
        self._say_origins(report)
        for problem in report["set_aside"][:_MOST_SHOWN]:
            self.say(f"{'Set aside':<14}{problem['input']}: {problem['reason']}")
        if (more := len(report["set_aside"]) - _MOST_SHOWN) > 0:
            self.say(f"{'':<14}and {more:,} more; status --json lists them all")
        for line in report["advice"]:
            self.say(f"{'Advice':<14}{line}")

    def _say_origins(self, report: dict[str, Any]) -> None:
        for key, advice in _ADVICE_ON_ORIGINS.items():
            for origin in report[key][:_MOST_SHOWN]:
                count = count_of(origin["held" if key == "held" else "count"], "original")
                is_notice = key == "held" and origin["state"] == "public"
                reason = "GitHub's notices to one reader, which are never public" if is_notice else origin["reason"]
                self.say(f"{key.replace('_', ' ').capitalize():<14}{origin['name']}, {count}: {reason}")
            if more := len(report[key][_MOST_SHOWN:]):
                self.say(f"{'':<14}and {more:,} more; `origins` lists them all")
            if any(origin["state"] == "held" or key != "held" for origin in report[key]):
                self.say(f"{'':<14}{advice}")
