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
from search.tree import Field, Node, Order, Term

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
        self._frequencies: dict[Term, int] = {}

    def plan(self, query: str) -> Plan:
        """Parse the query and plan it. Raises `QueryError`."""
        parsed = syntax.parse(query)
        masked = syntax.reworded(parsed, self._mask_word, self._mask_person)
        return planner.plan(masked, self._conversations_of, self.thread_filters, self._usage_of)

    def matches(self, node: Node, order: Order, limit: int) -> Matches:
        return self.matches_of_each([node], order, limit)[0]

    def matches_of_each(self, nodes: Sequence[Node], order: Order, limit: int) -> list[Matches]:
        """Ask for several at once wherever possible, since with OpenSearch each call is a request."""
        return self.engine.search(nodes, order, limit, self.deadline) if nodes else []

    def count(self, node: Node) -> int:
        return self.matches(node, Order.NEWEST, 0).count

    @cached_property
    def size(self) -> int:
        """The number of items in the index."""
        return self.engine.size(self.deadline)

    def frequencies(self, field: Field, tokens: Sequence[str]) -> list[int]:
        """Return how many items have each token."""
        terms = [Term(field, token) for token in tokens]
        self._look_up(terms)
        return [self._frequencies[term] for term in terms]

    def estimates(self, nodes: Sequence[Node]) -> list[int]:
        """Return an upper bound on the items that each node matches, from its tokens' frequencies alone."""
        self._look_up(_terms_in(nodes))
        return [self._estimate(node) for node in nodes]

    def idf(self, frequency: int) -> float:
        """Return BM25's inverse document frequency: the weight of a word that this many items have."""
        frequency = min(frequency, self.size)
        return math.log(1 + (self.size - frequency + 0.5) / (frequency + 0.5))

    def _look_up(self, terms: Iterable[Term]) -> None:
        if new := [term for term in dict.fromkeys(terms) if term not in self._frequencies]:
            self._frequencies.update(zip(new, self.engine.frequencies(new, self.deadline), strict=True))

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
            case Term() if node.field is not Field.TAGS:
                return self._frequencies[node]
            case tree.Phrase():
                return min(self._frequencies[Term(node.field, token)] for token in node.tokens)
            case tree.All() if node.of:
                return min(map(self._estimate, node.of))
            case tree.Either() | tree.Best():
                return sum(map(self._estimate, node.of))
            case tree.Boost():
                return self._estimate(node.node)
        return self.size


def _terms_in(nodes: Iterable[Node]) -> Iterator[Term]:
    for node in nodes:
        match node:
            case Term() if node.field is not Field.TAGS:
                yield node
            case tree.Phrase():
                yield from (Term(node.field, token) for token in node.tokens)
            case tree.All() | tree.Either() | tree.Best():
                yield from _terms_in(node.of)
            case tree.Boost():
                yield from _terms_in([node.node])
