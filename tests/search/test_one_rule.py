"""Totals, facets, orders and feeds all follow one rule for what matches, on every engine."""

import random

import pytest

from search import pipeline, syntax
from search.documents import Role, entry_of
from search.items import feed_items
from search.session import SearchSession
from tests.search.test_contract import day, document, fill, holds, random_query

WORDS = ["wick", "oil", "lamp", "glass", "smoke", "oil_lamp", "错误"]
FILTERS = [
    "is:pr",
    "is:closed",
    "repo:x",
    "author:a",
    "-author:b",
    "-is:bot",
    "created:>=2021",
    "-glass",
    '"oil lamp"',
    "commenter:c",
    "in:comments",
]
ORDERS = ["", " sort:newest", " sort:oldest"]


@pytest.fixture
def documents(engine):
    rng, made = random.Random(7), []
    for conversation in range(100, 4100, 100):
        shared = {
            "conversation": conversation,
            "title": rng.choice([*WORDS, "other", "other", "other"]),
            "kind": rng.choice(["pr", "issue"]),
            "state": rng.choice(["open", "merged", "closed"]),
            "repos": (f"o/{rng.choice('xy')}",),
        }
        for position in range(rng.randint(1, 7)):
            made.append(
                document(
                    conversation + position,
                    " ".join(rng.choices([*WORDS, "pad"], k=rng.randint(0, 2) if position else 0)),
                    role=Role.COMMENT if position else Role.TITLE,
                    head=not position,
                    author=rng.choice("abc"),
                    bot=rng.random() < 0.15,
                    created=day(f"{rng.randint(2019, 2023)}-0{rng.randint(1, 9)}-1{position}")
                    if rng.random() < 0.95
                    else None,
                    **shared,
                )
            )
    fill(engine, *made)
    return {one.key: one for one in made}


def queries(count, seed):
    rng = random.Random(seed)
    for _ in range(count):
        parts = rng.sample(WORDS, rng.randint(0, 3)) + rng.sample(FILTERS, rng.randint(0, 2))
        yield random_query(rng) if rng.random() < 0.2 else " ".join(parts) or "is:issue"


def by_the_rule(engine, documents, query):
    """By brute force: each word is in an item that passes the filters."""
    plan, entries = SearchSession(engine).plan(query), list(map(entry_of, documents.values()))
    nodes = [plan.filtered(word) for word in plan.wanted] or [plan.filtered()]
    matching = ({entry.conversation for entry in entries if holds(node, entry)} for node in nodes)
    return set() if plan.is_empty else set.intersection(*matching)


def all_pages(engine, query, size=7, **options):
    groups = []
    while (found := pipeline.find(SearchSession(engine), query, len(groups), size, **options)).groups:
        groups += found.groups
        if not found.has_more:
            break
    return groups


def counts_of(found, documents):
    names = {
        "repo": lambda value: documents[value.example].repos[0],
        "author": lambda value: documents[value.example].author,
    }
    return {
        (facet, names[facet](value) if facet in names else value.value): value.count
        for facet, values in found.facets.items()
        for value in values
    }


@pytest.mark.parametrize("reads_all", [True, False], ids=["all read", "too many to read"])
def test_every_order_lists_each_match_once_and_changes_no_count(engine, documents, reads_all):
    if not reads_all:
        engine.window, engine.most_rows = 8, 12
    for query in queries(25, seed=1):
        expected = by_the_rule(engine, documents, query)
        first_pages = [pipeline.find(SearchSession(engine), f"({query}){order}", limit=1) for order in ORDERS]
        assert len({repr((found.exact, found.bot_items, counts_of(found, documents))) for found in first_pages}) == 1, (
            query
        )
        assert all(
            found.total == len(expected) if found.exact else found.total <= len(expected) for found in first_pages
        )
        assert first_pages[0].exact or not reads_all
        for order in ORDERS if expected else ():
            groups = all_pages(engine, f"({query}){order}", size=15)
            assert sorted(group.conversation for group in groups) == sorted(expected), query + order
            dates = [group.sorted_at for group in groups if group.sorted_at]
            assert not order or dates == sorted(dates, reverse="newest" in order), query + order


def test_a_facets_count_is_the_total_after_following_it(engine, documents):
    names = {"kind": "is", "state": "is", "year": "created"}
    for query in queries(20, seed=2):
        found = pipeline.find(SearchSession(engine), query, limit=1)
        for (facet, value), count in counts_of(found, documents).items():
            if f"{facet}:" not in query:  # A second `repo:` or `author:` would mean either.
                narrower = syntax.narrowed(query, f"{names.get(facet, facet)}:{value} sort:newest")
                assert pipeline.find(SearchSession(engine), narrower, limit=1).total == count, narrower
        if "is:bot" not in query:
            assert (
                pipeline.find(SearchSession(engine), syntax.narrowed(query, "-is:bot"), limit=1).bot_items
                == found.bot_items
            ), query


def test_with_too_many_matches_to_read_a_feed_still_has_its_first_page(engine, documents):
    engine.window, engine.most_rows = 8, 12
    for query in queries(15, seed=5):
        session = SearchSession(engine)
        first_page = {group.conversation for group in pipeline.find(session, f"({query}) sort:newest", limit=5).groups}
        in_feed = {documents[key].conversation for key in feed_items(session, session.plan(query), 5, 5).keys}
        assert first_page <= in_feed <= by_the_rule(engine, documents, query), query


def test_a_feed_has_what_its_page_has(engine, documents):
    for query in queries(25, seed=3):
        session, expected = SearchSession(engine), by_the_rule(engine, documents, query)
        everything = feed_items(session, session.plan(query), 1000, 5)
        assert {documents[key].conversation for key in everything.keys} == expected, query
        first_page = {group.conversation for group in pipeline.find(session, f"({query}) sort:newest", limit=5).groups}
        short = feed_items(session, session.plan(query), 3, 5)
        assert first_page <= {documents[key].conversation for key in short.keys} <= expected, query


def test_close_matches_change_no_total_and_bend_no_filter_phrase_or_exclusion(engine, documents):
    close_seen = 0
    for query in queries(25, seed=4):
        query = f"{query} smoek"
        full, groups = by_the_rule(engine, documents, query), all_pages(engine, query, size=100, close=True)
        assert pipeline.find(SearchSession(engine), query, close=True).total == len(full)
        assert {group.conversation for group in groups if not group.close} == full, query
        plan = SearchSession(engine).plan(query)
        for group in (group for group in groups if group.close):
            close_seen += 1
            own = [entry_of(one) for one in documents.values() if one.conversation == group.conversation]
            assert all(any(holds(plan.filtered(node), entry) for entry in own) for node in plan.required), query
            assert all(holds(plan.filtered(), entry_of(documents[key])) for key in group.keys), query
            assert "smoek" in group.lacks
    assert close_seen > 50


def test_one_more_matching_comment_never_lowers_the_total(engine):
    apart = [
        document(n * 10 + k, word, conversation=n) for n in range(1, 31) for k, word in enumerate(("smoke", "wick"))
    ]
    fill(engine, *apart, *(document(1000 + n, "smoke wick") for n in range(19)))
    assert pipeline.find(SearchSession(engine), "smoke wick").total == 49
    fill(engine, document(2000, "smoke wick"))
    assert pipeline.find(SearchSession(engine), "smoke wick").total == 50


def test_with_too_many_matches_to_read_no_year_is_dropped(engine):
    fill(engine, *(document(n, "wick " * (1 + n // 10), created=day(f"{2015 + n // 10}-01-01")) for n in range(60)))
    engine.window, engine.most_rows = 8, 12
    years = pipeline.find(SearchSession(engine), "wick sort:newest").facets["year"]
    assert [value.value for value in years] == [str(year) for year in range(2020, 2014, -1)]
