"""Step 4, rank: orders conversations by how well they answer a query, with close matches among the full ones.

Scoring a conversation takes several questions to the engine, so only about a hundred candidates are scored. They are
the same for every page, so that paging repeats and skips nothing. The other full matches follow them.
"""

from collections.abc import Iterator, Set
from typing import NamedTuple

from search import answers, scoring
from search.documents import read_place, seconds_of
from search.engines.base import Row, in_order
from search.groups import Group, Page, groups_of
from search.meaning.base import Meaning, Near
from search.planner import SCOPES, Plan
from search.questions import asks_about_a_change
from search.retrieval import MatchSet, Retriever
from search.scoring import Candidate
from search.session import SearchSession
from search.stopwords import STOPWORDS
from search.terms import QueryTerms, terms_of, within_clause_limit, words_in
from search.tree import All, Among, Either, Node, Order

MOST_CLOSE_MATCHES = 20

# How many candidates each source gives, and how many items are read to find them.
_FULL_CANDIDATES = 40
_EVERY_TERM_CANDIDATES, _EVERY_TERM_ITEMS = 15, 100
_ANY_WORD_CANDIDATES, _ANY_WORD_ITEMS = 50, 400
_MEANING_CANDIDATES, _MEANING_ITEMS = 25, 150
# A conversation that keeps coming back to the words is more likely to be the one.
_BEST_ITEMS_WEIGHTS = (1.0, 0.3, 0.15)

# A close match by words has this share of the terms' total weight, and a larger one if it has only one word.
_LEAST_SHARE, _LEAST_SHARE_WITH_ONE_WORD = 0.15, 0.4
# A close match by meaning is this similar to the query, and more so if it has none of the words.
_LEAST_SIMILARITY, _LEAST_SIMILARITY_WITH_NO_WORD = 0.4, 0.45
# Any close match scores at least this share of the best result's score.
_LEAST_SHARE_OF_BEST = 0.45
# A pull request matches about as well as its issue if it has this share of the issue's score.
_LEAST_SHARE_OF_ISSUE = 0.6


class _Batch(NamedTuple):
    """Full matches that were not scored, in order, and their items."""

    conversations: list[int]
    matches: MatchSet


def rank(
    retriever: Retriever, matches: MatchSet, offset: int, limit: int, *, close: bool, meaning: Meaning | None
) -> Page:
    """Return one page of the full `matches`, the best first. With `close`, close matches are ranked among them."""
    session, plan = retriever.session, retriever.plan
    close = close and bool(plan.plain)
    terms = terms_of(session, plan, correct=close)
    # A vector stands for a whole item, so it cannot obey `in:`.
    if not (close and terms.prose and plan.scopes == set(SCOPES)):
        meaning = None

    # Choose the candidates.
    engine_order = _in_engine_order(matches)
    nearest = _nearest_in_meaning(session, plan, terms, meaning)
    verbatim = _first_conversations(session, plan.filtered(terms.verbatim)) if terms.verbatim else []
    chosen = {*engine_order[:_FULL_CANDIDATES], *verbatim}
    if close:
        chosen.update(_with_every_term(session, plan, terms))
        chosen.update(_best_by_any_word(session, plan, terms))
        chosen.update(list(dict.fromkeys(item.conversation for item in nearest))[:_MEANING_CANDIDATES])
    candidates = scoring.read_candidates(session, plan, terms, chosen)
    if meaning:
        _add_similarities(candidates, nearest, terms, meaning)

    # Score them, and keep the full matches and the best of the close ones.
    full = matches if matches.covers_all else retriever.among(candidates)
    scores = _scores(candidates, terms, full, verbatim)
    others = [candidates[conversation] for conversation in scores if conversation not in full.conversations]
    near_enough = [one.conversation for one in others if close and _is_close(one, terms, by_meaning=bool(nearest))]
    complete = [one.conversation for one in others if close and _has_every_term_in_one_item(one, terms)]
    close_matches = _best_close_matches(complete, near_enough, scores, full)
    ranked = [one for one in scores if one in full.conversations or one in close_matches]
    if asks_about_a_change([text.text for text in plan.plain]):
        ranked = _decisions_first(ranked, scores, session.thread_filters.follow_ups(ranked))

    # Cut out the page. One more than is shown tells whether there is a next page.
    on_page = [candidates[conversation] for conversation in ranked[offset : offset + limit + 1]]
    keys = answers.keys_to_show(session, plan, terms, on_page)
    groups = [_group_of(candidate, keys[candidate.conversation], full) for candidate in on_page]
    _note_missing_words(session, plan, terms, [group for group in groups if group.close], candidates)
    if len(groups) <= limit:
        rest = _unscored_matches(retriever, matches, engine_order, scored=set(ranked))
        groups += _page_of(rest, max(offset - len(ranked), 0), limit + 1 - len(groups))
    return Page(groups[:limit], len(groups) > limit, len(close_matches), terms.corrections)


def _in_engine_order(matches: MatchSet) -> list[int]:
    """Order conversations by the sum of each word's best score. Those with every word in one item come first."""
    if len(matches.by_word) == 1:
        return list(dict.fromkeys(matches.by_word[0].conversations))
    totals = dict.fromkeys(matches.conversations, 0.0)
    for items in matches.by_word:
        for conversation, score in items.first_of_each_conversation(items.scores).items():
            totals[conversation] += score
    return sorted(totals, key=lambda one: (one in matches.scattered, -totals[one], one))


def _with_every_term(session: SearchSession, plan: Plan, terms: QueryTerms) -> list[int]:
    """Find the items that lack only stopwords and typos. A long one would not be among the best by any word."""
    nodes = [term.corrected_node for term in terms.all if term.is_findable]
    is_as_typed = len(nodes) >= len(plan.wanted) and not terms.corrections
    if len(nodes) < 2 or is_as_typed:
        return []
    return _first_conversations(session, plan.filtered(*within_clause_limit(plan, nodes)))


def _first_conversations(session: SearchSession, node: Node) -> list[int]:
    rows = in_order(session.matches(node, Order.RELEVANCE, _EVERY_TERM_ITEMS).rows(), Order.RELEVANCE)
    return list(dict.fromkeys(row.conversation for row in rows))[:_EVERY_TERM_CANDIDATES]


def _best_by_any_word(session: SearchSession, plan: Plan, terms: QueryTerms) -> list[int]:
    plain = [term for term in terms.all if not term.is_required]
    is_one_word = len(plan.wanted) + len(plain) < 3
    if is_one_word and not any(term.correction for term in plain):
        return []  # Whatever has the word is a full match already.
    nodes = [term.corrected_node for term in plain if term.is_findable]
    words = within_clause_limit(plan, nodes, beside=plan.required)
    node = All((Either(plan.required),), bonus=words) if plan.required else Either(words)
    items = session.matches(plan.filtered(node), Order.RELEVANCE, _ANY_WORD_ITEMS)
    rows_of: dict[int, list[Row]] = {}
    for row in in_order(items.rows(), Order.RELEVANCE):  # Engines break ties differently, and this does not.
        rows_of.setdefault(row.conversation, []).append(row)
    return sorted(rows_of, key=lambda one: _rough_score(rows_of[one]), reverse=True)[:_ANY_WORD_CANDIDATES]


def _rough_score(rows: list[Row]) -> float:
    """Add up the engine's scores for a conversation's best items. This only decides which become candidates."""
    total = sum(row.score * weight for row, weight in zip(rows, _BEST_ITEMS_WEIGHTS, strict=False))
    return total * scoring.COMMIT_FACTOR if read_place(rows[0].place).kind == "commit" else total


def _nearest_in_meaning(session: SearchSession, plan: Plan, terms: QueryTerms, meaning: Meaning | None) -> list[Near]:
    if meaning is None:
        return []
    among = None
    # Under a narrow filter, the nearest items of the whole archive would all be filtered out.
    if plan.filters and session.count(plan.filtered()) <= session.engine.most_rows:
        among = session.matches(plan.filtered(), Order.NEWEST, session.engine.most_rows).keys
    return meaning.nearest(terms.sentence, _MEANING_ITEMS, among)


def _add_similarities(
    candidates: dict[int, Candidate], nearest: list[Near], terms: QueryTerms, meaning: Meaning
) -> None:
    """Compare the query with each candidate's head and best items, as well as with the nearest items."""
    keys = {key for candidate in candidates.values() for key in (candidate.conversation, *candidate.best_keys())}
    for item in (*nearest, *meaning.similarities(terms.sentence, keys)):
        candidate = candidates.get(item.conversation)
        if candidate and item.key in candidate.moments:
            candidate.similarities[item.key] = item.similarity


def _scores(
    candidates: dict[int, Candidate], terms: QueryTerms, full: MatchSet, verbatim: list[int]
) -> dict[int, float]:
    """Return each conversation's score, the best first. Ties go to the one with the newest item."""
    scores = {}
    for conversation, candidate in candidates.items():
        in_one_item = conversation in full.conversations and conversation not in full.scattered
        scores[conversation] = scoring.score(
            candidate, terms, one_item_has_every_word=in_one_item, is_verbatim=conversation in verbatim
        )
    best_first = sorted(scores, key=lambda one: (scores[one], max(candidates[one].moments.values())), reverse=True)
    return {conversation: scores[conversation] for conversation in best_first}


def _is_close(candidate: Candidate, terms: QueryTerms, *, by_meaning: bool) -> bool:
    """Whether it has all the required terms, and either is near in meaning or has enough of the words."""
    found = candidate.best_term_scores
    if any(term.is_required and term not in found for term in terms.all):
        return False
    if by_meaning and candidate.best_similarity >= (_LEAST_SIMILARITY if found else _LEAST_SIMILARITY_WITH_NO_WORD):
        return True
    # A word that was found only through its correction counts as half.
    word_count = sum(1 if term.frequency else 0.5 for term in found)
    share = sum(min(2 * score, term.idf) for term, score in found.items()) / sum(term.idf for term in terms.all)
    if word_count >= min(len(terms.all) / 2, 2):
        return share >= _LEAST_SHARE
    return word_count >= 1 and share >= _LEAST_SHARE_WITH_ONE_WORD


def _has_every_term_in_one_item(candidate: Candidate, terms: QueryTerms) -> bool:
    """Then it would be a full match but for a typo or a stopword. With fewer terms, that says too little."""
    return len(terms.all) > 2 and any(len(found) == len(terms.all) for found in candidate.term_scores.values())


def _best_close_matches(complete: list[int], close: list[int], scores: dict[int, float], full: MatchSet) -> set[int]:
    """Leave out those that score far below the best result, unless they are `complete`. A long item scores little."""
    best = max((score for one, score in scores.items() if one in full.conversations or one in close), default=0.0)
    least = min(best, _LEAST_SHARE_OF_BEST * best)  # The best score may be negative.
    kept = dict.fromkeys((*complete, *(conversation for conversation in close if scores[conversation] >= least)))
    return set(list(kept)[:MOST_CLOSE_MATCHES])


def _decisions_first(ranked: list[int], scores: dict[int, float], follow_ups: set[tuple[int, int]]) -> list[int]:
    """Put the pull request that acted on an issue just before it, unless it matches far worse."""
    places = {conversation: float(place) for place, conversation in enumerate(ranked)}
    best_pulls = dict(sorted(follow_ups, key=lambda pair: places[pair[1]], reverse=True))
    for place, issue in enumerate(ranked):
        pull = best_pulls.get(issue)
        if pull is not None and scores[pull] >= _LEAST_SHARE_OF_ISSUE * scores[issue]:
            places[pull] = min(places[pull], place - 0.5)
    return sorted(ranked, key=places.__getitem__)


def _group_of(candidate: Candidate, keys: list[int], full: MatchSet) -> Group:
    return Group(
        candidate.conversation,
        keys,
        scattered=candidate.conversation in full.scattered,
        close=candidate.conversation not in full.conversations,
        by_meaning=not candidate.term_scores,
        sorted_at=seconds_of(candidate.moments.get(keys[0], 0)),
    )


def _note_missing_words(
    session: SearchSession, plan: Plan, terms: QueryTerms, groups: list[Group], candidates: dict[int, Candidate]
) -> None:
    """Set what each close match `lacks`, in the order of the query. Stopwords are never named."""
    if not groups:
        return
    among = Among(frozenset(group.conversation for group in groups))
    by_text = {term.text: term for term in terms.all if term.text.lower() not in STOPWORDS}
    for term in filter(None, map(by_text.get, dict.fromkeys(words_in(plan.plain)))):
        if term.correction:  # Its scores do not tell the typed word from its correction.
            items = session.matches(plan.filtered(among, term.node), Order.NEWEST, session.engine.most_rows)
            present = set(items.conversations)
        else:
            present = {one for one in among.conversations if term in candidates[one].best_term_scores}
        for group in groups:
            if group.conversation not in present:
                group.lacks += (term.text,)


def _unscored_matches(
    retriever: Retriever, matches: MatchSet, engine_order: list[int], scored: Set[int]
) -> Iterator[_Batch]:
    """Yield the other full matches. If `matches` is only a sample, each further batch costs a search."""
    yield _Batch([conversation for conversation in engine_order if conversation not in scored], matches)
    if matches.covers_all:
        return
    seen = {*scored, *engine_order}
    for window in retriever.windows(Order.RELEVANCE):
        new = [conversation for conversation in _in_engine_order(window.matches) if conversation not in seen]
        seen.update(new)
        yield _Batch(new, window.matches)


def _page_of(batches: Iterator[_Batch], offset: int, limit: int) -> list[Group]:
    groups: list[Group] = []
    for conversations, matches in batches:
        if wanted := conversations[offset : offset + limit - len(groups)]:
            shown = matches.among(set(wanted))
            groups += groups_of(wanted, shown.leading_rows(), shown)
        if len(groups) == limit:
            break
        offset = max(offset - len(conversations), 0)
    return groups
