"""For a query that found nothing: another spelling, or the filter to drop. Each is tried first."""

from dataclasses import dataclass

from search import spelling, syntax, tokens
from search.errors import QueryError, TimeLimitError
from search.finder import Finder
from search.matching import Matcher
from search.stopwords import STOPWORDS
from search.syntax import Not, Qualifier, Text

_MOST_WORDS = 6


@dataclass(frozen=True, slots=True)
class Suggestion:
    query: str
    # The filter or word left out; empty for another spelling.
    dropped: str = ""


def suggest(finder: Finder, query: str, drop_words: bool = True) -> list[Suggestion]:
    found: list[Suggestion] = []
    try:
        if (respelled := _respelled(finder, query)) != query and _finds(finder, respelled):
            return [Suggestion(respelled)]
        leaves = [clause.clause if isinstance(clause, Not) else clause for clause in syntax.parse(query).clauses]
        leaves = [leaf for leaf in leaves if not isinstance(leaf, Text) or leaf.text.lower() not in STOPWORDS]
        for kind in (Qualifier, Text) if drop_words else (Qualifier,):
            for leaf in [leaf for leaf in leaves if isinstance(leaf, kind)][:_MOST_WORDS]:
                if _finds(finder, shorter := syntax.without(query, leaf.span)):
                    found.append(Suggestion(shorter, query[slice(*leaf.span)]))
            if found:
                break
    except (TimeLimitError, QueryError):  # Another spelling may be over a limit.
        pass
    return found


def _finds(finder: Finder, query: str) -> bool:
    plan = finder.plan(query)
    if plan.is_empty:
        return False
    matching = Matcher(finder, plan).conversations() if len(plan.wanted) > 1 else None
    return finder.count(plan.filtered(*plan.wanted)) > 0 if matching is None else bool(matching)


def _respelled(finder: Finder, query: str) -> str:
    texts = [leaf for leaf, negated in syntax.leaves(syntax.parse(query)) if isinstance(leaf, Text) and not negated]
    compounds = [
        found
        for text in texts
        if "@" not in text.text  # Correcting an address would give away what the site masks.
        for found in tokens.COMPOUND.finditer(query, *text.span)
    ]
    for found in reversed(compounds[:_MOST_WORDS]):
        if (better := spelling.respelt(finder, found[0])) and not _finds(finder, found[0]):
            query = query[: found.start()] + better + query[found.end() :]
    return query
