from dataclasses import replace
from itertools import permutations

import pytest

from archive.demo.letters import mail, push
from archive.originals import Form, Hints, Original
from tests.helpers import DEV, HUNK, PULL, REPO, load, records
from tests.support import emptied

pytestmark = [pytest.mark.django_db, pytest.mark.sqlite_is_enough]


def folded(kind, *things):
    """The records, having checked that they are the same in every order of arrival."""
    outcomes = []
    for order in permutations(things):
        emptied()
        load(*order, batch_size=1, index=False)
        outcomes.append(records(kind))
    assert all(outcome == outcomes[0] for outcome in outcomes)
    return outcomes[0]


def fields(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def mirror(when, text):
    body = f"Github user otto commented on the issue:\n\n    {PULL.url}\n  \n    {text}\n"
    return mail(when, "otto <git@git.apache.org>", "[GitHub] lantern issue #7: Trim", body, DEV)


def snippet(text, verb="commented on"):
    return f"mira {verb} issue #7: Trim\nURL: {PULL.url}#issuecomment-5\n{text}\n1 - 1 of 1 matches"


def test_edits_fold_into_one_comment_with_its_earlier_wordings():
    mails = [
        PULL.tell(f"2024-01-0{n}", "mira", verb, f"Take {n}", 5)
        for n, verb in enumerate(("commented", "edited", "edited"), 1)
    ]
    assert fields(folded("comment", *mails), "body", "earlier", "created", "edited") == [
        ("Take 3", ["Take 1", "Take 2"], "2024-01-01T00:00:00Z", True)
    ]


def test_an_edit_alone_does_not_say_when_the_comment_was_written():
    assert fields(folded("comment", PULL.tell("2024-01-02", "mira", "edited", "Later", 5)), "created", "edited") == [
        (None, True)
    ]


def test_a_snippet_gives_way_to_the_whole_and_is_no_revision():
    whole = PULL.tell("2024-01-01", "mira", "commented", "The wick is far too long.", 5)
    assert fields(folded("comment", whole, snippet("The wick is\nfar")), "body", "truncated", "edited") == [
        ("The wick is far too long.", False, False)
    ]


def test_a_removal_marks_the_comment_without_counting_as_an_edit():
    mails = [
        PULL.tell("2024-01-01", "mira", "commented", "Oops", 5),
        PULL.tell("2024-01-02", "mira", "removed", "", 5),
    ]
    assert fields(folded("comment", *mails), "body", "deleted", "edited") == [("Oops", True, False)]


def test_an_undated_copy_joins_its_comment_and_two_votes_stay_two():
    bare = f"Github user otto commented on the issue:\n\n    {PULL.url}\n  \n    +1\n"
    comments = folded(
        "comment", mirror("2024-01-01", "+1"), mirror("2024-01-02", "+1"), mirror("2024-01-02", "-1"), bare
    )
    assert sorted(fields(comments, "body")) == [("+1",), ("+1",), ("-1",)]


def test_an_undated_comment_that_only_starts_alike_is_another_comment():
    start = "Refer to this link for the results of the latest build: https://ci.example/"
    bare = f"Github user otto commented on the issue:\n\n    {PULL.url}\n  \n    {start}2\n"
    assert len(folded("comment", mirror("2024-01-01", f"{start}1"), bare)) == 2


def test_the_text_of_a_github_page_joins_the_mail():
    text = (
        "Trim the wick #7\nOpen\nmira wants to merge 1 commit into main\notto commented Jan 2, 2024\n"
        "See the docs, first: 👍 abc1234 #3\n"
    )
    saved = Original("page", Form.PAGE, text.encode(), Hints(repo=REPO))
    rest = f":+1: abc1234{'0' * 33} https://github.com/{REPO}/pull/3"
    sent = PULL.tell(
        "2024-01-01T23:00", "otto", "commented", "See [the docs](https://x.example), **first**: " + rest, 5
    )
    assert fields(folded("comment", saved, sent), "anchor", "created", "edited") == [
        ("issuecomment-5", "2024-01-01T23:00:00Z", False)
    ]


def test_the_same_words_on_two_hunks_are_two_review_comments():
    review = PULL.review(
        "2024-01-01", "otto", 5, ("a.c", HUNK, "ditto"), ("a.c", HUNK, "ditto"), ("b.c", HUNK, "ditto")
    )
    assert fields(folded("comment", review), "anchor", "path") == [
        ("discussion_r5", "a.c"),
        (None, "a.c"),
        (None, "b.c"),
    ]


def test_undated_comments_are_placed_by_their_ids():
    dated = [PULL.tell(f"2024-01-0{n}", "otto", "commented", f"id {n}", n) for n in (1, 9)]
    assert fields(folded("comment", *dated, snippet("id 5")), "body") == [("id 1",), ("id 5",), ("id 9",)]


def test_the_latest_title_wins():
    mails = [
        PULL.tell("2024-01-01", "mira", "opened"),
        replace(PULL, title="Trim it").tell("2024-01-02", "otto", "commented", "x", 5),
    ]
    assert fields(folded("thread", *mails), "title", "author") == [("Trim it", "mira")]


@pytest.mark.parametrize(
    ("history", "kinds", "state"),
    [
        ("opened 10:00:00, closed 11:00:00, closed 11:00:01", "opened closed", "closed"),
        ("opened 10:00:00, closed 11:00:00, opened 11:00:05", "opened closed reopened", "open"),
        ("closed 11:00:00, opened 11:00:05, closed 11:00:09", "closed reopened closed", "closed"),
        ("opened 10:00:00, closed 11:00:00, opened 11:00:00", "opened closed reopened", "open"),
        ("merged 11:00:00, closed 12:00:00", "merged closed", "merged"),
    ],
)
def test_the_state_is_the_last_known(history, kinds, state):
    mails = [PULL.tell(f"2024-01-01T{step.split()[1]}", "mira", step.split()[0]) for step in history.split(", ")]
    thread, *events = folded(None, *mails)
    assert (" ".join(event["kind"] for event in events), thread["state"]) == (kinds, state)


def test_a_short_hash_joins_the_full_one_only_when_that_is_unambiguous():
    short = (
        "This is an automated email from the ASF dual-hosted git repository.\n\notto pushed a change to branch old\n"
        "in repository https://gitbox.apache.org/repos/asf/lantern.git\n\n     add abc1234  One\n"
    )
    one, two = (push("2024-01-01", REPO, "abc1234" + digit * 33, "Mira Voss", "One", {"a.c": HUNK}) for digit in "01")
    assert fields(folded("commit", short, one), "sha", "branches") == [("abc1234" + "0" * 33, ["main", "old"])]
    assert len(folded("commit", short, one, two)) == 3
