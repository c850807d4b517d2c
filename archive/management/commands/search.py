from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser

from archive.management.base import WRONG_CALL, ArchiveCommand, matching
from archive.operations.indexes import upgrade_index
from archive.queries import results
from archive.queries.records import result_record
from archive.queries.results import Result, Results
from archive.text.display import count_of, inert_line
from search.errors import QueryError, SearchError
from search.finder import DEEPEST_RESULT, PAGE_SIZE
from search.highlight import Fragment


class Command(ArchiveCommand):
    help = "Searches from the terminal, in the site's query language: see docs/search.md."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("query", nargs="+", metavar="QUERY")
        parser.add_argument("--json", action="store_true", help="print the results as JSON")
        parser.add_argument(
            "--limit",
            type=matching("[0-9]{1,9}", "a number"),
            default=PAGE_SIZE,
            metavar="N",
            help=f"results to show ({PAGE_SIZE})",
        )

    def run_from_argv(self, argv: list[str]) -> None:
        # `-word` is part of the query. A space before it keeps argparse from taking it for an option.
        super().run_from_argv(
            [f" {word}" if word[:1] == "-" and word[1:2] != "-" and word != "-h" else word for word in argv]
        )

    def handle(self, *args: Any, **options: Any) -> None:
        query = " ".join(word.strip() for word in options["query"])
        upgrade_index(self)
        try:
            found = results.search_or_jump(query, limit=min(int(options["limit"]), DEEPEST_RESULT), count_all=True)
        except SearchError as error:
            raise CommandError(
                inert_line(str(error)), returncode=WRONG_CALL if isinstance(error, QueryError) else 1
            ) from error
        if options["json"]:
            records = [result_record(result, settings.ARCHIVE_BASE_URL) for result in found.results]
            self.say_json({"total": found.total, "exact": found.exact, "results": records})
        else:
            self._print(found)

    def _print(self, found: Results) -> None:
        for result in found.results:
            self._print_result(result)
        self.say(f"{'' if found.exact else 'At least '}{count_of(found.total, 'conversation')}.")
        for suggestion in found.suggestions:
            self.say(f"Try: {suggestion.query}")

    def _print_result(self, result: Result) -> None:
        conversation = result.conversation
        state = getattr(conversation, "shown_state", "unknown")
        facts = [state if state != "unknown" else "", (conversation.stamp or "")[:10]]
        self.stdout.write(self._marked(result.title))
        self.say(f"  {settings.ARCHIVE_BASE_URL}{conversation.get_absolute_url()}  {'  '.join(filter(None, facts))}")
        for hit in result.hits:
            self.stdout.write(f"  {inert_line(hit.item.author or 'unknown')}: {self._marked(hit.snippet)}")
        self.say()

    def _marked(self, fragments: list[Fragment]) -> str:
        return "".join(
            self.style.WARNING(inert_line(text)) if marked else inert_line(text) for text, marked in fragments
        )
