"""Runs a query and groups its matches by conversation. It returns keys; the caller has the texts."""

from dataclasses import dataclass, field, replace

from search import planner, ranking, syntax
from search.engines.base import Deadline, Engine, Matches, Row, in_order
from search.errors import QueryError, TimeLimitError
from search.facets import FacetValue, facets_of
from search.planner import IS_BOT, IS_HEAD, Plan
from search.tree import All, Among, Node, Order

PAGE_SIZE = 20
DEEPEST_RESULT = 10_000
TIME_LIMIT_SECONDS = 10.0
_KEYS_IN_A_GROUP = 3
_MOST_MATCHES = 500_000
# Up to this many windows of matches are all read, which makes the total and the facets exact.
_WINDOWS_READ_WHOLE = 4


@dataclass(slots=True)
class Group:
    conversation: int
    # Its best matching items.
    keys: list[int]
    # The words are in different items of it.
    scattered: bool = False


@dataclass(slots=True)
class Found:
    plan: Plan
    groups: list[Group] = field(default_factory=list)
    total: int = 0
    # If false, `total` is a lower bound.
    exact: bool = True
    # The items that match, in all.
    items: int = 0
    facets: dict[str, list[FacetValue]] = field(default_factory=dict)
    # If false, the facets count only the best matches.
    facets_exact: bool = True
    # Matching items by bots, whether the query shows them or hides them.
    bot_items: int = 0
    hides_bots: bool = False
    # The time ran out before the scattered matches were all found.
    timed_out: bool = False


class Finder:
    """One search, and the follow-up searches that share its time limit."""

    def __init__(self, engine: Engine, seconds: float = TIME_LIMIT_SECONDS) -> None:
        self.engine, self.deadline = engine, Deadline.after(seconds)

    def plan(self, query: str) -> Plan:
        return planner.plan(syntax.parse(query), lambda node: frozenset(self._everything(node).conversations))

    def find(self, query: str, offset: int = 0, limit: int = PAGE_SIZE, count_all: bool = False) -> Found:
        """With `count_all`, takes the time to make the total exact."""
        if offset + limit > DEEPEST_RESULT:
            raise QueryError(f"Results go no deeper than the limit of {DEEPEST_RESULT:,}. Narrow the search.")
        plan = self.plan(query)
        found = Found(plan, hides_bots=IS_BOT in plan.excluded)
        if plan.is_empty:
            return found
        node = All((plan.node, IS_HEAD)) if plan.heads_suffice else plan.node
        # One more than is shown tells whether there is a next page.
        matches = self._enough(node, plan.order, max(offset + limit + 1, PAGE_SIZE), count_all)
        direct = len(set(matches.conversations))
        scattered: set[int] = set()
        if direct < PAGE_SIZE and len(plan.wanted) > 1:
            try:
                more = self._scattered(plan, set(matches.conversations))
                scattered, matches = set(more.conversations), Matches.of(matches.rows() + more.rows())
            except TimeLimitError:
                found.timed_out = True
        found.groups = _page(matches, offset, limit, scattered)
        found.total = matches.count if plan.heads_suffice else direct + len(scattered)
        found.items = matches.count
        found.facets, found.facets_exact = facets_of(matches), matches.complete
        found.exact = (plan.heads_suffice or matches.complete) and not found.timed_out
        found.bot_items = self._hidden_bots(plan) if found.hides_bots else sum(w & 1 for w in matches.writers)
        return found

    def newest(self, query: str, limit: int) -> list[int]:
        """The keys of the latest matching items, ungrouped, for a feed."""
        plan = self.plan(query)
        return [] if plan.is_empty else list(self.matches(plan.node, Order.NEWEST, limit).keys)

    def matches(self, node: Node, order: Order, limit: int) -> Matches:
        return self.engine.search(node, order, limit, self.deadline)

    def _enough(self, node: Node, order: Order, conversations: int, count_all: bool) -> Matches:
        """No engine groups, so ask for more and more items until they span enough conversations."""
        window = self.engine.window
        matches = self.matches(node, order, _MOST_MATCHES if count_all else window)
        if matches.count <= _WINDOWS_READ_WHOLE * window:
            window = matches.count
        while not matches.complete and (len(matches.keys) < window or len(set(matches.conversations)) < conversations):
            matches = self.matches(node, order, 4 * len(matches.keys))
        if order is not Order.RELEVANCE:
            return matches
        # Only the first window is ranked again, so that every page sees the same order.
        rows = matches.rows()
        return Matches.of(ranking.by_conversation(rows[:window]) + rows[window:], matches.count)

    def _everything(self, node: Node, order: Order = Order.NEWEST) -> Matches:
        matches = self.matches(node, order, _MOST_MATCHES)
        if not matches.complete:
            raise TimeLimitError
        return matches

    def _scattered(self, plan: Plan, already: set[int]) -> Matches:
        """The conversations that have every word, but no one item that has them all."""
        nodes = [All((wanted, *plan.filters), plan.excluded) for wanted in plan.wanted]
        # The rarest first, so that of a common word only a few matches have to be listed.
        nodes.sort(key=lambda node: self.matches(node, Order.NEWEST, 0).count)
        totals: dict[int, float] = {}
        best_items: list[dict[int, Row]] = []
        for node in nodes:
            narrowed = All((node, Among(frozenset(totals)))) if best_items else node
            rows = self._everything(narrowed, plan.order).rows()
            best = {row[2]: row for row in reversed(rows) if row[2] not in already}
            totals = {conversation: totals.get(conversation, 0) + row[0] for conversation, row in best.items()}
            if not totals:
                return Matches(0)
            best_items.append(best)
        rows = list({(total, *best[key][1:]) for key, total in totals.items() for best in best_items})
        return Matches.of(in_order(rows, plan.order))

    def _hidden_bots(self, plan: Plan) -> int:
        shown = replace(plan, excluded=tuple(node for node in plan.excluded if node != IS_BOT), bonus=())
        return self.matches(All((shown.node, IS_BOT)), Order.NEWEST, 0).count


def _page(matches: Matches, offset: int, limit: int, scattered: set[int]) -> list[Group]:
    shown = list(dict.fromkeys(matches.conversations))[offset : offset + limit]
    groups = {conversation: Group(conversation, [], conversation in scattered) for conversation in shown}
    for key, conversation in zip(matches.keys, matches.conversations, strict=True):
        if (group := groups.get(conversation)) and len(group.keys) < _KEYS_IN_A_GROUP:
            group.keys.append(key)
    return list(groups.values())
