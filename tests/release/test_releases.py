"""What each release stored still opens whole, and what programs used of it still works."""

import gzip
import json
import tarfile
from collections import Counter

import feedparser
import psycopg
import pytest

from tests.helpers import AS_RECORDED, PULL, wait_until
from tests.release import surface
from tests.release.record import PASSWORD, RECORDINGS

pytestmark = pytest.mark.sqlite_is_enough  # What was stored in PostgreSQL is opened in that run too.

# What a release derived wrongly. This comment had taken another author's words.
CORRECTED = {"e278189": ["apache/lantern#7/issuecomment-11"]}
# What no release derived: the ticket to which Jira relayed a pull request.
LEARNED = ["LANTERN-1", "LANTERN-1/linked-af914b97"]
LEARNED_COUNTS = Counter(repositories=1, threads=1, events=1)


@pytest.fixture(params=sorted(RECORDINGS.iterdir()), ids=lambda folder: folder.name)
def recording(request):
    return request.param


@pytest.fixture
def answers(recording):
    return json.loads(gzip.decompress((recording / "answers.json.gz").read_bytes()))


def unpacked(archive, recording, name):
    with tarfile.open(recording / f"{name}.tar.xz") as packed:
        packed.extractall(archive.folder, filter="data")
    return archive


def as_much_of(new, old):
    """`new` without the keys that were added since `old`."""
    if isinstance(new, dict) and isinstance(old, dict):
        return {key: as_much_of(value, old[key]) for key, value in new.items() if key in old}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return list(map(as_much_of, new, old))
    return new


def keys_of(value, path=""):
    """Every key in some JSON, with the keys above it."""
    if isinstance(value, dict):
        return {found for key, inner in value.items() for found in (f"{path}/{key}", *keys_of(inner, f"{path}/{key}"))}
    return {found for inner in value for found in keys_of(inner, path)} if isinstance(value, list) else set()


def check_records(archive, answers, but=(), learned=()):
    exported = [json.loads(line) for line in archive.run("export").out.splitlines()]
    assert [record["id"] for record in exported if record["id"] in LEARNED] == list(learned)
    records = as_much_of([record for record in exported if record["id"] not in LEARNED], answers["export"])
    assert [new["id"] for new, old in zip(records, answers["export"], strict=True) if new != old] == list(but)


def check_searches(archive, answers):
    for query, before in answers["searches"].items():
        now = archive.run("search", "--json", query).json
        assert {result["url"] for result in now["results"]} >= {result["url"] for result in before["results"]}, query
        assert keys_of(now) >= keys_of(before)


@pytest.mark.parametrize("stored", ["whoosh", "tantivy", "postgresql"])
def test_its_data_opens_whole_and_takes_new_mail(request, install, recording, answers, stored):
    url = request.getfixturevalue("new_postgres")() if stored == "postgresql" else ""
    if url:
        dump = gzip.decompress((recording / "postgresql.sql.gz").read_bytes()).decode()
        with psycopg.connect(url) as connection:
            connection.execute("\n".join(line for line in dump.split("\n") if "restrict " not in line[:12]))
    archive = unpacked(install(DATABASE_URL=url, **AS_RECORDED), recording, stored)
    check_records(archive, answers)
    check_searches(archive, answers)
    assert archive.run("status", "--json").json["counts"] == answers["status"]["counts"]
    archive.run("worker", "--once")
    failed = "from django_tasks_db.models import DBTaskResult as Job; print(Job.objects.failed().count())"
    assert archive.run("shell", "--verbosity", "0", "--command", failed).out == "0\n"
    archive.run("rebuild", expect=1)  # One input is set aside.
    check_records(archive, answers, but=CORRECTED.get(recording.name, ()), learned=LEARNED)
    archive.run("import_mail", "-", input=PULL.tell("2024-05-01", "mira", "commented", "Quinquennial", 987))
    assert archive.run("search", "--json", "quinquennial").json["total"] == 1
    archive.run("redact", "/apache/lantern/issues/408#issuecomment-7001", "--undo")
    assert archive.run("search", "--json", "thundering").json["total"] == 1


def test_its_backup_restores_whole(install, recording, answers):
    archive = install(**AS_RECORDED)
    archive.run("restore", recording / "archive.backup")
    check_records(archive, answers, but=CORRECTED.get(recording.name, ()), learned=LEARNED)
    assert archive.run("status", "--json").json["counts"] == Counter(answers["status"]["counts"]) + LEARNED_COUNTS
    login = f"from django.contrib.auth import authenticate; assert authenticate(username='ines', password={PASSWORD!r})"
    archive.run("shell", "--command", login)


def test_its_addresses_feed_guids_and_json_keys_still_answer(install, recording, answers):
    with unpacked(install(DATABASE_URL=""), recording, "whoosh").served() as site:
        wait_until(lambda: site.get("/healthz").json()["status"] == "ok")  # An older index is built anew.
        for address, before in answers["addresses"].items():
            reply = site.get(address, follow_redirects=True)
            if address.endswith(".eml") and "replaced on GitHub" in site.get(address.removesuffix(".eml")).text:
                continue
            assert (reply.status_code, reply.headers["Content-Type"].partition(";")[0]) == (200, before["type"]), (
                address
            )
            if "json" in before:
                assert keys_of(reply.json()) >= keys_of(before["json"]), address
            if "guids" in before:
                assert {entry.id for entry in feedparser.parse(reply.content).entries} >= set(before["guids"]), address


def test_its_commands_keep_their_flags_and_json_keys(install, recording, answers):
    flags = surface.flags()
    assert {name: sorted(set(old) - set(flags[name])) for name, old in answers["flags"].items()} == {
        name: [] for name in answers["flags"]
    }
    archive = unpacked(install(DATABASE_URL=""), recording, "whoosh")
    assert keys_of(archive.run("status", "--json").json) >= keys_of(answers["status"])
    summary = archive.run("import_mail", "--json", "--dry-run", "-", input=b"%PDF-", expect=1).json
    assert as_much_of(summary, answers["import"]) == answers["import"]


def test_its_settings_are_still_read(answers):
    assert set(surface.settings()) >= set(answers["settings"])
