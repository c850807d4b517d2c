"""The commands as real processes: killed, interrupted, starved of disk, and run at the same time."""

import os
import pty
import random
import resource
import signal
import subprocess
import time

import psycopg
import pytest

from archive.demo import story
from archive.demo.letters import GitBox
from archive.operations.importer import BATCH_SIZE
from tests.helpers import PULL, REPO, human, mbox_of, wait_until

MAILS = BATCH_SIZE + 400


def many(count, start=1):
    """Threads of ten mails each, whose last mail changes their state."""
    threads = ((n, GitBox(REPO, n // 10 + 1, f"Change {n // 10}")) for n in range(start, start + count))
    verbs = {0: "opened", 9: "merged"}
    return [
        pull.tell(
            f"2024-01-01T{n % 10:02}:00",
            f"user{n % 7}",
            verbs.get(n % 10, "commented"),
            f"word{n % 50} text",
            n * (n % 10 not in verbs),
        )
        for n, pull in threads
    ]


def state_of(archive):
    return archive.run("export").out, archive.run("search", "--json", "word3 is:merged sort:newest").out


@pytest.fixture
def mailbox(tmp_path):
    """Large enough for a second batch, and so for the helper processes."""
    (tmp_path / "list.mbox").write_bytes(mbox_of(*many(MAILS)))
    return tmp_path / "list.mbox"


@pytest.mark.sqlite_is_enough
@pytest.mark.parametrize("engine", ["whoosh", "tantivy"])
def test_a_command_killed_at_a_random_moment_and_run_again_loses_nothing(install, mailbox, engine):
    unbroken, broken = (install(migrated=False, ARCHIVE_SEARCH=engine) for _ in range(2))
    started = time.monotonic()
    unbroken.run("import_mail", mailbox)
    whole, moments, expected = time.monotonic() - started, random.Random(engine), state_of(unbroken)
    for arguments, longest in (
        (["import_mail", mailbox], whole),
        (["rebuild"], whole / 2),
        (["reindex"], whole / 4),
    ):
        with broken.start(*arguments) as process:
            time.sleep(moments.uniform(0.3, 1) * longest)
            process.kill()
        broken.run(*arguments)
    assert state_of(broken) == expected
    assert len(list((broken.folder / "index").iterdir())) == 1


@pytest.mark.sqlite_is_enough
def test_ctrl_c_stops_cleanly(install):
    def as_in_a_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # A shell's background jobs ignore it.

    archive = install()
    with archive.start("import_mail", "-", stdin=subprocess.PIPE, preexec_fn=as_in_a_terminal) as process:
        process.stdin.write(mbox_of(*many(500)))  # More than a pipe holds, so the import is under way.
        process.send_signal(signal.SIGINT)
        _, err = process.communicate()
    assert (process.returncode, err.strip()) == (
        130,
        b"Stopped. Nothing is lost: run the same command again to go on.",
    )


@pytest.mark.sqlite_is_enough
def test_a_full_disk_gives_one_message_and_a_resumable_state(install, mailbox):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000, 2_000_000))

    archive = install(DATABASE_URL="")
    failure = archive.run("import_mail", mailbox, expect=1, preexec_fn=small_disk).err
    assert failure.count("\n") == 1
    assert "run the same command again" in failure
    archive.run("import_mail", mailbox)
    assert archive.run("status", "--json").json["counts"]["originals"] == MAILS


@pytest.mark.sqlite_is_enough
def test_a_first_import_stores_its_mail_even_if_no_index_can_be_made(install):
    archive = install(DATABASE_URL="")
    archive.folder.mkdir(exist_ok=True)
    (archive.folder / "index").touch()
    assert "Not a directory" in archive.run("import_mail", "-", input=mbox_of(*many(3)), expect=1).err
    assert archive.run("status", "--json").json["counts"]["originals"] == 3


@pytest.mark.sqlite_is_enough
def test_a_lost_database_connection_gives_one_message_and_a_resumable_state(install, new_postgres):
    archive, mails = install(DATABASE_URL=(url := new_postgres())), mbox_of(*many(500))
    with (
        archive.start("import_mail", "-", stdin=subprocess.PIPE) as process,
        psycopg.connect(url) as connection,
    ):
        process.stdin.write(mails)
        connection.execute(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = "
            "current_database() AND pid <> pg_backend_pid()"
        )
        _, err = process.communicate()
    assert (process.returncode, err.count(b"\n")) == (1, 1)
    assert b"The database failed" in err
    assert archive.run("import_mail", "--json", "-", input=mails).json["new"] == 500


@pytest.mark.sqlite_is_enough
def test_imports_deliveries_a_reindex_and_a_backup_run_at_once_while_the_site_answers(install, tmp_path):
    mails, letters = many(1500), [human("2024-02-01", f"Delivery {n}", "word3") for n in range(3)]
    inputs = [mbox_of(*mails[:1000]), mbox_of(*mails[:400:-1]), *letters]
    files = [tmp_path / f"input{n}" for n in range(len(inputs))]
    for file, data in zip(files, inputs, strict=True):
        file.write_bytes(data)
    shared, alone, restored = install(migrated=False), install(), install()
    running = [shared.start("import_mail", "-", stdin=file.open("rb")) for file in files]
    with shared.served() as site:
        running += [
            shared.start("reindex", "--engine", "tantivy"),
            shared.start("backup", tmp_path / "backup"),
        ]
        while any(process.poll() is None for process in running):
            assert {site.get(path).status_code for path in ("/", "/search?q=word3", "/healthz")} == {200}
            time.sleep(0.3)
        assert [process.communicate()[1] for process in running] == [b""] * len(running)
        assert site.get("/api/search?q=delivery").json()["total"] == 3
    alone.run("import_mail", *files)
    assert state_of(shared) == state_of(alone)
    restored.run("restore", tmp_path / "backup")
    restored.run("import_mail", *files)
    assert restored.run("export").out == alone.run("export").out


@pytest.mark.sqlite_is_enough
def test_the_demo_is_served_and_stays_out_of_the_users_archive(install):
    archive = install()
    with archive.served("--demo") as site:
        assert "Add jitter" in site.get("/apache/lantern/pull/412").text
        assert site.get("/static/archive/site.css").headers["content-type"].startswith("text/css")
        assert "in use" in archive.run("serve", "--bind", f"127.0.0.1:{site.base_url.port}", expect=1).err
    assert archive.run("export").out == ""


@pytest.mark.sqlite_is_enough
def test_a_terminal_gets_a_progress_bar_and_no_mail_text_can_drive_it(install, tmp_path):
    hostile = GitBox(REPO, 9, "Evil \x1b]0;owned\x07 \u202etitle").tell(
        "2024-01-01", "eve", "opened", "evil \x1b[2J body"
    )
    (file := tmp_path / "mail\x1b[2J").write_bytes(mbox_of(hostile, *story.originals()))
    archive, (ours, theirs) = install(TERM="xterm"), pty.openpty()
    with archive.start("import_mail", file, stderr=theirs) as process:
        os.close(theirs)
        screen = b""
        while b"Importing" not in screen:
            screen += os.read(ours, 65536)
        os.set_blocking(ours, False)
        wait_until(lambda: _drained(ours) and process.poll() is not None)
    os.close(ours)
    outputs = [
        archive.run("search", "evil").out,
        archive.run("export").out,
        archive.run("import_mail", f"{file}x", expect=1).err,
    ]
    assert "owned" in outputs[0]
    assert not any(character in output for output in outputs for character in "\x1b\x07\u202e")


def _drained(terminal):
    try:
        return not os.read(terminal, 65536)
    except OSError:
        return True


@pytest.mark.sqlite_is_enough
@pytest.mark.parametrize(
    "arguments",
    [
        ["nonsense"],
        ["import_mail"],
        ["import_mail", "--repo", "x", "-"],
        ["search", "created:2019-13"],
        ["reindex", "--engine", "x"],
    ],
)
def test_a_wrong_call_exits_with_2(install, arguments):
    assert install().run(*arguments, expect=2).err


@pytest.mark.sqlite_is_enough
def test_a_wrong_setting_is_named(install):
    assert "DATABASE_URL" in install(DATABASE_URL="mysql://me:hunter2@x/y").run("status", expect=2).err


@pytest.mark.sqlite_is_enough
def test_a_query_may_begin_with_a_minus(install):
    archive = install()
    archive.run("import_mail", "-", input=PULL.tell("2024-01-01", "mira", "opened", "Hello"))
    assert archive.run("search", "-is:bot", "hello", "--json").json["results"][0]["hits"][0]["author"] == "mira"


@pytest.mark.sqlite_is_enough
def test_with_an_https_address_the_deployment_check_is_clean(install):
    outcome = install(DATABASE_URL="", ARCHIVE_BASE_URL="https://archive.example.org").run(
        "check", "--deploy", "--fail-level", "WARNING"
    )
    assert "no issues" in outcome.out
