"""What a search's feed holds: the latest matching items, and one for each conversation on its first page by date."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from search.asking import Asker
from search.engines.base import Row, in_order
from search.matching import Evidence, Matcher
from search.planner import Plan
from search.tree import Between, Order

_END_OF_TIME = 2**33


@dataclass(slots=True)
class News:
    # The newest first.
    keys: list[int] = field(default_factory=list)
    # The conversations that `sort:newest` lists first. Each has an item among `keys`.
    first_page: set[int] = field(default_factory=set)
    # All the conversations that match, unless there are too many to read.
    conversations: set[int] | None = None


def news_of(asker: Asker, plan: Plan, limit: int, page_size: int) -> News:
    if plan.is_empty:
        return News(conversations=set())
    # A wrong date in the future would otherwise stay at the top for years.
    plan = replace(plan, excluded=(*plan.excluded, Between(int(time.time()) + 1, _END_OF_TIME)))
    matcher = Matcher(asker, replace(plan, heads_suffice=False))
    survey = matcher.survey(asker.engine.most_rows)
    rows, evidence = matcher.by_date(survey, Order.NEWEST, limit)
    listed = Matcher(asker, plan).by_date(survey, Order.NEWEST, page_size)[0] if plan.heads_suffice else rows
    first_page = set(list(dict.fromkeys(row[2] for row in listed))[:page_size])
    scattered = (
        evidence.scattered if evidence.exact else evidence.scattered.intersection(row[2] for row in rows[:limit])
    )
    detail = evidence.among(scattered) if evidence.exact else matcher.in_detail(scattered) or evidence.among(scattered)
    whole = [row for row in rows if row[2] not in evidence.scattered]
    entries = in_order([*whole, *_completing_items(detail)], Order.NEWEST)
    latest_of_each = {row[2]: row for row in reversed([*entries, *listed]) if row[2] in first_page}
    chosen = in_order(list({*entries[:limit], *latest_of_each.values()}), Order.NEWEST)
    return News(
        list(dict.fromkeys(row[1] for row in chosen)),
        first_page,
        set(survey.conversations) if survey.covers_all else None,
    )


def _completing_items(evidence: Evidence) -> Iterator[Row]:
    """Where the words are in different items: the item that brought the last of them."""
    firsts = [{row[2]: row for row in in_order(matches.rows(), Order.NEWEST)} for matches in evidence.by_word]
    return (
        max((first[conversation] for first in firsts), key=lambda row: row[3])
        for conversation in evidence.conversations
    )
