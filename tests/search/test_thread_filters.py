"""The filters on a thread itself give the same threads in a search, on any engine, and in a list."""

from datetime import UTC, datetime, timedelta

import pytest

from archive.demo.github import Backup
from archive.demo.letters import GitBox, push
from archive.indexing import updating
from archive.models import Thread
from archive.queries import results
from archive.queries.thread_filters import condition
from search import filters
from search.errors import QueryError
from tests.helpers import HUNK, REPO, found_in, hits, human, load, page, records, text_of

pytestmark = pytest.mark.django_db
YESTERDAY = f"{datetime.now(UTC) - timedelta(days=1):%Y-%m-%dT%H:%M}"
EXPECTED = {
    "opener:Mira": [3, 1],
    "opener:mira opener:otto": [4, 3, 2, 1],
    "-opener:mira": [5, 4, 2],
    "opened:2024-01": [2, 1],
    "merged:2024-03": [1],
    "-merged:2024": [5, 4, 3, 2],
    "closed:2024-01..2024-03": [4, 2, 1],
    "updated:>-7d": [2],
    "reviewed-by:gwen": [3, 1],
    'label:"Good first issue"': [2],
    "label:bug label:docs": [1],
    "label:docs,nothing OR opener:ines": [5, 1],
    "comments:0": [5, 4],
    "comments:>1": [1],
    "is:landed": [4, 2],
    "is:closed -is:landed": [1],
    "thread:lantern#3": [3],
    "label:bug sort:updated": [2, 1],
    "opener:mira sort:oldest": [1, 3],
}


@pytest.fixture
def threads():
    first = Backup(REPO, 1, "Wick", "mira", "2024-01-01", "Soot").comment("2024-01-02", "otto", "Soot again", 1)
    first.review("2024-02-01", "gwen", "APPROVED", "Fine", 2).merge("2024-03-01", "ines", "a" * 40)
    second = Backup(REPO, 2, "Oil", "otto", "2024-01-05").event("2024-01-06", "ines", "closed", commit_id="b" * 40)
    second.comment(YESTERDAY, "mira", "Soot here too", 3)
    for file, names in ((first, ("bug", "docs")), (second, ("bug", "good first issue"))):
        for name in names:
            file.event(file.opened, "ines", "labeled", label={"name": name})
    third, fourth, fifth = (GitBox(REPO, number, "Glass") for number in (3, 4, 5))
    load(
        *found_in(first.file()),
        *found_in(second.file()),
        third.tell("2024-02-01", "mira", "opened", "Cracked"),
        third.review("2024-02-02", "gwen", 9, ("a.py", HUNK, "Here")),
        fourth.tell("2024-02-03", "otto", "opened"),
        fourth.tell("2024-02-04", "asfgit", "closed"),
        fifth.tell("2024-02-05", "ines", "opened"),
        human("2024-01-09", "Soot", "Text", "mira <mira@people.example>"),
    )
    load(push("2024-02-04", REPO, "c" * 40, "Otto", "Glass\n\nCloses #4", {"a.py": HUNK}))


@pytest.mark.parametrize("engine", ["whoosh", "tantivy", "opensearch"])
def test_in_a_search(request, threads, engine):
    updating.rebuild(request.getfixturevalue("opensearch_url") if engine == "opensearch" else engine)
    assert {query: hits(f"is:pr ({query})") for query in EXPECTED} == EXPECTED
    assert [results.search(f"is:pr ({query})").total for query in EXPECTED] == list(map(len, EXPECTED.values()))
    assert hits("soot org:apache sort:updated") == [2, 1]
    assert hits("soot opener:otto") == hits(f"soot thread:{REPO}#2") == [2]
    assert hits("is:mail opener:mira comments:0") == ["Soot"]
    assert hits("org:other") == []


def test_in_a_list_and_in_the_api(threads, client):
    for query, numbers in EXPECTED.items():
        listed = page(client, f"/{REPO}/pulls", data={"q": query})
        assert [int(link["href"].rpartition("/")[2]) for link in listed.select(".rows .title")] == numbers, query
        assert text_of(listed.select_one(".choices [aria-current]")) == f"All {len(numbers)}"
        assert [
            row["number"] for row in client.get(f"/api/repos/{REPO}/threads", {"q": query}).json()["results"]
        ] == numbers


def test_each_label_and_state_leads_to_as_many_as_it_says(threads, client):
    links = page(client, f"/{REPO}/pulls").select(".facet a, [aria-label='Last known state'] a")
    assert [text_of(link) for link in links][-4:] == ["Landed 2", "bug 2", "docs 1", "good first issue 1"]
    for link in links:
        address = link["href"] if link["href"][0] == "/" else f"/{REPO}/pulls{link['href']}"
        assert len(page(client, address).select(".rows .title")) == int(text_of(link.small))
    assert [record["number"] for record in records("thread") if record["landed"]] == [2, 4]


def test_words_in_a_list_lead_to_the_search_and_a_thread_has_its_own(threads, client):
    searched = page(client, f"/{REPO}/pulls", data={"q": "soot", "state": "merged"})
    assert searched.select_one("#q")["value"] == f"soot repo:{REPO} is:pr is:merged"
    form = page(client, f"/{REPO}/pull/1").select_one(".side form")
    found = page(client, form["action"], data={"q": "soot", "thread": form.select_one("[name=thread]")["value"]})
    assert [text_of(title) for title in found.select(".results .title")] == ["Wick"]


def test_the_page_offers_the_filter_that_was_probably_meant(threads):
    assert [notice.query for notice in results.search("is:pr author:mira").notices] == ["is:pr opener:mira"]
    offers = [notice.query for notice in results.search("is:merged created:2024").notices]
    assert offers == ["is:merged opened:2024", "is:merged merged:2024"]
    assert results.search("is:pr author:mira soot").notices == []


@pytest.mark.parametrize("query", ["comments:many", "merged:soon", "opened:-7d", "updated:2024..2023"])
def test_a_wrong_value_is_named(threads, client, query):
    with pytest.raises(QueryError, match=query):
        results.search(query)
    assert query in text_of(page(client, f"/{REPO}/pulls", 400, data={"q": query}).select_one(".notice"))


@pytest.mark.parametrize("name", filters.THREAD_FILTERS)
@pytest.mark.django_db
def test_every_thread_filter_has_a_condition(name):
    value = "open" if name == "is" else "2020"
    assert not Thread.objects.filter(condition(filters.thread_filter(name, value))).exists()
