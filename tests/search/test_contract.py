"""One suite for every engine."""

import random
import re
from datetime import UTC, datetime

import pytest

from search import pipeline, tree
from search.documents import Document, Role, entry_of, seconds_of
from search.engines.base import Deadline
from search.engines.registry import open_engine
from search.engines.whoosh import writing
from search.errors import QueryError, TimeLimitError, UnavailableError
from search.related import related_by_title
from search.session import SearchSession
from search.suggestions import Suggestion, suggest
from search.tree import Field, Order


def document(key, body="", **traits):
    return Document(**{"key": key, "conversation": key, "role": Role.COMMENT, "kind": "pr", "body": body, **traits})


def fill(engine, *documents):
    engine.write(map(entry_of, documents), [document.key for document in documents])


def find(engine, query, **options):
    return [group.conversation for group in pipeline.find(SearchSession(engine), query, **options).groups]


TEXTS = [
    "def test_adaptive_pool():",
    "MXKVStoreUpdater failed",
    "src/executor/graph_executor.cc",
    "call np.pad(x)",
    "np and pad",
    "std::vector<int>",
    "a vector in std",
    "written in C++",
    "written in C",
    "[MXNET-1331] jar",
    "MXNET 2.0 fixes 1331",
    "the tests were running",
    "Café Señor",
    "这个错误已经修复了",
    "再接続のタイミング",
    "an in-place op",
    "place in it",
    "since 1.4.0",
    "GitHub Actions",
    "error: cannot open",
    "adaptive average pool",
]
EXPECTED = {
    "adaptive_pool": [0],
    "AdaptivePool": [0],
    "adaptive pool": [0, 20],
    "KVStoreUpdater": [1],
    "kvstore updater": [1],
    "mxkvstoreupdater": [1],
    "executor": [2],
    "graph_exec*": [2],
    "np.pad": [3],
    "std::vector": [5],
    "C++": [7],
    "c": [8],
    "MXNET-1331": [9],
    "mxnet-1331": [9],
    "run test": [11],
    '"run"': [],
    '"tests were"': [11],
    '"test were"': [],
    "cafe SENOR": [12],
    "错误": [13],
    "误错": [],
    "タイミング": [14],
    '"in place"': [15],
    "1.4": [17],
    "14": [],
    '"github actions"': [18],
    "error: cannot": [19],
    '"cannot open': [19],
    "(cannot": [19],
    "exec*": [2],
    "vector -int": [6],
    "vector NOT int": [6],
    "jar OR cafe": [9, 12],
    "written (C++ OR java)": [7],
    "cannot OR": [],
    "=>": [],
}


def test_words_made_for_code(engine):
    fill(engine, *(document(key, text) for key, text in enumerate(TEXTS)))
    assert {query: sorted(find(engine, query)) for query in EXPECTED} == EXPECTED


def day(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


FILTERED = {
    "repo:apache/mxnet": [1],
    "repo:mxnet": [1, 2],
    "repo:MXNet-site": [3],
    "repo:mxnet repo:mxnet-site": [1, 2, 3],
    "-repo:mxnet": [3, 4],
    "is:closed": [1, 2],
    "is:merged": [1],
    "is:unmerged": [2],
    "is:open": [3],
    "is:issue": [3],
    "is:mail": [4],
    "is:review": [1],
    "is:bot": [3],
    "author:MIRA": [1],
    'author:"Gwen Abara"': [4],
    "commenter:mira": [1],
    "-commenter:mira": [2, 3, 4],
    "mentions:otto": [2],
    "list:dev@ant.apache.org": [4],
    "path:src/operator": [1],
    "path:src/op": [],
    "path:tuple.h": [1],
    "path:*.h": [1],
    "path:/operator": [],
    "path:src/**/t*.h": [1],
    "created:2019-03": [1, 2],
    "created:>=2019-04-01": [3],
    "created:<2019-03-31": [1],
    "created:>2019": [],
    "created:2019-03-01..2019-03-30": [1],
    "created:2019-03-31..*": [2, 3],
    "-created:2019": [4],
    "wick": [1, 2, 3, 4],
    "wick in:title": [1],
    "wick in:body": [2],
    "wick in:comments": [3],
    "wick in:diff": [4],
    "wick -in:diff": [1, 2, 3],
}


def test_every_filter(engine):
    fill(
        engine,
        document(
            1,
            head=True,
            title="wick",
            repos=("apache/mxnet",),
            state="merged",
            author="mira",
            role=Role.REVIEW,
            paths=("src/operator/nn/tuple.h",),
            created=day("2019-03-01"),
        ),
        document(
            2,
            "wick",
            head=True,
            repos=("apache/incubator-mxnet",),
            state="closed",
            role=Role.BODY,
            mentions=("Otto",),
            created=day("2019-03-31T23:59:59"),
        ),
        document(
            3,
            "wick",
            head=True,
            repos=("apache/mxnet-site",),
            kind="issue",
            state="open",
            bot=True,
            created=day("2019-04-01"),
        ),
        document(4, head=True, diff="+wick", kind="mail", author="Gwen Abara", lists=("dev@ant.apache.org",)),
    )
    assert {query: sorted(find(engine, query)) for query in FILTERED} == FILTERED
    assert (find(engine, "wick sort:newest"), find(engine, "wick sort:oldest")) == (
        [3, 2, 1, 4],
        [1, 2, 3, 4],
    )


def test_titles_and_exact_names_rank_first_and_quotes_diffs_and_bots_last(engine):
    filler = {"title": "other words", "body": "other words", "aside": "other words", "diff": "other words"}
    places = [
        {"diff": "wick words"},
        {"aside": "wick words"},
        {"body": "wick words"},
        {"title": "wick words"},
        {"body": "wick words", "bot": True},
    ]
    fill(
        engine,
        *(document(key, **filler | place) for key, place in enumerate(places)),
        document(7, "FooBar x"),
        document(8, "foo_bar x"),
    )
    assert find(engine, "wick")[:2] == [3, 2]
    assert (find(engine, "foo_bar"), find(engine, "FooBar")) == ([8, 7], [7, 8])


def test_words_in_different_comments_follow_those_in_one(engine):
    fill(
        engine,
        document(1, "smoke", conversation=10),
        document(2, "wick", conversation=10),
        document(3, "smoke", conversation=20, title="wick"),
        document(4, "smoke", conversation=30),
    )
    found = pipeline.find(SearchSession(engine), "smoke wick")
    assert [(g.conversation, sorted(g.keys), g.scattered) for g in found.groups] == [
        (20, [3], False),
        (10, [1, 2], True),
    ]
    assert found.total == 2


def test_paging_neither_repeats_nor_skips_when_the_window_is_too_small(engine):
    fill(engine, *(document(key, "wick " + "pad " * (key % 3), conversation=key // 7) for key in range(420)))
    engine.window = 30
    pages = [pipeline.find(SearchSession(engine), "wick", offset, 10) for offset in range(0, 60, 10)]
    assert sorted(group.conversation for page in pages for group in page.groups) == list(range(60))
    assert all(page.total == 60 if page.exact else page.total <= 60 for page in pages)
    assert pipeline.find(SearchSession(engine), "wick", count_all=True).total == 60


def test_facets_count_conversations_and_hidden_bots_are_counted(engine):
    fill(
        engine,
        *(
            document(k, "wick", conversation=k // 2, state="merged", bot=k == 0, created=day(f"202{k // 2}-01-01"))
            for k in range(4)
        ),
    )
    found = pipeline.find(SearchSession(engine), "wick -is:bot")
    assert found.bot_items == 1
    assert [(value.value, value.count) for name in ("kind", "year") for value in found.facets[name]] == [
        ("pr", 2),
        ("2021", 1),
        ("2020", 1),
    ]


def test_a_search_without_results_gets_advice(engine):
    fill(engine, document(1, "quantization fails"), document(2, "removed secret"))
    engine.write([], [2])
    assert suggest(SearchSession(engine), "qauntization fails") == [Suggestion("quantization fails")]
    assert suggest(SearchSession(engine), "fails is:issue") == [Suggestion("fails", "is:issue")]
    assert suggest(SearchSession(engine), "secrit") == []


def test_related_conversations_share_rare_words(engine):
    titles = ["Fix the wick trimmer", "Wick trimmer jams", *(f"Fix the thing{n}" for n in range(20))]
    fill(engine, *(document(key, title=title, head=True) for key, title in enumerate(titles)))
    assert related_by_title(SearchSession(engine), titles[0], 0, None, 5) == [1]


def test_limits_and_a_missing_index_are_reported(engine):
    with pytest.raises(TimeLimitError):
        fill(engine, document(1, "wick")) or pipeline.find(SearchSession(engine, seconds=0), "wick")
    with pytest.raises(QueryError, match="no deeper"):
        pipeline.find(SearchSession(engine), "wick", offset=10_000)
    engine.destroy()
    assert not engine.exists()
    with pytest.raises(UnavailableError):
        engine.size(Deadline.after(60))


def holds(node, entry):
    """The brute-force meaning of a query tree."""
    match node:
        case tree.Term():
            return node.token in getattr(entry, node.field).split()
        case tree.Phrase():
            return f" {' '.join(node.tokens)} " in f" {getattr(entry, node.field)} "
        case tree.Pattern():
            return any(
                re.fullmatch(re.escape(node.prefix) + node.rest, token) for token in getattr(entry, node.field).split()
            )
        case tree.Between():
            return node.start <= seconds_of(entry.moment) < node.end
        case tree.Among():
            return entry.conversation in node.conversations
        case tree.All():
            return all(holds(inner, entry) for inner in node.of) and not any(
                holds(inner, entry) for inner in node.without
            )
        case tree.Boost():
            return holds(node.node, entry)
    return any(holds(inner, entry) for inner in node.of)


WORDS = ["wick", "wicks", "oil", "lamp", "oil_lamp", "OilLamp", "glass", "smoke", "smoking", "错误"]
FILTERS = [
    "is:pr",
    "is:merged",
    "is:bot",
    "author:a",
    "commenter:b",
    "repo:x",
    "path:*.c",
    "path:src",
    "created:2020",
    "created:>=2021-06",
    "in:title",
]


def random_query(rng, depth=0):
    if depth < 3 and rng.random() < 0.55:
        clause = (
            "(" + rng.choice([" ", " OR "]).join(random_query(rng, depth + 1) for _ in range(rng.randint(2, 3))) + ")"
        )
    else:
        clause = rng.choice([*WORDS, *FILTERS, "sm*", "oil_l*", '"{} {}"'.format(*rng.choices(WORDS, k=2))])
    return ("-" if rng.random() < 0.2 else "") + clause


def test_random_queries_match_what_brute_force_does_over_segments_and_deletions(engine):
    rng, live = random.Random(4), {}

    def text():
        return " ".join(rng.choices(WORDS, k=rng.randint(0, 4)))

    for _ in range(10):
        batch = {
            key: entry_of(
                document(
                    key,
                    text(),
                    conversation=2**62 + key % 40,
                    title=text(),
                    aside=text(),
                    diff=text(),
                    author=rng.choice("abc"),
                    bot=rng.random() < 0.1,
                    kind=rng.choice(["pr", "issue"]),
                    state=rng.choice(["open", "merged"]),
                    repos=(f"o/{rng.choice('xy')}",),
                    paths=(rng.choice(["src/a.c", "doc/b.md"]),),
                    created=rng.choice([None, day(f"202{rng.randint(0, 2)}-0{rng.randint(1, 9)}-01")]),
                )
            )
            for key in rng.sample(range(300), 40)
        }
        removed = set(rng.sample(range(300), 15))
        engine.write(batch.values(), removed | batch.keys())
        live = {key: entry for key, entry in live.items() if key not in removed} | batch
    assert engine.size(Deadline.after(60)) == len(live)
    for query in (random_query(rng) for _ in range(200)):
        node = SearchSession(engine).plan(query).node
        newest = sorted((entry for entry in live.values() if holds(node, entry)), key=lambda entry: -entry.moment)
        oldest = sorted(newest, key=lambda entry: (not seconds_of(entry.moment), entry.moment))
        found = {order: engine.search([node], order, 1000, Deadline.after(60))[0] for order in Order}
        assert list(found[Order.NEWEST].keys) == [entry.key for entry in newest], query
        assert list(found[Order.OLDEST].keys) == [entry.key for entry in oldest], query
        assert (found[Order.RELEVANCE].count, set(found[Order.RELEVANCE].keys)) == (
            len(newest),
            {e.key for e in newest},
        ), query
        conversations = {entry.conversation for entry in newest}
        assert engine.conversations(node, 30, Deadline.after(60)) == (
            conversations if len(conversations) <= 30 else None
        )
    assert engine.frequencies([tree.Term(Field.BODY, "nothing")], Deadline.after(60)) == [0]


def test_whoosh_merges_its_small_segments_and_leaves_the_large(tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "_SMALL_BYTES", 50_000)
    engine = open_engine("whoosh", tmp_path, "test-1")
    engine.create()
    fill(engine, document(0, " ".join(f"word{n}" for n in range(2000))))
    (large,) = tmp_path.glob("*/*.seg")
    for key in range(1, 20):
        fill(engine, document(key % 15 + 1, f"trim the wick{key}"))
    assert large.exists()
    assert len(list(tmp_path.glob("*/*.seg"))) <= 8
    assert (len(find(engine, '"trim the"')), find(engine, '"the wick16"'), find(engine, "wick1")) == (15, [2], [])
