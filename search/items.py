"""Every item that a query matches, and not one result for each conversation."""

from dataclasses import dataclass

from search.asking import Asker
from search.engines.base import in_order
from search.matching import Matcher
from search.planner import Plan
from search.tree import Order


@dataclass(slots=True)
class Items:
    keys: list[int]
    total: int
    # If false, there were too many to find those conversations whose words are in different items.
    exact: bool = True


def items_of(asker: Asker, plan: Plan, limit: int) -> Items:
    """The newest first, unless the query asks for the oldest.

    These are the items that have every word; and where a conversation has no such item, those that have any.
    """
    if plan.is_empty:
        return Items([], 0)
    order = Order.OLDEST if plan.order is Order.OLDEST else Order.NEWEST
    whole = asker.matches(plan.filtered(*plan.wanted), order, limit)
    if len(plan.wanted) <= 1:
        return Items(list(whole.keys), whole.count)
    matcher = Matcher(asker, plan)
    survey = matcher.survey(max(limit, asker.engine.most_rows))
    detail = matcher.in_detail(survey.scattered) if survey.covers_all else None
    partial = {row[1]: row for matches in (detail.by_word if detail else ()) for row in matches.rows()}
    rows = in_order([*whole.rows(), *partial.values()], order)
    return Items([row[1] for row in rows[:limit]], whole.count + len(partial), detail is not None)
