"""What a query's plain words are worth as clues, and what may stand in for one that the archive lacks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from search import spelling, tokens, words
from search.asking import Asker
from search.planner import FIELD_WEIGHTS, Plan, node_for_text
from search.stopwords import STOPWORDS
from search.syntax import Text
from search.tree import MOST_CLAUSES, Best, Boost, Either, Field, Node, Phrase, count_clauses

MOST_CLUES = 16
_MOST_RESPELT = 3
_MOST_PARTS = 8
_MOST_PAIRS = 24
# More words in a row than this, with no "the" or "to" among them, are what is left of a paste.
_LONGEST_WITHOUT_STOPWORDS = 9
_LEAST_RARITY = 0.5
_RESPELT_WEIGHT, _PARTS_WEIGHT = 0.9, 0.5
# Code is looked for where code is.
_WEIGHTS_FOR_CODE = FIELD_WEIGHTS | {Field.DIFF: 0.8, Field.ASIDE: 0.5}


@dataclass(slots=True, eq=False)
class Clue:
    # Empty for a phrase or a choice of words, which no match may lack.
    text: str
    node: Node
    # At most how many items have it, and what it is worth.
    items: int
    rarity: float
    found_as_typed: bool
    # For a word that is hardly there: another spelling, or the parts of a name.
    stand_in: Node | None = None
    stand_in_texts: tuple[str, ...] = ()
    respelt: str = ""

    @property
    def loose_node(self) -> Node:
        return Best((self.node, self.stand_in)) if self.stand_in else self.node


class Clues:
    def __init__(self, asker: Asker, plan: Plan, loose: bool) -> None:
        """Stand-ins are looked for only if `loose`."""
        self._asker, self._plan = asker, plan
        self._typed = sorted((*plan.plain, *plan.pasted_options), key=lambda text: text.span)
        pieces = list(dict.fromkeys(piece for text in self._typed for piece in _pieces_of(text)))
        # From 0 for names and error text alone, to 1 for a sentence.
        self.prose = sum(map(_is_prose, pieces)) / len(pieces) if pieces else 0.0
        telling = [piece for piece in pieces if tokens.fold(piece) not in STOPWORDS]
        if len(telling) == len(pieces) > _LONGEST_WITHOUT_STOPWORDS:
            self.prose = 0.0
        self._weights = FIELD_WEIGHTS if self.prose > 0.5 or len(pieces) < 2 else _WEIGHTS_FOR_CODE
        self.small_words = [piece for piece in pieces if piece not in telling] if telling else []
        # A command's options are no part of the plan, so nothing has limited them yet.
        self.all = self._rarest([piece for piece in telling or pieces if self._fits(piece)])
        if loose:
            # Mending an address would give away what the site masks.
            addresses = {piece for text in self._typed if "@" in text.text for piece in _pieces_of(text)}
            doubtful = [clue for clue in self.all if clue.items <= spelling.RARE and clue.text not in addresses]
            for position, clue in enumerate(doubtful):
                self._find_stand_in(clue, respell=position < _MOST_RESPELT)
                if not self.fitting([clue.loose_node]):
                    clue.stand_in, clue.stand_in_texts = None, ()
        self.all += map(self._clue, [""] * len(plan.required), plan.required, asker.estimates(plan.required))

    @property
    def text(self) -> str:
        """The query's words as a sentence, with its slips mended."""
        sentence = " ".join(text.text for text in self._plan.texts)
        for clue in self.all:
            if clue.respelt and not clue.found_as_typed:
                sentence = sentence.replace(clue.text, clue.respelt)
        return sentence

    def wanted_as_typed(self) -> list[Clue]:
        """Those that a full match has, in the order of the query."""
        by_text = {clue.text: clue for clue in self.all}
        pieces = dict.fromkeys(piece for text in self._plan.plain for piece in _pieces_of(text))
        return [by_text[piece] for piece in pieces if piece in by_text]

    def node_for(self, text: str) -> Node:
        return node_for_text(Text(text), self._plan.scopes, self._weights) or Either()

    def fitting(self, nodes: Sequence[Node], beside: Sequence[Node] = ()) -> tuple[Node, ...]:
        """As many of the first as one query may have. Stand-ins make them larger than the words that were typed."""
        room = MOST_CLAUSES - count_clauses(self._plan.filtered(*beside))
        totals = accumulate(map(count_clauses, nodes))
        return tuple(node for node, total in zip(nodes, totals, strict=True) if total <= room)

    def neighbours(self) -> Node | None:
        """Words that were typed side by side, where they stand side by side."""
        meant = {clue.text: clue.respelt for clue in self.all if clue.respelt}
        pieces = [meant.get(piece, piece) for text in self._typed for piece in _pieces_of(text)]
        split = [tokens.words_of(piece) for piece in pieces if not piece.endswith("*")]
        pairs = [(left[-1], right[0]) for left, right in pairwise(split) if not {left[-1], right[0]} <= STOPWORDS]
        fields = [field for field, weight in self._weights.items() if weight >= 0.5]
        pairs = list(dict.fromkeys(pairs))[:_MOST_PAIRS]
        phrases = tuple(Boost(Phrase(field, pair), self._weights[field]) for pair in pairs for field in fields)
        return Either(phrases) if phrases else None

    def _fits(self, piece: str) -> bool:
        return not self._plan.pasted_options or bool(self.fitting([self.node_for(piece)]))

    def _clue(self, text: str, node: Node, items: int) -> Clue:
        return Clue(text, node, items, max(self._asker.rarity(items), _LEAST_RARITY), found_as_typed=items > 0)

    def _rarest(self, pieces: list[str]) -> list[Clue]:
        nodes = list(map(self.node_for, pieces))
        found = map(self._clue, pieces, nodes, self._asker.estimates(nodes))
        # Of many words, those that nothing has must not crowd out those that could find something.
        kept = sorted(found, key=lambda clue: (not clue.items, clue.items))[:MOST_CLUES]
        return sorted(kept, key=lambda clue: clue.items)

    def _find_stand_in(self, clue: Clue, respell: bool) -> None:
        if clue.text.endswith("*"):
            return
        better = spelling.respelt(self._asker, clue.text) if respell else None
        if better and (items := self._asker.estimates([node := self.node_for(better)])[0]) > clue.items:
            clue.stand_in, clue.stand_in_texts = Boost(node, _RESPELT_WEIGHT), (better,)
            clue.respelt = better
            clue.items, clue.rarity = items, max(self._asker.rarity(items), _LEAST_RARITY)
        elif not clue.found_as_typed and (parts := _parts_of(better or clue.text)):
            nodes = tuple(map(self.node_for, parts))
            if 3 * sum(map(bool, self._asker.estimates(nodes))) < len(nodes):
                return
            clue.stand_in, clue.stand_in_texts = Boost(Either(nodes), _PARTS_WEIGHT / len(parts) ** 0.5), parts


def _pieces_of(text: Text) -> Iterator[str]:
    """`f(a_b,c)` has three."""
    *whole, last = words.compounds_of(text.text) or [""]
    yield from whole
    if last:
        yield f"{last}*" if words.is_prefix(text) else last


def _is_prose(piece: str) -> bool:
    return piece.replace("-", "").isalpha() and (len(tokens.parts_of(piece)) == 1 or "-" in piece)


def _parts_of(compound: str) -> tuple[str, ...]:
    """The parts of a name, and each two that are side by side. Empty for a plain word."""
    if words.is_unspaced(compound):
        characters = tokens.WORD.findall(compound)
        return tuple(map("".join, pairwise(characters)))[: 2 * _MOST_PARTS] if len(characters) > 2 else ()
    parts = tokens.parts_of(compound)[-_MOST_PARTS:]
    singles = [part for part in parts if len(part) > 1 and part.lower() not in STOPWORDS]
    pairs = ["_".join(pair) for pair in pairwise(parts)] if len(parts) > 2 else []
    return (*singles, *pairs) if len(parts) > 1 else ()
