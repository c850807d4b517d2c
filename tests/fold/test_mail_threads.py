import json

import pytest

from archive.demo.letters import GitBox
from archive.models import MailThread
from tests.fold.test_comments import folded
from tests.helpers import DEV, PULL, REPO, human, load
from tests.support import emptied

pytestmark = pytest.mark.django_db
TOPIC = "Plans for the next release"


def threads(*things):
    grouped = {}
    for mail in folded("mail", *things):
        grouped.setdefault(mail["thread"], []).append(mail["body"])
    return sorted(grouped.values())


def test_references_thread_mail_even_across_a_missing_one():
    assert threads(
        human("2024-01-01", TOPIC, "a", Message_ID="<a@x>"),
        human("2024-01-03", "Another subject", "c", References="<a@x> <b@x>"),
        human("2024-01-04", f"Re: {TOPIC}", "d", In_Reply_To="<b@x>"),
    ) == [["a", "c", "d"]]


def test_a_shared_subject_alone_joins_nothing():
    assert threads(human("2024-01-01", TOPIC, "a"), human("2024-01-02", TOPIC, "b")) == [["a"], ["b"]]


@pytest.mark.parametrize(
    ("subject", "when", "to", "joined"),
    [
        (TOPIC, "2024-01-02", DEV, True),
        (TOPIC, "2024-06-01", DEV, False),
        (TOPIC, "2024-01-02", "user@lantern.apache.org", False),
        ("Help", "2024-01-02", DEV, False),
    ],
)
def test_a_reply_without_references_joins_by_subject_only_when_that_is_safe(subject, when, to, joined):
    assert len(threads(human("2024-01-01", subject, "a"), human(when, f"RE: {subject}", "b", to=to))) == (
        1 if joined else 2
    )


def test_a_reply_with_two_candidates_joins_neither():
    assert (
        len(
            threads(
                human("2024-01-01", TOPIC, "a"),
                human("2024-01-02", TOPIC, "b"),
                human("2024-01-03", f"Re: {TOPIC}", "c"),
            )
        )
        == 3
    )


def test_a_copied_page_adds_nothing_to_the_mail_it_shows():
    saved = (
        f"Posted to {DEV} by Gwen Abara <gw...@people.example> on 2024/01/01 00:00:00 UTC\n\n{TOPIC}\n\n"
        "Ask <ot...@people.example>.\n\n"
        f"Re: {TOPIC}\n\nPosted by ot...@people.example.\n+1\n"
    )
    first = human("2024-01-01", TOPIC, "Ask <otto@people.example>.", Message_ID="<a@x>")
    reply = human("2024-01-02", f"Re: {TOPIC}", "+1", "otto@people.example", In_Reply_To="<a@x>")
    assert threads(first, reply, saved) == [["Ask <otto@people.example>.", "+1"]]


def test_a_reply_to_a_notification_belongs_to_its_thread_whichever_came_first():
    notification = PULL.tell("2024-01-01", "mira", "opened", Message_ID="<PR_kw@gitbox.apache.org>")
    other = GitBox(REPO, 8, PULL.title).tell("2024-01-01", "mira", "opened")
    reply = human("2024-01-02", "Re: [PR] Trim the wick [lantern]", "Why?", In_Reply_To="<PR_kw@gitbox.apache.org>")
    for order in ((notification, other, reply), (reply, other, notification)):
        emptied()
        load(*order, batch_size=1, index=False)
        assert MailThread.objects.get().about.number == 7


def test_a_listing_cut_inside_a_tag_gives_way_to_its_mail():
    body = "x" * 190 + " <mkdir dir=out/> and more"
    listed = {"from": "Gwen Abara <gw...@x>", "subject": TOPIC, "message-id": "<a@x>", "body": f"{body[:200]}..."}
    assert threads(human("2024-01-01", TOPIC, body, Message_ID="<a@x>"), json.dumps(listed)) == [[body]]
