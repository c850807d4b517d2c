"""The index as one search sees it: with a time limit, and remembering how common each token is."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from search import planner, syntax, tree, words
from search.engines.base import Deadline, Engine, Matches
from search.errors import TimeLimitError
from search.planner import Plan
from search.thread_filters import NoThreadFilters, ThreadFilters
from search.tokens import option_token
from search.tree import Field, Node, Order

TIME_LIMIT_SECONDS = 10.0
# No search reads more items than this from the engine, or more threads from the database.
MOST_MATCHES = 500_000


class SearchSession:
    """One search, and the follow-up searches that share its time limit, such as those for suggestions."""

    def __init__(
        self,
        engine: Engine,
        seconds: float = TIME_LIMIT_SECONDS,
        *,
        thread_filters: ThreadFilters | None = None,
        mask_word: Callable[[str], str] = str,
        mask_person: Callable[[str], str] = str,
    ) -> None:
        """The caller masks e-mail addresses, and a query has to be masked alike.

        `mask_word` does to a query's words what was done to the texts before indexing. `mask_person` does to the
        value of a filter such as `author:` what pages do to an author.
        """
        self.engine = engine
        self.deadline = Deadline.after(seconds)
        self.thread_filters = thread_filters or NoThreadFilters()
        self._mask_word = mask_word
        self._mask_person = mask_person
        self._frequencies: dict[tuple[Field, str], int] = {}

    def plan(self, query: str) -> Plan:
        """Parse the query and plan it. Raises `QueryError`."""
        parsed = syntax.parse(query)
        masked = syntax.reworded(parsed, self._mask_word, self._mask_person)
        return planner.plan(masked, self._conversations_of, self.thread_filters, self._usage_of)

    def matches(self, node: Node, order: Order, limit: int) -> Matches:
        return self.engine.search(node, order, limit, self.deadline)

    def count(self, node: Node) -> int:
        return self.matches(node, Order.NEWEST, 0).count

    @cached_property
    def size(self) -> int:
        """The number of items in the index."""
        return self.engine.size(self.deadline)

    def frequencies(self, field: Field, tokens: Sequence[str]) -> list[int]:
        """Return how many items have each token."""
        if new := [token for token in dict.fromkeys(tokens) if (field, token) not in self._frequencies]:
            counts = self.engine.frequencies(field, new, self.deadline)
            self._frequencies.update(zip(((field, token) for token in new), counts, strict=True))
        return [self._frequencies[field, token] for token in tokens]

    def estimates(self, nodes: Sequence[Node]) -> list[int]:
        """Return an upper bound on the items that each node matches, from its tokens' frequencies alone."""
        wanted = list(_tokens_in(nodes))
        # One call for each field, since with OpenSearch each call is a request.
        for field in dict.fromkeys(field for field, _ in wanted):
            self.frequencies(field, [token for where, token in wanted if where is field])
        return [self._estimate(node) for node in nodes]

    def idf(self, frequency: int) -> float:
        """Return BM25's inverse document frequency: the weight of a word that this many items have."""
        frequency = min(frequency, self.size)
        return math.log(1 + (self.size - frequency + 0.5) / (frequency + 0.5))

    def _conversations_of(self, node: Node) -> frozenset[int]:
        matches = self.matches(node, Order.NEWEST, MOST_MATCHES)
        if not matches.complete:
            raise TimeLimitError
        return frozenset(matches.conversations)

    def _usage_of(self, compound: str) -> tuple[int, int]:
        """In a diff a dash begins every removed line, and a title is counted once for each comment."""
        wanted = (words.token_of(compound), option_token(compound))
        counts = (self.frequencies(field, wanted) for field in (Field.BODY, Field.ASIDE))
        items, with_dash = map(sum, zip(*counts, strict=True))
        if not items:
            items, with_dash = self.frequencies(Field.TITLE, wanted)
        return items, with_dash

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
