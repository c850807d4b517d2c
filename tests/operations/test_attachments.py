"""The images and files that github-backup saved, from its folder to the page, and off it again."""

import json
import shutil
import tarfile

import feedparser
import pytest

from archive import limits
from archive.demo.github import Backup
from archive.models import Attachment, StoredOriginal
from archive.operations.export import mbox_entries
from archive.operations.rebuild import rebuild
from tests.helpers import command, found_in, load, page
from tests.support import emptied

pytestmark = pytest.mark.django_db
REPO = "wickworks/lantern"
THREAD = f"/{REPO}/pull/7"
COMMENT = f"{THREAD}#issuecomment-5"
SHOT = "https://github.com/user-attachments/assets/0c1d2e3f"
LOG = "https://github.com/user-attachments/files/81/r%C3%A9sum%C3%A9.log"
PNG = b"\x89PNG\r\n\x1a\n\0soot on the glass\r\n"
FILES = [(SHOT, "0c1d2e3f.png", "image/png", PNG), (LOG, "r%C3%A9sum%C3%A9.log", "text/plain", b"flame out\n")]


def pull(**options):
    thread = Backup(REPO, 7, "Trim the wick", "mira", "2024-01-01", f"See [the log]({LOG}).", **options)
    return thread.comment("2024-01-02", "otto", f'<img width="90" alt="Soot" src="{SHOT}">', 5)


def quoting():
    return pull().comment("2024-01-03", "ines", f"> ![Soot]({SHOT})\n\nOh dear", 6)


@pytest.fixture
def backup(tmp_path):
    def write(thread=None, files=FILES):
        folder = tmp_path / "backup/repositories/lantern/pulls/attachments/7"
        folder.mkdir(parents=True, exist_ok=True)
        (folder.parent.parent / "7.json").write_bytes((thread or pull()).file())
        entries = [{"url": f"{SHOT}0", "success": False, "saved_as": None, "size_bytes": None}]
        for url, name, kind, content in files:
            (folder / name).write_bytes(content)
            entries += [
                {"url": url, "success": True, "saved_as": name, "content_type": kind, "size_bytes": len(content)}
            ]
        (folder / "manifest.json").write_text(json.dumps({"repository": "wickworks", "attachments": entries}))
        return tmp_path / "backup"

    return write


def image_in(client):
    return page(client, THREAD).select_one(".prose img")["src"]


def is_stored(content):
    return any(content in source.original().data for source in StoredOriginal.objects.all())


def tar_backwards(folder):
    with tarfile.open(path := folder.with_suffix(".tar"), "w") as archive:
        for file in sorted(folder.rglob("*.*"), key=str, reverse=True):
            archive.add(file, file.relative_to(folder))
    return path


@pytest.mark.parametrize(
    "packed",
    [
        lambda folder: folder,
        lambda folder: folder / "repositories/lantern/pulls/7.json",
        lambda folder: shutil.make_archive(folder, "zip", folder),
        tar_backwards,
    ],
    ids=["folder", "file", "zip", "tar"],
)
def test_an_image_is_shown_and_a_file_is_linked_from_our_own_host(client, backup, packed):
    given = packed(backup())
    summary = command("import_mail", "--json", given).json
    assert (summary["new"], summary["added"]["attachment"], summary["set_aside"]) == (3, 2, [])
    image = client.get(image_in(client))
    assert (image.content, image["Content-Type"], image["X-Content-Type-Options"]) == (PNG, "image/png", "nosniff")
    assert client.get(image_in(client), headers={"If-None-Match": image["ETag"]}).status_code == 304
    log = client.get(page(client, THREAD).find("a", string="the log")["href"])
    assert log.content == b"flame out\n"
    assert log["Content-Disposition"] == "attachment; filename*=utf-8''r%C3%A9sum%C3%A9.log"
    assert command("import_mail", "--json", given).json["duplicate"] == 3


@pytest.mark.sqlite_is_enough
def test_a_file_that_comes_later_reaches_the_cached_page_and_the_feed(client, backup):
    command("import_mail", backup(files=[]))
    assert page(client, THREAD).select_one(".image").parent["href"] == SHOT
    command("import_mail", backup())
    entries = feedparser.parse(client.get(f"{THREAD}/feed.atom").content).entries
    assert any(f"http://testserver{image_in(client)}" in entry.summary for entry in entries)


@pytest.mark.sqlite_is_enough
@pytest.mark.parametrize("kind", ["image/svg+xml", "text/html", "image/png\r\nSet-Cookie: a=b"])
def test_what_could_run_script_is_only_a_download(client, backup, kind):
    command("import_mail", backup(files=[(SHOT, "a.svg", kind, b"<svg><script>alert(1)</script></svg>")]))
    reply = client.get(page(client, THREAD).select_one(".image").parent["href"])
    assert (reply["Content-Type"], reply["Content-Disposition"][:11]) == ("application/octet-stream", "attachment;")
    assert "sandbox" in reply["Content-Security-Policy"]


@pytest.mark.sqlite_is_enough
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_text_with_an_address_needs_a_login(client, admin_client, backup, encoding):
    content = "From gwen@people.example".encode(encoding)
    command("import_mail", backup(files=[(LOG, "a.log", "text/plain", content)]))
    address = Attachment.objects.get().get_absolute_url()
    assert (client.get(address).status_code, admin_client.get(address).content) == (401, content)


def test_files_are_held_withdrawn_and_erased_with_their_repository(client, backup):
    assert command("import_mail", "--public", backup(pull(private=True))).code == 1
    assert Attachment.objects.count() == 0
    command("publish", "--private", REPO)
    address = Attachment.objects.get(url=SHOT).get_absolute_url()
    assert client.get(address).status_code == 401
    command("withdraw", REPO)
    assert (client.get(address).status_code, Attachment.objects.count(), is_stored(PNG)) == (404, 0, True)
    command("withdraw", REPO, "--purge", "--no-input")
    assert not is_stored(PNG)


def test_a_file_is_hidden_with_its_own_comment_and_not_with_one_that_quotes_it(client, backup):
    command("import_mail", backup(quoting()))
    address = image_in(client)
    command("redact", COMMENT)
    assert (client.get(address).status_code, page(client, THREAD).select(".prose img")) == (404, [])
    assert not any(PNG in original.data for original in found_in(b"".join(mbox_entries())))
    command("redact", COMMENT, "--undo")
    command("redact", f"{THREAD}#issuecomment-6", "--purge", "--no-input")
    assert client.get(address).content == PNG


@pytest.mark.parametrize("target", [COMMENT, THREAD])
@pytest.mark.parametrize("first", [FILES, []], ids=["saved before", "saved after"])
def test_a_purge_erases_a_file(backup, target, first):
    command("import_mail", backup(files=first))
    command("redact", target, "--purge", "--no-input")
    command("import_mail", backup())
    assert (is_stored(PNG), is_stored(b"flame out")) == (False, target == COMMENT)


@pytest.mark.sqlite_is_enough
def test_a_purged_file_does_not_come_back_through_a_quotation(backup):
    command("import_mail", backup(later := quoting()))
    command("redact", COMMENT, "--purge", "--no-input")
    del later.events[0]
    command("import_mail", backup(later))
    assert not is_stored(PNG)


@pytest.mark.sqlite_is_enough
def test_a_file_goes_when_its_comment_is_deleted_on_github(client, backup):
    command("import_mail", backup())
    address, later = image_in(client), pull().comment("2024-01-05", "ines", "Tidied", 6)
    del later.events[0]
    command("import_mail", backup(later))
    assert client.get(address).status_code == 404


def test_files_survive_a_rebuild_an_alias_a_backup_and_an_mbox(client, backup, tmp_path):
    command("import_mail", backup())
    address, exported = image_in(client), b"".join(mbox_entries())
    rebuild()
    command("alias", REPO, "wickworks/lamp")
    command("backup", tmp_path / "all")
    emptied()
    command("restore", tmp_path / "all")
    assert client.get(address, follow=True).content == PNG
    emptied()
    load(*found_in(exported))
    assert client.get(address).content == PNG


@pytest.mark.sqlite_is_enough
def test_of_two_files_with_one_name_only_the_later_is_on_disk(backup):
    command("import_mail", backup(files=[(SHOT, "a.txt", "text/plain", b"one"), (LOG, "a.txt", "text/plain", b"two")]))
    assert [attachment.url for attachment in Attachment.objects.all()] == [LOG]


def link_to_a_secret(image):
    (secret := image.parents[6] / "secret").write_bytes(PNG)
    image.unlink()
    image.symlink_to(secret)


def name_a_secret(image):
    image.rename(image.parent.parent / ".secret")
    manifest = image.with_name("manifest.json")
    manifest.write_text(manifest.read_text().replace(image.name, "../.secret"))


@pytest.mark.sqlite_is_enough
@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda image: image.unlink(), "it is not there"),
        (lambda image: image.write_bytes(b"cut"), "it has 3 bytes, and its manifest says 28"),
        (lambda image: image.write_bytes(bytes(limits.MIB + 1)), "limit of 1 MiB for an attachment"),
        (lambda image: image.with_name("manifest.json").write_text('{"attach'), "not a manifest"),
        (link_to_a_secret, "out of its folder"),
        (name_a_secret, "out of its folder"),
    ],
)
def test_a_bad_file_is_set_aside_and_its_thread_is_imported(backup, monkeypatch, damage, cause):
    monkeypatch.setattr(limits, "ATTACHMENT_BYTES", limits.MIB)
    damage(next((folder := backup()).rglob("*.png")))
    outcome = command("import_mail", "--json", folder)
    (problem,) = outcome.json["set_aside"]
    assert (cause in problem["reason"], "attachments/7/" in problem["input"]) == (True, True), problem
    assert (outcome.code, outcome.json["added"]["thread"], is_stored(PNG)) == (1, 1, False)


@pytest.mark.parametrize("packed", [lambda folder: folder, tar_backwards])
def test_a_name_whose_accents_were_taken_apart_is_found(backup, packed):
    folder = backup(files=[(LOG, "r\u00e9sum\u00e9.log", "text/plain", b"flame out")])
    (file,) = folder.rglob("*.log")
    file.rename(file.with_name("re\u0301sume\u0301.log"))
    assert (command("import_mail", packed(folder)).code, is_stored(b"flame out")) == (0, True)
