"""Runs a query and groups its matches by conversation. It returns keys; the caller has the texts."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from search import planner, syntax
from search.asking import TIME_LIMIT_SECONDS, Asker
from search.engines.base import Engine
from search.errors import QueryError, TimeLimitError
from search.facets import FacetValue, facets_of, with_years_between
from search.groups import Group, groups_of
from search.matching import MOST_MATCHES, Evidence, Matcher
from search.meaning.base import Meaning
from search.planner import IS_BOT, Plan
from search.relevance import MOST_CLOSE, Relevance
from search.syntax import Text
from search.thread_filters import NoThreadFilters, ThreadFilters
from search.tree import Node, Order

__all__ = ["DEEPEST_RESULT", "PAGE_SIZE", "TIME_LIMIT_SECONDS", "Finder", "Found", "Group"]

PAGE_SIZE = 20
DEEPEST_RESULT = 10_000


@dataclass(slots=True)
class Found:
    plan: Plan
    groups: list[Group] = field(default_factory=list)
    # The conversations that match in full.
    total: int = 0
    # If false, `total` is a lower bound.
    exact: bool = True
    # The items that have every word.
    items: int = 0
    facets: dict[str, list[FacetValue]] = field(default_factory=dict)
    # If false, the facets count only some of the matches.
    facets_exact: bool = True
    # Matching items by bots, whether the query shows them or hides them.
    bot_items: int = 0
    hides_bots: bool = False
    # The close matches on all pages.
    close: int = 0
    has_more: bool = False
    # What else was looked for, in place of words that the archive hardly has.
    stand_ins: tuple[Text, ...] = ()


class Finder(Asker):
    """One search, and the follow-up searches that share its time limit."""

    def __init__(
        self,
        engine: Engine,
        seconds: float = TIME_LIMIT_SECONDS,
        meaning: Meaning | None = None,
        as_indexed: Callable[[str], str] = str,
        thread_filters: ThreadFilters | None = None,
        as_shown: Callable[[str], str] = str,
    ) -> None:
        """`as_indexed` does to a query's words what the caller did to its texts before indexing them.

        `as_shown` does to a person's address in a filter what pages do to it.
        """
        super().__init__(engine, seconds)
        self.meaning, self._as_indexed = meaning, as_indexed
        self._thread_filters = thread_filters or NoThreadFilters()
        self._as_shown = as_shown

    def plan(self, query: str) -> Plan:
        parsed = syntax.reworded(syntax.parse(query), self._as_indexed, self._as_shown)
        return planner.plan(parsed, self._conversations_of, self._thread_filters)

    def find(
        self, query: str, offset: int = 0, limit: int = PAGE_SIZE, count_all: bool = False, close: bool = False
    ) -> Found:
        """With `count_all`, takes the time to make the total exact. With `close`, adds close matches."""
        if offset + limit > DEEPEST_RESULT:
            raise QueryError(f"Results go no deeper than the limit of {DEEPEST_RESULT:,}. Narrow the search.")
        plan = self.plan(query)
        found = Found(plan, hides_bots=IS_BOT in plan.excluded)
        if plan.is_empty:
            return found
        needs_all = (count_all or plan.order is Order.UPDATED) and not plan.heads_suffice
        survey = self.survey(plan, MOST_MATCHES if needs_all else None)
        self._count(found, survey)
        if plan.order is Order.RELEVANCE:
            self._list_by_relevance(found, survey, offset, limit, close)
        elif close and plan.plain and not found.total:
            self._list_close_matches_by_date(found, survey, offset, limit)
        elif plan.order is Order.UPDATED:
            self._list_by_last_activity(found, survey, offset, limit)
        else:
            self._list_by_date(found, survey, offset, limit)
        if not found.exact:
            found.total = max(
                found.total, offset + len(found.groups) + found.has_more - found.close if found.groups else 0
            )
        return found

    def survey(self, plan: Plan, most_rows: int | None = None) -> Evidence:
        return Matcher(self, plan).survey(most_rows or self.engine.most_rows)

    def _conversations_of(self, node: Node) -> frozenset[int]:
        matches = self.matches(node, Order.NEWEST, MOST_MATCHES)
        if not matches.complete:
            raise TimeLimitError
        return frozenset(matches.conversations)

    def _count(self, found: Found, survey: Evidence) -> None:
        plan = found.plan
        found.total, found.exact = survey.total or len(survey.conversations), survey.total is not None
        found.facets_exact = survey.exact
        if len(plan.wanted) <= 1:
            found.items = survey.by_word[0].count
        else:
            found.items = len(survey.whole_keys) if survey.covers_all else self.count(plan.filtered(*plan.wanted))
        with_bots = replace(plan, excluded=tuple(node for node in plan.excluded if node != IS_BOT))
        found.bot_items = (self.survey(with_bots) if found.hides_bots else survey).bot_items()
        if plan.heads_suffice and not survey.exact:
            survey = self.survey(plan.heads_only())
            found.total, found.exact = survey.by_word[0].count, True
        found.facets = facets_of(*survey.by_word)
        if not survey.exact and found.items:
            ends = (
                self.matches(plan.filtered(*plan.wanted), order, 1).moments for order in (Order.OLDEST, Order.NEWEST)
            )
            found.facets["year"] = with_years_between(found.facets["year"], *(max(end, default=0) for end in ends))

    def _list_by_relevance(self, found: Found, survey: Evidence, offset: int, limit: int, close: bool) -> None:
        relevance = Relevance(self, found.plan, survey, close, self.meaning)
        found.groups, found.has_more = relevance.page(offset, limit)
        found.close = relevance.close_count
        found.stand_ins = tuple(Text(text) for clue in relevance.clues.all for text in clue.stand_in_texts)

    def _list_close_matches_by_date(self, found: Found, survey: Evidence, offset: int, limit: int) -> None:
        """Among full matches by date they would only be in the way. But they are better than nothing."""
        self._list_by_relevance(found, survey, 0, MOST_CLOSE, close=True)
        sign = 1 if found.plan.order is Order.OLDEST else -1
        groups = sorted(found.groups, key=lambda group: (not group.sorted_at, sign * group.sorted_at))
        found.groups, found.has_more = groups[offset : offset + limit], len(groups) > offset + limit

    def _list_by_last_activity(self, found: Found, survey: Evidence, offset: int, limit: int) -> None:
        if found.plan.heads_suffice:
            survey = self.survey(found.plan.heads_only(), MOST_MATCHES)
        if not survey.covers_all:
            raise QueryError("There are too many matches to sort by their last activity. Narrow the search.")
        latest = self._thread_filters.last_activity(survey.conversations, offset + limit + 1)
        times = dict(list(latest.items())[offset : offset + limit])
        shown = survey.among(set(times))
        found.groups, found.has_more = groups_of(list(times), shown.leading_rows(), shown), len(latest) > offset + limit
        for group in found.groups:
            group.sorted_at = times[group.conversation]

    def _list_by_date(self, found: Found, survey: Evidence, offset: int, limit: int) -> None:
        # One more than is shown tells whether there is a next page.
        rows, evidence = Matcher(self, found.plan).by_date(survey, found.plan.order, offset + limit + 1)
        conversations = list(dict.fromkeys(row[2] for row in rows))
        found.groups = groups_of(conversations[offset : offset + limit], rows, evidence)
        found.has_more = len(conversations) > offset + limit
