import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from search import planner, syntax
from search.errors import QueryError
from search.filters import FILTERS
from search.highlight import Highlighter
from search.syntax import Text


def plan(query):
    return planner.plan(syntax.parse(query), lambda node: frozenset())


@pytest.mark.parametrize(
    "query",
    [
        "std::vector",
        "path::join",
        "error: foo",
        "https://x.example/a?b=c",
        "f(x)",
        "--force",
        "-1",
        'FLAGS="-a -b"',
        "list://x",
    ],
)
def test_what_only_looks_like_syntax_is_text(query):
    leaves = list(syntax.leaves(syntax.parse(query)))
    assert all(isinstance(leaf, Text) and not negated for leaf, negated in leaves)
    assert " ".join(leaf.text for leaf, _ in leaves) == query


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("created:2019-13", "Expected a year, month or day"),
        ("created:2020..2019", "ends before it starts"),
        ("is:nice", "After is: comes pr, issue"),
        ("sort:best", "relevance, newest, oldest or updated"),
        ("in:subject", "title, body, comments or diff"),
        ("a" * 1001, "limit of 1000 characters"),
        ("a " * 65, "limit of 64 words"),
        ("a.b," * 200, "limit of 200 words"),
        ("(" * 20 + "a" + ")" * 20, "limit of 16"),
    ],
)
def test_a_wrong_query_is_told_what_is_expected(query, message):
    with pytest.raises(QueryError, match=message):
        plan(query)


PIECES = [
    *(f"{name}:" for name in FILTERS),
    *'()"-*. _ ',
    "OR",
    "NOT",
    "AND",
    "pr",
    "2019",
    "..",
    ">=",
    "é",
    "错",
    "a",
    "B",
    "\u0301",
]


@settings(max_examples=600)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=12).map("".join), st.text())
def test_any_query_is_planned_or_refused_and_marking_changes_no_text(query, text):
    try:
        texts = plan(query).texts
    except QueryError as error:
        assert str(error).endswith(".")  # noqa: PT017 (Either outcome is right.)
    else:
        assert "".join(fragment.text for fragment in Highlighter(texts).whole(query + text)) == query + text


@pytest.mark.parametrize(
    ("query", "text", "marked"),
    [
        ("adaptive_pool", "fix test_adaptive_pool, not pool", ["test_adaptive_pool"]),
        ("kvstore", "in MXKVStoreUpdater.run", ["MXKVStoreUpdater"]),
        ("run cafe", "Running to the Café", ["Running", "Café"]),
        ('"in place" -not', "in a place, not in-place", ["in-place"]),
        ('"in c"', "in C++, in C# and in C, within c", ["in C"]),
        ("quant*", "x quantized", ["quantized"]),
        ("错误", "这个错误已经", ["错误"]),
    ],
)
def test_matches_are_marked(query, text, marked):
    assert [fragment.text for fragment in Highlighter(plan(query).texts).whole(text) if fragment.marked] == marked


def test_a_snippet_is_the_stretch_with_most_of_the_words():
    text = "wick " + "filler " * 100 + "wick and smoke " + "filler " * 100
    snippet = "".join(fragment.text for fragment in Highlighter(plan("wick smoke").texts).snippet(text))
    assert snippet.startswith("…filler")
    assert "wick and smoke" in snippet


@pytest.mark.parametrize(
    ("query", "narrowed"),
    [("a b", "a b is:pr"), ("a OR b", "(a OR b) is:pr"), ("(a) OR (b)", "((a) OR (b)) is:pr")],
)
def test_an_added_filter_applies_to_the_whole_query(query, narrowed):
    assert syntax.narrowed(query, "is:pr") == narrowed
