"""One discussion as mail and as a backup: nothing doubled, nothing lost, in any order."""

from itertools import permutations

import feedparser
import pytest

from archive.demo.github import Backup, Notifications
from archive.models import Comment, StoredOriginal
from archive.operations.rebuild import rebuild
from tests.fold.test_comments import fields, mirror
from tests.helpers import HUNK, PULL, REPO, command, found_in, load, page, records
from tests.support import emptied, stored_counts

pytestmark = [pytest.mark.django_db, pytest.mark.sqlite_is_enough]
OTHER_HUNK = "@@ -5,1 +5,2 @@\n same\n+added"
GATHERED = PULL.review(
    "2024-01-03T10:00:05", "otto", 20, ("a.py", HUNK, "First"), ("b.py", OTHER_HUNK, "My password is x")
)


def backup(title=PULL.title):
    return Backup(REPO, 7, title, "mira", "2024-01-01")


def reviewed(second, **more):
    """Its comments were written the day before the review was sent."""
    sent = "2024-01-03T10:00"
    file = backup().review(sent, "otto", "COMMENTED", "", 1)
    file.on_code("2024-01-02", "otto", 20, ("a.py", HUNK, "First"), edited=sent)
    return file.on_code("2024-01-02", "otto", 21, ("b.py", OTHER_HUNK, second), **{"edited": sent, **more})


def take(thing):
    load(*(found_in(thing.file()) if isinstance(thing, Backup) else [thing]))


def folded(kind, *things):
    outcomes = []
    for order in permutations(things):
        emptied()
        for thing in order:
            take(thing)
        outcomes.append((records(), stored_counts()))
    rebuild()
    assert all(outcome == (records(), stored_counts()) for outcome in outcomes)
    return records(kind)


@pytest.mark.parametrize("edited", ["2024-01-03", "2024-01-05"])
def test_a_backup_gives_the_text_even_if_a_mail_tells_of_a_later_edit(edited):
    mails = [
        PULL.tell(f"2024-01-0{day}", "otto", verb, text, 5)
        for day, verb, text in ((2, "commented", "First"), (4, "edited", "Mailed edit"))
    ]
    (comment,) = folded("comment", *mails, backup().comment("2024-01-02", "otto", "From GitHub", 5, edited))
    assert (comment["body"], len(comment["earlier"]), comment["created"]) == ("From GitHub", 2, "2024-01-02T00:00:00Z")


def test_title_state_and_labels_are_those_known_last():
    closed = (
        backup("Old")
        .event("2024-01-02", "otto", "labeled", label={"name": "bug"})
        .event("2024-01-03", "otto", "closed")
    )
    # This tool's pull requests have no events, so nothing tells of the reopening.
    reopened = backup("New").comment("2024-01-09", "otto", "Back", 5)
    mailed = PULL.tell("2024-01-03T00:00:07", "otto", "closed")
    assert fields(folded("thread", closed, reopened, mailed), "title", "state", "closed", "labels") == [
        ("New", "open", None, [])
    ]
    assert [event["kind"] for event in records("event")] == ["opened", "labeled", "closed"]
    assert fields(folded("thread", reopened, PULL.tell("2024-02-01", "otto", "closed")), "title", "state") == [
        (PULL.title, "closed")
    ]


def test_a_close_and_reopening_within_seconds_happen_once():
    file = backup().event("2024-01-02", "otto", "closed").event("2024-01-02T00:00:02", "otto", "reopened")
    mails = PULL.tell("2024-01-02T00:00:05", "otto", "closed"), PULL.tell("2024-01-02T00:00:08", "mira", "opened")
    assert fields(folded("event", file, *mails), "kind", "author") == [
        ("opened", "mira"),
        ("closed", "otto"),
        ("reopened", "otto"),
    ]


@pytest.mark.parametrize(
    ("login", "text", "edited", "author"),
    [
        ("otto", "Wholly other words", "2024-01-03", "otto"),
        ("otto-renamed", "Too long", None, "otto-renamed"),
        ("ghost", "Too long", None, "otto"),
        (None, "Too long", None, "otto"),
    ],
)
def test_a_mail_without_an_anchor_finds_its_comment(login, text, edited, author):
    file = backup().comment("2024-01-01T23:59:58", login, text, 5, edited)
    comments = folded("comment", file, mirror("2024-01-02T00:00:03", "Too long"))
    assert fields(comments, "anchor", "author", "body") == [("issuecomment-5", author, text)]


def test_a_mail_from_after_the_backup_is_another_comment():
    file = backup().comment("2024-01-02T10:00", "otto", "Edited", 5, "2024-01-02T10:01")
    assert len(folded("comment", file, mirror("2024-01-02T10:05", "New"))) == 2


def test_an_approval_from_two_sources_is_one_and_two_in_a_minute_are_two():
    file = (
        backup()
        .review("2024-01-02", "otto", "APPROVED", "", 30)
        .review("2024-01-02T00:00:30", "otto", "APPROVED", "", 31)
    )
    mailed = Notifications(REPO, 7, PULL.title).review("2024-01-02T03:00", "otto", "approved", "", 30)
    assert [event["kind"] for event in folded("event", file, mailed)] == ["opened", "approved", "approved"]


@pytest.mark.parametrize("file", [reviewed("My password is x"), reviewed("Never mind", edited="2024-01-04")])
def test_a_gathered_comment_keeps_its_link_and_guid_when_its_anchor_comes(client, file):
    def guids():
        return {entry.id for entry in feedparser.parse(client.get(f"/{REPO}/feed.atom").content).entries}

    assert fields(folded("comment", file, GATHERED), "anchor") == [("discussion_r20",), ("discussion_r21",)]
    emptied()
    take(GATHERED)
    old, before = Comment.objects.get(path="b.py"), guids()
    take(file)
    rebuild()
    assert guids() - before == {f"gitbox:{REPO}/7/opened"}
    assert page(client, f"/{REPO}/pull/7").select_one(f"#discussion_r21 #{old.key}")
    assert client.get("/search", {"q": old.get_absolute_url()}).url.endswith("#discussion_r21")


@pytest.mark.parametrize("purge", [[], ["--purge", "--no-input"]])
@pytest.mark.parametrize("file", [reviewed("My password is x"), reviewed("Again, password x", edited="2024-01-04")])
@pytest.mark.parametrize("mail_first", [True, False])
def test_a_removal_holds_across_sources(file, mail_first, purge):
    first, second = (GATHERED, file) if mail_first else (file, GATHERED)
    take(first)
    command("redact", Comment.objects.get(path="b.py").get_absolute_url(), *purge)
    take(second)
    assert fields(records("comment"), "body") == [("First",)]
    assert not purge or b"password" not in b"".join(source.original().data for source in StoredOriginal.objects.all())


def test_a_purge_finds_a_copy_that_came_while_the_comment_was_hidden():
    take(GATHERED)
    command("redact", address := Comment.objects.get(path="b.py").get_absolute_url())
    take(reviewed("Again, password x", edited="2024-01-04"))
    command("redact", address, "--purge", "--no-input")
    assert b"password" not in b"".join(source.original().data for source in StoredOriginal.objects.all())


@pytest.mark.parametrize(("text", "count"), [("My password is y", 2), ("Edit: my password is x", 2), ("Thanks!", 3)])
def test_a_mailed_edit_of_a_gathered_comment_joins_it_and_a_reply_does_not(text, count):
    assert len(folded("comment", GATHERED, PULL.review("2024-01-05", "otto", 21, ("b.py", OTHER_HUNK, text)))) == count


@pytest.mark.parametrize("login", [None, "otto-renamed"])
def test_a_purge_holds_when_the_author_has_another_name_by_then(login):
    take(GATHERED)
    command("redact", Comment.objects.get(path="b.py").get_absolute_url(), "--purge", "--no-input")
    file = reviewed("My password is x")
    file.review_comments[1]["user"] = {"login": login}
    take(
        file.on_code(
            "2024-01-09",
            "otto",
            22,
            ("b.py", OTHER_HUNK, "A later reply"),
            edited="2024-01-10",
            pull_request_review_id=None,
        )
    )
    assert fields(records("comment"), "body") == [("First",), ("A later reply",)]


def test_tomorrows_backup_may_erase_a_description_and_rename_an_account():
    today, tomorrow = (
        Backup(REPO, 7, "Trim", "mira", "2024-01-01", "Oops"),
        Backup(REPO, 7, "Trim", "zed", "2024-01-01"),
    )
    tomorrow.fields["updated_at"] = "2024-01-02T00:00:00Z"
    assert fields(folded("comment", today, tomorrow), "author", "body", "earlier") == [("zed", "", ["Oops"])]
    assert fields(records("thread"), "author") == fields(records("event"), "author") == [("zed",)]


def test_a_notification_after_the_backup_tells_that_the_thread_has_closed():
    later = Notifications(REPO, 7, PULL.title).tell(
        "2024-02-01", "otto", "Hi", "/c6", X_GitHub_PullRequestStatus="closed"
    )
    assert fields(folded("thread", backup(), later), "state", "closed") == [("closed", None)]
