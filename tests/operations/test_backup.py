import gzip
import json
import sqlite3

import pytest
from django.contrib.auth.models import Group, Permission, User
from django.core.management import CommandError

from archive.demo import story
from archive.models import StoredOriginal
from tests.helpers import AS_RECORDED, ROOT, command, hits, mbox_of, records
from tests.release.test_releases import as_much_of
from tests.support import emptied
from tests.test_corpus import INPUTS

DATA = ROOT / "tests/data"


def test_a_restore_brings_back_the_records_the_accounts_and_search(demo, tmp_path):
    ines = User.objects.create_user("ines", password="a long password")
    ines.groups.create(name="Moderators").permissions.add(Permission.objects.get(codename="add_redaction"))
    ines.user_permissions.add(Permission.objects.get(codename="change_origin"))
    before = records()
    command("backup", tmp_path / "backup")
    with pytest.raises(CommandError, match="not empty"):
        command("restore", tmp_path / "backup")
    emptied()
    User.objects.all().delete()
    Group.objects.all().delete()
    command("restore", tmp_path / "backup")
    assert records() == before
    assert hits("thundering") == [408]
    assert User.objects.get().check_password("a long password")
    assert User.objects.get().get_all_permissions() == {"archive.add_redaction", "archive.change_origin"}


DAMAGE = {
    "cut short": lambda data: data[:-200],
    "a flipped bit": lambda data: data[:900] + bytes([data[900] ^ 1]) + data[901:],
    "its last line gone": lambda data: gzip.compress(gzip.decompress(data).rstrip().rpartition(b"\n")[0] + b"\n"),
    "another file": lambda data: b"From x",
    "other JSON": lambda data: gzip.compress(b"[1]\n"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_backup_is_refused_and_leaves_nothing(demo, tmp_path, damage):
    command("backup", file := tmp_path / "backup")
    file.write_bytes(DAMAGE[damage](file.read_bytes()))
    emptied()
    with pytest.raises(CommandError, match="damaged"):
        command("restore", file)
    assert not StoredOriginal.objects.exists()


@pytest.mark.sqlite_is_enough
def test_an_archive_moves_to_postgresql_and_back(install, new_postgres, tmp_path):
    first, postgres, last = (install(DATABASE_URL=url) for url in ("", new_postgres(), ""))
    first.run("import_mail", "--public", "--repo", "apache/lantern", *INPUTS, "-", input=mbox_of(*story.originals()))
    for source, target in ((first, postgres), (postgres, last)):
        source.run("backup", tmp_path / "backup")
        target.run("restore", tmp_path / "backup")
    assert first.run("export").out == postgres.run("export").out == last.run("export").out


@pytest.mark.sqlite_is_enough
def test_an_archive_stored_by_the_first_version_still_opens(install):
    """Never make these files again: they stand for what users have on disk."""
    stored, restored = install(DATABASE_URL="", **AS_RECORDED), install(**AS_RECORDED)
    stored.folder.mkdir()
    (stored.folder / "archive.sqlite3").write_bytes(gzip.decompress((DATA / "version-1.sqlite3.gz").read_bytes()))
    expected = list(map(json.loads, (DATA / "version-1.jsonl").read_text(encoding="utf-8").splitlines()))
    migrated = list(map(json.loads, stored.run("export").out.splitlines()))
    assert as_much_of(migrated, expected) == expected
    stored.run("rebuild")
    restored.run("restore", DATA / "version-1.backup")
    assert (rebuilt := stored.run("export").out) == restored.run("export").out
    # Only a rebuild works out the line that a review comment is about.
    assert [record | {"line": None} for record in map(json.loads, rebuilt.splitlines())] == [
        record | {"line": None} for record in migrated
    ]
    with sqlite3.connect(stored.folder / "archive.sqlite3") as database:
        database.execute("INSERT INTO django_migrations VALUES (999, 'archive', '9999_future', '2030-01-01')")
    assert "newer version" in stored.run("status", expect=1).err
