"""What a reader gets by swapping the host of a link to GitHub, and by following a link into a long thread."""

import pytest

from archive.demo.github import Backup
from archive.demo.letters import GitBox
from archive.demo.story import MERGE, RETRY
from archive.queries import thread_pages
from tests.helpers import JITTER, PULL, REPO, found_in, human, load, page, text_of

pytestmark = [pytest.mark.usefixtures("demo"), pytest.mark.sqlite_is_enough]

THREE_LINES = "@@ -1,2 +1,3 @@\n keep\n-old\n+first\n+second"
SUGGESTION = "```suggestion\nboth\n```"


@pytest.mark.parametrize(
    ("address", "place"),
    [
        (f"{JITTER}/files", f"{JITTER}/files"),
        (f"{JITTER}/files/{MERGE}", JITTER),
        (f"{JITTER}/commits/{'0' * 40}", JITTER),
        (f"{JITTER}/commits/{MERGE}", f"{JITTER}/commits/{MERGE}"),
        (f"/{REPO}/commits/main", f"/{REPO}/commits"),
        (f"/{REPO}/tree/main", f"/{REPO}"),
        (f"/{REPO}.git", f"/{REPO}"),
        ("/apache", "/projects/lantern"),
        (f"/{REPO}/blob/release/2.x/{RETRY}", f"/{REPO}/history/{RETRY}"),
    ],
)
def test_each_of_githubs_addresses_has_its_place(client, address, place):
    reply = client.get(address, follow=True)
    assert (reply.status_code, reply.wsgi_request.path) == (200, place)


def test_a_review_comment_has_the_anchor_of_the_files_tab_too(client):
    assert page(client, f"{JITTER}/files").find(id="r9101").parent["id"] == "discussion_r9101"
    assert client.get("/search", {"q": f"https://github.com{JITTER}/files#r9101"}).url.endswith("#discussion_r9101")


def test_a_suggestion_replaces_only_the_lines_that_are_known(client):
    load(PULL.review("2024-01-01", "ines", 1, ("a.py", THREE_LINES, SUGGESTION)))
    assert not page(client, f"/{REPO}/pull/7").select(".suggestion del")
    backup = Backup(REPO, 7, PULL.title, "gwen", "2024-01-01")
    backup.on_code("2024-01-01", "ines", 1, ("a.py", THREE_LINES, SUGGESTION), original_line=3, original_start_line=2)
    load(*found_in(backup.file()))
    assert [line.text for line in page(client, f"/{REPO}/pull/7").select(".suggestion del")] == ["first", "second"]


def test_only_a_thread_with_mail_offers_an_mbox_and_that_has_each_mail_once(client):
    load(*found_in(Backup(REPO, 7, PULL.title, "gwen", "2024-01-01", "Soot").file()))
    assert "mbox" not in text_of(page(client, f"/{REPO}/pull/7"))
    load(*(PULL.tell("2024-01-02", "ines", "commented", "Fine", 1, Received=f"by {host}") for host in "abc"))
    assert len(found_in(client.get(f"/{REPO}/pull/7/mbox").content)) == 1


def test_an_unnamed_picture_downloads_with_its_ending(client):
    body = "--b\n\nSee\n--b\nContent-Type: image/png\nContent-Transfer-Encoding: base64\n\niVBORw0KGgo=\n--b--"
    load(human("2024-01-01", "A picture", body, Content_Type="multipart/mixed; boundary=b", Message_ID="<p@x.example>"))
    link = page(client, "/mail/p@x.example").select_one(".attachments a")
    assert 'attachment-1.png"' in client.get(link["href"])["Content-Disposition"]


def test_backticks_in_a_title_are_code(client):
    load(GitBox(REPO, 7, "Trim `<wick>` soon").tell("2024-01-01", "gwen", "opened", "Soot"))
    for address in (f"/{REPO}/pull/7", f"/{REPO}/pulls", "/search?q=trim", "/users/gwen"):
        assert "<wick>" in [code.text for code in page(client, address).select("h1 code, .title code")], address


def test_a_long_thread_has_pages_and_each_knows_where_every_comment_is(client, monkeypatch):
    monkeypatch.setattr(thread_pages, "MOST_ON_ONE_PAGE", 4)
    monkeypatch.setattr(thread_pages, "PAGE_SIZE", 3)
    comments = (PULL.tell(f"2024-01-{n + 1:02}", f"user{n}", "commented", "Again", n) for n in range(1, 8))
    load(PULL.tell("2024-01-01", "gwen", "opened", "Soot"), *comments, PULL.tell("2024-02-01", "ines", "merged"))
    pages = [page(client, f"/{REPO}/pull/7?page={number}") for number in (1, 2, 3)]
    assert [len(one.select(".timeline > li")) for one in pages] == [3, 3, 3]
    assert all(len(one.select(".people li")) == 9 and "merged by ines" in text_of(one) for one in pages)
    for key, number in (("issuecomment-3", 2), ("issuecomment-7", 3), ("merged", 3)):
        assert pages[0].find(id=key).parent.a["href"] == f"/{REPO}/pull/7?page={number}"
        assert pages[number - 1].find(id=key).find_parent(class_="timeline")
