"""A search as the page, the API and the terminal show it.

The `search` library finds and ranks the keys. This module loads their rows and highlights them.
"""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

from django.conf import settings

from archive.indexing import live, meaning
from archive.models import Comment, Commit, MailThread, Outbox, StoredOriginal, Thread
from archive.queries.hits import READ_FOR_A_PAGE, Hit, Indexed, conversation_of, marked_hits, opening_hit, rows_of
from archive.queries.notices import Notice, notices_about
from archive.queries.thread_filters import StoredThreadFilters
from archive.text.allowance import Allowance
from archive.text.display import always_masked, masked, shown_title
from search import pastes, planner, suggestions, syntax
from search.errors import QueryError, SearchError, UnavailableError
from search.facets import FacetValue
from search.groups import Group
from search.highlight import Fragment, Highlighter
from search.pipeline import PAGE_SIZE, Found, find
from search.planner import Plan
from search.session import SearchSession
from search.stopwords import STOPWORDS
from search.suggestions import Suggestion
from search.syntax import Text
from search.tokens import words_of
from search.tree import Order

Conversation = Thread | Commit | MailThread


@dataclass(slots=True)
class Result:
    conversation: Conversation
    title: list[Fragment]
    hits: list[Hit]
    # No single item has all the words.
    scattered: bool = False
    # It is a close match, and these are the words that it lacks.
    close: bool = False
    lacks: tuple[str, ...] = ()
    # In a list by date, the date that gives it its place.
    sorted_at: datetime | None = None


class FacetCount(NamedTuple):
    value: str
    conversations: int


@dataclass(slots=True)
class Results:
    # None if the index was not searched: the archive is empty, or the query named a thread.
    found: Found | None = None
    # Close matches are never counted here.
    total: int = 0
    results: list[Result] = field(default_factory=list)
    facets: dict[str, list[FacetCount]] = field(default_factory=dict)
    suggestions: list[Suggestion] = field(default_factory=list)
    # What was searched for, which for a paste is only its rarest terms.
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
    """With `close`, add close matches. Raises `SearchError`, with a message for the person who searched."""
    query = as_query(query)
    session = open_session(query)
    if session is None:
        return Results(query=query)
    notices, vectors = [], None
    if close:
        try:
            vectors = meaning.for_search()
        except UnavailableError:
            notices.append(Notice("Search by meaning is unavailable, so these results go by words alone."))

    found = find(session, query, offset, limit, count_all=count_all, close=close, meaning=vectors)

    examples = [value.example for values in found.facets.values() for value in values if value.example]
    rows = rows_of({*examples, *(key for group in found.groups for key in group.keys)})
    results = _highlighted(found, rows)
    # The index may still have conversations that were hidden a moment ago.
    hidden = sum(not group.close for group in found.groups) - sum(not result.close for result in results)
    advice = []
    if not found.total and not found.plan.is_empty:
        # Close matches already show what leaving a word out would find.
        advice = suggestions.suggest(session, query, drop_words=not found.close)
    return Results(
        found=found,
        total=found.total - hidden,
        results=results,
        facets={facet: _named(facet, values, rows) for facet, values in found.facets.items()},
        suggestions=advice,
        query=query,
        notices=[*notices, *notices_about(session, query, found)],
        has_more=found.has_more,
    )


def as_query(text: str) -> str:
    """Reduce a paste to its rarest terms. Anything else stays as it was typed, on one line."""
    text = text.replace("\0", " ")
    if pastes.is_paste(text):
        session = open_session("")
        if session is None:
            return ""
        if query := pastes.reduced(session, text):
            return query
        if len(text) > syntax.LONGEST_QUERY:
            raise QueryError("The pasted text has no words to search for.")
        text = re.sub(r"(?<!\S)-+", "", text)  # Even a paste that is searched as it stands excludes nothing.
    return " ".join(text.split())


def is_also_text(number: str) -> bool:
    """Whether the archive has a thread's number as a word too, as in "HTTP 404", and not only as a reference."""
    as_a_word = re.compile(rf"(?<![\w#/.:-]){re.escape(number)}(?![\w/])")
    try:
        found = search(f'"{number}"').results
    except SearchError:
        return False
    texts = (text for result in found for text in (result.conversation.heading, *(hit.text for hit in result.hits)))
    return any(map(as_a_word.search, texts))


def open_session(query: str) -> SearchSession | None:
    """Return None for an archive into which nothing has been imported yet."""
    try:
        return SearchSession(
            live.engine(),
            settings.ARCHIVE_SEARCH_SECONDS,
            mask_word=always_masked,
            thread_filters=StoredThreadFilters(),
            mask_person=masked,
        )
    except SearchError:
        if StoredOriginal.objects.exists() or Outbox.objects.exists():
            raise
        planner.plan(syntax.parse(query), lambda node: frozenset())  # A wrong query still gets its error.
        return None


def _highlighted(found: Found, rows: dict[int, Any]) -> list[Result]:
    highlighter = Highlighter(_texts_to_mark(found))
    allowance = Allowance(READ_FOR_A_PAGE)
    results = []
    for group in found.groups:
        own_rows = [rows[key] for key in group.keys if key in rows]
        if not own_rows:
            continue
        conversation = conversation_of(own_rows[0])
        items = [row for row in own_rows if not isinstance(row, Thread)]
        result = Result(
            conversation,
            title=highlighter.whole(shown_title(conversation.heading)),
            hits=marked_hits(items, highlighter, found.plan, allowance) or _unmarked_hit(items, group, found.plan),
            scattered=group.scattered,
            close=group.close,
            lacks=group.lacks,
        )
        if found.plan.order is not Order.RELEVANCE:
            result.sorted_at = datetime.fromtimestamp(group.sorted_at, UTC)
        results.append(result)
    _add_descriptions(results, highlighter, found, allowance)
    return results


def _texts_to_mark(found: Found) -> list[Text]:
    """Leave stopwords out, since marking each "the" of a question would hide the words that matter."""
    texts = found.plan.texts
    keywords = [text for text in texts if text.quoted or not STOPWORDS.issuperset(words_of(text.text))]
    return [*(keywords or texts), *map(Text, found.corrections)]


def _unmarked_hit(items: list[Indexed], group: Group, plan: Plan) -> list[Hit]:
    """Choose what to show when no item has a word to mark."""
    if group.by_meaning or not plan.texts or plan.filters_items:
        return opening_hit(items)
    # Every item is indexed with its conversation's title, so a reply may have nothing else to do with the query.
    return opening_hit([item for item in items if isinstance(item, Commit) or getattr(item, "is_first", False)])


def _add_descriptions(results: list[Result], highlighter: Highlighter, found: Found, allowance: Allowance) -> None:
    """Show the description of each thread that was found by its title alone."""
    without_hits = {result.conversation: result for result in results if not result.hits}
    for comment in Comment.objects.descriptions_of([row for row in without_hits if isinstance(row, Thread)]).values():
        if not comment.deleted and not (comment.bot and found.hides_bots):
            hits = marked_hits([comment], highlighter, found.plan, allowance) or opening_hit([comment])
            without_hits[comment.thread].hits = hits


def _named(facet: str, values: list[FacetValue], rows: dict[int, Any]) -> list[FacetCount]:
    """The index holds no names of authors or repositories, so read each from the example item that it gave."""
    counts = []
    for value in values:
        if value.example is None:
            name = value.value
        elif (row := rows.get(value.example)) is None:
            continue
        elif facet == "author":
            name = masked(getattr(row, "writer", row.author) or "")
        else:
            name = conversation_of(row).repository.name
        counts.append(FacetCount(name, value.count))
    return counts
