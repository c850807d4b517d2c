"""Running an archive from the browser: the admin's first page, and the worker behind it."""

import gzip
import threading

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django_tasks_db.models import DBTaskResult

from archive.jobs import tasks, worker
from archive.models import Alias, SetAsideInput, StoredOriginal, SyncedList
from archive.moderation import aliases
from tests.helpers import DEV, PULL, REPO, ROOT, command, hits, load, mbox_of, page, records, text_of, wait_until

pytestmark = pytest.mark.django_db(transaction=True)

COPIED_PAGE = (ROOT / "tests/corpus/github-text.txt").read_bytes()


def overview(client):
    return text_of(page(client, "/admin/").select_one(".overview"))


def work():
    worker.work(until_idle=True)


def upload(client, name, data, **fields):
    client.post("/admin/upload/", {"file": SimpleUploadedFile(name, data), **fields})
    work()


def test_an_empty_archive_leads_from_an_account_to_a_searchable_project(client, django_user_model, pony):
    assert "createsuperuser" in text_of(page(client, "/"))
    client.force_login(django_user_model.objects.create_superuser("ines"))
    assert page(client, "/").select("main a[href^='/admin/']")
    assert "No worker is running" in overview(client)
    assert "Expected a name" in client.post("/admin/add-project/", {"project": "a b", "server": pony.url}).text
    client.post("/admin/add-project/", {"project": "Lantern", "server": pony.url})
    assert "Sync the lists Waiting" in overview(client).replace("listsWaiting", "lists Waiting")
    work()
    assert "4 new, 0 duplicate" in overview(client)
    assert len(hits("project:lantern")) == 4


def test_the_worker_syncs_when_that_is_due_or_asked_for(admin_client, pony, settings):
    SyncedList.objects.create(address=DEV, base_url=pony.url)
    work()
    asked = len(pony.requests)
    work()
    assert len(pony.requests) == asked > 0
    for _ in range(2):
        admin_client.post("/admin/sync-now/")
    work()
    assert len(pony.requests) == asked + 1


def test_an_upload_is_imported_and_a_bad_one_says_why(admin_client, data_dir):
    upload(admin_client, "mail.gz", gzip.compress(mbox_of(PULL.tell("2024-01-01", "gwen", "opened", "Soot"))))
    assert hits("soot") == [7]
    upload(admin_client, "notes.txt", b"Just some text")
    assert "notes.txt: not mail" in overview(admin_client)
    assert not list((data_dir / "uploads").iterdir())


def test_a_page_is_completed_in_the_admin_and_stays_so(admin_client, tmp_path):
    (path := tmp_path / "page.txt").write_bytes(COPIED_PAGE)
    assert command("import_mail", path).code == 1
    link = page(admin_client, "/admin/archive/setasideinput/").find("a", string="Name its repository")["href"]
    admin_client.post(link, {"repository": REPO})
    assert (command("import_mail", path).code, SetAsideInput.objects.count()) == (0, 0)
    link = page(admin_client, "/admin/archive/filedpage/").find("a", string="Move to another repository")["href"]
    admin_client.post(link, {"repository": "apache/beacon"})
    assert ({row["repo"] for row in records("thread")}, StoredOriginal.objects.count()) == ({"apache/beacon"}, 1)


def test_repo_on_a_folder_does_not_take_another_projects_page(tmp_path):
    (folder := tmp_path / "pages").mkdir()
    (folder / "page.txt").write_bytes(COPIED_PAGE)
    command("import_mail", folder / "page.txt", "--repo", REPO)
    command("import_mail", folder, "--repo", "apache/beacon")
    assert {row["repo"] for row in records("thread")} == {REPO}


def test_a_mistyped_path_is_reported_and_not_remembered():
    assert command("import_mail", "no/such.mbox").code == 1
    assert not SetAsideInput.objects.exists()


def test_a_list_with_a_new_address_starts_afresh_and_a_deleted_one_leaves_nothing(admin_client, pony):
    pony.faults["2024-01"] = [(200, {}, b"Wrong")]
    command("sync", DEV, "--base-url", pony.url, "--pause", "0")
    synced = SyncedList.objects.get()
    fields = {"address": "private@lantern.apache.org", "base_url": pony.url}
    admin_client.post(
        f"/admin/archive/syncedlist/{synced.id}/change/", fields | {"months-TOTAL_FORMS": 0, "months-INITIAL_FORMS": 0}
    )
    work()
    assert not synced.months.exists()
    assert "a private list" in SyncedList.objects.get().last_error
    assert "none has been synced yet" in overview(admin_client)
    admin_client.post(f"/admin/archive/syncedlist/{synced.id}/delete/", {"post": "yes"})
    assert not SetAsideInput.objects.filter(source=None).exists()


def test_a_long_alias_a_purge_and_a_rebuild_run_outside_the_request(admin_client, monkeypatch):
    load(PULL.tell("2024-01-01", "gwen", "commented", "Soot everywhere", 5))
    monkeypatch.setattr(tasks, "has_worker", lambda: True)
    monkeypatch.setattr(aliases, "QUICK_COPIES", 0)
    admin_client.post("/admin/archive/alias/add/", {"old": REPO, "new": "apache/lamp", "anyway": "on"})
    assert not Alias.objects.exists()
    work()
    assert hits("soot repo:lamp") == [7]
    admin_client.post("/admin/archive/redaction/add/", {"target": "/apache/lamp/pull/7#issuecomment-5", "purged": "on"})
    assert "Soot" not in admin_client.get("/apache/lamp/pull/7").text
    admin_client.post("/admin/rebuild/")
    work()
    assert all(done in overview(admin_client) for done in ("gone from the files", "Rebuilt."))


def test_a_job_that_keeps_killing_its_worker_is_given_up(admin_client):
    tasks.start(tasks.rebuild_the_archive)
    DBTaskResult.objects.update(status="RUNNING", worker_ids=["gone"] * worker.MOST_TRIES)
    work()
    assert "Its worker was stopped" in overview(admin_client)


def test_staff_without_the_permission_start_nothing(client, django_user_model):
    client.force_login(django_user_model.objects.create_user("otto", is_staff=True))
    for action in ("add-project", "sync-now", "upload", "rebuild", "import-mailmap"):
        assert client.post(f"/admin/{action}/").status_code == 403


@pytest.mark.sqlite_is_enough
def test_a_killed_sync_goes_on_under_serve_with_a_worker(install, pony):
    archive, killed = install(ARCHIVE_SYNC_SECONDS="0"), threading.Event()
    pony.before_each = lambda: len(pony.downloads) < 2 or killed.wait(60)
    with archive.start("worker", DEV, "--base-url", pony.url) as first:
        wait_until(lambda: len(pony.downloads) == 2)
        first.kill()
    killed.set()
    with archive.served("--worker") as client:
        wait_until(lambda: client.get("/api/search?q=text").json().get("total") == 4)
    assert pony.downloads == ["2024-04", "2024-03", "2024-03", "2024-01"]
