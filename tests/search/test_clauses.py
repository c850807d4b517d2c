"""A query that is accepted works on every engine."""

import pytest

from search import pastes, pipeline
from search.errors import QueryError
from search.retrieval import Retriever
from search.session import SearchSession
from search.thread_filters import NoThreadFilters, ProjectMembers
from tests.search.test_contract import document, fill, find

NAMES = [f"wick{letter}_soot{letter}_lamp{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]
SHORT_NAMES = [f"w{letter}_s{letter}_l{letter}" for letter in "abcdefghijklmnopqrstuvwxyz0"] + ["a_b_c", "d_e_f"]


def without(names):
    return " ".join(f"NOT {name}" for name in names)


def test_too_many_clauses_are_refused_alike_by_every_engine(engine):
    fill(engine, document(1, "lid"))
    assert find(engine, f"lid {without(SHORT_NAMES[:26])}") == [1]
    with pytest.raises(QueryError, match="limit of 900 clauses"):
        find(engine, f"lid {without(SHORT_NAMES)}")


def test_exclusions_are_not_repeated_for_each_word(engine):
    text = "one two three four five"
    fill(engine, *(document(key, text) for key in range(1, 6)))
    session = SearchSession(engine)
    assert Retriever(session, session.plan(f"{text} {without(SHORT_NAMES[:18])}")).collect(most_rows=5).total == 5


def test_close_matches_take_only_the_corrections_that_fit(engine):
    fill(
        engine,
        document(1, " ".join(name.replace("_", " and ") for name in NAMES)),
        # Of a like length, since words in a text that is far longer than the average score too little to be close.
        *(document(n, "lid " * 100) for n in range(2, 30)),
    )
    assert find(engine, " ".join(NAMES[:16]), close=True) == [1]


def test_a_paste_is_reduced_to_a_query_that_fits(engine):
    paste = " ".join(f"{name}_of_some_long_kind" for name in SHORT_NAMES[:14])
    assert pastes.is_paste(paste)
    fill(engine, document(1, paste))
    assert find(engine, pastes.reduced(SearchSession(engine), paste)) == [1]


def test_a_project_of_any_size_is_one_clause(engine):
    class Large(NoThreadFilters):
        def members(self, name):
            repos = [f"apache/lantern-{n}" for n in range(2200)]
            return ProjectMembers(repos=repos[:1100], lists=[], other_repos=repos[1100:])

    fill(engine, document(1, "lid", repos=("apache/lantern-5",)), document(2, "lid", repos=("apache/lantern-2000",)))
    found = pipeline.find(SearchSession(engine, thread_filters=Large()), "lid project:lantern")
    assert [group.conversation for group in found.groups] == [1]
