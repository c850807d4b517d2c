"""Backups of GitHub, from the files on disk to the records."""

import json
import shutil

import pytest

from archive import limits
from archive.demo.github import Backup
from archive.models import StoredOriginal
from archive.operations.export import mbox_entries
from archive.originals import SetAside
from tests.helpers import HUNK, REPO, command, found_in, human, load, records
from tests.support import emptied

pytestmark = [pytest.mark.django_db, pytest.mark.sqlite_is_enough]
SHA, MERGE = "ab" * 20, "cd" * 20


def pull(**changes):
    backup = Backup(REPO, 7, "Trim the wick", "mira", "2024-01-01", "It smokes.", **changes)
    backup.commit("2023-12-31", "Mira Stone", SHA, "Trim it\n\nBy half.")
    backup.comment("2024-01-02", "otto", "Why?\r\nReally.", 5)
    backup.on_code("2024-01-03", "otto", 20, ("wick.py", HUNK, "Too short"), original_line=2, line=9)
    backup.on_code("2024-01-04", "mira", 21, ("wick.py", HUNK, "Fixed"), original_line=2, in_reply_to_id=20)
    backup.event("2024-01-04T01:00", "otto", "labeled", label={"name": "bug"})
    return backup.review("2024-01-05", "otto", "APPROVED", "Good now", 30).merge("2024-01-06", "ines", MERGE)


def issue():
    return Backup(REPO, 6, "Smoke", "otto", "2023-12-01", "It does.", is_issue=True)


def written(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def fields(kind, *names):
    return [tuple(record[name] for name in names) for record in records(kind)]


def test_a_pull_request_gives_all_that_happened_to_it():
    load(*found_in(pull().file()))
    ended = "2024-01-06T00:00:00Z"
    assert fields("thread", "state", "merged", "closed", "updated", "labels") == [
        ("merged", ended, ended, ended, ["bug"])
    ]
    assert fields("comment", "kind", "anchor", "body", "line", "reply_to") == [
        ("description", None, "It smokes.", None, None),
        ("comment", "issuecomment-5", "Why?\nReally.", None, None),
        ("review_comment", "discussion_r20", "Too short", 2, None),
        ("review_comment", "discussion_r21", "Fixed", 2, f"{REPO}#7/discussion_r20"),
        ("review", "pullrequestreview-30", "Good now", None, None),
    ]
    assert fields("event", "kind", "author", "detail") == [
        ("opened", "mira", None),
        ("labeled", "otto", "bug"),
        ("approved", "otto", None),
        ("merged", "ines", MERGE),
    ]
    assert fields("commit", "sha", "subject", "threads", "proposed_in") == [
        (SHA, "Trim it", [], [7]),
        (MERGE, None, [7], []),
    ]
    assert b"people.example" not in b"".join(source.original().data for source in StoredOriginal.objects.all())


def test_the_other_tool_gives_the_same_threads_and_comments():
    load(*found_in(pull().file()))
    expected, whole = [records("thread"), records("comment")], pull().as_json()
    events = {kind: [one for one in whole["events"] if one["event"] == kind] for kind in ("commented", "reviewed")}
    other = whole["pull"] | {
        "comment_data": whole["comments"],
        "comment_regular_data": events["commented"],
        "review_data": [{name: value for name, value in one.items() if name != "event"} for one in events["reviewed"]],
        "commit_data": [{"sha": SHA, "commit": {"message": "Trim it"}}],
    }
    emptied()
    load(*found_in(json.dumps(other, sort_keys=True).encode()))
    assert [records("thread"), records("comment")] == expected
    assert fields("event", "kind", "author") == [("opened", "mira"), ("approved", "otto"), ("merged", "ines")]


def test_a_discussion_has_its_replies():
    url = f"https://github.com/{REPO}/discussions/9"
    posts = [
        {"url": url + anchor, "author": {"login": "mira"}, "body": body, "createdAt": f"2024-01-0{day}T00:00:00Z"}
        for day, (anchor, body) in enumerate(
            (("", "Oil?"), ("#discussioncomment-1", "Yes"), ("#discussioncomment-2", "Ta")), 1
        )
    ]
    file = posts[0] | {"title": "Fuel", "comment_data": [posts[1] | {"reply_data": posts[2:]}]}
    load(*found_in(json.dumps(file).encode()))
    assert fields("thread", "kind", "title", "state") == [("discussion", "Fuel", "open")]
    assert fields("comment", "body") == [("Oil?",), ("Yes",), ("Ta",)]


def test_a_review_that_was_not_sent_is_left_out():
    backup = issue().review("2024-01-01", "otto", "PENDING", "Draft", 1)
    backup.is_issue = False
    load(*found_in(backup.on_code("2024-01-01", "otto", 2, ("a", HUNK, "Draft")).file()))
    assert fields("comment", "body") == [("It does.",)]


@pytest.mark.parametrize("packed", [None, "zip", "gztar"])
@pytest.mark.parametrize("place", ["repositories/lantern/", "lantern/"])
def test_what_holds_nothing_for_us_is_passed_over_and_not_stored(tmp_path, packed, place):
    hook = b'[{"url": "https://api.github.com/repos/a/b/hooks/1", "config": {"secret": "hunter2"}}]'
    others = {
        "hooks/hooks.json": hook,
        "labels/labels.json": b"[]",
        "state.json": b'{"version": 2, "last_backup": "2024-01-01"}',
        "issues/last_update": b"2024-01-01",
        "issues/attachments/6/notes.txt": b"hunter2",
        "pulls/8.json.temp": b'{"html_u',
        "repository/tests/sample.eml": human("2024-01-01", "Not ours", "hunter2"),
        "wiki/Home.md": b"hunter2",
    }
    files = {
        place + name: data
        for name, data in ({"pulls/7.json": pull().file(), "issues/6.json": issue().file()} | others).items()
    }
    folder = written(tmp_path / "backup", files | {"beside.eml": human("2024-01-01", "Ours", "Text")})
    outcome = command(
        "import_mail", "--json", shutil.make_archive(tmp_path / "b", packed, folder) if packed else folder
    )
    assert (outcome.code, outcome.json["read"], outcome.json["new"]) == (0, 3, 3)
    assert b"hunter2" not in b"".join(source.original().data for source in StoredOriginal.objects.all())


def test_tomorrows_backup_stores_only_what_changed():
    load(*found_in(pull().file()))
    before, tomorrow = StoredOriginal.objects.count(), pull()
    tomorrow.review_comments[0] |= {"line": 40, "position": 3, "reactions": {"+1": 2}}
    summary = load(*found_in(tomorrow.event("2024-01-06", "gwen", "subscribed").file()))
    assert (summary.read, summary.new, summary.duplicate, StoredOriginal.objects.count()) == (1, 0, 1, before)
    summary = load(*found_in(tomorrow.comment("2024-02-01", "gwen", "Thanks", 6).file()))
    assert (summary.read, summary.new, summary.duplicate, StoredOriginal.objects.count()) == (1, 1, 0, before + 2)
    assert summary.new_items == {"comment": 1}


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data[:900], "cut short"),
        (lambda data: data.replace(b'"Trim the wick"', b"7"), "got `int` - at `$.pull.title`"),
        (lambda data: data.replace(b"smokes", b"sm\xf8kes"), "Invalid UTF-8"),
        (lambda data: b"[%b]" % data, "not one thread"),
        (lambda data: data.replace(b'"number"', b'"x": %b, "number"' % (b"[" * 100_000)), "damaged"),
        (
            lambda data: data.replace(b'"number"', b'"x": [%b{}], "number"' % (b"{}," * limits.JSON_OBJECTS)),
            "the limit",
        ),
    ],
)
def test_bad_json_is_set_aside_with_its_cause(damage, cause):
    (found,) = found_in(damage(pull().file()), "7.json", chunk=1 << 20)
    assert isinstance(found, SetAside)
    assert (found.name, cause in found.reason) == ("7.json", True), found.reason


def test_an_exported_mbox_holds_the_backup_too():
    load(*found_in(pull().file()))
    before, exported = records(), b"".join(mbox_entries())
    emptied()
    load(*found_in(exported))
    assert records() == before
