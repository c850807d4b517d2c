from dataclasses import replace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from archive.demo import story
from archive.demo.letters import GitBox, digest, push
from tests.helpers import DEV, HUNK, JITTER, PULL, REPO, human, load, page, text_of

pytestmark = pytest.mark.django_db


def rendered(client, markdown):
    load(PULL.tell("2024-01-01", "mira", "commented", markdown, 5))
    return page(client, f"/{REPO}/pull/7").select_one("#issuecomment-5 .prose")


def test_the_timeline_is_in_order_with_githubs_anchors(demo, client):
    thread = page(client, JITTER)
    anchors = [tag["id"] for tag in thread.select(".timeline [id]:not(span)")]
    assert anchors[:3] == ["description", "discussion_r9101", "discussion_r9103"]
    assert anchors[4:7] == ["issuecomment-7011", "issuecomment-7012", "issuecomment-7013"]
    assert anchors[7].startswith("mail-")
    assert anchors[8:] == ["merged", f"commit-{story.MERGE[:7]}"]
    assert thread.select_one(f'#issuecomment-7013 a[href="https://github.com{JITTER}#issuecomment-7013"]')


def test_reviews_of_one_hunk_share_it_numbered_coloured_and_folded(demo, client):
    review = page(client, JITTER).select_one(".review")
    assert len(review.select("article")) == 2
    assert text_of(review.select_one("details.above summary")) == "6 earlier lines"
    last = review.select("tr")[-1]
    assert (last["class"], [cell.text for cell in last.select("td")[:3]], last.select_one(".k").text) == (
        ["add"],
        ["", "46", "+"],
        "return",
    )
    assert [text_of(line) for line in review.select(".suggestion del, .suggestion ins")] == [
        "return self._random.uniform(ceiling / 2, ceiling)",
    ]


def test_edits_bots_and_logs_fold_and_bots_can_be_hidden(demo, client):
    thread = page(client, JITTER)
    assert text_of(thread.select_one(".edits del")) == "400"
    assert len(thread.select("details.bots article")) == 2
    assert "613 passed" not in text_of(page(client, f"{JITTER}?bots=hide"))
    assert "40 lines" in text_of(page(client, f"/{REPO}/issues/408").select_one("details.log summary"))


def test_a_close_by_asfgit_with_a_commit_reads_as_landed(demo, client):
    assert text_of(page(client, f"/{REPO}/pull/187").select_one(".badge.large")) == "landed"


def test_a_removed_comments_text_is_nowhere_unless_a_setting_allows_it(demo, client, settings):
    thread = page(client, f"/{REPO}/pull/187")
    assert "removed on GitHub" in text_of(thread.select_one("#issuecomment-4001"))
    original = thread.select_one("#issuecomment-4001 .sources a")["href"]
    addresses = [f"/{REPO}/pull/187{rest}" for rest in ("", "/mbox", "/feed.rss")] + [
        original,
        f"/api/repos/{REPO}/threads/187",
        "/users/tomasz-w?only=comments",
    ]
    assert [address for address in addresses if b"Wrong window" in client.get(address).content] == []
    settings.ARCHIVE_SHOW_REMOVED = True
    assert [address for address in addresses if b"Wrong window" in client.get(address).content] == addresses


def test_what_the_archive_lacks_is_said(client):
    load(f"mira commented on issue #7: Trim\nURL: {PULL.url}#issuecomment-5\nCut in the\n1 - 1 of 1 matches")
    thread = text_of(page(client, f"/{REPO}/pull/7"))
    assert all(
        words in thread
        for words in ("state unknown", "does not have the start", "undated", "only the start of this comment")
    )


def test_githubs_markdown(client):
    body = rendered(
        client,
        "| a |\n|---|\n| b |\n\n- [x] done :tada: `:tada:`\n\n```python\nreturn 1\n```\n"
        "![graph](https://img.example/x.png) [up](../wiki)",
    )
    assert (body.td.text, body.input.has_attr("checked"), body.select_one("pre .k").text) == (
        "b",
        True,
        "return",
    )
    assert "done 🎉 :tada:" in text_of(body)
    assert not body.img
    assert [link["href"] for link in body("a")] == [
        "https://img.example/x.png",
        f"https://github.com/{REPO}/wiki",
    ]


def test_references_lead_into_the_archive_when_it_has_the_target(demo, client):
    load(human("2024-01-01", "[jira] [Created] (LANTERN-9) Smoke", "x", Message_ID="<t@x>"))
    text = f"#412 #999 other/repo#3 {story.MERGE[:9]} 1234567 @priya-n @nobody LANTERN-9 LANTERN-10 UTF-8 `#408` https://github.com{JITTER}/files#r9101"
    links = [link["href"] for link in rendered(client, text)("a")]
    assert links.pop(6).startswith("/mail/")
    assert links == [
        JITTER,
        f"https://github.com/{REPO}/issues/999",
        "https://github.com/other/repo/issues/3",
        f"/{REPO}/commit/{story.MERGE}",
        "/users/priya-n",
        "https://github.com/nobody",
        "https://issues.apache.org/jira/browse/LANTERN-10",
        f"{JITTER}#discussion_r9101",
    ]


def test_a_target_imported_later_shows_where_it_was_mentioned(client):
    load(GitBox(REPO, 8, "The mentioner").tell("2024-01-02", "otto", "opened", "After #7 and abc1234"))
    load(
        PULL.tell("2024-01-01", "mira", "opened"),
        push("2024-01-01", REPO, "abc1234" + "0" * 33, "Mira V", "Trim", {}),
    )
    for address in (f"/{REPO}/pull/7", f"/{REPO}/commit/abc1234"):
        assert page(client, address).select_one(f'.side a[href="/{REPO}/pull/8#description"]').text == "The mentioner"


@pytest.mark.parametrize("path", ["issues/412", "discussions/412", "pull/412/commits", "pull/412/"])
def test_other_forms_of_githubs_address_redirect(demo, client, path):
    assert client.get(f"/Apache/Lantern/{path}", follow=True).redirect_chain[-1][0] == JITTER


def test_no_pages_query_count_grows_with_its_rows(client):
    def grow(numbers):
        mails = []
        for n in numbers:
            other, sha = replace(PULL, number=100 + n), digest(n)
            text = f"wick #{100 + n} #7 @user{n} {sha[:7]} LANTERN-{n}"
            mails += [
                other.tell(f"2024-01-{n:02}", "mira", "opened", text),
                PULL.tell(f"2024-01-{n:02}", "mira", "commented", text, n),
                PULL.tell(f"2024-01-{n:02}", "mira", "closed" if n % 2 else "opened"),
                PULL.review(f"2024-01-{n:02}", f"user{n}", n, (f"src/{n}.c", HUNK, text)),
                push(f"2024-01-{n:02}", REPO, sha, "mira", f"Wick (#7)\n\n{text}", {f"src/{n}.c": HUNK}),
                human(
                    f"2024-01-{n:02}",
                    "Re: [PR] Trim the wick",
                    f"{text}\n> URL: {PULL.url}",
                    References="<root@x>",
                ),
            ]
        load(*mails)

    def counts():
        addresses = [
            f"/{REPO}{rest}"
            for rest in (
                "",
                "/pulls",
                "/commits",
                "/pull/7",
                "/pull/7/mbox",
                "/pull/7/feed.rss",
                "/feed.atom",
                "/history/src",
                "/activity/2024-01",
            )
        ]
        addresses += [
            "/",
            "/users/mira",
            f"/lists/{DEV}",
            f"/lists/{PULL.to}",
            f"/lists/{PULL.to}/feed.rss",
            "/search?q=wick",
            "/search.rss?q=wick",
            "/sitemap.xml",
        ]
        addresses += [f"/api/repos/{REPO}/{rest}" for rest in ("threads", "threads/7", "commits")] + [
            "/api/search?q=wick"
        ]
        found = {}
        for address in addresses:
            with CaptureQueriesContext(connection) as queries:
                assert client.get(address).status_code == 200
            found[address] = len(queries)
        return found

    grow(range(1, 3))
    few = counts()
    grow(range(3, 12))
    assert {address: count for address, count in counts().items() if count > few[address] + 1} == {}
