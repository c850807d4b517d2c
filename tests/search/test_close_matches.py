"""What a searcher half remembers, on every engine."""

import pytest

from search import pastes, pipeline
from search.errors import QueryError
from search.session import SearchSession
from tests.search.test_contract import document, fill, find

TEXTS = {
    1: ("Fix the flaky test_adaptive_pool", "The tolerance was too tight on some machines."),
    2: ("Read from remote stores", "java.net.MalformedURLException: unknown protocol: hdfs"),
    3: ("Remove the JNI bindings", "Nobody maintains them, so they were removed."),
    4: ("Speed up the build", "Words cannot express my joy at having this patch. It touches MXKVStoreUpdater."),
    5: ("Build with YARN", "I ran mvn -U -Pyarn -Dhadoop.version=2.2.0 -DskipTests compile and it failed."),
    6: ("Another build", "Plain mvn compile works for me."),
    7: ("Thai", "ตะเกียงดับเมื่อคืนนี้"),
    8: ("Kana", "ﾗﾝﾌﾟのｶﾞﾗｽが割れた"),
    9: (
        "Crash at dusk",
        "Exception in main\n\tat org.lamp.Wick.trim(Wick.java:31)\n\tat org.lamp.Burner.ignite(Burner.java:8)",
    ),
}


@pytest.fixture
def filled(engine):
    filler = (document(key, f"Some other test of thing{key} in the build", title="Tidy up") for key in range(20, 60))
    fill(engine, *(document(key, body, title=title) for key, (title, body) in TEXTS.items()), *filler)
    return engine


def best(engine, query):
    group = pipeline.find(SearchSession(engine), query, close=True).groups[0]
    return group.conversation, group.lacks if group.close else None


def test_a_question_a_wrong_word_or_a_slip_still_finds_the_thread_and_says_what_it_lacks(filled):
    expected = {
        "how did we repair the flaky adaptive_pool test?": (1, ("repair",)),
        "java.net.MalformedURLException: unsupported protocol: hdfs": (2, ("unsupported",)),
        "why were the JNI bindings removed?": (3, ()),
        "Words cannot express my joy at having this pacth": (4, ("pacth",)),
        "tolernace": (1, ("tolernace",)),
        "test_adaptvie_pool": (1, ("test_adaptvie_pool",)),
        "KVStoreUpdtaer": (4, ("KVStoreUpdtaer",)),
        "test_adaptive_average_pool": (1, ("test_adaptive_average_pool",)),
        "flaky tolerance": (1, None),
    }
    assert {query: best(filled, query) for query in expected} == expected
    assert find(filled, "tolernace") == []


@pytest.mark.parametrize("query", ["qwzx vbnm", "purple elephant tango", "the zzzzz", "qzx_vbn_wrt", "1234567"])
def test_nonsense_finds_nothing(filled, query):
    assert find(filled, query, close=True) == []


def test_filters_phrases_and_exclusions_never_bend(filled):
    for query in ("flaky tolernace is:issue", '"flaky tolerance"', '"tolernace"', "flaky tolernace -machines"):
        assert find(filled, query, close=True) == [], query
    assert find(filled, '"too tight" qwzx', close=True) == [1]


def test_with_no_full_match_an_order_by_date_lists_the_close_ones(filled):
    assert find(filled, "tolernace sort:newest", close=True) == [1]


def test_a_command_line_finds_itself(filled):
    assert find(filled, "mvn -U -Pyarn -Dhadoop.version=2.2.0 -DskipTests compile") == find(filled, "mvn -Pyarn") == [5]
    assert find(filled, "mvn NOT DskipTests") == [6]


def test_thai_and_half_width_kana_are_found(filled):
    expected = {"ตะเกียง": [7], "คืนนี้": [7], "เกียงตะ": [], "ランプ": [8], "ｶﾞﾗｽ": [8], "カラス": []}
    assert {query: find(filled, query) for query in expected} == expected


def test_a_paste_is_reduced_to_the_terms_that_the_archive_has(filled):
    trace = "12:00:01 Exception in main\n\tat org.lamp.Wick.trim(Wick.java:77)\n\tat com.mine.App.run(App.java:3)"
    for paste in (trace, trace.replace("\n", " "), trace + "\n-removed line 0x7f3a" * 4000):
        assert pastes.is_paste(paste)
        query = pastes.reduced(SearchSession(filled), paste)
        assert query.startswith("Exception main org.lamp.Wick.trim Wick.java")
        assert find(filled, query, close=True)[0] == 9
    assert pastes.reduced(SearchSession(filled), f"is:issue -repo:x {trace}").startswith("is:issue -repo:x Exception")


def test_an_ordinary_query_is_no_paste_and_a_huge_one_is_refused():
    assert not any(map(pastes.is_paste, ["why was this -removed?", '"in place"\nrepo:tvm', "f(x);", "a" * 2000]))
    with pytest.raises(QueryError, match="limit of 102,400"):
        pastes.is_paste("word " * 30_000)
