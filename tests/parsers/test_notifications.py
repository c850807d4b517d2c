"""Mail from notifications@github.com."""

import pytest

from archive import packing
from archive.demo.github import Notifications
from archive.models import StoredOriginal
from archive.originals import Form, Original
from archive.parsers.github.cleaning import without_reader
from archive.parsers.observations import CommentSeen, EventSeen, MailSeen, ThreadSeen
from archive.parsers.parse import parse
from tests.helpers import DEV, HUNK, REPO, load, observed, records

GITHUB = Notifications(REPO, 7, "Trim the wick (#3)")
REMARKS = [(20, "wick.py", HUNK, "> Quoted\n- and a list\n\nToo short"), (21, "oil.py", " keep\n+more", "Why?")]
MAILS = [
    GITHUB.tell(
        "2024-01-01", "mira", "It smokes.\nYou can view, comment on, or merge this pull request online at:\n\n  x"
    ),
    GITHUB.tell(
        "2024-01-02", "otto", f"otto left a comment ({REPO}#7)\n\nMerged #7.\n\n-- \nOtto", "/c5", "#issuecomment-5"
    ),
    GITHUB.review("2024-01-03", "otto", "requested changes on", "Nearly.", 30, REMARKS),
    GITHUB.tell(
        "2024-01-04", "mira", "@mira pushed 1 commit.\n\nabc1234  Trim less", "/push/9", "/files/abc0000..abc1234"
    ),
    GITHUB.review("2024-01-05", "otto", "approved", "", 31),
    GITHUB.tell(
        "2024-01-06", "ines", "Merged #7 into main.", "/issue_event/40", "#event-40", X_GitHub_Labels="bug; a b"
    ),
]


def fields(kind, *names):
    return [tuple(record[name] for name in names) for record in records(kind)]


def test_they_become_a_thread(db):
    load(*MAILS)
    assert fields("thread", "title", "author", "state", "labels") == [(GITHUB.title, "mira", "merged", ["a b", "bug"])]
    assert fields("comment", "anchor", "author", "body", "path", "hunk") == [
        (None, "mira", "It smokes.", None, None),
        ("issuecomment-5", "otto", "Merged #7.\n\n-- \nOtto", None, None),
        *((f"discussion_r{number}", "otto", text, path, hunk) for number, path, hunk, text in REMARKS),
        ("pullrequestreview-30", "otto", "Nearly.", None, None),
    ]
    assert fields("event", "kind", "author") == [
        ("opened", "mira"),
        ("changes_requested", "otto"),
        ("approved", "otto"),
        ("merged", "ines"),
    ]
    assert fields("commit", "sha", "subject", "proposed_in") == [("abc1234", "Trim less", [7])]
    assert records("mail") == []


@pytest.mark.parametrize("data", MAILS)
def test_cleaning_changes_nothing_that_is_read_and_leaves_nothing_of_the_reader(data):
    clean = without_reader(data)
    assert parse(Original("", Form.MAIL, clean)) == parse(Original("", Form.MAIL, data))
    assert without_reader(clean) == clean
    assert [word for word in (b"secret", b"robin", b"mention") if word in clean.lower()] == []


def test_the_reader_is_gone_before_the_mail_is_stored(db):
    load(*MAILS, GITHUB.tell("2024-01-07", "mira", "A release", Message_ID=f"<{REPO}/releases/1@github.com>"))
    stored = b"".join(packing.unpack(bytes(source.packed)) for source in StoredOriginal.objects.all()).lower()
    assert (b"secret" in stored, b"robin" in stored, fields("mail", "bot")) == (False, False, [(True,)])


def test_an_escaped_opening_is_unescaped():
    data = GITHUB.tell("2024-01-01", "mira", "Use a &lt;b&gt; &amp;amp; go")
    assert observed(data, CommentSeen)[0].body == "Use a &lt;b&gt; &amp;amp; go"
    escaped = data.replace(b"mentioned.\n", b"mentioned.\n\nMessage ID: &lt;a@github.com&gt;\n")
    assert observed(escaped, CommentSeen)[0].body == "Use a <b> &amp; go"


def test_a_review_without_its_html_still_has_each_comment():
    text = MAILS[2].partition(b"--part\nContent-Type: text/html")[0] + b"--part--\n"
    assert [(seen.body, seen.hunk) for seen in observed(text, CommentSeen)] == [
        ("Nearly.", None),
        *((body, hunk) for _, _, hunk, body in REMARKS),
    ]


def test_a_close_names_its_commit_and_a_later_mail_tells_of_an_ending():
    closed = GITHUB.tell("2024-01-06", "ines", f"Closed #7 via {'ab' * 20}.", "/issue_event/4", "#event-4")
    assert [(seen.kind, seen.detail) for seen in observed(closed, EventSeen)] == [("closed", "ab" * 20)]
    late = GITHUB.tell("2024-01-07", "otto", "Hi", "/c6", "#issuecomment-6", X_GitHub_PullRequestStatus="merged")
    assert [(seen.kind, seen.actor, seen.when) for seen in observed(late, EventSeen)] == [("merged", None, None)]


@pytest.mark.parametrize(
    ("headers", "is_believed"),
    [
        ({"sender": "Otto <notifications@github.com.INVALID>"}, False),
        (
            {
                "sender": f"Otto via dev <{DEV}>",
                "List_Post": f"<{DEV}>",
                "X_Original_From": "<notifications@github.com>",
            },
            False,
        ),
        ({"sender": "Otto <eve@people.example>", "X_Original_From": "<notifications@github.com>"}, False),
        ({"sender": '"notifications@github.com" <eve@people.example>'}, False),
        ({"Authentication_Results": "mx.people.example; dmarc=fail"}, False),
        ({"Authentication_Results": "mx.people.example; spf=fail; dkim=pass header.d=evil.example"}, False),
        ({"Authentication_Results": "mx.people.example; spf=fail; dkim=pass header.i=@github.com"}, True),
        ({"Received_SPF": "Fail (not permitted) envelope-from=robin@people.example"}, False),
        ({"sender": "eve@evil.example (=?utf-8?q?=3Cnotifications=40github=2Ecom=3E?=)"}, False),
        ({"sender": "=?utf-8?q?otto=40people=2Eexample?= <notifications@github.com>"}, True),
    ],
)
def test_only_github_is_believed(headers, is_believed):
    data = without_reader(GITHUB.tell("2024-01-02", "otto", "+1", "/c5", "#issuecomment-5", **headers))
    assert [type(seen) for seen in observed(data)] == ([ThreadSeen, CommentSeen] if is_believed else [MailSeen])


def test_cleaning_keeps_the_servers_verdicts_without_the_reader():
    results = "mx.people.example; spf=pass (sent to robin) smtp.mailfrom=bounces+robin=people.example@mail.github.com"
    clean = without_reader(GITHUB.tell("2024-01-02", "otto", "+1", Authentication_Results=results))
    assert b"Authentication-Results: removed; spf=pass smtp.mailfrom=mail.github.com\n" in clean
    assert b"robin" not in clean


def test_a_quoted_vote_is_no_hunk_and_nothing_after_the_footer_is_kept():
    data = GITHUB.review("2024-01-05", "otto", "commented on", "> +1 from me\n\nSame here", 31)
    clean = without_reader(data.replace(b"mentioned.\n", b"mentioned.\n\nScanned for robin@people.example\n"))
    assert ([seen.body for seen in observed(clean, CommentSeen)], b"robin" in clean) == (
        ["> +1 from me\n\nSame here"],
        False,
    )


@pytest.mark.parametrize("saved", ["--\nReply to", "--   \nReply to", "--\xa0\nReply\xa0to"])
def test_the_footer_goes_whatever_became_of_its_spaces(saved):
    data = GITHUB.review("2024-01-05", "otto", "commented on", "Same here", 31)
    assert b"-- \nReply to" in data
    changed = data.replace(b"-- \nReply to", saved.encode())
    assert [seen.body for seen in observed(without_reader(changed), CommentSeen)] == ["Same here"]


def test_a_review_that_has_only_its_html_reads_the_same():
    head, _, html = MAILS[2].split(b"--part\n")
    html = html.replace(b"utf-8\n\n", b"utf-8\n\n<p>@otto commented on this pull request.</p><p>Nearly.</p>")
    comments = observed(without_reader(head + b"--part\n" + html), CommentSeen)
    assert [(seen.path, seen.body.split()[-1]) for seen in comments[:2]] == [(None, "Nearly."), ("wick.py", "short")]
