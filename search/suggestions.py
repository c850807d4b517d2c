"""Help for a query that found nothing, or that may not have meant what it said."""

import re
from contextlib import suppress
from dataclasses import dataclass

from search import spelling, syntax, tokens
from search.errors import QueryError, TimeLimitError
from search.pipeline import Found
from search.planner import node_for_text
from search.retrieval import Retriever
from search.session import SearchSession
from search.stopwords import STOPWORDS
from search.syntax import Not, Qualifier, Text

# Each word or filter that is tried costs a search.
_MOST_TRIED = 6
# `involves:mira`, but not `std::vector`, `https://` or `localhost:8080`.
_LIKE_A_FILTER = re.compile(r"([a-z][a-z-]{1,24}):(?![0-9]+\b(?!-))[^\s:/].*")


@dataclass(frozen=True, slots=True)
class Suggestion:
    query: str
    # The filter or word that was left out. Empty for another spelling.
    dropped: str = ""


def suggest(session: SearchSession, query: str, drop_words: bool = True) -> list[Suggestion]:
    """Suggest another spelling, or else a filter to drop, or else a word. Each one has been tried first."""
    found: list[Suggestion] = []
    with suppress(TimeLimitError, QueryError):  # Another spelling may be over a limit.
        respelled = _respelled(session, query)
        if respelled != query and _has_matches(session, respelled):
            return [Suggestion(respelled)]
        clauses = [clause.clause if isinstance(clause, Not) else clause for clause in syntax.parse(query).clauses]
        filters = [one.span for one in clauses if isinstance(one, Qualifier)]
        words = [one.span for one in clauses if isinstance(one, Text) and one.text.lower() not in STOPWORDS]
        for spans in (filters, words):
            for span in spans[:_MOST_TRIED]:
                if _has_matches(session, shorter := syntax.without(query, span)):
                    found.append(Suggestion(shorter, query[span.start : span.end]))
            if found or not drop_words:
                break
    return found


def unknown_filters(query: str) -> list[str]:
    """Return the names of what looks like a filter, but was searched for as text."""
    words = (leaf.text for leaf, _ in syntax.leaves(syntax.parse(query)) if isinstance(leaf, Text) and not leaf.quoted)
    return list(dict.fromkeys(found[1] for found in map(_LIKE_A_FILTER.fullmatch, words) if found))


def words_that_excluded(session: SearchSession, query: str, found: Found) -> list[Text]:
    """Return the words with a minus sign, if they left any conversation out."""
    plan = found.plan
    dashed = [
        word
        for clause in syntax.parse(query).clauses
        if isinstance(clause, Not) and isinstance(word := clause.clause, Text)
        if word.has_dash and word.span not in (option.span for option in plan.options)
    ]
    nodes = [node for word in dashed if (node := node_for_text(word, plan.scopes))]
    if not nodes:
        return []
    lenient = plan.without_exclusions(*nodes)
    if found.facets_exact and (matches := Retriever(session, lenient).collect()).exact:
        finds_more = len(matches.conversations) > found.total
    else:
        finds_more = session.count(lenient.node) > found.items
    if not finds_more:
        return []
    return dashed


def with_words_quoted(query: str, words: list[Text]) -> str:
    """Return the query with these words searched for, minus sign and all, and not excluded."""
    for start, end in sorted((word.span for word in words), reverse=True):
        word = query[start:end].replace('"', " ")
        query = f'{query[:start]}"{word}"{query[end:]}'
    return query


def _has_matches(session: SearchSession, query: str) -> bool:
    plan = session.plan(query)
    if plan.is_empty:
        return False
    if len(plan.wanted) > 1 and (conversations := Retriever(session, plan).conversations()) is not None:
        return bool(conversations)
    return session.count(plan.node) > 0


def _respelled(session: SearchSession, query: str) -> str:
    texts = [leaf for leaf, negated in syntax.leaves(syntax.parse(query)) if isinstance(leaf, Text) and not negated]
    compounds = [
        found
        for text in texts
        if "@" not in text.text  # Correcting an e-mail address would give away what the site masks.
        for found in tokens.COMPOUND.finditer(query, *text.span)
    ]
    # From the end, so that a correction does not move the words that are still to come.
    for found in reversed(compounds[:_MOST_TRIED]):
        if (better := spelling.correct(session, found[0])) and not _has_matches(session, found[0]):
            query = query[: found.start()] + better + query[found.end() :]
    return query
