"""Conversations whose titles share the rarest words of a given title."""

import math

from search import tokens, words
from search.documents import tag
from search.planner import IS_HEAD
from search.session import SearchSession
from search.tree import All, Among, Best, Either, Field, Order, Term

_MOST_WORDS_COUNTED = 40
_MOST_WORDS = 8
# One rare word in common is enough; one common word is not.
_LEAST_SHARE = 0.25


def related_by_title(session: SearchSession, title: str, conversation: int, repo: str | None, limit: int) -> list[int]:
    typed = list(dict.fromkeys(word for word in tokens.words_of(title) if len(word) > 2))[:_MOST_WORDS_COUNTED]
    size = session.size
    counts = session.frequencies(Field.TITLE, typed)
    rarities = sorted(
        ((math.log(1 + size / max(count, 1)), word) for count, word in zip(counts, typed, strict=True)),
        reverse=True,
    )
    rarest = rarities[:_MOST_WORDS]
    if not rarest:
        return []
    shared = Either(tuple(Best(tuple(Term(Field.TITLE, form) for form in words.forms_of(word))) for _, word in rarest))
    filters = [IS_HEAD]
    if repo:
        filters.append(Term(Field.TAGS, tag("repo", repo)))
    query = All((*filters, shared), without=(Among(frozenset({conversation})), Term(Field.TAGS, "is:commit")))
    matches = session.matches(query, Order.RELEVANCE, limit)
    least = _LEAST_SHARE * sum(rarity for rarity, _ in rarest)
    return [found for score, found in zip(matches.scores, matches.conversations, strict=True) if score >= least]
