"""What a later backup no longer has, and what it outranks."""

import json

import pytest

from archive.models import Comment
from tests.fold.test_comments import fields
from tests.fold.test_sources import backup, folded, take
from tests.helpers import HUNK, PULL, REPO, found_in, hits, load, records

pytestmark = [pytest.mark.django_db, pytest.mark.sqlite_is_enough]
MAILED = PULL.tell("2024-01-03T00:00:04", "tom", "commented", "My token is quince", 6)


def monday():
    return backup().comment("2024-01-02", "otto", "Fine", 5).comment("2024-01-03", "tom", "My token is quince", 6)


def friday():
    return backup().comment("2024-01-02", "otto", "Fine", 5).comment("2024-01-05", "otto", "Later", 8)


def deleted(comments):
    return [comment["anchor"] for comment in comments if comment["deleted"]]


def readable(client):
    """All that an anonymous reader can get of the thread."""
    thread = f"/{REPO}/pull/7"
    originals = (
        f"/original/{key:016x}{end}"
        for key in Comment.objects.values_list("id", flat=True)
        for end in ("", ".eml", "/text", "/text?part=wording-1")
    )
    addresses = (thread, f"{thread}.md", f"{thread}/mbox", f"{thread}/feed.atom", f"/api/repos/{REPO}/threads/7")
    searches = (f"/search{end}?q=author:tom" for end in ("", ".jsonl", ".mbox", ".html"))
    return b"".join(client.get(address).getvalue() for address in (*addresses, *searches, *originals))


@pytest.mark.parametrize("earlier", [monday(), MAILED], ids=["backup", "mail"])
def test_a_comment_that_a_later_backup_lacks_is_deleted(client, earlier):
    take(earlier)
    assert (b"quince" in readable(client), hits("quince")) == (True, [7])
    take(friday())
    assert (b"quince" in readable(client), hits("quince")) == (False, [])
    assert deleted(folded("comment", earlier, friday())) == ["issuecomment-6"]


def test_a_deletion_counts_although_the_threads_time_stayed():
    later = backup().comment("2024-01-02", "otto", "Fine", 5)
    later.fields = monday().fields
    assert deleted(folded("comment", monday(), later)) == ["issuecomment-6"]


def test_a_comment_from_after_the_backup_stays():
    assert deleted(folded("comment", backup().comment("2024-01-02", "otto", "Fine", 5), MAILED)) == []


def test_a_review_that_was_sent_after_the_backup_stays_and_one_that_lost_its_text_goes():
    first = (
        backup().review("2024-01-02", "otto", "COMMENTED", "Hm", 1).on_code("2024-01-02", "otto", 20, ("a", HUNK, "A"))
    )
    first.comment("2024-01-04", "otto", "Fine", 5)
    second = backup().review("2024-01-02", "otto", "COMMENTED", "", 1).comment("2024-01-04", "otto", "Fine", 5)
    second.review("2024-01-06", "tom", "COMMENTED", "", 2)
    second.on_code("2024-01-03", "tom", 21, ("a", HUNK, "B"), pull_request_review_id=2)
    assert sorted(deleted(folded("comment", first, second))) == ["discussion_r20", "pullrequestreview-1"]


@pytest.mark.parametrize(
    ("file", "gone"),
    [
        (lambda thread: {"pull": thread}, 0),
        (lambda thread: {"pull": thread, "events": []}, 0),
        (lambda thread: {"pull": thread | {"comments": 0}, "events": []}, 2),
        (lambda thread: {"pull": thread | {"comments": 3}, "events": friday().events}, 0),
        (lambda thread: thread, 0),
        (lambda thread: thread | {"comment_data": []}, 0),
        (lambda thread: thread | {"comment_regular_data": []}, 2),
        (lambda thread: thread | {"comment_regular_data": [], "comments": 2}, 0),
    ],
)
def test_a_backup_that_may_lack_comments_deletes_nothing(file, gone):
    take(monday())
    load(*found_in(json.dumps(file(friday().as_json()["pull"])).encode()))
    assert len(deleted(records("comment"))) == gone


@pytest.mark.parametrize(
    "earlier", [monday(), MAILED, PULL.tell("2024-01-03", "tom", "commented", "My token is [gone](http://quince)", 6)]
)
def test_a_wording_that_a_backup_has_replaced_is_neither_shown_nor_found(client, earlier):
    take(earlier)
    take(backup().comment("2024-01-03", "tom", "My token is gone", 6, edited="2024-01-04"))
    assert (b"quince" in readable(client), b"is gone" in readable(client), hits("quince")) == (False, True, [])


def test_a_mail_that_agrees_with_the_backup_is_still_served(client):
    take(MAILED)
    take(monday())
    assert b"quince" in client.get(f"/{REPO}/pull/7/mbox").getvalue()


@pytest.mark.parametrize(("day", "state", "gone"), [("04", "open", []), ("06", "merged", ["issuecomment-5"])])
def test_a_backup_outranks_a_merge_or_a_removal_that_was_mailed_before_it(day, state, gone):
    mails = PULL.tell(f"2024-01-{day}", "eve", "merged"), PULL.tell(f"2024-01-{day}", "otto", "removed", "Fine", 5)
    assert fields(folded("thread", friday(), *mails), "state") == [(state,)]
    assert deleted(records("comment")) == gone
