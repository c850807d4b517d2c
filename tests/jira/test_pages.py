"""A ticket on the site, and what ties it to code."""

import feedparser
import pytest
from django.core.management import CommandError

from archive.demo.github import Backup
from archive.demo.letters import GitBox, push
from archive.demo.ticket import Jira
from archive.models import SyncedList
from archive.operations import git_sync
from archive.operations.rebuild import rebuild
from archive.text.allowance import Allowance
from archive.text.jira_markup import to_markdown
from tests.helpers import PULL, REPO, command, found_in, hits, load, page, records, text_of
from tests.jira.support import COMMENTED, CREATED, KEY, PAGE, RELAY, RESOLVED, TICKET, ticket
from tests.support import stored_counts

pytestmark = pytest.mark.django_db

WHEN = "2024-03-04T09:00"


def section(client, address, heading):
    return [link["href"] for link in page(client, address).find("h2", string=heading).parent("a")]


def test_it_is_wherever_a_thread_is(client):
    load(CREATED, COMMENTED, RESOLVED, GitBox(REPO, 7, "Polish the glass").tell(WHEN, "ines", "closed"))
    found = page(client, PAGE)
    assert (text_of(found.h1), text_of(found.select_one("#description strong"))) == (
        f"The lamp smokes {KEY}",
        "too long",
    )
    assert found.select_one("#comment-501 .sources a:last-child")["href"].endswith(f"/browse/{KEY}#comment-501")
    assert "Resolution Fixed" in text_of(found.select_one(".standing"))
    for typed in (KEY, "lantern-7", f"https://issues.apache.org/jira/browse/{KEY}?page=x#action_501"):
        assert client.get("/search", {"q": typed})["Location"].startswith(PAGE)
    assert client.get("/search", {"q": "7"})["Location"].startswith(f"/{REPO}/pull/7")
    assert f"Ticket {KEY} · closed · type: Bug · status: Resolved · resolution: Fixed" in command("show", KEY).out
    assert (
        feedparser.parse(client.get(f"{PAGE}/feed.atom").content)
        .entries[-1]
        .title.startswith(f"Mira Holm opened {KEY}")
    )
    assert "The lamp smokes" in text_of(page(client, "/users/Ines Ortega"))
    assert client.get("/api/repos/jira/LANTERN/threads").json()["results"][0]["key"] == KEY
    report = command("report", "lantern", "--since", "2024-03-01", "--until", "2024-03-31", "--json").json
    assert report["figures"]["issues_opened"]["now"]["count"] == 1
    assert hits(f"thread:{KEY} half") == [7]
    assert page(client, "/jira/browse/LANTERN-8", 404).find("a", string="Look for it on Jira")


@pytest.mark.parametrize("step", [1, -1])
def test_pull_requests_and_commits_are_linked_both_ways(client, step):
    named = GitBox(REPO, 11, f"{KEY}. Trim the wick").tell(WHEN, "mira", "closed")
    commit = push(WHEN, REPO, "a" * 40, "Mira Holm", f"{KEY}: trim the wick", {"wick.py": "@@ -1 +1 @@\n-9\n+4"})
    for thing in (CREATED, named, commit, TICKET.commented(WHEN, "ASF GitHub Bot", RELAY, 9))[::step]:
        load(thing)
        client.get(PAGE), client.get(f"/{REPO}/pull/11")
    assert section(client, PAGE, "Pull requests") == [f"/{REPO}/pull/11", f"/{REPO}/pull/12"]
    assert section(client, PAGE, "Commits") == [f"/{REPO}/commit/{'a' * 40}"]
    assert section(client, f"/{REPO}/pull/11", "Tickets") == section(client, f"/{REPO}/pull/12", "Tickets") == [PAGE]
    command("alias", REPO, "apache/lamp")
    assert section(client, PAGE, "Pull requests") == ["/apache/lamp/pull/11", "/apache/lamp/pull/12"]


def test_why_gives_the_tickets_reason(demo_with_code):
    reason = "They all {{wait}} alike, says [the log|https://logs.example/7].{noformat}sleep(2){noformat}"
    load(Jira("LANTERN-231", "Clients reconnect in step", "Gwen Abara", reason).created(WHEN))
    said = command("why", "lantern/client/retry.py:46", "--repo", REPO).out
    assert "Ticket LANTERN-231\n  Clients reconnect in step (open)" in said
    assert "> They all wait alike, says the log.\n    > sleep(2)\n" in said


@pytest.mark.parametrize("step", [1, -1])
def test_a_moved_ticket_is_found_under_both_keys_and_is_open_once(client, step):
    moves = [
        TICKET.changed(WHEN, "Ines Ortega", f"moved {old} to", {"Key": f"{KEY}  (was: {old})"})
        for old in ("WICK-3", "OIL-4")
    ]
    for thing in (Jira("WICK-3", "The lamp smokes", "Mira Holm", "Soot.").created("2024-02-01T09:00"), *moves)[::step]:
        load(thing)
    assert client.get("/jira/browse/OIL-4")["Location"] == PAGE
    assert (ticket("WICK-3")["state"], hits("is:open"), hits("is:transferred")) == ("closed", [], [3])
    assert f"Transferred to {KEY}" in text_of(page(client, "/jira/browse/WICK-3"))
    assert "Transferred from WICK-3" in text_of(page(client, PAGE))
    before = records(), stored_counts()
    rebuild()
    assert (records(), stored_counts()) == before


def test_a_tickets_text_stays_text_and_an_address_is_masked(client):
    text = "A List<String> for #2, says @ines. <script>x</script>"
    text += " {code}if (a < b) ```{code} [bad|javascript:x] [^a.patch] WICK-3"
    load(
        CREATED,
        TICKET.commented(WHEN, "gwen@people.example", text, 9),
        GitBox(REPO, 2, "T").tell(WHEN, "ines", "closed"),
    )
    found = page(client, PAGE).select_one("#comment-9")
    assert text_of(found.select_one(".prose p")) == "A List<String> for #2, says @ines. <script>x</script>"
    assert found.pre.text == "if (a < b) ```"
    assert [link["href"] for link in found.select(".prose a")] == ["https://issues.apache.org/jira/browse/WICK-3"]
    for address in (PAGE, f"{PAGE}.md", f"{PAGE}/feed.rss", "/search?q=ines", "/api/search?q=String", "/jira/LANTERN"):
        assert b"gwen" not in client.get(address).content.replace(b"gw...", b""), address


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"{{C:\temp\new \0 \ud800}}", r"C:\temp\new \0 \ud800"),
        (r"{quote}C:\temp\new \0 \ud800{quote}", r"C:\temp\new \0 \ud800"),
        (colour := f"{{color:rgba({'1' * 5000},1,1,1)}}a{{color}}", colour),
    ],
    ids=["monospaced", "quotation", "colour"],
)
def test_backslashes_and_what_the_converter_fails_on_are_shown_as_typed(client, text, expected):
    load(CREATED, TICKET.commented(WHEN, "Ines Ortega", text, 9))
    assert text_of(page(client, PAGE).select_one("#comment-9 .prose")) == expected


@pytest.mark.parametrize("text", ["|[a|" * 8000, "* a *b _c -d +e " * 2000, "a" * 40_000])
def test_markup_that_costs_too_much_is_given_up(text):
    assert to_markdown(text, Allowance(20_000)) is None


def test_a_project_in_jira_is_no_repository_to_clone_or_to_join():
    load(CREATED, PULL.tell("2024-01-01", "gwen", "opened", "Soot"))
    synced = SyncedList.objects.create(address="*@lantern.apache.org", git_server="https://git.example")
    assert [one.name for one in git_sync.add_repositories_of([synced])] == [REPO]
    for names in (("jira/LANTERN", REPO), (REPO, "Jira/lantern")):
        with pytest.raises(CommandError, match="is a project in Jira"):
            command("alias", *names)


def test_a_repository_on_github_cannot_pose_as_a_project_in_jira():
    summary = load(*found_in(Backup("jira/LANTERN", 7, "Forged", "mallory", "2024-01-01").file(), "7.json"))
    assert ("kept for tickets" in summary.set_aside[0].reason, records()) == (True, [])
