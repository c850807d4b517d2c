"""Jira's JSON, and whether it may be shown."""

from itertools import permutations

import pytest

from archive.models import Origin, StoredOriginal
from archive.operations.rebuild import rebuild
from archive.originals import SetAside
from tests.helpers import command, load, records
from tests.jira.support import (
    COMMENTED,
    COMMENTS,
    CREATED,
    DESCRIPTION,
    RELAY,
    RESOLVED,
    TICKET,
    comment,
    events,
    exported,
    issue,
    texts,
    ticket,
    user,
)
from tests.support import emptied, stored_counts

pytestmark = pytest.mark.django_db

BOT = user("ASF GitHub Bot", "githubbot")
ALL = [("Mira Holm", DESCRIPTION), ("Ines Ortega", "Trim it by half."), ("Ines Ortega", "Trimmed.")]


def test_a_reply_a_list_and_one_issue_read_alike():
    forms = (issue(), [issue()], {"startAt": 0, "total": 1, "issues": [issue()]})
    assert len({tuple(piece.data for piece in exported(data)) for data in forms}) == 1
    assert exported({"startAt": 0, "issues": []}) == []
    load(*exported(issue(fixVersions=[{"name": "2.0"}, {"name": "2.1"}])))
    assert (texts(), ticket()["resolution"], ticket()["fix_versions"]) == (ALL, "Fixed", ["2.0", "2.1"])
    assert not any(b"secret@" in source.original().data for source in StoredOriginal.objects.all())


def test_an_issue_that_cannot_be_read_costs_no_other():
    problem, *pieces = exported([issue(description={"type": "doc"}), issue()])
    assert (type(problem), problem.name, len(pieces)) == (SetAside, "export.json, issue 1", 3)
    assert "version 2" in problem.reason


def test_half_a_surrogate_pair_costs_only_its_character():
    load(*exported([issue(comments=[], description="\ude00 \U0001f600 \\ud83d \ud83d")]))
    assert texts() == [("Mira Holm", "\ufffd \U0001f600 \\ud83d \ufffd")]


def test_it_folds_with_the_mail_in_any_order():
    results = []
    for order in permutations([exported(issue()), [CREATED, COMMENTED], [RESOLVED]]):
        emptied()
        for things in order:
            load(*things, index=False)
        results.append((records(), stored_counts()))
    rebuild()
    assert results == [(records(), stored_counts())] * 6
    assert (texts(), events()) == (ALL, [("opened", None), ("closed", None), ("changed", "Resolution: Fixed")])


def test_a_history_gives_who_closed_it_and_its_earlier_key():
    items = [{"field": "resolution", "toString": "Fixed"}, {"field": "Key", "fromString": "WICK-3"}]
    items.append({"field": "Comment", "fromString": "A password."})
    history = {"author": user("Ines Ortega"), "created": "2024-03-03T08:20:00.000+0000", "items": items}
    load(*(pieces := exported(issue() | {"changelog": {"histories": [history]}})))
    assert {(one["kind"], one["author"]) for one in records("event")[1:]} == {
        (kind, "Ines Ortega") for kind in ("closed", "changed", "transferred")
    }
    assert (len(records("event")), b"password" in pieces[0].data) == (4, False)


def test_a_comment_that_a_later_export_lacks_was_deleted():
    load(COMMENTED, *exported(issue(COMMENTS[1:])))
    assert [one["deleted"] for one in records("comment")] == [False, True, False]


def test_only_the_bots_own_account_speaks_for_github():
    forged = RELAY.replace("900", "901")
    relays = [
        comment(1, "2024-03-02T10:00", BOT, RELAY),
        comment(2, "2024-03-02T11:00", user("ASF GitHub Bot"), forged),
    ]
    log = {"worklogs": [comment(3, "2024-03-02T10:00", BOT, None, comment=RELAY)]}
    load(*exported(issue(relays, worklog=log)))
    assert texts() == [("mira", "Done."), ALL[0], ("ASF GitHub Bot", forged)]


@pytest.mark.parametrize("step", [1, -1])
def test_an_export_is_held_unless_its_projects_mail_is_public(step):
    relay = comment(1, "2024-03-02T10:00", BOT, RELAY)
    for things in ([CREATED], [*exported(issue()), *exported(issue([relay], "WICK-1"))])[::step]:
        load(*things, public=False)
    assert (texts(), [origin.name for origin in Origin.objects.holding()]) == (ALL, ["jira/wick"])
    command("publish", "WICK")
    assert len(records("thread")) == 3


def test_the_projects_mail_publishes_neither_another_jira_nor_mail_to_one_reader():
    private = TICKET.commented("2024-03-05T09:00", "Ines Ortega", "An exploit.", 9).replace(
        TICKET.to.encode(), b"a@b.c"
    )
    load(CREATED, public=False)
    load(private.replace(b"List-Id", b"X-Id"), *exported(issue(site="https://jira.example")), public=False)
    assert texts() == ALL[:1]


def test_what_is_restricted_stays_held_whatever_the_word():
    hidden = [
        comment(8, "2024-03-02T10:00", user("Ines Ortega"), "Secret.", visibility={"type": "role", "value": "PMC"}),
        comment(9, "2024-03-02T11:00", user("Ines Ortega"), "Internal.", jsdPublic=False),
    ]
    load(CREATED, *exported([issue([*COMMENTS, *hidden]), issue(key="LANTERN-8", security={"name": "PMC"})]))
    command("publish", "LANTERN")
    assert (texts(), len(records("thread"))) == (ALL, 1)
    assert [origin.name for origin in Origin.objects.holding()] == ["jira/lantern/restricted"]


@pytest.mark.parametrize("change", [{"assignee": user("Otto Brandt")}, {"fixVersions": [{"name": "2.1"}]}])
def test_a_changed_field_is_an_update_and_a_later_time_alone_is_not(change):
    load(*exported(issue()))
    touched = load(*exported(issue(updated="2024-04-01T00:00:00.000+0000")))
    changed = load(*exported(issue(updated="2024-05-01T00:00:00.000+0000", **change)))
    assert [(one.new, one.duplicate, one.updated) for one in (touched, changed)] == [(0, 1, 0), (1, 0, 1)]


def test_an_assignee_goes_with_an_export_that_has_none_and_not_with_one_that_omits_the_field():
    load(*exported(issue(assignee=user("Otto Brandt"))))
    load(*exported(issue(updated="2024-04-01T00:00:00.000+0000")))
    assert ticket()["assignee"] == "Otto Brandt"
    load(*exported(issue(updated="2024-05-01T00:00:00.000+0000", assignee=None)))
    assert ticket()["assignee"] is None
