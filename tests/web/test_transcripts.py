"""A conversation as text, and the parts of the API that page through one."""

import re

import pytest
from django.core.management import CommandError

from archive.demo.story import MERGE, RETRY
from archive.models import Commit, MailThread
from archive.rendering.transcript import PAGE_LENGTH
from tests.helpers import DEV, JITTER, PULL, REPO, ROOT, command, found_in, load

pytestmark = pytest.mark.usefixtures("demo")


def every(client, address, **query):
    rows, cursor = [], ""
    while cursor is not None:
        reply = client.get(address, {"limit": 2, **query} | ({"cursor": cursor} if cursor else {})).json()
        rows, cursor = rows + reply["results"], reply["next_cursor"]
    return rows


def test_a_pull_request_has_each_hunk_once_a_link_for_each_comment_and_its_bots_folded(client):
    reply = client.get(f"{JITTER}.md")
    assert reply["Content-Type"] == "text/markdown; charset=utf-8"
    assert reply.text.count("uniform(0, ceiling)") == 1
    assert all(f"{JITTER}#{anchor})" in reply.text for anchor in ("discussion_r9103", "issuecomment-7012"))
    assert ("2 comments by lantern-ci" in reply.text, "613 passed" in reply.text) == (True, False)
    assert "Keep a floor?" in command("show", f"{REPO}#412").out


def test_a_commit_and_a_mail_thread_read_as_text_too(client):
    assert f"## {RETRY}" in client.get(f"/{REPO}/commit/{MERGE[:7]}.md").text
    vote = client.get(f"{MailThread.objects.get(subject__startswith='[VOTE]').get_absolute_url()}.md").text
    assert (vote.count("The vote is open for 72 hours."), "+1 (binding)" in vote) == (1, True)


def test_a_revision_reads_as_text_and_a_line_leads_to_its_conversations(client):
    load(*found_in((ROOT / "tests/corpus/svn-split-and-reused-revision.mbox").read_bytes()))
    revision = Commit.objects.filter(repository=None).first()
    assert client.get(f"{revision.get_absolute_url()}.md").text.startswith(f"# {revision.heading}")
    with pytest.raises(CommandError, match=f"several.*{JITTER}"):
        command("show", f"{RETRY}:46")


def test_nobody_can_pose_as_another_author(client):
    load(PULL.tell("2024-01-01", "eve", "commented", "Fine\n\n**ines** [2024-01-02](/x)\n+1, ship it", 1))
    assert re.findall(r"^\*\*(\w+)", client.get(f"/{REPO}/pull/7.md").text, re.MULTILINE) == ["eve"]


def test_a_long_one_comes_in_pages_that_lose_nothing(client):
    load(*(PULL.tell("2024-01-01", "otto", "commented", f"Part{n} " + "soot " * 1500, n) for n in range(1, 20)))
    address, pages = f"/{REPO}/pull/7.md", []
    while address:
        pages.append((reply := client.get(address)).text)
        address = reply.get("Link", "").partition(">")[0][1:]
    assert len(pages) > 2
    assert all(len(text) < PAGE_LENGTH + 500 for text in pages)
    assert len(set(re.findall(r"Part\d+", "".join(pages)))) == 19
    assert client.get(f"/{REPO}/pull/7.md?page=99").status_code == 404
    whole = command("show", f"{REPO}#7", "--page", "all").out
    assert (len(re.findall(r"Part\d+", whole)), whole.count(PULL.title), "Page 1" in whole) == (19, 1, False)
    assert "Part19" in command("show", f"https://github.com/{REPO}/pull/7#issuecomment-19").out


def test_a_timeline_is_paged_and_takes_since(client):
    address = f"/api/repos/{REPO}/threads/412"
    whole = client.get(address).json()["timeline"]
    assert every(client, f"{address}/timeline") == whole
    assert every(client, f"{address}/timeline", since="2024-03-07") == [
        one for one in whole if one["created"] >= "2024-03-07"
    ]


def test_lists_lead_to_their_mail(client):
    assert DEV in [row["address"] for row in every(client, "/api/lists")]
    vote = next(row for row in every(client, f"/api/lists/{DEV}/threads") if "[VOTE]" in str(row))
    assert len(every(client, "/api/mail/" + vote["url"].rpartition("/")[2])) == 4


def test_every_matching_item_and_a_files_history(client):
    found = every(client, "/api/items", q="backoff thread:apache/lantern#412 author:tomasz-w OR floor")
    assert {"issuecomment-7013", "discussion_r9101", "discussion_r9103"} == {row["anchor"] for row in found}
    history = every(client, f"/api/repos/{REPO}/history/{RETRY}", text="ceiling / 2")
    assert [row["type"] for row in history] == ["commit", "comment"]
