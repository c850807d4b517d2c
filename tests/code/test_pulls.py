"""Which pull request each commit came in with, and all that follows from that."""

from itertools import permutations

import feedparser
import pytest

from archive.demo.github import Backup
from archive.demo.letters import GitBox, push, summary
from archive.git.merges import Node, arrivals
from archive.models import PullCommit, Push
from archive.operations.rebuild import rebuild
from tests.checkouts import ADDED, AFTER, BEFORE, FILE, MERGED, OPENED, REVIEW
from tests.helpers import PULL, REPO, command, found_in, hits, load, page, records, text_of
from tests.support import emptied

pytestmark = pytest.mark.django_db


def joined():
    return dict(PullCommit.objects.values_list("commit__subject", "thread__number"))


def pull(number, title="Trim the wick"):
    return Backup(REPO, number, title, "priya-n", "2024-03-04")


def merged(number, title):
    thread = GitBox(REPO, number, title)
    return thread.tell("2024-03-04", "otto", "opened", "More"), thread.tell("2024-03-08", "ines", "merged")


def test_a_merge_brings_in_only_what_the_branch_lacked():
    parents = {"a": "", "b": "a", "x": "a", "y": "xb", "m": "by", "c": "m"}
    graph = {sha: Node(sha, list(own), 0) for sha, own in parents.items()}
    assert [(one.node.sha, "".join(one.merges), one.came_with.sha) for one in arrivals(graph, "c")] == [
        ("a", "", "a"), ("b", "", "b"), ("x", "m", "m"), ("y", "m", "m"), ("m", "", "m"), ("c", "", "c"),
    ]  # fmt: skip


def test_git_mail_and_a_backup_give_the_same_in_any_order(checkout):
    sha, merge = checkout.merge("Take the shorter wick\n\nFixes #3", ("Shorter", AFTER))
    backup = found_in(pull(7).merge("2024-03-06T08:00", "ines", merge).file())
    mail = push("2024-03-06T08:01", REPO, sha, "P. Nair", "Shorter", {FILE: ADDED})
    outcomes = []
    for steps in permutations((checkout.sync, lambda: load(*backup, batch_size=1), lambda: load(mail))):
        emptied()
        for step in steps:
            step()
        outcomes.append((records(), joined(), hits(f"is:pr path:{FILE}")))
    rebuild()
    assert all(outcome == (records(), {"Shorter": 7, "Take the shorter wick": 7}, [7]) for outcome in outcomes)
    assert all(record["created"] and record["author"] == "Priya Nair" for record in records("commit"))


def test_a_rebased_series_is_joined_and_a_pull_request_opened_by_mistake_is_not(checkout):
    begin = checkout.git("rev-parse", "HEAD")
    checkout.commit("Shorter", AFTER)
    last = checkout.commit("A note", ["Six will do."], "NOTES")
    checkout.sync()
    rebased = (
        pull(7).commit("2024-03-05T08:00", "P", "a" * 40, "Shorter").commit("2024-03-05T08:00", "P", "b" * 40, "A note")
    )
    mistake = pull(8).commit("2024-03-01T08:00", "P", begin, "Begin").event("2024-03-07", "otto", "closed")
    load(*found_in(rebased.merge("2024-03-06", "ines", last).file()), *found_in(mistake.file()))
    assert joined() == {"Shorter": 7, "A note": 7}


def test_a_hidden_pull_request_lets_go_of_its_commits_until_it_is_back(checkout):
    load(OPENED, MERGED)
    checkout.merge("Merge pull request #7 from priya-n/topic", ("Shorter", AFTER))
    checkout.sync()
    before = joined()
    command("redact", f"/{REPO}/pull/7")
    assert (len(before), joined()) == (2, {})
    command("redact", f"/{REPO}/pull/7", "--undo")
    assert joined() == before


def test_a_path_is_followed_across_renames(checkout, client):
    load(OPENED, REVIEW, MERGED, *merged(8, "Move it"), *merged(9, "Another wick"), *merged(10, "Move the folder"))
    checkout.merge("Merge #7: Trim", ("Shorter", AFTER), ("Again", [*AFTER, "x = 1"]))
    checkout.git("mv", FILE, "src/flame.py")
    checkout.commit("Move it (#8)", day=7)
    checkout.commit("Another wick (#9)", ["unrelated = True"], day=8)
    checkout.git("mv", "src/flame.py", "flame.py")
    checkout.commit("Move the folder (#10)", day=9)
    checkout.sync()
    assert sorted(hits("is:pr path:/flame.py")) == [7, 8, 10]
    assert hits("is:pr path:/flame.py smokes") == [7]
    history = page(client, f"/{REPO}/history/flame.py")
    assert [link.text for link in history.select(".rows .title")] == [
        "Move the folder",
        "Move it",
        "Trim the wick",
        "Begin",
    ]
    assert all(part in text_of(history.select(".rows > li")[2]) for part in ("Shorter", "Again", "Why six"))
    assert "incomplete" not in history.text
    titles = [entry.title for entry in feedparser.parse(client.get(f"/{REPO}/history/flame.py/feed.rss").text).entries]
    assert [title.partition(": ")[2] for title in titles[2:4]] == ["Again (#7)", "Shorter (#7)"]


def test_a_history_has_each_pull_request_once_over_all_its_pages(client):
    threads = [GitBox(REPO, number, f"Try {number}") for number in range(1, 36)]
    load(
        *(
            one.review(f"202{n}-01-01T00:{one.number:02}", "ines", 100 * n + one.number, (FILE, ADDED, "Hm"))
            for one in threads
            for n in (1, 2)
        )
    )
    first = page(client, address := f"/{REPO}/history/src")
    second = page(client, address + first.find(rel="next")["href"])
    assert [link.text for one in (first, second) for link in one.select(".rows .title")] == [
        one.title for one in threads[::-1]
    ]
    assert "This may be incomplete" in first.text


def test_a_history_is_narrowed_to_a_line_or_a_text(client):
    load(REVIEW, PULL.review("2024-03-06", "otto", 72, (FILE, "@@ -90,1 +90,1 @@\n+other = 1", "Far away")))
    shown = text_of(page(client, f"/{REPO}/history/{FILE}", data={"line": "90", "text": "trim_to_length"}).main)
    assert ("Why six millimetres?" in shown, "Far away" in shown) == (True, True)


def test_tags_tell_the_first_release_and_bound_a_report(checkout, client):
    load(OPENED, MERGED, *merged(8, "Later"))
    checkout.git("tag", "-a", "v0.9", "-m", "Old", day=2)
    sha = checkout.commit("Trim the wick (#7)", AFTER)
    checkout.git("tag", "before-the-storm")
    checkout.git("tag", "-a", "v1.0", "-m", "One", day=7)
    checkout.commit("Later (#8)", BEFORE, day=8)
    checkout.git("tag", "-a", "v1.1", "-m", "Next", day=9)
    checkout.sync()
    assert "first released in v1.0" in text_of(page(client, f"/{REPO}/pull/7"))
    assert "first released in v1.0" in text_of(page(client, f"/{REPO}/commit/{sha}"))
    assert command("report", REPO, "--since", "v0.9", "--until", "v1.0", "--json").json["merged"] == 1
    checkout.git("tag", "-d", "v1.0")
    checkout.sync()
    assert "first released in v1.1" in text_of(page(client, f"/{REPO}/pull/7"))


def test_a_tag_that_was_mailed_too_is_one_push_with_the_mails_date(checkout):
    sha = checkout.git("rev-parse", "--short=7", "HEAD")
    checkout.git("tag", "v1")
    checkout.sync()
    load(summary("2024-06-01T10:00", REPO, "tag", "v1", f"created (now {sha})", [f"      at {sha} (commit)"]))
    assert [(push.via, push.stamp) for push in Push.objects.all()] == [("git mail", "2024-06-01T10:00:00Z")]
