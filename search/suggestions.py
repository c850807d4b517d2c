"""For a query that found nothing: another spelling, or the filter to drop. Each is tried first."""

import string
from dataclasses import dataclass

from search import syntax, tokens
from search.errors import TimeLimitError
from search.finder import Finder
from search.syntax import Not, Qualifier, Text
from search.tree import Field, Order

_SHORTEST_WORD, _LONGEST_WORD = 3, 24
_MOST_WORDS = 6
_TRIES_FOR_A_WORD = 3


@dataclass(frozen=True, slots=True)
class Suggestion:
    query: str
    # The filter or word left out; empty for another spelling.
    dropped: str = ""


def suggest(finder: Finder, query: str) -> list[Suggestion]:
    found: list[Suggestion] = []
    try:
        if (respelled := _respelled(finder, query)) != query and _finds(finder, respelled):
            return [Suggestion(respelled)]
        leaves = [clause.clause if isinstance(clause, Not) else clause for clause in syntax.parse(query).clauses]
        for kind in (Qualifier, Text):
            for leaf in [leaf for leaf in leaves if isinstance(leaf, kind)][:_MOST_WORDS]:
                if _finds(finder, shorter := syntax.without(query, leaf.span)):
                    found.append(Suggestion(shorter, query[slice(*leaf.span)]))
            if found:
                break
    except TimeLimitError:
        pass
    return found


def _finds(finder: Finder, query: str) -> bool:
    plan = finder.plan(query)
    return not plan.is_empty and finder.matches(plan.node, Order.NEWEST, 0).count > 0


def _respelled(finder: Finder, query: str) -> str:
    texts = [leaf for leaf, negated in syntax.leaves(syntax.parse(query)) if isinstance(leaf, Text) and not negated]
    words = [
        found
        for text in texts
        if "@" not in text.text  # Correcting an address would give away what the site masks.
        for found in tokens.WORD.finditer(query, *text.span)
        if found[0].isascii() and found[0].isalpha() and _SHORTEST_WORD <= len(found[0]) <= _LONGEST_WORD
    ]
    for found in reversed(words[:_MOST_WORDS]):
        word = found[0].lower()
        if not _finds(finder, word) and (better := _nearest(finder, word)):
            query = query[: found.start()] + better + query[found.end() :]
    return query


def _nearest(finder: Finder, word: str) -> str | None:
    """The commonest word one slip away. Counts include removed items, so it must also find something."""
    splits = [(word[:cut], word[cut:]) for cut in range(len(word) + 1)]
    slips = {start + end[1:] for start, end in splits}
    slips |= {start + end[1] + end[0] + end[2:] for start, end in splits if len(end) > 1}
    slips |= {
        start + letter + end[skip:] for start, end in splits for letter in string.ascii_lowercase for skip in (0, 1)
    }
    candidates = sorted(slips - {word})
    by_field = (finder.engine.frequencies(field, candidates, finder.deadline) for field in (Field.TITLE, Field.BODY))
    counts = zip(*by_field, strict=True)
    ranked = sorted(zip(map(sum, counts), candidates, strict=True), reverse=True)[:_TRIES_FOR_A_WORD]
    return next((candidate for count, candidate in ranked if count and _finds(finder, candidate)), None)
