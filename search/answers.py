"""Orders the items within a conversation, so that the one that answers the query is shown first.

A conversation is ranked by whatever has the query's words, and that is often its title, or the comment that asked the
same thing. The weights were fitted on the half of `benchmarks.answers` that is marked for tuning.
"""

from collections.abc import Sequence, Set
from dataclasses import dataclass

from search.documents import ASKS
from search.groups import KEYS_IN_A_GROUP
from search.planner import IS_BODY, Plan
from search.scoring import PAIRS_WEIGHT_IN_AN_ITEM, Candidate, saturated
from search.session import SearchSession
from search.terms import QueryTerm, QueryTerms
from search.tree import Among, Field, Order, Term, only_in

# The title says what all the comments are about, so its words hardly tell one from another.
_TITLE_WORD_WEIGHT = 0.25
# For words in a quotation, a diff or a bot's comment. That is where to expect a query that is code.
_NOT_OWN_WEIGHT, _NOT_OWN_WEIGHT_FOR_CODE = 0.25, 0.7

# The rest apply if the query is a question. An item that asks something itself is less likely to be the answer.
_ASKING_FACTOR = 0.75
# So is the description of a problem, or of a change that was not made.
_DESCRIPTION_FACTOR = 0.7
# An answer seldom repeats the words of the question, so the next few items by other people get a share of its score.
_REPLY_SHARE, _REPLIES = 0.5, 3


@dataclass(frozen=True, slots=True)
class _Evidence:
    """What ranking did not need to know of the items, by their keys."""

    # Each term's score in what the item's author wrote.
    own_scores: dict[QueryTerm, dict[int, float]]
    asking: Set[int] = frozenset()
    descriptions: Set[int] = frozenset()


def keys_to_show(
    session: SearchSession, plan: Plan, terms: QueryTerms, candidates: Sequence[Candidate]
) -> dict[int, list[int]]:
    """Return the best few items of each conversation."""
    keys = {one.conversation: one.best_keys() for one in candidates if len(one.term_scores) <= 1}
    if with_a_choice := [candidate for candidate in candidates if len(candidate.term_scores) > 1]:
        evidence = _read_evidence(session, plan, terms, with_a_choice)
        for candidate in with_a_choice:
            best_first = _best_first(candidate, terms, evidence)
            chosen = best_first[:KEYS_IN_A_GROUP] if terms.is_question else candidate.covering(best_first)
            keys[candidate.conversation] = chosen
    return keys


def _read_evidence(session: SearchSession, plan: Plan, terms: QueryTerms, candidates: list[Candidate]) -> _Evidence:
    among = Among(frozenset(candidate.conversation for candidate in candidates))
    found = list({term for candidate in candidates for term in candidate.best_term_scores})
    nodes = [only_in(Field.BODY, term.corrected_node) for term in found]
    if terms.is_question:
        nodes += [Term(Field.TAGS, ASKS), IS_BODY]
    queries = [plan.filtered(among, node) for node in nodes]
    by_node = session.matches_of_each(queries, Order.RELEVANCE, session.engine.most_rows)
    own_scores = {
        term: dict(zip(items.keys, items.scores, strict=True)) for term, items in zip(found, by_node, strict=False)
    }
    return _Evidence(own_scores, *(set(items.keys) for items in by_node[len(found) :]))


def _best_first(candidate: Candidate, terms: QueryTerms, evidence: _Evidence) -> list[int]:
    """Of items with equal scores, one with words of its own wins, and then the conversation's head or the newest."""
    scores = _scores_by_words(candidate, terms, evidence)
    with_own_words = {key for key in scores if any(key in own for own in evidence.own_scores.values())}
    if terms.is_question:
        scores = _scores_as_answers(candidate, scores, with_own_words, evidence)
    return sorted(
        scores,
        key=lambda key: (
            scores[key],
            key in with_own_words,
            key == candidate.conversation,
            candidate.moments.get(key, 0),
        ),
        reverse=True,
    )


def _scores_by_words(candidate: Candidate, terms: QueryTerms, evidence: _Evidence) -> dict[int, float]:
    not_own_weight = _NOT_OWN_WEIGHT if terms.prose > 0.5 else _NOT_OWN_WEIGHT_FOR_CODE
    scores = {key: PAIRS_WEIGHT_IN_AN_ITEM * candidate.pair_scores.get(key, 0.0) for key in candidate.term_scores}
    for term in terms.all:
        having = {key: found[term] for key, found in candidate.term_scores.items() if term in found}
        # Every item is indexed with the title, so the least score that they all have is the title's.
        in_title = min(having.values()) if having and len(having) == len(candidate.moments) else 0.0
        weight = _TITLE_WORD_WEIGHT if in_title else 1.0
        for key, score in having.items():
            if own := evidence.own_scores[term].get(key):
                scores[key] += weight * saturated(term, own)
            elif score > in_title * 1.001:  # Engines round their scores.
                scores[key] += weight * not_own_weight * saturated(term, score - in_title)
    return scores


def _scores_as_answers(
    candidate: Candidate, scores: dict[int, float], with_own_words: Set[int], evidence: _Evidence
) -> dict[int, float]:
    in_order = sorted(candidate.moments, key=candidate.moments.__getitem__)
    as_answers = {}
    for position, key in enumerate(in_order):
        if key not in scores:
            continue
        score = scores[key]
        if key in evidence.asking:
            score *= _ASKING_FACTOR
        if key in evidence.descriptions and not candidate.was_merged:
            score *= _DESCRIPTION_FACTOR
        if key in with_own_words:
            before = in_order[max(position - _REPLIES, 0) : position]
            asked = (
                one for one in before if one in evidence.asking and candidate.writers[one] != candidate.writers[key]
            )
            score += _REPLY_SHARE * max((scores.get(one, 0.0) for one in asked), default=0.0)
        as_answers[key] = score
    return as_answers
