from itertools import count

import pytest

from archive.text.own_words import EarlierMails, Words
from archive.text.vote_results import announcement_in, read_subject
from archive.text.votes import UNCLEAR, WITHDRAWN, Vote, vote_in
from tests.helpers import command, human, load, page, text_of

SUBJECT = "[VOTE] Release Lantern 1.0 RC2"
CALL = "Please vote on this candidate.\n\n[ ] +1 Release\n[ ] -1 Do not\n\nIt trims the wick. Here is my +1 (binding)."
MAY = ("--since", "2024-05-01", "--until", "2024-05-31")


def read(text, standing=None, **more):
    earlier = EarlierMails()
    earlier.add(Words(CALL))
    return vote_in(Words(text), earlier, standing, **more)


@pytest.mark.parametrize(
    ("text", "value", "binding"),
    [
        ("+1", "+1", None),
        ("Hi,\n\n*＋1*（binding）", "+1", True),
        ("Built it.\n\n+ 1 (non-binding)", "+1", False),
        ("[X] -1 Do not release\n[ ] +1 Release", "-1", None),
        ("Looks fine, +0 from me", "+0", None),
        ("0 (binding), no time to test", "0", True),
        ("Resounding +1\n(binding)", "+1", True),
        ("+1, the Python binding works", "+1", None),
        ("+1 (not binding)", "+1", False),
        ("My +1 (binding).", "+1", True),
        ("+1 to release.", "+1", None),
        ("+1\n\nMira\ntel +1 555 0100", "+1", None),
        ("+1\n\nTests run: 40, Failures: 0\n- 1 warning", "+1", None),
        ("So it is a -1 from me for now", "-1", None),
        ("−1 until the checksum is fixed", "-1", None),
        ("-1 because the checksum is wrong", "-1", None),
        ("Changing my vote from -1 to +1 (binding)", "+1", True),
        ("My mistake. I retract my -1, +1 (binding) now.", "+1", True),
        ("Despite Otto's -1, I vote +1.", "+1", None),
        ("+1 (binding)\n\nI hope this vote passes.", "+1", True),
        ("--- Original Message ---\nFrom: Gwen\n\n> Why?\n\nOk, I'll change my vote +1.", "+1", None),
    ],
)
def test_a_plain_vote_is_counted(text, value, binding):
    assert read(text) == (value, binding)


@pytest.mark.parametrize(
    "text",
    [
        "+1 release\n-1 do not",
        "-1\n\nJust kidding.",
        "I would vote -1 if this were a regression.",
        "This is not a -1 from me.",
        "That is provisionally a -1 from me.",
        "+1 once the notice is fixed",
        "+1\nif the notice is fixed",
        "+1 to fixing the notice in the next release.",
        "I'm -1 on dropping Java 8.",
        "-1 is returned by read()",
        "Tested on Ubuntu 22\n-1",
        "My -1 on the previous RC still stands.",
        "The output is:\n\n-1",
        "It returns 1, 0, -1.",
        "I do not think that a missing header in a test file deserves a\n-1 from anyone.",
        "Is that a -1 from me?",
        "Otto said: -1, the notice is missing",
        "+1 Ines\n+1 Otto",
        "-0.5",
        "-1 noted, I will respin.",
        "-1 (withdrawn)",
        "-1 => 0",
        "My -1, sorry, was a mistake.",
        "Exit code\n-1",
        "+1 (on behalf of Otto)",
        "I will not withdraw my -1.",
        "Not binding, but I vote against it.",
        "As Otto wrote:\n-1, the notice is missing",
        "See below.\n\nFrom: Gwen <gwen@people.example>\nSent: Monday\n\nPlease vote.\n\nMIRA: -1 here",
        "Thanks.\n\nGwen kirjoitti\n[ ] +1 Release\n[ ] -1 Do not\nIt trims the wick. Here is my +1 (binding).",
    ],
)
def test_anything_else_is_unclear(text):
    assert read(text) == UNCLEAR


@pytest.mark.parametrize(
    "text",
    [
        "-1.2 is the version, and 3 +1 votes are needed",
        "- 1 test fails",
        "-1 votes need a reason.",
        "Please explain your -1.",
        "It is there.\n\n> -1, the notice is missing",
        f"Not tested.\n\nVon: Gwen <gwen@people.example>\nGesendet: Montag\n\n{CALL}",
        f"On 3 May 2024, Gwen <gwen@people.example>\nwrote:\n{CALL}\n\nDoes it block?",
    ],
)
def test_what_is_no_vote(text):
    assert read(text) is None


@pytest.mark.parametrize(
    ("text", "vote"),
    [
        ("Regarding my -1 on the previous RC: that is fixed here.", None),
        ("+1 to fixing the notice in the next release.", None),
        ("+1", ("+1", True)),
        ("Hmm, make that a -1 then", UNCLEAR),
        ("Please ignore my last mail.", UNCLEAR),
        ("I withdraw my vote.", WITHDRAWN),
        ("I no longer stand by my +1.", UNCLEAR),
        ("I cannot give a +1 after all.", UNCLEAR),
    ],
)
def test_second_thoughts_after_a_binding_vote(text, vote):
    assert read(text, Vote("+1", True)) == vote


def test_agreeing_with_a_reply_is_no_vote():
    assert read("> -1, the notice is missing\n\n+1", answers_the_call=False) == UNCLEAR
    assert read("> Please vote\n\n+1") == ("+1", None)


@pytest.mark.parametrize(
    ("tag", "text", "outcome"),
    [
        ("Re: ", "The vote has passed with 3 +1 votes and no -1.", "passed"),
        ("Re: ", "With three binding votes, the vote to release Lantern 1.0 passes.", "passed"),
        ("Re: ", "This vote did not pass.", "failed"),
        ("Re: ", "Please consider this vote canceled.", "cancelled"),
        ("Re: ", "I'm cancelling this RC in favour of RC3.", "cancelled"),
        ("Re: ", "The vote is now closed.", "unclear"),
        ("Re: ", "The vote passes if three of you agree.", None),
        ("Re: ", "I hope the vote passes.", None),
        ("Re: ", "If it is a regression, I'll cancel the vote.", None),
        ("Re: ", "I don't mind canceling the vote.", None),
        ("Re: ", "The vote on RC1 failed.", None),
        ("Re: ", "The previous vote was cancelled.", None),
        ("Re: ", "The deadline for the vote has passed.", None),
        ("Re: ", "The vote has not passed yet.", None),
        ("Re: ", "The tests passed.\n\n> The vote has passed.", None),
        ("[RESULT]", "Cancelled in favour of RC3.", "cancelled"),
        ("[RESULT]", "+1: Ines, Otto", "unclear"),
        ("[RESULT][PASSED]", "Thanks", "passed"),
        ("[CANCELED] ", "The notice is missing.", "cancelled"),
    ],
)
def test_what_a_caller_announces(tag, text, outcome):
    found = announcement_in(Words(text), read_subject(tag + SUBJECT), read_subject(SUBJECT).title)
    assert (found and found.outcome) == outcome


@pytest.fixture
def post(db):
    """Imports a mail an hour after the last, and returns its Message-ID."""
    hours = count()

    def post(name, text, subject=f"Re: {SUBJECT}", parent="<0@people.example>", day="2024-05-02", domain="people"):
        hour = next(hours)
        headers = {"Message_ID": f"<{hour}@people.example>"} | ({"In_Reply_To": parent} if hour and parent else {})
        sender = f"{name} <{name.split()[0].lower()}@{domain}.example>"
        load(human(f"{day}T{hour:02}:00", subject, text, sender=sender, **headers))
        return headers["Message_ID"]

    return post


def ballots():
    return command("report", "lantern", *MAY, "--json").json["votes"]


def cast(ballot, key="votes"):
    return [(one["voter"], one["vote"]) for one in ballot[key]]


def test_a_report_leads_with_the_result_and_counts_only_what_stood(post, client):
    post("Gwen Abara", CALL, SUBJECT)
    post("Otto Brandt", "-1, the notice is missing")
    post("Otto Brandt", "Right. +1 (binding)", domain="work")
    post("Ann", "-1 (binding)")
    post("Ann", "I withdraw my -1.")
    post("Bo", "-1, it does not build")
    post("Bo", "Oh, that was my proxy.")
    post("Dirk", f"-1\n\n-----Ursprüngliche Nachricht-----\nVon: Gwen <gwen@people.example>\nAn: dev\n\n{CALL}")
    post("Mira", "The vote has failed.")
    post("Cy", "The vote has passed.\n\n+1: Gwen")
    post("Di", "-1", f"Re: {SUBJECT} breaks on Java 9")
    post("Ines", "+1", f"[DISCUSS] {SUBJECT}")
    post("Gwen Abara", "The vote passes, says gwen@people.example.\n\n+1: Otto", f"[RESULT] {SUBJECT}", parent=None)
    post("Lee", "-1, sorry")
    (ballot,) = ballots()
    assert cast(ballot) == [("Gwen Abara", "+1"), ("Otto Brandt", "+1"), ("Dirk", "-1")]
    assert [tuple(total.values()) for total in ballot["totals"].values()] == [(2, 2), (0, 0), (1, 0)]
    assert [cast(ballot, key) for key in ("unclear", "withdrawn", "late")] == [
        [("Bo", "unclear"), ("Cy", "unclear"), ("Di", "unclear")],
        [("Ann", "withdrawn")],
        [("Lee", "-1")],
    ]
    result = ballot["result"]
    assert result["outcome"] == "passed"
    assert f"- **[Passed]({result['url']})**: " in command("report", "lantern", *MAY).out
    shown = page(client, "/projects/lantern/report?since=2024-05-01&until=2024-05-31")
    assert text_of(shown.q) == "The vote passes, says gw...@people.example."
    assert text_of(page(client, shown.select_one("a.passed")["href"]).h1).startswith("[RESULT]")
    assert text_of(shown.select_one(".votes b")) == "Counted: 2 × +1 (2 marked binding), 1 × -1."
    assert text_of(shown.select_one(".votes.aside")).endswith("unclear Di withdrawn Ann late -1 Lee")


def test_votes_called_in_reply_to_a_discussion_are_kept_apart(post):
    post("Ines", "Shall we release?", "Lantern 1.0", day="2024-04-20")
    post("Otto", "+1", "Re: Lantern 1.0")
    first = post("Gwen", CALL, "[VOTE] Re: Lantern 1.0")
    post("Mira", "-1", "Re: [VOTE] Re: Lantern 1.0 - not yet", first)
    second = post("Gwen", "Please vote again.", "Re: [VOTE] Lantern 1.0 (take 2)", first)
    post("Lee", "+1", "AW: [VOTE] Lantern 1.0 (take 2)", second)
    post("Gwen", "A new one is out.", "[CANCEL][VOTE] Lantern 1.0", first)
    post("Gwen", "It passed.", "[RESULT] Apache Lantern 1.0 take 2", None, day="2024-06-03")
    assert [(one["result"]["outcome"], cast(one)) for one in ballots()] == [
        ("cancelled", [("Gwen", "+1"), ("Mira", "-1")]),
        ("passed", [("Lee", "+1")]),
    ]


def test_only_the_caller_is_believed_and_a_vote_belongs_to_the_period_of_its_call(post):
    post("Gwen", CALL, SUBJECT, day="2024-04-30")
    post("Otto", "+1")
    call = post("Gwen", "Please vote.", "VOTE: a new logo", None)
    post("Mira", "The vote has passed.", "[RESULT] a new logo", call)
    post("Otto", "+1", "Re: [VOTE] Move the site", "<missing@people.example>")
    assert [(one["has_call"], one["result"] and one["result"]["outcome"], cast(one)) for one in ballots()] == [
        (True, "unclear", []),
        (False, None, [("Otto", "+1")]),
    ]
