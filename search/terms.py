"""The terms that a query is ranked by: how rare each is, and what to try in place of one that the archive lacks."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from search import spelling, tokens, words
from search.planner import FIELD_WEIGHTS, Plan, node_for_text
from search.questions import is_question
from search.session import SearchSession
from search.stopwords import STOPWORDS
from search.syntax import Text
from search.tree import MOST_CLAUSES, Best, Boost, Either, Field, Node, Phrase, count_clauses

# Each of these costs time in the engine.
_MOST_TERMS = 16
_MOST_RESPELLED = 3
_MOST_PARTS = 8
_MOST_PAIRS = 24
_SHORTEST_VERBATIM, _LONGEST_VERBATIM = 5, 24

# More words than this, with no "the" or "to" among them, are a reduced paste and not a sentence.
_LONGEST_WITHOUT_STOPWORDS = 9
# A query that is code is looked for where code is: in diffs and quotations.
_FIELD_WEIGHTS_FOR_CODE = FIELD_WEIGHTS | {Field.DIFF: 0.8, Field.ASIDE: 0.5}
# Phrases are slow to match, so pairs of words are not looked for in fields that weigh less than this.
_LEAST_WEIGHT_FOR_PAIRS = 0.5
_PARTS_WEIGHT = 0.5

Weights = Mapping[Field, float]


@dataclass(frozen=True, slots=True)
class Correction:
    """What to look for besides a word that few or no items have: another spelling, or the parts of a name."""

    node: Node
    texts: tuple[str, ...]
    is_spelling: bool


@dataclass(frozen=True, slots=True, eq=False)
class QueryTerm:
    # The word as it was typed. Empty for a phrase or a choice of words, which even a close match must have.
    text: str
    node: Node
    # At most this many items have it as it was typed.
    frequency: int
    # Its weight in a score. The rarer it is, the higher.
    idf: float
    correction: Correction | None = None

    @property
    def is_required(self) -> bool:
        return not self.text

    @property
    def is_findable(self) -> bool:
        return self.frequency > 0 or self.correction is not None

    @property
    def corrected_node(self) -> Node:
        """The tree that finds it as it was typed or as it was corrected."""
        return Best((self.node, self.correction.node)) if self.correction else self.node


@dataclass(frozen=True, slots=True)
class QueryTerms:
    # The plain words with the rarest first, and then the required terms.
    all: list[QueryTerm]
    # The tree that finds neighbouring words of the query where they are neighbours too.
    word_pairs: Node | None
    # The tree that finds the whole query word for word, with typos corrected, if it is long enough to be a sentence.
    verbatim: Node | None
    # How much of the query is ordinary language: 0 for names and error text alone, 1 for a sentence.
    prose: float
    is_question: bool
    # The query's words with typos corrected, for search by meaning.
    sentence: str

    @property
    def corrections(self) -> tuple[str, ...]:
        return tuple(text for term in self.all if term.correction for text in term.correction.texts)


def terms_of(session: SearchSession, plan: Plan, *, correct: bool) -> QueryTerms:
    """Weigh the plan's words. With `correct`, also look for corrections of the rare ones."""
    typed = words_in(plan.plain)
    distinct = list(dict.fromkeys(typed))
    # A query of nothing but stopwords has to be ranked by them.
    keywords = [word for word in distinct if tokens.fold(word) not in STOPWORDS] or distinct
    prose = _share_of_prose(distinct)
    weights = FIELD_WEIGHTS if prose > 0.5 or len(distinct) < 2 else _FIELD_WEIGHTS_FOR_CODE

    terms = _rarest_terms(session, plan, keywords, weights)
    if correct:
        terms = _with_corrections(session, plan, terms, weights)
    for node, frequency in zip(plan.required, session.estimates(plan.required), strict=True):
        terms.append(QueryTerm("", node, frequency, session.idf(frequency)))
    respelled = {
        term.text: term.correction.texts[0]
        for term in terms
        if term.correction and term.correction.is_spelling and not term.frequency
    }
    sentence = _corrected_sentence(plan, respelled)
    in_order = tuple(tokens.words_of(sentence)[:_LONGEST_VERBATIM])
    return QueryTerms(
        all=terms,
        word_pairs=_word_pairs([respelled.get(word, word) for word in typed], weights),
        verbatim=Phrase(Field.BODY, in_order) if len(plan.plain) >= _SHORTEST_VERBATIM and prose > 0.5 else None,
        prose=prose,
        is_question=is_question([text.text for text in plan.plain]),
        sentence=sentence,
    )


def words_in(texts: Iterable[Text]) -> list[str]:
    """Split at punctuation that is not part of a name, so that `f(a_b,c)` gives `f`, `a_b` and `c`."""
    found = []
    for text in texts:
        compounds = words.compounds_of(text.text)
        if compounds and words.is_prefix(text):
            compounds[-1] += "*"
        found += compounds
    return found


def node_for_word(word: str, plan: Plan, weights: Weights = FIELD_WEIGHTS) -> Node:
    return node_for_text(Text(word), plan.scopes, weights) or Either()


def within_clause_limit(plan: Plan, nodes: Sequence[Node], beside: Sequence[Node] = ()) -> tuple[Node, ...]:
    """Return as many of the first nodes as fit in one query, along with the plan's filters and `beside`."""
    room = MOST_CLAUSES - count_clauses(plan.filtered(*beside))
    totals = accumulate(map(count_clauses, nodes))
    return tuple(node for node, total in zip(nodes, totals, strict=True) if total <= room)


def _share_of_prose(typed: list[str]) -> float:
    is_paste = len(typed) > _LONGEST_WITHOUT_STOPWORDS and STOPWORDS.isdisjoint(map(tokens.fold, typed))
    if is_paste or not typed:
        return 0.0
    return sum(map(_is_prose, typed)) / len(typed)


def _is_prose(word: str) -> bool:
    return word.replace("-", "").isalpha() and (len(tokens.parts_of(word)) == 1 or "-" in word)


def _rarest_terms(session: SearchSession, plan: Plan, keywords: list[str], weights: Weights) -> list[QueryTerm]:
    nodes = {word: node_for_word(word, plan, weights) for word in keywords}
    terms = [
        QueryTerm(word, nodes[word], frequency, session.idf(frequency))
        for word, frequency in zip(nodes, session.estimates(list(nodes.values())), strict=True)
    ]
    # Words that no item has must not crowd out those that could find something.
    kept = sorted(terms, key=lambda term: (not term.frequency, term.frequency))[:_MOST_TERMS]
    return sorted(kept, key=lambda term: term.frequency)


def _with_corrections(session: SearchSession, plan: Plan, terms: list[QueryTerm], weights: Weights) -> list[QueryTerm]:
    # Correcting an e-mail address would give away what the site masks.
    addresses = words_in(text for text in plan.plain if "@" in text.text)
    rare = [term for term in terms if term.frequency <= spelling.RARE and term.text not in addresses]
    corrected = {}
    for position, term in enumerate(rare):
        if term.text.endswith("*"):
            continue
        respelled = spelling.correct(session, term.text) if position < _MOST_RESPELLED else None
        better = _corrected(session, plan, term, respelled, weights)
        if better and within_clause_limit(plan, [better.corrected_node]):
            corrected[term] = better
    return [corrected.get(term, term) for term in terms]


def _corrected(
    session: SearchSession, plan: Plan, term: QueryTerm, respelled: str | None, weights: Weights
) -> QueryTerm | None:
    """Use the other spelling if more items have it. Otherwise, for a name that no item has, use its parts."""
    if respelled:
        node = node_for_word(respelled, plan, weights)
        [frequency] = session.estimates([node])
        if frequency > term.frequency:
            correction = Correction(node, (respelled,), is_spelling=True)
            return replace(term, idf=session.idf(frequency), correction=correction)
    if term.frequency:
        return None
    parts = _parts_of(respelled or term.text)
    nodes = tuple(node_for_word(part, plan, weights) for part in parts)
    known = sum(frequency > 0 for frequency in session.estimates(nodes))
    if not parts or known < len(parts) / 3:
        return None
    node = Boost(Either(nodes), _PARTS_WEIGHT / len(parts) ** 0.5)
    return replace(term, correction=Correction(node, parts, is_spelling=False))


def _parts_of(name: str) -> tuple[str, ...]:
    """Return nothing for a plain word. In a script without spaces, the parts are each two neighbouring characters."""
    if words.is_unspaced(name):
        parts = ["".join(pair) for pair in pairwise(tokens.WORD.findall(name))][: 2 * _MOST_PARTS]
    else:
        parts = tokens.parts_of(name)[-_MOST_PARTS:]
    if len(parts) < 2:
        return ()
    return tuple(part for part in parts if len(part) > 1 and part.lower() not in STOPWORDS)


def _word_pairs(typed: list[str], weights: Weights) -> Node | None:
    split = [tokens.words_of(word) for word in typed if not word.endswith("*")]
    neighbours = dict.fromkeys((left[-1], right[0]) for left, right in pairwise(split))
    pairs = [pair for pair in neighbours if not STOPWORDS.issuperset(pair)][:_MOST_PAIRS]
    if not pairs:
        return None
    fields = [field for field, weight in weights.items() if weight >= _LEAST_WEIGHT_FOR_PAIRS]
    return Either(tuple(Boost(Phrase(field, pair), weights[field]) for pair in pairs for field in fields))


def _corrected_sentence(plan: Plan, respelled: dict[str, str]) -> str:
    sentence = " ".join(text.text for text in plan.texts)
    for typo, word in respelled.items():
        sentence = sentence.replace(typo, word)
    return sentence
