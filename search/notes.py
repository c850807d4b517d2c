"""Where a query may not have meant what it said."""

import re
from dataclasses import replace

from search import syntax
from search.finder import Finder, Found
from search.planner import node_for_text
from search.syntax import Not, Text

# `involves:mira`, but not `std::vector`, `https://` or `localhost:8080`.
_LIKE_A_FILTER = re.compile(r"([a-z][a-z-]{1,24}):(?![0-9]+\b(?!-))[^\s:/].*")


def unknown_filters(query: str) -> list[str]:
    """The names of what looks like a filter, and was searched as text."""
    words = (leaf.text for leaf, _ in syntax.leaves(syntax.parse(query)) if isinstance(leaf, Text) and not leaf.quoted)
    return list(dict.fromkeys(found[1] for found in map(_LIKE_A_FILTER.fullmatch, words) if found))


def words_that_excluded(finder: Finder, query: str, found: Found) -> list[Text]:
    """The words with a minus sign, if they left any conversation out."""
    plan = found.plan
    dashed = [
        word
        for clause in syntax.parse(query).clauses
        if isinstance(clause, Not) and isinstance(word := clause.clause, Text)
        if query[word.span[0]] == "-" and not word.quoted and word not in plan.pasted_options
    ]
    if not (nodes := [node for word in dashed if (node := node_for_text(word, plan.scopes))]):
        return []
    lenient = replace(plan, excluded=tuple(node for node in plan.excluded if node not in nodes))
    if found.facets_exact and (survey := finder.survey(lenient)).exact:
        return dashed if len(survey.conversations) > found.total else []
    return dashed if finder.count(lenient.filtered(*plan.wanted)) > found.items else []


def as_text(query: str, words: list[Text]) -> str:
    """The query with these words searched for, and not excluded."""
    for word in sorted(words, key=lambda word: word.span, reverse=True):
        start, end = word.span
        query = f'{query[:start]}"{query[start:end].replace(chr(34), " ")}"{query[end:]}'
    return query
