"""A project's page in the admin: its sources, their buttons, "Add project" once more, and Cancel."""

import threading

import pytest
from django.contrib.auth.models import Permission
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django_tasks_db.models import DBTaskResult

from archive import cancelling
from archive.jobs import tasks, worker
from archive.models import GitHubBackup, Origin, SetAsideInput, SyncedList, SyncedRepository
from archive.operations import sync, sync_settings
from tests.helpers import DEV, PULL, REPO, hits, human, mbox_of, page, text_of, wait_until
from tests.servers import serving

STAR, USERS = "*@lantern.apache.org", "users@lantern.apache.org"
LANTERN = "/admin/projects/lantern/"
light = pytest.mark.sqlite_is_enough


@pytest.fixture(autouse=True)
def only_the_jobs_that_are_asked_for(settings, monkeypatch):
    settings.ARCHIVE_SYNC_SECONDS = settings.ARCHIVE_RECHECK_SECONDS = 0
    monkeypatch.setattr(cancelling, "POLL_SECONDS", 0.02)


def work():
    worker.work(until_idle=True)


def work_and_hang_up():
    work()
    connection.close()


def add(client, **fields):
    """Returns what the admin is told."""
    told = client.post("/admin/add-project/", fields, follow=True).text
    work()
    return told


def row(client, name, address=LANTERN):
    return page(client, address).select_one(".project").find("a", string=name).find_parent("tr")


def press(client, name, label, address=LANTERN):
    own = row(client, name, address)
    button = own.find("input", value=label)
    assert client.post(button["formaction"] if button else own.find("a", string=label)["href"]).status_code == 302
    work()


def post(pony, subject, address=DEV):
    pony.add("2024-05-01", human("2024-05-01", subject, "Text", to=address), address)


def test_adding_a_project_again_corrects_it(admin_client, pony):
    with serving(lambda *request: (404, {}, b"")) as wrong:
        assert "Added" in add(admin_client, project="lantern", server=wrong)
        assert all(word in text_of(row(admin_client, STAR)) for word in ("Failing", "No success yet", "404"))
    assert "another server" in add(admin_client, project="lantern", server=pony.url, since="2024-03")
    assert (len(hits("Text")), SetAsideInput.objects.count()) == (2, 0)
    assert "with these settings" in add(admin_client, project="lantern", server=pony.url, since="2024-03")
    press(admin_client, STAR, "Pause")
    assert "another first month and it is resumed" in add(admin_client, project="lantern", server=pony.url)
    assert (len(hits("Text")), "Active. Last success" in text_of(row(admin_client, DEV))) == (4, True)
    with serving(pony) as mirror:
        add(admin_client, project="lantern", server=mirror)
    assert set(SyncedList.objects.values_list("base_url", "last_error")) == {(mirror, "")}


@light
def test_a_corrected_git_server_reaches_the_repositories_that_were_added(admin_client, pony, github):
    SyncedList.objects.create(
        address=STAR, base_url=pony.url, git_server="https://github.com", repositories_added=[REPO]
    )
    SyncedRepository.objects.create(name=REPO, address=f"https://github.com/{REPO}.git")
    add(admin_client, project="lantern", server=pony.url, with_code="on", git_server=github.enterprise_url)
    assert {host for host, _, _ in github.requests} == {github.enterprise_url.removeprefix("https://")}


@light
def test_pausing_a_wildcard_pauses_its_lists_and_each_keeps_its_own_pause(admin_client, pony):
    post(pony, "First", USERS)
    add(admin_client, project="lantern", server=pony.url)
    press(admin_client, USERS, "Pause")
    press(admin_client, STAR, "Pause")
    assert (f"Paused with {STAR}" in text_of(row(admin_client, DEV)), sync.lists_to_sync()) == (True, [])
    assert f"Resume {STAR} first" in add(admin_client, project=DEV, server=pony.url)
    for address in (DEV, USERS):
        post(pony, f"Later {address[:3]}", address)
    press(admin_client, STAR, "Resume")
    assert hits("Later") == ["Later dev"]


@light
def test_a_removed_list_stays_away_until_it_is_added_by_name(admin_client, pony):
    post(pony, "First", USERS)
    add(admin_client, project="lantern", server=pony.url)
    press(admin_client, USERS, "Remove")
    admin_client.post(f"/admin/archive/syncedlist/{SyncedList.objects.get(address=DEV).id}/delete/", {"post": "yes"})
    press(admin_client, STAR, "Sync now")
    assert (SyncedList.objects.count(), f"by name: {DEV}, {USERS}" in text_of(row(admin_client, STAR))) == (1, True)
    add(admin_client, project=USERS, server=pony.url)
    post(pony, "Later", USERS)
    press(admin_client, STAR, "Sync now")
    assert hits("Later") == ["Later"]
    press(admin_client, STAR, "Remove")
    assert (SyncedList.objects.exists(), hits("First")) == (False, ["First"])


@light
@pytest.mark.parametrize("change", [sync_settings.remove, lambda synced: sync_settings.set_paused(synced, True)])
def test_a_sync_does_not_undo_what_the_admin_does_meanwhile(pony, change):
    SyncedList.objects.create(address=DEV, base_url=pony.url)
    read_earlier = sync.lists_to_sync()
    change(SyncedList.objects.get())
    sync.sync(read_earlier, pause=0)
    assert (pony.requests, sync.lists_to_sync()) == ([], [])


def test_each_git_repository_has_its_own_buttons_and_a_withdrawn_one_says_so(admin_client, checkout):
    checkout.sync()
    other = SyncedRepository.objects.create(name=f"{REPO}-site", address=str(checkout.folder / "nowhere"))
    press(admin_client, other.name, "Sync now")
    assert "There is no such folder" in text_of(row(admin_client, other.name))
    assert "2 git repositories; 1 failing" in text_of(page(admin_client, "/admin/").find(id="projects"))
    press(admin_client, other.name, "Pause")
    assert [text_of(row(admin_client, name).strong) for name in (REPO, other.name)] == ["Active.", "Paused."]
    press(admin_client, other.name, "Remove")
    admin_client.post(f"/admin/archive/origin/{Origin.objects.get().id}/withdraw/")
    assert "Neither shown nor synced: admin withdrew it" in text_of(row(admin_client, REPO))
    press(admin_client, REPO, "Publish")
    assert (text_of(row(admin_client, REPO).strong), SyncedRepository.objects.count()) == ("Active.", 1)


@light
def test_a_project_has_its_github_too_and_the_worker_repeats_that(admin_client, pony, github, settings):
    issue = github.add("acme/kiln").add("issues", 1, "The door sticks")
    assert "Expected OWNER or OWNER/NAME" in add(admin_client, github="https://elsewhere.example/acme/kiln")
    assert "Name a project" in add(admin_client)
    add(admin_client, project="lantern", server=pony.url, github="https://github.com/Acme")
    assert (hits("door project:lantern"), text_of(row(admin_client, "acme/kiln").strong)) == ([1], "Active.")
    issue.title, issue.updated = "The door jams", "2024-06-01T00:00:00Z"
    settings.ARCHIVE_SYNC_SECONDS = 900
    DBTaskResult.objects.update(finished_at="2024-01-01T00:00Z")
    work()
    assert hits("jams") == [1]
    press(admin_client, "acme/kiln", "Remove")
    press(admin_client, "acme", "Sync now")
    assert [(one.name, list(one.folder.iterdir())) for one in GitHubBackup.objects.all()] == [("acme", [])]


@light
def test_a_repository_on_github_is_a_project_and_brings_its_code_once(admin_client, github):
    github.add("acme/kiln")
    add(admin_client, project="acme/kiln", with_code="on")
    assert SyncedRepository.objects.get().address == "https://github.com/acme/kiln.git"
    press(admin_client, "acme/kiln", "Remove", "/admin/projects/acme/")
    press(admin_client, "acme/kiln", "Sync now", "/admin/projects/acme/")
    assert not SyncedRepository.objects.exists()


@light
def test_staff_see_and_press_only_what_they_may(client, django_user_model, db):
    synced = SyncedList.objects.create(address=DEV, base_url="http://ines:hunter2@127.0.0.1:9")
    tasks.start_sync(synced)
    client.force_login(otto := django_user_model.objects.create_user("otto", is_staff=True))
    assert [client.get(address).status_code for address in (LANTERN, "/admin/projects/none/")] == [403, 404]
    otto.user_permissions.add(Permission.objects.get(codename="view_syncedlist"))
    shown = page(client, LANTERN).select_one(".project")
    assert (shown.select("[type=submit], .button"), "hunter2" in str(shown)) == ([], False)
    buttons = [f"/admin/archive/syncedlist/{synced.id}/{name}/" for name in ("pause", "resume", "sync", "remove")]
    cancel = f"/admin/jobs/{DBTaskResult.objects.get().id}/cancel/"
    assert {client.post(address).status_code for address in (*buttons, cancel)} == {403}


@light
def test_a_waiting_upload_is_cancelled_with_its_file_and_a_purge_is_not(admin_client, data_dir):
    admin_client.post("/admin/upload/", {"file": SimpleUploadedFile("a.mbox", mbox_of(human(None, "Soot", "x")))})
    tasks.start(tasks.finish_erasing)
    (form,) = page(admin_client, "/admin/").select("#jobs form")
    admin_client.post(form["action"])
    work()
    assert (hits("Soot"), list((data_dir / "uploads").iterdir())) == ([], [])
    assert "a.mboxCancelled" in text_of(page(admin_client, "/admin/").find(id="jobs"))


@light
@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(
    ("kind", "button"), [("list", "Cancel"), ("git", "Cancel"), ("github", "Cancel"), ("git", "Remove")]
)
def test_a_hanging_server_is_named_and_can_be_got_rid_of(admin_client, github, settings, monkeypatch, kind, button):
    monkeypatch.setattr(tasks, "has_worker", lambda: True)
    server = settings.ARCHIVE_GITHUB_URL = github.enterprise_url
    github.faults = dict.fromkeys(("/stats.lua", f"/{REPO}.git/info/refs", f"/repos/{REPO}"), github.hang)
    synced = {
        "list": SyncedList(address=DEV, base_url=server),
        "git": SyncedRepository(name=REPO, address=f"{server}/{REPO}.git"),
        "github": GitHubBackup(name=REPO),
    }[kind]
    synced.save()
    tasks.start_sync(synced)
    (working := threading.Thread(target=work_and_hang_up)).start()
    wait_until(lambda: github.requests)
    admin_client.post(
        "/admin/upload/", {"file": SimpleUploadedFile("a", PULL.tell("2024-01-01", "gwen", "opened", "Soot"))}
    )
    running = page(admin_client, LANTERN).select_one("#jobs tr")
    assert (str(synced) in text_of(running.td), server in text_of(running.td)) == (True, True)
    admin_client.post(running.form["action"] if button == "Cancel" else row(admin_client, REPO).select("a")[-1]["href"])
    working.join(20)
    assert (working.is_alive(), hits("soot")) == (False, [7])
    assert not type(synced).objects.exclude(last_synced=None, last_error="").exists()
