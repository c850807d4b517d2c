"""Scores a conversation as a whole. An engine can only score single items, and only by their words.

The weights were fitted on the half of `benchmarks.relevance` that is marked for tuning.
"""

import math
from collections.abc import Set
from dataclasses import dataclass, field
from functools import cached_property
from itertools import starmap

from search.documents import read_place
from search.groups import KEYS_IN_A_GROUP
from search.planner import Plan
from search.session import SearchSession
from search.terms import QueryTerm, QueryTerms
from search.tree import Among, Order

_BEST_ITEM_WEIGHT = 10.0
_ALL_ITEMS_WEIGHT = 4.0
_WORD_PAIRS_WEIGHT = 2.4
PAIRS_WEIGHT_IN_AN_ITEM = 0.1
_HEAD_MEANING_WEIGHT = 5.5
_BEST_MEANING_WEIGHT = 7.0
# A merge commit repeats its pull request's title, and people are looking for the discussion.
COMMIT_FACTOR = 0.7
# A long thread has most words somewhere.
_LENGTH_PENALTY = 0.6
_EVERY_WORD_IN_ONE_ITEM_BONUS = 1.0
# Words count for little in a long comment, but whoever types a whole sentence of it means that one.
_VERBATIM_BONUS = 6.0
# Of threads that match alike, the one that made the change has decided the matter.
_MERGED_BONUS = 0.5
# The share of a term's weight that an item gets for having the term at all.
_PRESENCE_BONUS = 0.3

# The engine's score for each of the terms that an item has.
TermScores = dict[QueryTerm, float]


@dataclass
class Candidate:
    """A conversation to score, and what is known of its items. Each dictionary is by an item's key."""

    conversation: int
    is_commit: bool
    was_merged: bool
    # When each item was written. It has every item that passes the filters.
    moments: dict[int, int] = field(default_factory=dict)
    writers: dict[int, int] = field(default_factory=dict)
    term_scores: dict[int, TermScores] = field(default_factory=dict)
    pair_scores: dict[int, float] = field(default_factory=dict)
    similarities: dict[int, float] = field(default_factory=dict)

    @cached_property
    def best_term_scores(self) -> TermScores:
        """Each term's best score in any of the items."""
        best: TermScores = {}
        for scores in self.term_scores.values():
            for term, term_score in scores.items():
                if term_score > best.get(term, -1):
                    best[term] = term_score
        return best

    @property
    def best_similarity(self) -> float:
        return max(self.similarities.values(), default=0.0)

    def best_keys(self) -> list[int]:
        """Return the items that match best by their words, or else the nearest in meaning."""
        if not self.term_scores:
            nearest = sorted(self.similarities, key=self.similarities.__getitem__)[-1:]
            return nearest or list(self.moments)[:1]
        return self.covering(sorted(self.term_scores, key=self._item_order, reverse=True))

    def covering(self, best_first: list[int]) -> list[int]:
        """Choose the best item, and then those that add the most terms to it."""
        best, *others = best_first
        chosen, shown = [best], set(self.term_scores[best])
        while others and len(chosen) < KEYS_IN_A_GROUP:
            key = max(others, key=lambda key: len(self.term_scores[key].keys() - shown))
            others.remove(key)
            chosen.append(key)
            shown.update(self.term_scores[key])
        return chosen

    def _item_order(self, key: int) -> tuple[float, bool, int]:
        """Of items with equal scores, the conversation's head wins, and then the newest."""
        item_score = _saturated_sum(self.term_scores[key]) + PAIRS_WEIGHT_IN_AN_ITEM * self.pair_scores.get(key, 0.0)
        return item_score, key == self.conversation, self.moments.get(key, 0)


def read_candidates(
    session: SearchSession, plan: Plan, terms: QueryTerms, conversations: Set[int]
) -> dict[int, Candidate]:
    """Ask the engine how these conversations' items score for each term. One that fails the filters is left out."""
    if not conversations:
        return {}
    among = Among(frozenset(conversations))
    findable = [term for term in terms.all if term.is_findable]
    nodes = [*(term.corrected_node for term in findable), *filter(None, [terms.word_pairs])]
    queries = [plan.filtered(among), *(plan.filtered(among, node) for node in nodes)]
    items, *by_node = session.matches_of_each(queries, Order.RELEVANCE, session.engine.most_rows)

    candidates: dict[int, Candidate] = {}
    for conversation, place in items.first_of_each_conversation(items.places).items():
        _, kind, state = read_place(place)
        was_merged = kind == "pr" and state in ("merged", "landed")
        candidates[conversation] = Candidate(conversation, is_commit=kind == "commit", was_merged=was_merged)
    for conversation, key, moment, writer in zip(
        items.conversations, items.keys, items.moments, items.writers, strict=True
    ):
        candidates[conversation].moments[key] = moment
        candidates[conversation].writers[key] = writer
    for term, items in zip(findable, by_node, strict=False):
        for conversation, key, term_score in zip(items.conversations, items.keys, items.scores, strict=True):
            if conversation in candidates:
                candidates[conversation].term_scores.setdefault(key, {})[term] = term_score
    if terms.word_pairs:
        items = by_node[-1]
        for conversation, key, pair_score in zip(items.conversations, items.keys, items.scores, strict=True):
            if conversation in candidates:
                candidates[conversation].pair_scores[key] = pair_score
    return candidates


def score(candidate: Candidate, terms: QueryTerms, *, one_item_has_every_word: bool, is_verbatim: bool) -> float:
    total = _score_by_words(candidate, terms) + _score_by_meaning(candidate, terms)
    if candidate.is_commit:
        total *= COMMIT_FACTOR
    total -= _LENGTH_PENALTY * math.log1p(len(candidate.moments))
    if one_item_has_every_word:
        total += _EVERY_WORD_IN_ONE_ITEM_BONUS
    if is_verbatim:
        total += _VERBATIM_BONUS
    if candidate.was_merged:
        total += _MERGED_BONUS
    return total


def _score_by_words(candidate: Candidate, terms: QueryTerms) -> float:
    # Dividing by this puts short and long queries on one scale.
    total_idf = sum(term.idf for term in terms.all if term.is_findable) or 1.0
    best_item = max(map(_saturated_sum, candidate.term_scores.values()), default=0.0) / total_idf
    all_items = _saturated_sum(candidate.best_term_scores) / total_idf
    pairs = max(candidate.pair_scores.values(), default=0.0) / total_idf
    return _BEST_ITEM_WEIGHT * best_item + _ALL_ITEMS_WEIGHT * all_items + _WORD_PAIRS_WEIGHT * pairs / (1 + pairs)


def _score_by_meaning(candidate: Candidate, terms: QueryTerms) -> float:
    """Vectors blur names and error text, so meaning counts only as far as the query is prose."""
    best = candidate.best_similarity
    head = candidate.similarities.get(candidate.conversation, best)
    return terms.prose * (_HEAD_MEANING_WEIGHT * head + _BEST_MEANING_WEIGHT * best)


def saturated(term: QueryTerm, value: float) -> float:
    """Level a term's score off, so that repeating one word cannot make up for lacking another."""
    return term.idf * (_PRESENCE_BONUS + value / (value + term.idf))


def _saturated_sum(scores: TermScores) -> float:
    return sum(starmap(saturated, scores.items()))
