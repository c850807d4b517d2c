from urllib.parse import parse_qs, urlsplit

import pytest
from django.core.management import CommandError

from archive.demo.letters import GitBox, summary
from archive.queries import results
from tests.helpers import HUNK, REPO, command, load, page, text_of

QUARTER = ("--since", "2024-04-01", "--until", "2024-06-30")


def pull(number, author, opened, merged=None, repo=REPO):
    box = GitBox(repo, number, f"Change {number}")
    load(box.tell(opened, author, "opened", "Text"), *([box.tell(merged, "ines", "merged")] if merged else []))
    return box


@pytest.fixture
def quarter(db):
    pull(1, "Old-Hand", "2024-01-10", "2024-03-31T23:59:59")
    pull(2, "waiting", "2024-02-01")
    third = pull(3, "old-hand", "2024-04-01T00:00", "2024-04-01T10:00")
    fourth = pull(4, "newcomer", "2024-06-29T23:00", "2024-06-30T23:00")
    pull(5, "dependabot[bot]", "2024-05-01T00:00", "2024-05-01T01:00")
    pull(6, "late", "2024-07-01T00:00", "2024-07-02")
    pull(1, "writer", "2024-05-01", "2024-05-03", "apache/lantern-site")
    load(
        third.tell("2024-04-01T00:30", "ci[bot]", "commented", "Passed", 30),
        third.review("2024-04-01T01:00", "old-hand", 31, ("a.py", HUNK, "A note of my own")),
        third.review("2024-04-01T02:00", "ines", 32, ("a.py", HUNK, "Why?")),
        fourth.review("2024-06-30T03:00", "ines", 41, ("a.py", HUNK, "Nice")),
    )


def report(scope=REPO, *period):
    return command("report", scope, *(period or QUARTER), "--json").json


def counts_in(value):
    if isinstance(value, dict) and "count" in value:
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from counts_in(inner)


def test_both_days_count_and_bots_are_not_people(quarter):
    found = report()
    assert (found["opened"], found["merged"], found["new_contributors"]) == (3, 3, ["newcomer"])
    assert (found["median_hours_to_merge"], found["median_hours_to_first_review"]) == (10, 3)
    assert (found["before_since"], found["figures"]["opened"]["before"]["count"]) == ("2024-01-01", 2)
    assert [(one["label"], one["count"]) for one in found["reviewers"]] == [("ines", 2)]
    assert [one["name"] for one in found["waiting_longest"]] == [f"{REPO}#2"]
    assert [(one["thread"]["name"], one["posts"]["count"]) for one in found["most_discussed"]] == [
        (f"{REPO}#3", 3),
        (f"{REPO}#4", 2),
    ]
    assert any("never mailed" in caveat for caveat in found["caveats"])
    assert report("lantern")["new_contributors"] == ["newcomer", "writer"]
    command("people", "newcomer", "old-hand")
    assert report()["new_contributors"] == []


@pytest.mark.parametrize("scope", [REPO, "lantern"])
def test_every_count_is_the_total_of_its_search(quarter, scope):
    counts = [one for one in counts_in(report(scope)) if one["label"] != "posts"]
    assert len(counts) > 30
    for one in counts:
        assert results.search(parse_qs(urlsplit(one["url"]).query)["q"][0]).total == one["count"], one


def test_it_is_the_same_as_a_page_as_markdown_and_as_json(quarter, client):
    address = f"/{REPO}/report{{}}?since=2024-04-01&until=2024-06-30"
    shown = page(client, address.format(""))
    assert "3 pull requests opened" in text_of(shown)
    assert len(shown.select(".chart")) == 2
    assert client.get(address.format(".json")).json()["merged"] == 3
    assert f"[Change 4](http://testserver/{REPO}/pull/4)" in client.get(address.format(".md")).text
    assert "## New contributors\n\n- newcomer" in command("report", REPO, *QUARTER).out
    assert "2024-04-04 to 2024-07-02" in text_of(page(client, "/projects/lantern/report"))


def test_between_two_tags(quarter):
    for when, tag in (("2024-04-01T10:00", "v1"), ("2024-06-30T23:00", "v2")):
        load(summary(when, REPO, "tag", tag, "created (now 1a2b3c4)", ["      at 1a2b3c4 (commit)"]))
    assert [one["name"] for one in report(REPO, "--since", "v1", "--until", "v2")["merged_list"]] == [
        f"{REPO}#5",
        f"{REPO}#4",
    ]


@pytest.mark.parametrize(
    ("since", "cause"),
    [("2024-02-30", "not a day"), ("v9", "nor a tag"), ("2025-01-01", "before it starts"), ("0001-01-01", "years")],
)
def test_a_wrong_period_is_named(quarter, client, since, cause):
    with pytest.raises(CommandError, match=cause):
        report(REPO, "--since", since, "--until", "2024-06-30")
    assert cause in text_of(page(client, f"/{REPO}/report?since={since}&until=2024-06-30", 400))
