"""Scores a few dozen conversations as wholes. An engine can only score items, and only by their words.

The weights were fitted on the half of the relevance benchmark that is marked for tuning.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from search.asking import Asker
from search.clues import Clue, Clues
from search.documents import read_place
from search.engines.base import Matches
from search.groups import KEYS_IN_A_GROUP
from search.planner import Plan
from search.ranking import COMMIT_WEIGHT
from search.tree import Among, Node, Order

_BEST_ITEM, _WHOLE_CONVERSATION, _NEIGHBOURS = 10.0, 4.0, 2.4
# A long thread has most words somewhere.
_LENGTH = 0.6
_MEANING_OF_HEAD, _MEANING_OF_BEST_ITEM = 5.5, 7.0
# The share of a clue's worth that an item gets for having it at all.
_FOR_HAVING_IT = 0.3
_LEAST_SHARE, _SHARE_FOR_ONE_WORD = 0.15, 0.4

# The engine's score for each clue that something has.
Scores = dict[Clue, float]


@dataclass(slots=True)
class Candidate:
    conversation: int
    items: dict[int, Scores] = field(default_factory=dict)
    # For each item, its score for words that stand side by side, and how near it is in meaning.
    neighbours: dict[int, float] = field(default_factory=dict)
    similarities: dict[int, float] = field(default_factory=dict)
    # Its items that pass the filters, with their moments.
    moments: dict[int, int] = field(default_factory=dict)
    is_commit: bool = False

    def best_scores(self) -> Scores:
        best: Scores = {}
        for scores in self.items.values():
            for clue, score in scores.items():
                if score > best.get(clue, -1):
                    best[clue] = score
        return best

    @property
    def similarity(self) -> float:
        return max(self.similarities.values(), default=0.0)

    def best_keys(self) -> list[int]:
        """The best item, then those that add the most to it."""
        left = sorted(
            self.items,
            key=lambda key: (self._worth_of(key), key == self.conversation, self.moments.get(key, 0)),
            reverse=True,
        )
        chosen: list[int] = []
        shown: set[Clue] = set()
        while left and len(chosen) < KEYS_IN_A_GROUP:
            chosen.append(key := max(left, key=lambda key: len(self.items[key].keys() - shown) if chosen else 0))
            shown.update(self.items[key])
            left.remove(key)
        nearest = sorted(self.similarities, key=self.similarities.__getitem__)[-1:]
        return chosen or nearest or list(self.moments)[:1]

    def _worth_of(self, key: int) -> float:
        return _worth(self.items[key]) + self.neighbours.get(key, 0.0) / _BEST_ITEM


class Scorer:
    def __init__(self, asker: Asker, plan: Plan, clues: Clues) -> None:
        self._asker, self._plan, self._clues = asker, plan, clues
        self._worth_of_all = sum(clue.rarity for clue in clues.all if clue.items or clue.stand_in) or 1.0

    def candidates(self, conversations: Iterable[int]) -> dict[int, Candidate]:
        """Those that have an item which passes the filters."""
        among = Among(frozenset(conversations))
        found: dict[int, Candidate] = {}
        for _, key, conversation, moment, place, _ in self._items(among).rows() if among.conversations else ():
            if conversation not in found:
                found[conversation] = Candidate(conversation, is_commit=read_place(place)[1] == "commit")
            found[conversation].moments[key] = moment
        for clue in self._clues.all if found else ():
            for score, key, candidate in (
                self._hits(among, clue.loose_node, found) if clue.items or clue.stand_in else ()
            ):
                candidate.items.setdefault(key, {})[clue] = score
        if found and (neighbours := self._clues.neighbours()):
            for score, key, candidate in self._hits(among, neighbours, found):
                candidate.neighbours[key] = score
        return found

    def score(self, candidate: Candidate) -> float:
        side_by_side = max(candidate.neighbours.values(), default=0.0) / self._worth_of_all
        words = (
            _BEST_ITEM * max(map(_worth, candidate.items.values()), default=0.0) / self._worth_of_all
            + _WHOLE_CONVERSATION * _worth(candidate.best_scores()) / self._worth_of_all
            + _NEIGHBOURS * side_by_side / (1 + side_by_side)
        )
        head = candidate.similarities.get(candidate.conversation, candidate.similarity)
        # Vectors blur names and error text, which the words get right.
        meaning = self._clues.prose * (_MEANING_OF_HEAD * head + _MEANING_OF_BEST_ITEM * candidate.similarity)
        return (words + meaning) * (COMMIT_WEIGHT if candidate.is_commit else 1) - _LENGTH * math.log1p(
            len(candidate.moments)
        )

    def has_enough(self, candidate: Candidate) -> bool:
        """For a close match: half the words, or a fair share of their worth. A stand-in counts as half a word."""
        found, clues = candidate.best_scores(), self._clues.all
        words = sum(1 if clue.found_as_typed else 0.5 for clue in found)
        share = sum(min(2 * score, clue.rarity) for clue, score in found.items()) / sum(clue.rarity for clue in clues)
        return share >= _LEAST_SHARE and (
            words >= min(len(clues) / 2, 2) or (words >= 1 and share >= _SHARE_FOR_ONE_WORD)
        )

    def _items(self, *nodes: Node) -> Matches:
        return self._asker.matches(self._plan.filtered(*nodes), Order.RELEVANCE, self._asker.engine.most_rows)

    def _hits(self, among: Among, node: Node, found: dict[int, Candidate]) -> Iterator[tuple[float, int, Candidate]]:
        matches = self._items(among, node)
        for score, key, conversation in zip(matches.scores, matches.keys, matches.conversations, strict=True):
            if conversation in found:
                yield score, key, found[conversation]


def _worth(scores: Scores) -> float:
    """However often an item repeats one word, that cannot make up for another."""
    return sum(clue.rarity * (_FOR_HAVING_IT + score / (score + clue.rarity)) for clue, score in scores.items())
