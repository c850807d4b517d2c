"""Dashes, operators, versions and typos, on every engine."""

import pytest

from search import pastes, syntax
from search.highlight import Highlighter
from search.session import SearchSession
from search.syntax import Text
from tests.search.test_contract import document, fill, find

TEXTS = {
    1: "clang: error: linker command failed (use -v to see invocation)",
    2: "What does -resetwick do? Start with lamp -resetwick and see.",
    3: "The flaky test runs out of memory on windows.",
    4: "The flaky test runs out of memory on Linux, with -fstack-usage.",
    5: "Shelf needs operator<< since v1.2.3.",
    6: "Shelf::operator == is gone in lamp-1.2.3, and so is operator*(int).",
    7: "Ask the operator about src/operator/ in v2.0.",
}


@pytest.fixture
def filled(engine):
    fill(engine, *(document(key, body) for key, body in TEXTS.items()))
    return engine


def found_by(engine, queries):
    return {query: sorted(find(engine, query)) for query in queries}


def test_a_dash_leaves_out_only_a_plain_word_beside_keywords(filled):
    expected = {
        "flaky -windows": [4],
        "out of memory -windows": [4],
        "flaky -solaris": [3, 4],
        "flaky -fstack-usage": [4],
        "flaky NOT fstack-usage": [3],
        "is:pr -windows": [1, 2, 4, 5, 6, 7],
        "use -v to see invocation": [1],
        TEXTS[1]: [1],
        "what does -resetwick do?": [2],
        "lamp -resetwick": [2],
        "-v -use": [1],
        "-fstack-usage -windows": [4],
        "-resetwick is:pr": [2],
        "-fstack-usage": [4],
        "-fno-such-thing is:pr": [],
        "memory on -windows": [3],
        "flaky -windows?": [3],
        "-flaky test +windows": [3],
        "flaky: -windows": [3],
    }
    assert found_by(filled, expected) == expected


@pytest.mark.parametrize("paste", ["-flaky\n-windows", "-flaky test\n+windows", "is:pr flaky\r\n  -windows"])
def test_a_few_pasted_lines_exclude_nothing(filled, paste):
    assert pastes.is_paste(paste)
    query = pastes.reduced(SearchSession(filled), paste)
    assert not any(negated for _, negated in syntax.leaves(syntax.parse(query)))
    assert find(filled, query) == [3]


def test_operators_are_told_apart_and_a_version_needs_no_v(filled):
    expected = {
        "operator<<": [5],
        '"operator<<"': [5],
        '"needs operator <<"': [5],
        "operator==": [6],
        "Shelf::operator==(": [6],
        '"operator*"': [6],
        "operator>>": [],
        "operator": [5, 6, 7],
        "operator*": [5, 6, 7],
        "src/operator/": [7],
        "1.2.3": [5, 6],
        "v1.2.3": [5, 6],
        '"since 1.2.3"': [5],
        "lamp-v1.2.3": [6],
        "V2.0": [7],
        "v2": [7],
        "v2*": [7],
    }
    assert found_by(filled, expected) == expected


@pytest.mark.parametrize(("query", "marked"), [("operator<<", ["operator<<"]), ("1.2.3", ["1.2.3"])])
def test_they_are_marked(query, marked):
    assert [part.text for part in Highlighter([Text(query)]).whole(TEXTS[5]) if part.marked] == marked


def test_a_sentence_from_a_long_comment_is_found_despite_a_typo(engine):
    short = (document(key, f"The {'brass burner' if key % 2 else 'chimney cracks'}") for key in range(2, 130))
    fill(engine, document(1, f"{'and so on ' * 400}The brass burner cracks the chimney."), *short)
    assert find(engine, "The brass burner cracks the chimeny", close=True)[0] == 1
    assert 1 in find(engine, "chimeny cracks burner brass", close=True)
