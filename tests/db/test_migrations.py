"""A migration that is killed at any statement is finished by the next command."""

import pkgutil
import signal
import sqlite3
from importlib import import_module

import pytest

from archive import migrations
from tests.helpers import AS_RECORDED, PULL
from tests.operations.test_origins import ADVISORY, letter
from tests.release.record import RECORDINGS
from tests.release.test_releases import unpacked

# Runs `status`, and kills itself just before the statement that has these words.
KILLED_AT = """
import os, sys
from django.db.backends.utils import CursorWrapper
from archive.management.cli import main

words, execute = sys.argv.pop().split("..."), CursorWrapper.execute
def watched(self, sql, params=None):
    if all(word in f"{sql} {params}" for word in words):
        os.kill(os.getpid(), 9)
    return execute(self, sql, params)
CursorWrapper.execute = watched
sys.argv[1:] = [sys.argv.pop()]
main()
"""
# No migration reads tickets out of mail, so a rebuild can be compared with one only if it does not either.
WITHOUT_TICKETS = """
from archive.management.cli import main
from archive.parsers.jira import mail

mail.of_relay = lambda mail, thread: []
main()
"""
# The names that Django gives to constraints depend on a table's history, so they are left out.
DESCRIBE = """
from django.db import connection
cursor, tables = connection.cursor(), connection.introspection
for table in tables.table_names():
    columns = sorted(tables.get_table_description(cursor, table))
    print(table, [column.name for column in columns], [(column.type_code, column.null_ok) for column in columns])
    constraints = tables.get_constraints(cursor, table).values()
    print(sorted(str([one[key] for key in ("columns", "index", "unique", "check")]) for one in constraints))
cursor.execute("SELECT app, name FROM django_migrations UNION SELECT codename, name FROM auth_permission ORDER BY 1, 2")
print(cursor.fetchall())
"""
RECORD = 'INSERT INTO "django_migrations"'


def through(program, archive):
    return type(archive)(archive.environment, (archive.program[0], "-c", program))


def kill(archive, words, command="status"):
    through(KILLED_AT, archive).run(command, words, expect=-signal.SIGKILL)


def test_creating_the_tables_survives_kills_all_along_the_way(install):
    archive = install(migrated=False)
    for words in ('CREATE INDEX "comment_in_thread"', RECORD, 'INTO "auth_permission"'):
        kill(archive, words)
    kill(archive, RECORD, "migrate")
    archive.run("import_mail", "-", input=PULL.tell("2024-01-01", "mira", "opened", "Hello"))
    archive.run("migrate", "--check")
    ask = "from django.contrib.auth.models import Permission; Permission.objects.get(codename='add_alias')"
    archive.run("shell", "--command", ask)


def test_a_new_archive_has_the_tables_that_the_migrations_give(install):
    new, migrated = install(), install(migrated=False)
    migrated.run("migrate", "archive")
    migrated.run("migrate")
    described = [archive.run("shell", "--verbosity=0", "--command", DESCRIBE).out for archive in (new, migrated)]
    assert described[0].splitlines() == described[1].splitlines()
    assert "archive_alias ['id', 'new', 'old', 'through']" in described[0]


@pytest.mark.sqlite_is_enough
def test_an_upgrade_survives_kills_and_is_applied_once(install):
    killed, unbroken = (
        unpacked(install(DATABASE_URL="", **AS_RECORDED), RECORDINGS / "e278189", "tantivy") for _ in range(2)
    )
    for words in ('CREATE INDEX "sighting_by_thread"', f"{RECORD}...0002", f"{RECORD}...0003"):
        kill(killed, words)
    # Only a rebuild can tell every kind of source that an item came from.
    tables = []
    counts = """
        SELECT id, count FROM archive_tally WHERE label NOT IN ('mail', 'page')
        UNION SELECT id, count FROM archive_mailinglist UNION SELECT id, count FROM archive_listentry ORDER BY id
    """
    for archive in (killed, unbroken):
        archive.run("status")
        with sqlite3.connect(archive.folder / "archive.sqlite3") as database:
            tables.append(database.execute(counts).fetchall())
    assert tables[0] == tables[1]
    through(WITHOUT_TICKETS, unbroken).run("rebuild", expect=1)
    with sqlite3.connect(unbroken.folder / "archive.sqlite3") as database:
        assert database.execute(counts).fetchall() == tables[0]


@pytest.mark.sqlite_is_enough
@pytest.mark.parametrize(("app", "last"), [("contenttypes", "0001"), ("admin", "0002"), ("sessions", "0001")])
def test_tables_that_an_earlier_version_left_without_their_record_are_adopted(install, app, last):
    archive = install(migrated=False)
    forget = (
        "from django.core.management import call_command; from django.db.migrations.recorder import MigrationRecorder; "
        f"call_command('migrate', {app!r}, {last!r}); MigrationRecorder.Migration.objects.latest('id').delete()"
    )
    archive.run("shell", "--command", forget)
    archive.run("import_mail", "-", input=PULL.tell("2024-01-01", "mira", "opened", "Hello"))
    archive.run("migrate", "--check")


@pytest.mark.sqlite_is_enough
def test_so_are_the_tables_of_the_archive_itself(install):
    archive = unpacked(install(DATABASE_URL="", **AS_RECORDED), RECORDINGS / "e278189", "tantivy")
    with sqlite3.connect(archive.folder / "archive.sqlite3") as database:
        database.execute("DELETE FROM django_migrations WHERE app = 'archive'")
    assert archive.run("export").out
    archive.run("migrate", "--check")


def test_every_migration_can_run_inside_a_transaction():
    names = [module.name for module in pkgutil.iter_modules(migrations.__path__)]
    assert all(import_module(f"archive.migrations.{name}").Migration.atomic for name in names)


@pytest.mark.parametrize(
    ("mail", "require_login", "state"),
    [
        pytest.param(letter(List_Id="<talk.lantern.example>"), "0", "public", marks=pytest.mark.sqlite_is_enough),
        pytest.param(letter(List_Id="<talk.lantern.example>"), "1", "private", marks=pytest.mark.sqlite_is_enough),
        (letter(to="Board@Apache.Org"), "0", "private"),
        pytest.param(ADVISORY, "0", "private", marks=pytest.mark.sqlite_is_enough),
    ],
    ids=["no evidence", "behind a login", "a private list", "an advisory"],
)
def test_what_an_archive_without_origins_showed_stays_shown(install, mail, require_login, state):
    archive = install(ARCHIVE_REQUIRE_LOGIN=require_login)
    archive.run("import_mail", "--allow-private", "-", input=mail)
    before = archive.run("export").out
    archive.run("migrate", "archive", "0010")
    upgraded = archive.run("export")
    assert (upgraded.out, "This archive is private now" in upgraded.err) == (before, state == "private")
    status = archive.run("status", "--json").json
    listed = status["private" if state == "private" else "to_review"]
    assert (before.count("\n"), [origin["state"] for origin in listed], status["held"]) == (1, [state], [])
