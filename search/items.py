"""Searches that list single items and not conversations: every match for an export, and the latest for a feed."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from operator import attrgetter

from search.engines.base import Row, in_order
from search.planner import Plan
from search.retrieval import MatchSet, Retriever
from search.session import SearchSession
from search.tree import Between, Order

_END_OF_TIME = 2**33


@dataclass(slots=True)
class Items:
    keys: list[int]
    total: int
    # If false, there were too many matches to find the conversations whose words are in different items.
    exact: bool = True


@dataclass(slots=True)
class FeedItems:
    # The newest first.
    keys: list[int] = field(default_factory=list)
    # The conversations on the first page of `sort:newest`. Each has an item among `keys`.
    first_page: set[int] = field(default_factory=set)
    # All the conversations that match, or None if there are too many to read.
    conversations: set[int] | None = None


def matching_items(session: SearchSession, plan: Plan, limit: int) -> Items:
    """Return the items that have every word and, where a conversation has no such item, those that have any.

    The newest come first, unless the query asks for the oldest.
    """
    if plan.is_empty:
        return Items([], 0)
    order = Order.OLDEST if plan.order is Order.OLDEST else Order.NEWEST
    with_every_word = session.matches(plan.node, order, limit)
    if len(plan.wanted) <= 1:
        return Items(list(with_every_word.keys), with_every_word.count)
    retriever = Retriever(session, plan)
    matches = retriever.collect(max(limit, session.engine.most_rows))
    scattered = retriever.with_all_items(matches.scattered) if matches.covers_all else None
    if scattered is None:
        return Items(list(with_every_word.keys), with_every_word.count, exact=False)
    with_some_words = {row.key: row for items in scattered.by_word for row in items.rows()}
    rows = in_order([*with_every_word.rows(), *with_some_words.values()], order)
    return Items([row.key for row in rows[:limit]], with_every_word.count + len(with_some_words))


def feed_items(session: SearchSession, plan: Plan, limit: int, page_size: int) -> FeedItems:
    """Return the latest `limit` matching items, and one for each conversation on the first page by date."""
    if plan.is_empty:
        return FeedItems(conversations=set())
    # An item with a wrong date in the future would otherwise stay at the top for years.
    plan = replace(plan, excluded=(*plan.excluded, Between(int(time.time()) + 1, _END_OF_TIME)))
    # A feed tells of every new item, even if the query is only about whole conversations.
    retriever = Retriever(session, replace(plan, heads_suffice=False))
    matches = retriever.collect()
    latest = retriever.by_date(matches, Order.NEWEST, limit)
    on_page = Retriever(session, plan).by_date(matches, Order.NEWEST, page_size) if plan.heads_suffice else latest
    first_page = set(list(dict.fromkeys(row.conversation for row in on_page.rows))[:page_size])

    if latest.matches.exact:
        scattered = latest.matches.among(latest.matches.scattered)
    else:
        recent = latest.matches.scattered.intersection(row.conversation for row in latest.rows[:limit])
        scattered = retriever.with_all_items(recent) or latest.matches.among(recent)
    with_every_word = [row for row in latest.rows if row.conversation not in latest.matches.scattered]
    entries = in_order([*with_every_word, *_completing_items(scattered)], Order.NEWEST)

    latest_of_each = {
        row.conversation: row for row in reversed([*entries, *on_page.rows]) if row.conversation in first_page
    }
    chosen = in_order(list({*entries[:limit], *latest_of_each.values()}), Order.NEWEST)
    return FeedItems(
        keys=list(dict.fromkeys(row.key for row in chosen)),
        first_page=first_page,
        conversations=set(matches.conversations) if matches.covers_all else None,
    )


def _completing_items(scattered: MatchSet) -> Iterator[Row]:
    """For each conversation whose words are in different items, yield the item that brought the last missing word."""
    first_mentions = [
        {row.conversation: row for row in in_order(items.rows(), Order.NEWEST)} for items in scattered.by_word
    ]
    for conversation in scattered.conversations:
        yield max((of_word[conversation] for of_word in first_mentions), key=attrgetter("moment"))
