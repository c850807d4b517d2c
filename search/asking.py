"""The index as one search sees it: with a time limit, and remembering how common each token is."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from search import tree
from search.engines.base import Deadline, Engine, Matches
from search.tree import Field, Node, Order

TIME_LIMIT_SECONDS = 10.0


class Asker:
    def __init__(self, engine: Engine, seconds: float = TIME_LIMIT_SECONDS) -> None:
        self.engine, self.deadline = engine, Deadline.after(seconds)
        self._frequencies: dict[tuple[Field, str], int] = {}

    def matches(self, node: Node, order: Order, limit: int) -> Matches:
        return self.engine.search(node, order, limit, self.deadline)

    def count(self, node: Node) -> int:
        return self.matches(node, Order.NEWEST, 0).count

    @cached_property
    def size(self) -> int:
        return self.engine.size(self.deadline)

    def frequencies(self, field: Field, tokens: Sequence[str]) -> list[int]:
        if new := [token for token in dict.fromkeys(tokens) if (field, token) not in self._frequencies]:
            counts = self.engine.frequencies(field, new, self.deadline)
            self._frequencies.update(zip(((field, token) for token in new), counts, strict=True))
        return [self._frequencies[field, token] for token in tokens]

    def estimates(self, nodes: Sequence[Node]) -> list[int]:
        """At most how many items each matches, from its tokens' frequencies alone. 0 is certain."""
        wanted = list(_tokens_in(nodes))
        for field in dict.fromkeys(field for field, _ in wanted):
            self.frequencies(field, [token for where, token in wanted if where is field])
        return list(map(self._estimate, nodes))

    def rarity(self, items: int) -> float:
        """What BM25 gives a word that this many items have."""
        items = min(items, self.size)
        return math.log(1 + (self.size - items + 0.5) / (items + 0.5))

    def _estimate(self, node: Node) -> int:
        match node:
            case tree.Term() if node.field is not Field.TAGS:
                return self._frequencies[node.field, node.token]
            case tree.Phrase():
                return min(self._frequencies[node.field, token] for token in node.tokens)
            case tree.All() if node.of:
                return min(map(self._estimate, node.of))
            case tree.Either() | tree.Best():
                return sum(map(self._estimate, node.of))
            case tree.Boost():
                return self._estimate(node.node)
        return self.size


def _tokens_in(nodes: Iterable[Node]) -> Iterator[tuple[Field, str]]:
    for node in nodes:
        match node:
            case tree.Term() if node.field is not Field.TAGS:
                yield node.field, node.token
            case tree.Phrase():
                yield from ((node.field, token) for token in node.tokens)
            case tree.All() | tree.Either() | tree.Best():
                yield from _tokens_in(node.of)
            case tree.Boost():
                yield from _tokens_in([node.node])
