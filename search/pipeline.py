"""Runs a search from the typed query to one page of results. It returns keys, since the caller has the texts."""

from dataclasses import dataclass, field, replace

from search import ranking
from search.errors import QueryError
from search.facets import FacetValue, facets_of, with_years_between
from search.groups import Group, Page, groups_of
from search.meaning.base import Meaning
from search.planner import IS_BOT, Plan
from search.retrieval import MatchSet, Retriever
from search.session import MOST_MATCHES, SearchSession
from search.tree import Order

PAGE_SIZE = 20
DEEPEST_RESULT = 10_000


@dataclass(slots=True)
class Found:
    """One page of results, and the counts for all the pages."""

    plan: Plan
    groups: list[Group] = field(default_factory=list)
    has_more: bool = False
    # How many conversations match in full. Unless `exact`, it is a lower bound.
    total: int = 0
    exact: bool = True
    # How many close matches there are besides.
    close: int = 0
    # How many items have every word.
    items: int = 0
    # How many matching items are by bots, whether the query shows them or hides them.
    bot_items: int = 0
    # Unless `facets_exact`, the facets count only the best matches.
    facets: dict[str, list[FacetValue]] = field(default_factory=dict)
    facets_exact: bool = True
    # What else was looked for, in place of words that few or no items have.
    corrections: tuple[str, ...] = ()

    @property
    def hides_bots(self) -> bool:
        return IS_BOT in self.plan.excluded


def find(
    session: SearchSession,
    query: str,
    offset: int = 0,
    limit: int = PAGE_SIZE,
    *,
    count_all: bool = False,
    close: bool = False,
    meaning: Meaning | None = None,
) -> Found:
    """With `count_all`, take the time to make the total exact. With `close`, add close matches, also by `meaning`."""
    if offset + limit > DEEPEST_RESULT:
        raise QueryError(f"Results go no deeper than the limit of {DEEPEST_RESULT:,}. Narrow the search.")

    # Parse and plan.
    plan = session.plan(query)
    if plan.is_empty:
        return Found(plan)

    # Retrieve.
    retriever = Retriever(session, plan)
    needs_all = (count_all or plan.order is Order.UPDATED) and not plan.heads_suffice
    matches = retriever.collect(MOST_MATCHES if needs_all else None)
    found = _count(session, plan, matches)

    # Rank, or sort.
    if plan.order is Order.RELEVANCE:
        page = ranking.rank(retriever, matches, offset, limit, close=close, meaning=meaning)
    elif close and plan.plain and not found.total:
        # Among full matches in order of date, close ones would only be in the way. But they are better than nothing.
        page = ranking.rank(retriever, matches, 0, ranking.MOST_CLOSE_MATCHES, close=True, meaning=meaning)
        page = _sort_by_date(page, plan.order, offset, limit)
    elif plan.order is Order.UPDATED:
        page = _list_by_last_activity(session, plan, matches, offset, limit)
    else:
        page = _list_by_date(retriever, matches, offset, limit)

    if page.groups and not found.exact:  # A late page may show that there are more matches than were counted.
        found.total = max(found.total, offset + len(page.groups) + page.has_more - page.close_count)
    return replace(
        found, groups=page.groups, has_more=page.has_more, close=page.close_count, corrections=page.corrections
    )


def _count(session: SearchSession, plan: Plan, matches: MatchSet) -> Found:
    """Work out the totals and facets, which are the same in every order and on every page."""
    found = Found(
        plan,
        total=matches.total or len(matches.conversations),
        exact=matches.total is not None,
        items=_count_items(session, plan, matches),
        facets_exact=matches.exact,
    )
    with_bots = Retriever(session, plan.without_exclusions(IS_BOT)).collect() if found.hides_bots else matches
    found.bot_items = with_bots.count_bot_items()
    if plan.heads_suffice and not matches.exact:
        # Each conversation has one head, so the engine's count of heads is an exact total.
        matches = Retriever(session, plan.heads_only()).collect()
        found.total, found.exact = matches.by_word[0].count, True
    found.facets = facets_of(*matches.by_word)
    if found.items and not matches.exact:
        oldest, newest = (session.matches(plan.node, order, 1).moments for order in (Order.OLDEST, Order.NEWEST))
        found.facets["year"] = with_years_between(found.facets["year"], max(oldest, default=0), max(newest, default=0))
    return found


def _count_items(session: SearchSession, plan: Plan, matches: MatchSet) -> int:
    if len(plan.wanted) <= 1:
        return matches.by_word[0].count
    if matches.covers_all:
        return len(matches.keys_with_every_word)
    return session.count(plan.node)


def _sort_by_date(page: Page, order: Order, offset: int, limit: int) -> Page:
    """Undated results come last in both orders."""
    sign = 1 if order is Order.OLDEST else -1
    groups = sorted(page.groups, key=lambda group: (not group.sorted_at, sign * group.sorted_at))
    return replace(page, groups=groups[offset : offset + limit], has_more=len(groups) > offset + limit)


def _list_by_last_activity(session: SearchSession, plan: Plan, matches: MatchSet, offset: int, limit: int) -> Page:
    if plan.heads_suffice:
        matches = Retriever(session, plan.heads_only()).collect(MOST_MATCHES)
    if not matches.covers_all:
        raise QueryError("There are too many matches to sort by their last activity. Narrow the search.")
    # One more than is shown tells whether there is a next page.
    last_activity = session.thread_filters.last_activity(matches.conversations, offset + limit + 1)
    conversations = list(last_activity)[offset : offset + limit]
    shown = matches.among(set(conversations))
    groups = groups_of(conversations, shown.leading_rows(), shown)
    for group in groups:
        group.sorted_at = last_activity[group.conversation]
    return Page(groups, has_more=len(last_activity) > offset + limit)


def _list_by_date(retriever: Retriever, matches: MatchSet, offset: int, limit: int) -> Page:
    rows, matches = retriever.by_date(matches, retriever.plan.order, offset + limit + 1)
    conversations = list(dict.fromkeys(row.conversation for row in rows))
    groups = groups_of(conversations[offset : offset + limit], rows, matches)
    return Page(groups, has_more=len(conversations) > offset + limit)
