"""Step 3, retrieve: finds the conversations that match a query in full.

A conversation matches when each word of the query is in one of its items, and that item passes the filters and has
nothing that is excluded. The words may be in different items. An engine knows only items, so it is asked word by word.
Totals, facets, pages and feeds all come from here, and so they agree.
"""

from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, repeat
from operator import and_
from typing import NamedTuple

from search.engines.base import Matches, Row, in_order
from search.errors import TimeLimitError
from search.planner import Plan
from search.session import MOST_MATCHES, SearchSession
from search.tree import All, Among, Node, Order

# An engine lists conversations about this many times as fast as it returns their items.
_LISTING_SPEEDUP = 4
# When there are too many matches to read, the sample should have at least this many conversations.
_SMALLEST_SAMPLE = 40
_FEW_WORDS = 4


@dataclass
class MatchSet:
    """Conversations that match, and the items that make them match.

    How much it holds depends on how many matches there are:

    - `exact`: every conversation that matches, with all its items for each word.
    - `covers_all`: every conversation, but maybe only the items with the rarest word and those with every word.
    - neither: a sample of the best conversations.
    """

    conversations: Set[int]
    # The items for each word, the rarest word first and the best item first.
    by_word: list[Matches]
    exact: bool = False
    # How many conversations match in the whole index, if that is known.
    total: int | None = None

    @property
    def covers_all(self) -> bool:
        return self.total == len(self.conversations) and (self.exact or len(self.by_word) > 1)

    @cached_property
    def keys_with_every_word(self) -> set[int]:
        rarest, *others = self.by_word
        return set(rarest.keys).intersection(*(matches.keys for matches in others))

    @cached_property
    def scattered(self) -> set[int]:
        """The conversations in which no single item has every word."""
        rarest, *others = self.by_word
        if not others:
            return set()
        has_every_word = map(self.keys_with_every_word.__contains__, rarest.keys)
        return set(self.conversations).difference(compress(rarest.conversations, has_every_word))

    def leading_rows(self) -> list[Row]:
        """Return the items that give a conversation its date: those with every word, or else those with the rarest."""
        rows = self.by_word[0].rows()
        if len(self.by_word) == 1:
            return rows
        return [row for row in rows if row.key in self.keys_with_every_word or row.conversation in self.scattered]

    def count_bot_items(self) -> int:
        """Count the items by bots among those that make these conversations match."""
        keys = set()
        for matches in self.by_word:
            is_bot = map(and_, matches.writers, repeat(1))  # The lowest bit of a writer says so.
            for key, conversation in compress(zip(matches.keys, matches.conversations, strict=True), is_bot):
                if key in self.keys_with_every_word or conversation in self.scattered:
                    keys.add(key)
        return len(keys)

    def among(self, conversations: Set[int]) -> "MatchSet":
        return MatchSet(conversations & self.conversations, [matches.among(conversations) for matches in self.by_word])


class Window(NamedTuple):
    """The first items that have the rarest word, and those of their conversations that match."""

    items: Matches
    matches: MatchSet


class DatedRows(NamedTuple):
    """Items in order of date, and the matches that they were taken from."""

    rows: list[Row]
    matches: MatchSet


class Retriever:
    """Asks the index for one plan's matches. It asks for the rarest word first, which narrows the others most."""

    def __init__(self, session: SearchSession, plan: Plan) -> None:
        self.session = session
        self.plan = plan
        self._engine = session.engine
        words = _rarest_first(session, plan.wanted)
        self._rarest_few = plan.filtered(*words[:_FEW_WORDS])
        # A query of filters alone is treated as one word that every item has.
        self._words = [plan.filtered(word) for word in words] or [plan.filtered()]

    def collect(self, most_rows: int | None = None) -> MatchSet:
        """Return all the matches if they have up to about `most_rows` items, and otherwise as much as is quick."""
        most_rows = most_rows or self._engine.most_rows
        if len(self._words) == 1:
            return self._collect_one_word(most_rows)
        # Upper bounds, which are known already. Only if one is too high is the engine asked to count.
        rarest_count, *_, commonest_count = sorted(self.session.estimates(self.plan.wanted))
        if rarest_count > most_rows:
            rarest_count = self.session.count(self._words[0])
        conversations = self.conversations() if rarest_count <= _LISTING_SPEEDUP * most_rows else None
        if conversations is None:
            return self._sample()
        total = len(conversations)
        # The commonest word's items give a cheap estimate of how many all the words have.
        others = len(self._words) - 1
        if commonest_count * others > most_rows:
            commonest_count = self._read(conversations, self._words[-1], 0).count
        if commonest_count * others <= most_rows and (found := self.with_all_items(conversations, most_rows)):
            return replace(found, exact=True, total=total)
        if rarest_count <= most_rows or total <= self._engine.window:
            return replace(self._with_leading_items(conversations), total=total)
        return replace(self._sample(), total=total)

    def conversations(self, among: Iterable[int] | None = None) -> Set[int] | None:
        """Return the conversations that match, or None if the rarest word is in too many to list."""
        found: Set[int] | None = None if among is None else frozenset(among)
        for word in self._words:
            if found is None:
                found = self._engine.conversations(word, self._engine.most_rows, self.session.deadline)
            elif found:
                found = self._engine.conversations(_within(found, word), len(found), self.session.deadline)
            if not found:
                break
        return found

    def among(self, conversations: Iterable[int]) -> MatchSet:
        """Return those of these conversations that match."""
        matching = self.conversations(conversations) or set()
        if len(self._words) == 1:  # One word cannot be scattered over several items, so no item has to be read.
            return MatchSet(matching, [Matches(0)])
        return self._with_leading_items(matching)

    def with_all_items(self, conversations: Set[int], most_rows: int = MOST_MATCHES) -> MatchSet | None:
        """Read every word's items in conversations that match. Return None if a word has over `most_rows`."""
        if not conversations:
            return MatchSet(conversations, [Matches(0) for _ in self._words])
        nodes = [_within(conversations, word) for word in self._words]
        by_word = self.session.matches_of_each(nodes, Order.RELEVANCE, most_rows)
        if not all(matches.complete for matches in by_word):
            return None
        return MatchSet(conversations, by_word)

    def windows(self, order: Order) -> Iterator[Window]:
        """Yield ever larger windows from the start of the matches, for when there are too many to read at once."""
        size = self._engine.window
        while True:
            items = self.session.matches(self._words[0], order, size)
            if len(self._words) == 1:
                yield Window(items, MatchSet(set(items.conversations), [items]))
            else:
                yield Window(items, self.among(items.conversations))
            if items.complete:
                return
            size *= 4

    def by_date(self, matches: MatchSet, order: Order, enough: int) -> DatedRows:
        """Return the leading items of at least `enough` conversations, reading on if `matches` is only a sample."""
        if self.plan.heads_suffice:  # A query about whole conversations lists them by when they began.
            heads = self.session.matches(self.plan.heads_only().node, order, enough)
            return DatedRows(heads.rows(), MatchSet(set(heads.conversations), [heads]))
        if matches.covers_all:
            return DatedRows(in_order(matches.leading_rows(), order), matches)
        for window in self.windows(order):
            # Items past the window are left out, since a conversation not seen yet might belong before them.
            inside = set(window.items.keys)
            rows = [row for row in in_order(window.matches.leading_rows(), order) if row.key in inside]
            if len({row.conversation for row in rows}) >= enough:
                break
        return DatedRows(rows, window.matches)

    def _collect_one_word(self, most_rows: int) -> MatchSet:
        items = self.session.matches(self._words[0], Order.RELEVANCE, self._engine.window)
        if not items.complete and items.count <= most_rows:
            items = self.session.matches(self._words[0], Order.RELEVANCE, items.count)
        conversations = set(items.conversations)
        total = len(conversations) if items.complete else None
        return MatchSet(conversations, [items], exact=items.complete, total=total)

    def _sample(self) -> MatchSet:
        """Take the best items that have every word. If those are few, add the best that have the rarest word."""
        best = self.session.matches(self.plan.node, Order.RELEVANCE, self._engine.window)
        if len(set(best.conversations)) >= _SMALLEST_SAMPLE:
            return MatchSet(set(best.conversations), [best])
        rarest = self.session.matches(self._words[0], Order.RELEVANCE, self._engine.window)
        return self.among({*best.conversations, *rarest.conversations})

    def _with_leading_items(self, conversations: Set[int]) -> MatchSet:
        """Read only the items with the rarest word and those with every word. Very many items have "the"."""
        rarest = self._read(conversations, self._words[0], MOST_MATCHES)
        if not rarest.complete:
            raise TimeLimitError
        # Asking for all of a long question's words at once is slow, and even its rarest few are seldom in one item.
        if len(self._words) > _FEW_WORDS and not self._read(conversations, self._rarest_few, 0).count:
            return MatchSet(conversations, [rarest, Matches(0)])
        return MatchSet(conversations, [rarest, self._read(conversations, self.plan.node, MOST_MATCHES)])

    def _read(self, conversations: Set[int], node: Node, limit: int) -> Matches:
        """Return the best items in these conversations. With a `limit` of 0, they are only counted."""
        if not conversations:
            return Matches(0)
        # A count needs no scores, and ordering by date lets the engine skip them.
        return self.session.matches(_within(conversations, node), Order.RELEVANCE if limit else Order.NEWEST, limit)


def _rarest_first(session: SearchSession, words: tuple[Node, ...]) -> list[Node]:
    if len(words) <= 1:
        return list(words)
    estimates = session.estimates(words)
    return [words[index] for index in sorted(range(len(words)), key=estimates.__getitem__)]


def _within(conversations: Set[int], node: Node) -> Node:
    return All((Among(frozenset(conversations)), node))
