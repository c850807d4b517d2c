"""What `*@domain` allows, it allows only for as long as it says so."""

import gzip
import json

import pytest

from archive.models import SetAsideInput, SyncedList
from tests.helpers import DEV, command, hits, human

STAR, PRIVATE, BOARD = (f"{name}@lantern.apache.org" for name in ("*", "private", "board"))


def sync(pony, *arguments):
    pony.cookies.clear()
    return command("sync", "--base-url", pony.url, "--pause", "0", *arguments)


def post_to_each(pony, subject):
    for address in (DEV, PRIVATE, BOARD):
        pony.add("2024-05-01", human("2024-05-01", f"{subject} {address[:3]}", "Text", to=address), address)


@pytest.fixture
def wildcard(pony, settings):
    settings.ARCHIVE_PONYMAIL_COOKIE = pony.session
    post_to_each(pony, "Earlier")
    assert (sync(pony, STAR, "--allow-private").code, len(hits("Earlier"))) == (0, 3)
    post_to_each(pony, "Later")
    return SyncedList.objects.filter(address=STAR)


@pytest.mark.parametrize("change", [{"allow_private": False}, None])
def test_the_lists_that_it_found_lose_the_permission_with_it(pony, wildcard, change):
    wildcard.update(**change) if change else wildcard.delete()
    assert (sync(pony).code, pony.cookies, hits("Later")) == (0, {None}, ["Later dev"])
    assert (sync(pony, "--recheck", "--json").json, SetAsideInput.objects.count()) == ({"gone": []}, 0)
    assert sync(pony, PRIVATE).code == 1


def test_a_paused_wildcard_allows_nothing_to_a_list_that_is_named(pony, wildcard):
    wildcard.update(is_paused=True)
    assert (sync(pony, DEV, PRIVATE).code, pony.cookies, hits("Later")) == (1, {None}, ["Later dev"])


def test_a_list_that_was_allowed_by_name_stays_allowed(pony, wildcard):
    sync(pony, PRIVATE, "--allow-private")
    sync(pony, "--allow-private")
    wildcard.update(allow_private=False)
    post_to_each(pony, "Last")
    assert (sync(pony).code, sorted(hits("Last"))) == (0, ["Last dev", "Last pri"])


@pytest.mark.parametrize(
    ("before", "runs", "after"),
    [
        ({STAR: True, DEV: True, PRIVATE: True, BOARD: True}, [], {STAR}),
        ({STAR: False, DEV: True, PRIVATE: True}, [], set()),
        ({DEV: True, PRIVATE: True}, [STAR], set()),
        ({PRIVATE: True, STAR: True, DEV: True}, [], {STAR, PRIVATE}),
        ({STAR: True, DEV: True, PRIVATE: True}, [PRIVATE], {STAR, PRIVATE}),
        ({STAR: False, DEV: False, PRIVATE: True}, [], {PRIVATE}),
        ({DEV: True, PRIVATE: True}, [], {DEV, PRIVATE}),
    ],
)
def test_an_earlier_releases_backup_loses_only_the_copied_permissions(db, tmp_path, before, runs, after):
    rows = [
        ["archive.syncedlist", {"id": number, "address": address, "allow_private": allowed}]
        for number, (address, allowed) in enumerate(before.items(), 1)
    ] + [["archive.importrun", {"inputs": f"sync {address}"}] for address in runs]
    lines = [{"format": "gitbox-archive backup", "version": 2}, *rows, {"rows": len(rows)}]
    (path := tmp_path / "old.backup").write_bytes(gzip.compress("\n".join(map(json.dumps, lines)).encode()))
    command("restore", path)
    assert set(SyncedList.objects.filter(allow_private=True).values_list("address", flat=True)) == after


def test_only_what_needed_the_login_becomes_private(pony, settings):
    settings.ARCHIVE_PONYMAIL_COOKIE = pony.session
    for name in ("private", "talk"):
        address = f"{name}@lantern.apache.org"
        pony.add("2024-01-06", human("2024-01-06", name, "Text", to=address), address)
    outcome = command("sync", "*@lantern.apache.org", "--base-url", pony.url, "--pause", "0", "--allow-private")
    assert (outcome.code, "whole site needs a login" in outcome.err) == (0, True)
    states = {origin["name"].partition("@")[0]: origin["state"] for origin in command("origins", "--json").json}
    assert states == {"dev": "public", "talk": "public", "private": "private"}


def test_a_withdrawn_list_is_not_synced_until_it_is_published_again(pony):
    command("sync", "*@lantern.apache.org", "--base-url", pony.url, "--pause", "0")
    command("withdraw", "dev@lantern.apache.org", "--purge", "--no-input")
    pony.requests.clear()
    assert (command("sync", "--pause", "0").code, pony.downloads) == (0, [])
    command("publish", "dev@lantern.apache.org")
    assert command("sync", "--pause", "0", "--json").json["new"] == 4
