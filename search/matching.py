"""The one rule for what matches.

A conversation matches when each word of the query is in one of its items, and that item passes the filters and has
nothing that is excluded. The words may be in different items. Totals, facets, pages and feeds all come from here.
"""

from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, repeat
from operator import and_

from search.asking import Asker
from search.engines.base import Matches, Row, in_order
from search.errors import TimeLimitError
from search.planner import Plan
from search.tree import All, Among, Node, Order

MOST_MATCHES = 500_000


@dataclass
class Evidence:
    """Some conversations that match, and why."""

    conversations: Set[int]
    # For each word, the rarest first: its items in those conversations, the best first.
    by_word: list[Matches]
    # Whether these are all the conversations that match.
    exact: bool = False

    @cached_property
    def whole_keys(self) -> set[int]:
        """The items that have every word."""
        return set(self.by_word[0].keys).intersection(*(matches.keys for matches in self.by_word[1:]))

    @cached_property
    def scattered(self) -> set[int]:
        """The conversations in which no one item has every word."""
        first = self.by_word[0]
        if len(self.by_word) == 1:
            return set()
        return set(self.conversations).difference(
            compress(first.conversations, map(self.whole_keys.__contains__, first.keys))
        )

    def leading_rows(self) -> list[Row]:
        """The items that give a conversation its date: those with every word, or else those with the rarest."""
        rows = self.by_word[0].rows()
        return (
            rows if len(self.by_word) == 1 else [r for r in rows if r[1] in self.whole_keys or r[2] in self.scattered]
        )

    def bot_items(self) -> int:
        """Of the items that make these conversations match, how many are by bots."""
        rows = (
            pair
            for each in self.by_word
            for pair in compress(zip(each.keys, each.conversations, strict=True), map(and_, each.writers, repeat(1)))
        )
        return len({key for key, conversation in rows if key in self.whole_keys or conversation in self.scattered})

    def among(self, conversations: Set[int]) -> "Evidence":
        return Evidence(conversations & self.conversations, [_among(each, conversations) for each in self.by_word])


class Matcher:
    def __init__(self, asker: Asker, plan: Plan) -> None:
        self._asker, self._plan = asker, plan
        estimates = asker.estimates(plan.wanted) if len(plan.wanted) > 1 else [0] * len(plan.wanted)
        rarest_first = [word for _, word in sorted(zip(estimates, plan.wanted, strict=True), key=lambda pair: pair[0])]
        self.words = [plan.narrowed(word) for word in rarest_first] or [plan.narrowed()]

    def survey(self, most_rows: int) -> Evidence:
        """All the matches, if no word has more items among them than `most_rows`. Else the best, whatever the order."""
        first = self._asker.matches(self.words[0], Order.RELEVANCE, self._asker.engine.window)
        if not first.complete and first.count <= most_rows:
            first = self._asker.matches(self.words[0], Order.RELEVANCE, first.count)
        if first.complete and (found := self._with_other_words(first, most_rows)):
            found.exact = True
            return found
        window = self._asker.engine.window
        if len(self.words) == 1:
            return Evidence(set(first.conversations), [first])
        whole = self._asker.matches(All(tuple(self.words)), Order.RELEVANCE, window)
        return self.among({*whole.conversations, *first.conversations[: window - len(whole.keys)]})

    def among(self, conversations: Iterable[int]) -> Evidence:
        """Those of these conversations that match."""
        first = self._within(self.words[0], frozenset(conversations), MOST_MATCHES)
        if not first.complete or not (found := self._with_other_words(first, MOST_MATCHES)):
            raise TimeLimitError
        return found

    def windows(self, order: Order) -> Iterator[tuple[Matches, Evidence]]:
        """For too many matches to read: ever more of the rarest word's items, and their conversations that match."""
        size = self._asker.engine.window
        while True:
            first = self._asker.matches(self.words[0], order, size)
            if len(self.words) == 1:
                yield first, Evidence(set(first.conversations), [first])
            else:
                yield first, self.among(first.conversations)
            if first.complete:
                return
            size *= 4

    def by_date(self, survey: Evidence, order: Order, enough: int) -> tuple[list[Row], Evidence]:
        """The leading items in order, of `enough` conversations if there are so many."""
        if self._plan.heads_suffice:  # A query about conversations as wholes lists them by when they began.
            heads = self._asker.matches(self._plan.of_heads.node, order, enough)
            return heads.rows(), Evidence(set(heads.conversations), [heads])
        if survey.exact:
            return in_order(survey.leading_rows(), order), survey
        for first, found in self.windows(order):
            # An item from beyond the window could still be passed by one of a conversation that is not in it yet.
            inside = set(first.keys)
            rows = [row for row in in_order(found.leading_rows(), order) if row[1] in inside]
            if len({row[2] for row in rows}) >= enough:
                break
        return rows, found

    def _with_other_words(self, first: Matches, most_rows: int) -> Evidence | None:
        by_word, conversations = [first], frozenset(first.conversations)
        for word in self.words[1:]:
            by_word.append(self._within(word, conversations, most_rows))
            if not by_word[-1].complete:
                return None
            conversations = frozenset(by_word[-1].conversations)
        return Evidence(conversations, [*(_among(each, conversations) for each in by_word[:-1]), by_word[-1]])

    def _within(self, node: Node, conversations: frozenset[int], limit: int) -> Matches:
        if not conversations:
            return Matches(0)
        return self._asker.matches(All((Among(conversations), node)), Order.RELEVANCE, limit)


def _among(matches: Matches, conversations: Set[int]) -> Matches:
    return matches.only(list(map(conversations.__contains__, matches.conversations)))
