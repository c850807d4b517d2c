"""A purge says where its text still is, and says "Purged" only when it is gone."""

import base64
import sqlite3
from contextlib import closing

import psycopg
import pytest

from archive.demo.github import Notifications
from archive.demo.letters import digest
from archive.models import StoredOriginal
from archive.operations import uploads
from tests.helpers import PULL, REPO, command, found_in, human, load, mbox_of

SECRET = "password = 'quince and medlar'"
COMMENT = PULL.tell("2024-01-02", "tom", "commented", f"Oops\n{SECRET}", 6)
TARGET = f"/{REPO}/pull/7#issuecomment-6"
_SHORT_WAIT = "import archive.db.vacuum as v, archive.management.cli as cli; v.WAIT_SECONDS = 0.2; cli.main()"


def push(message, added):
    body = (
        "This is an automated email from the ASF dual-hosted git repository.\n\nines pushed a commit to branch main\n"
        f"in repository https://gitbox.apache.org/repos/asf/lantern.git\n\ncommit {digest(message)}\n"
        f"Author: Mira <mira@people.example>\n\n    {message}\n---\n\n"
        "diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n"
        f"@@ -1 +1,2 @@\n import everything_that_there_is\n+{added}"
    )
    return human("2024-01-03", "Pushed", body, "ines@apache.org", X_Git_Repo="lantern")


def purge(target):
    return command("redact", target, "--purge", "--no-input").out.splitlines()[1:]


def test_a_commits_line_is_found_in_a_hunk_and_its_context_is_not_looked_for(db):
    reviews = (("a.py", f"@@ -1 +1 @@\n+{line}", "No") for line in (SECRET, "import everything_that_there_is"))
    load(push("Configure", SECRET), *(PULL.review("2024-01-04", "otto", n, one) for n, one in enumerate(reviews, 20)))
    assert purge(digest("Configure")) == [f"Still quoted in /{REPO}/pull/7#discussion_r20"]


def test_every_other_place_is_named(db, tmp_path):
    attached = (
        "--b\n\nSee this\n--b\nContent-Disposition: attachment; filename=a\nContent-Transfer-Encoding: base64\n\n"
        f"{base64.b64encode(SECRET.encode()).decode()}\n--b--"
    )
    load(
        COMMENT,
        push(SECRET, "x"),
        push("In a diff", SECRET),
        type(PULL)(REPO, 9, f"Drop {SECRET}").tell("2024-01-01", "mira", "opened"),
        PULL.tell("2024-01-05", "mira", "commented", SECRET, 7),
        PULL.tell("2024-01-06", "mira", "edited", "Never mind", 7),
        human("2024-01-07", "Log", attached, Content_Type="multipart/mixed; boundary=b"),
    )
    load(*found_in(human("2024-01-01", "Mine", SECRET, List_Id="", to="robin@people.example"), "inbox"), public=False)
    load(*found_in(f"Notes\n{SECRET}".encode(), "notes"))
    token = uploads.keep([mbox_of(human("2024-01-09", "Waiting", SECRET))])
    places = purge(TARGET)
    expected = (
        *(f"commit/{digest(message)}" for message in (SECRET, "In a diff")),
        *("pull/9", "#issuecomment-7", "the original of /mail/", "inbox, which is held", "notes, which was set aside"),
        token,
    )
    assert [one for one in expected if not any(one in place for place in places)] == []


def test_a_token_is_found_in_another_sentence(db):
    token = "key_0123456789abcdef"
    load(
        PULL.tell("2024-01-02", "tom", "commented", f"Mine is {token}.", 6),
        human("2024-01-03", f"Revoke {token}", "Do"),
    )
    assert [place.partition("/mail/")[0] for place in purge(TARGET)] == ["Still quoted in "]


def test_a_held_copy_of_the_item_is_erased_too(db):
    held = Notifications(REPO, 7, "Trim").tell(
        "2024-01-02", "tom", SECRET, "/c6", "#issuecomment-6", List_Post="<mailto:team@people.example>"
    )
    load(COMMENT, held, public=False)
    assert (StoredOriginal.objects.held().count(), purge(TARGET)) == (1, [])
    assert not any(b"quince" in source.original().data for source in StoredOriginal.objects.all())


@pytest.mark.parametrize("call", [("redact", TARGET), ("withdraw", "standard input")], ids=lambda call: call[0])
def test_a_reader_of_the_old_rows_makes_a_purge_say_that_it_is_not_finished(install, call):
    archive = install()
    archive.program = (archive.program[0], "-c", _SHORT_WAIT)
    mail = (
        COMMENT if call[0] == "redact" else human("2024-01-01", "Mine", SECRET, List_Id="", to="robin@people.example")
    )
    archive.run("import_mail", "--public", "-", input=mail)
    url = archive.environment["DATABASE_URL"]
    with closing(
        psycopg.connect(url, autocommit=True) if url else sqlite3.connect(archive.folder / "archive.sqlite3")
    ) as reader:
        reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ" if url else "BEGIN")
        reader.execute("SELECT count(*) FROM archive_source").fetchall()
        refused = archive.run(*call, "--purge", "--no-input", expect=1)
        assert ("Purged" in refused.out, "not finished" in refused.err) == (False, True)
        assert "A purge is unfinished" in archive.run("status").out
        reader.rollback()
        assert archive.run(*call, "--purge", "--no-input").out.startswith("Purged")
        files = (file for file in archive.folder.rglob("*") if file.is_file())
        assert [file.name for file in files if b"medlar" in file.read_bytes()] == []
    assert "purge" not in archive.run("status").out.partition("Database")[2]


@pytest.mark.parametrize(
    ("reply", "is_named"),
    [
        ("> password quince and then it fails.", True),
        ("You said that here is how I log in to it: password quince. Change it.", True),
        ("Now I have a problem with the broker too.", False),
    ],
)
def test_a_part_of_a_line_is_found(db, reply, is_named):
    text = "I have a problem with the broker, and here is how I log in to it: password quince and then it fails."
    load(PULL.tell("2024-01-02", "tom", "commented", text, 6), human("2024-01-03", "A reply", reply))
    assert len(purge(TARGET)) == is_named
