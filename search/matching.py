"""The one rule for what matches.

A conversation matches when each word of the query is in one of its items, and that item passes the filters and has
nothing that is excluded. The words may be in different items. Totals, facets, pages and feeds all come from here.
"""

from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, repeat
from operator import and_

from search.asking import Asker
from search.engines.base import Matches, Row, in_order
from search.errors import TimeLimitError
from search.planner import Plan
from search.tree import All, Among, Node, Order

MOST_MATCHES = 500_000
# An engine lists the conversations of this many times as many items as it can hand over in the same time.
_ROWS_GROUPED = 4
_FEWEST_SAMPLED = 40
_FEW_WORDS = 4


@dataclass
class Evidence:
    """Some conversations that match, and why."""

    conversations: Set[int]
    # For each word, the rarest first: its items in those conversations, the best first.
    # Unless `exact`, the other words may be stood for by just the items that have them all.
    by_word: list[Matches]
    # Whether these are all the conversations that match, with all their matching items.
    exact: bool = False
    # How many match in all, if that is known.
    total: int | None = None

    @property
    def covers_all(self) -> bool:
        """Whether it has every conversation that matches, if only in outline."""
        return self.total == len(self.conversations) and (self.exact or len(self.by_word) > 1)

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
        self._rarest_few = plan.filtered(*rarest_first[:_FEW_WORDS])
        self.words = [plan.filtered(word) for word in rarest_first] or [plan.filtered()]

    def conversations(self, among: Iterable[int] | None = None) -> Set[int] | None:
        """Those that match, of all or of these. None if the rarest word is in too many to list."""
        found: Set[int] | None = None if among is None else frozenset(among)
        for word in self.words:
            if found is not None and not found:
                break
            node = word if found is None else self._within(found, word)
            limit = self._asker.engine.most_rows if found is None else len(found)
            if (found := self._asker.engine.conversations(node, limit, self._asker.deadline)) is None:
                break
        return found

    def survey(self, most_rows: int) -> Evidence:
        """All the matches, if their items number about `most_rows` or fewer. Else the best, whatever the order."""
        if len(self.words) == 1:
            return self._survey_of_one_word(most_rows)
        rarest = self._asker.count(self.words[0])
        matching = self.conversations() if rarest <= _ROWS_GROUPED * most_rows else None
        if matching is not None:
            # The commonest word tells how many rows there would be. With more than two, each has only a share.
            commonest = self._asker.count(self._within(matching, self.words[-1])) if matching else 0
            if commonest * (len(self.words) - 1) <= most_rows and (found := self.in_detail(matching, most_rows)):
                return replace(found, exact=True, total=len(matching))
            if rarest <= most_rows or len(matching) <= self._asker.engine.window:
                return replace(self._in_outline(matching), total=len(matching))
        window = self._asker.engine.window
        best = self._asker.matches(self._plan.filtered(*self._plan.wanted), Order.RELEVANCE, window)
        if len(set(best.conversations)) >= _FEWEST_SAMPLED:
            found = Evidence(set(best.conversations), [best])
        else:
            first = self._asker.matches(self.words[0], Order.RELEVANCE, window)
            found = self.among({*best.conversations, *first.conversations})
        return replace(found, total=None if matching is None else len(matching))

    def among(self, conversations: Iterable[int]) -> Evidence:
        """Those of these conversations that match. One word cannot be scattered, so its items are not read."""
        matching = self.conversations(conversations) or set()
        return self._in_outline(matching) if len(self.words) > 1 else Evidence(matching, [Matches(0)])

    def in_detail(self, matching: Set[int], most_rows: int = MOST_MATCHES) -> Evidence | None:
        """With each word's items. None if a word has too many."""
        by_word = [self._read(matching, word, most_rows) for word in self.words]
        return Evidence(matching, by_word) if all(matches.complete for matches in by_word) else None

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
            heads = self._asker.matches(self._plan.heads_only().node, order, enough)
            return heads.rows(), Evidence(set(heads.conversations), [heads])
        if survey.covers_all:
            return in_order(survey.leading_rows(), order), survey
        for first, found in self.windows(order):
            # An item from beyond the window could still be passed by one of a conversation that is not in it yet.
            inside = set(first.keys)
            rows = [row for row in in_order(found.leading_rows(), order) if row[1] in inside]
            if len({row[2] for row in rows}) >= enough:
                break
        return rows, found

    def _survey_of_one_word(self, most_rows: int) -> Evidence:
        found = self._asker.matches(self.words[0], Order.RELEVANCE, self._asker.engine.window)
        if not found.complete and found.count <= most_rows:
            found = self._asker.matches(self.words[0], Order.RELEVANCE, found.count)
        conversations = set(found.conversations)
        return Evidence(conversations, [found], found.complete, len(conversations) if found.complete else None)

    def _in_outline(self, matching: Set[int]) -> Evidence:
        """Only the rarest word's items, and those that have every word. A long thread has very many with "the"."""
        rarest = self._read(matching, self.words[0], MOST_MATCHES)
        if not rarest.complete:
            raise TimeLimitError
        # Asking for all of a question's words at once is slow, and its rarest few are seldom in one item.
        worth_asking = len(self.words) <= _FEW_WORDS or self._read(matching, self._rarest_few, 0).count
        whole = self._plan.filtered(*self._plan.wanted)
        return Evidence(matching, [rarest, self._read(matching, whole, MOST_MATCHES) if worth_asking else Matches(0)])

    def _read(self, conversations: Set[int], node: Node, limit: int) -> Matches:
        return (
            self._asker.matches(self._within(conversations, node), Order.RELEVANCE, limit)
            if conversations
            else Matches(0)
        )

    def _within(self, conversations: Set[int], node: Node) -> Node:
        return All((Among(frozenset(conversations)), node))


def _among(matches: Matches, conversations: Set[int]) -> Matches:
    return matches.only(list(map(conversations.__contains__, matches.conversations)))
