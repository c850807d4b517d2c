"""A search as the page, the API and the terminal show it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from django.conf import settings

from archive.indexing import live, meaning
from archive.models import Commit, MailThread, Outbox, StoredOriginal, Thread
from archive.queries import activity
from archive.queries.hits import READ_FOR_A_PAGE, Hit, best_hits, marked_hits, opening_hit
from archive.queries.keys import conversation_of, rows_of
from archive.queries.notices import Notice, notices_about
from archive.queries.thread_filters import StoredThreadFilters
from archive.text.allowance import Allowance
from archive.text.cutting import start_of
from archive.text.display import always_masked, masked, shown
from search import pasted_options, pastes, planner, suggestions, syntax
from search.errors import QueryError, SearchError, UnavailableError
from search.finder import PAGE_SIZE, Finder, Found
from search.highlight import Fragment, Highlighter
from search.stopwords import STOPWORDS
from search.suggestions import Suggestion
from search.syntax import Text
from search.tokens import words_of
from search.tree import Order

Conversation = Thread | Commit | MailThread

_LONGEST_HEADING = 2000


@dataclass(slots=True)
class Result:
    conversation: Conversation
    title: list[Fragment]
    hits: list[Hit]
    scattered: bool = False
    # A close match, and the words that it lacks.
    close: bool = False
    lacks: tuple[str, ...] = ()
    # In a list by date, the date that gives it its place.
    sorted_at: datetime | None = None


@dataclass(slots=True)
class Results:
    found: Found | None = None
    # Close matches are never counted here.
    total: int = 0
    results: list[Result] = field(default_factory=list)
    # For each facet, its values and their counts.
    facets: dict[str, list[tuple[str, int]]] = field(default_factory=dict)
    suggestions: list[Suggestion] = field(default_factory=list)
    # What was searched for, which for a paste is only its telling terms.
    query: str = ""
    notices: list[Notice] = field(default_factory=list)
    has_more: bool = False

    @property
    def exact(self) -> bool:
        return self.found is None or self.found.exact

    @property
    def close(self) -> int:
        return self.found.close if self.found else 0


def search(
    query: str, offset: int = 0, limit: int = PAGE_SIZE, count_all: bool = False, close: bool = False
) -> Results:
    """With `close`, adds close matches. Raises `SearchError`, with a message for the person who searched."""
    query = as_query(query)
    if close and pasted_options.is_lone_option(query):
        query = f'"{query}"'
    if not (finder := finder_for(query)):
        return Results(query=query)
    problems = []
    try:
        finder.meaning = meaning.for_search() if close else None
    except UnavailableError:
        problems.append(Notice("Search by meaning is unavailable, so these results go by words alone."))
    found = finder.find(query, offset, limit, count_all, close)
    examples = [value.example for values in found.facets.values() for value in values if value.example]
    rows = rows_of({*examples, *(key for group in found.groups for key in group.keys)})
    results = _results(found, rows)
    gone = sum(not group.close for group in found.groups) - sum(not result.close for result in results)
    # Close matches show already what leaving a word out would.
    advice = (
        [] if found.total or found.plan.is_empty else suggestions.suggest(finder, query, drop_words=not found.close)
    )
    notices = [*problems, *notices_about(finder, query, found)]
    return Results(found, found.total - gone, results, _facets(found, rows), advice, query, notices, found.has_more)


def as_query(text: str) -> str:
    """A paste is reduced to its telling terms. Anything else stays as it was typed, on one line."""
    text = text.replace("\0", " ")
    if not pastes.is_paste(text):
        return " ".join(text.split())
    finder = finder_for("")
    if not (query := pastes.reduced(finder, text) if finder else "") and finder:
        if len(text) > syntax.LONGEST_QUERY:
            raise QueryError("The pasted text has no words to search for.")
        return " ".join(text.split())
    return query


def is_also_text(number: str) -> bool:
    """Whether the archive has a thread's number as a word too, as in "HTTP 404", and not only as a reference."""
    as_a_word = re.compile(rf"(?<![\w#/.:-]){re.escape(number)}(?![\w/])")
    try:
        found = search(f'"{number}"').results
    except SearchError:
        return False
    texts = (text for result in found for text in (result.conversation.heading, *(hit.text for hit in result.hits)))
    return any(map(as_a_word.search, texts))


def finder_for(query: str) -> Finder | None:
    """None for an archive into which nothing has been imported yet."""
    try:
        return Finder(
            live.engine(),
            settings.ARCHIVE_SEARCH_SECONDS,
            as_indexed=always_masked,
            thread_filters=StoredThreadFilters(),
            as_shown=masked,
        )
    except SearchError:
        if StoredOriginal.objects.exists() or Outbox.objects.exists():
            raise
        planner.plan(syntax.parse(query), lambda node: frozenset())  # A wrong query is still told so.
        return None


def _results(found: Found, rows: dict[int, Any]) -> list[Result]:
    plan, results = found.plan, []
    highlighter, allowance = Highlighter(_to_mark(found)), Allowance(READ_FOR_A_PAGE)
    for group in found.groups:
        if not (own := [rows[key] for key in group.keys if key in rows]):
            continue
        conversation, items = conversation_of(own[0]), [row for row in own if not isinstance(row, Thread)]
        hits = marked_hits(items, highlighter, plan, allowance)
        # Every item is indexed with its title, so an item with no mark may have nothing to do with the query.
        if not hits and (group.by_meaning or not plan.texts or plan.filters_items):
            hits = opening_hit(items)
        elif not hits:
            hits = opening_hit([item for item in items if isinstance(item, Commit) or getattr(item, "is_first", False)])
        dated = datetime.fromtimestamp(group.sorted_at, UTC) if plan.order is not Order.RELEVANCE else None
        title = highlighter.whole(heading_of(conversation))
        results.append(Result(conversation, title, hits, group.scattered, group.close, group.lacks, dated))
    _add_descriptions(results, highlighter, found, allowance)
    return results


def heading_of(conversation: Conversation) -> str:
    return shown(start_of(conversation.heading, _LONGEST_HEADING, "…"))


def _to_mark(found: Found) -> list[Text]:
    """In a question, marking each "the" would hide the words that matter."""
    texts = found.plan.texts
    telling = [text for text in texts if text.quoted or not STOPWORDS.issuperset(words_of(text.text))]
    return [*(telling or texts), *found.stand_ins]


def _add_descriptions(results: list[Result], highlighter: Highlighter, found: Found, allowance: Allowance) -> None:
    """A thread found by its title alone is shown with the start of its description."""
    bare = {result.conversation: result for result in results if not result.hits}
    for comment in activity.descriptions_of([row for row in bare if isinstance(row, Thread)]).values():
        if not comment.deleted and not (comment.bot and found.hides_bots):
            bare[comment.thread].hits = best_hits([comment], highlighter, found.plan, allowance)


def _facets(found: Found, rows: dict[int, Any]) -> dict[str, list[tuple[str, int]]]:
    def named(facet: str, values: Iterable[Any]) -> Iterator[tuple[str, int]]:
        for value in values:
            if value.example is None:
                yield value.value, value.count
            elif row := rows.get(value.example):
                yield (
                    masked(getattr(row, "writer", row.author) or "")
                    if facet == "author"
                    else conversation_of(row).repository.name,
                    value.count,
                )

    return {facet: list(named(facet, values)) for facet, values in found.facets.items()}
