"""The admin decides on what an upload held."""

import errno

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError

from archive.jobs import tasks, worker
from archive.models import Origin, StoredOriginal
from archive.moderation import publishing
from archive.operations import uploads
from tests.helpers import command, hits, human, load, mbox_of, page, records, text_of
from tests.operations.test_origins import NOTIFICATION, PRIVATE, VAULT, letter

pytestmark = pytest.mark.django_db(transaction=True)


def upload(admin_client, *mails, **fields):
    reply = admin_client.post("/admin/upload/", {"file": SimpleUploadedFile("inbox", mbox_of(*mails)), **fields})
    assert reply.url == "/admin/"
    worker.work(until_idle=True)


def button(admin_client, origin, label, address="/admin/"):
    row = page(admin_client, address).find(string=origin).find_parent("tr")
    return row.find("a", string=label)["href"]


def test_an_upload_is_held_until_its_origins_are_published_or_erased(admin_client):
    upload(admin_client, NOTIFICATION, letter("<b>Your results</b>"))
    assert records() == []
    erase = button(admin_client, "upload of inbox", "Erase")
    assert "1 original. It cannot be undone. Among them:<b>Your results</b>" in text_of(page(admin_client, erase))
    admin_client.post(erase)
    admin_client.post(button(admin_client, VAULT, "Publish"))
    assert (hits("quince"), StoredOriginal.objects.count(), page(admin_client, "/admin/").select("#held")) == (
        [7],
        1,
        [],
    )
    admin_client.post(button(admin_client, VAULT, "Withdraw", "/admin/archive/origin/"))
    assert hits("quince") == []


def test_the_form_warns_before_the_site_closes(admin_client, client):
    assert "the whole site needs a login" in text_of(page(admin_client, "/admin/upload/"))
    upload(admin_client, letter(), allow_private="on")
    assert client.get("/").status_code == 302
    admin_client.post(button(admin_client, "upload of inbox", "Withdraw"))
    assert client.get("/").status_code == 200


def test_a_private_list_is_published_only_with_a_second_word(admin_client):
    upload(admin_client, letter(to=PRIVATE), public="on")
    publish = button(admin_client, PRIVATE, "Publish")
    assert "name of a private list" in admin_client.post(publish).text
    assert records() == []
    admin_client.post(publish, {"anyway": "on"})
    assert len(records("mail")) == 1


def test_a_large_origin_is_left_to_the_worker(admin_client, monkeypatch):
    load(NOTIFICATION, public=False)
    monkeypatch.setattr(publishing, "QUICK_ORIGINALS", 0)
    monkeypatch.setattr(tasks, "has_worker", lambda: True)
    assert "stays held" in admin_client.post(button(admin_client, VAULT, "Publish"), follow=True).text
    worker.work(until_idle=True)
    assert hits("quince") == [7]


def test_staff_without_the_permission_see_no_origin_and_cannot_decide(client):
    load(NOTIFICATION, public=False)
    client.force_login(User.objects.create(username="otto", is_staff=True))
    assert VAULT not in client.get("/admin/").text
    address = f"/admin/archive/origin/{Origin.objects.get().id}"
    assert {client.post(f"{address}/{action}/").status_code for action in ("publish", "erase")} == {403}


@pytest.mark.parametrize(
    ("failing", "error"),
    [
        ("archive.db.bulk.insert_values", OperationalError("database or disk is full")),
        ("archive.sources.mbox.read", OSError(errno.ENOSPC, "No space left on device")),
    ],
)
def test_a_full_disk_keeps_the_upload_for_the_next_try(admin_client, monkeypatch, failing, error):
    def fail(*arguments):
        raise error

    with monkeypatch.context() as patch:
        patch.setattr(failing, fail)
        upload(admin_client, human("2024-01-01", "Wicks", "Text"))
    assert (len(uploads.waiting()), "The upload is kept" in admin_client.get("/admin/").text) == (1, True)
    command("worker", "--once")
    assert (uploads.waiting(), hits("wicks")) == ([], ["Wicks"])
