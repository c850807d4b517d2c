import sys
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser

from archive.jumps.searching import search_or_jump
from archive.management.base import FAILED, WRONG_CALL, ArchiveCommand, matching
from archive.models.items import UNDATED
from archive.operations.indexes import upgrade_index
from archive.parsers.charsets import decode
from archive.queries.records import search_record
from archive.queries.results import Result, Results
from archive.text.display import count_of, inert_line
from search.errors import QueryError, SearchError
from search.highlight import Fragment
from search.pastes import LONGEST_PASTE
from search.pipeline import DEEPEST_RESULT, PAGE_SIZE


class Command(ArchiveCommand):
    help = "Searches from the terminal, in the site's query language: see docs/search.md."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "query", nargs="+", metavar="QUERY", help="words and filters; - reads a paste from standard input"
        )
        parser.add_argument(
            "--match", choices=["all", "best"], help="best adds close matches (all with --json, else best)"
        )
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
        match = options["match"] or ("all" if options["json"] else "best")
        upgrade_index(self)
        try:
            limit = min(int(options["limit"]), DEEPEST_RESULT)
            found = search_or_jump(_query(options["query"]), limit=limit, count_all=True, close=match == "best")
        except SearchError as error:
            code = WRONG_CALL if isinstance(error, QueryError) else FAILED
            raise CommandError(inert_line(str(error)), returncode=code) from error
        if options["json"]:
            self.say_json(search_record(found, settings.ARCHIVE_BASE_URL))
        else:
            self._print(found, is_paste="-" in map(str.strip, options["query"]))

    def _print(self, found: Results, is_paste: bool) -> None:
        if is_paste:
            self.tell(f"Searched for: {found.query}")
        for notice in found.notices:
            self.tell(f"{notice.text} {notice.offer}: {notice.query}" if notice.offer else notice.text)
        for result in found.results:
            self._print_result(result)
        close = f", and {count_of(found.close, 'close match', 'close matches')}" if found.close else ""
        self.say(f"{'' if found.exact else 'At least '}{count_of(found.total, 'conversation')}{close}.")
        for suggestion in found.suggestions:
            self.say(f"Try: {suggestion.query}")

    def _print_result(self, result: Result) -> None:
        conversation = result.conversation
        state = getattr(conversation, "shown_state", "unknown")
        facts = [
            state if state != "unknown" else "",
            *getattr(conversation, "outcome_texts", ()),
            f"{result.sorted_at:%Y-%m-%d}"
            if result.sorted_at and result.sorted_at != UNDATED
            else (conversation.stamp or "")[:10],
        ]
        if result.close:
            facts.append(f"close match, without {', '.join(result.lacks)}" if result.lacks else "close match")
        self.stdout.write(self._marked(result.title))
        self.say(f"  {settings.ARCHIVE_BASE_URL}{conversation.get_absolute_url()}  {'  '.join(filter(None, facts))}")
        for hit in result.hits:
            self.stdout.write(f"  {inert_line(hit.item.author or 'unknown')}: {self._marked(hit.snippet)}")
        self.say()

    def _marked(self, fragments: list[Fragment]) -> str:
        return "".join(
            self.style.WARNING(inert_line(text)) if marked else inert_line(text) for text, marked in fragments
        )


def _query(arguments: list[str]) -> str:
    """Any filters come before the paste. No more of it is read than could be within the limit."""
    words = [word.strip() for word in arguments]
    if "-" in words:
        if not (paste := decode(sys.stdin.buffer.read(4 * LONGEST_PASTE + 8))).strip():
            raise QueryError("Standard input is empty, so there is no paste to search for.")
        words = [*(word for word in words if word != "-"), paste]
    return " ".join(words)
