"""Rate limits, mostly behind a proxy that the site was not told of: every request has the same address."""

import time

import pytest
from django.contrib.auth.models import User
from django.test import Client

from archive.site.authentication import LOGIN_ATTEMPTS, LOGIN_ATTEMPTS_BY_ACCOUNT, LOGIN_ATTEMPTS_BY_CLIENT
from archive.web import throttle
from tests.helpers import JITTER, REPO

pytestmark = [pytest.mark.django_db, pytest.mark.sqlite_is_enough]

EVERYTHING = "/search.mbox?q=created:>1990"
ACCEPTED, WRONG, REFUSED = 302, 200, 429


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """It stands still, so that no period ends during a test."""
    now = [time.time()]
    monkeypatch.setattr(time, "time", lambda: now[0])
    return now


@pytest.fixture(autouse=True)
def accounts():
    for name in ("ines", "gwen"):
        User.objects.create_superuser(name, password="right")


def forwarded(address):
    return {"X-Forwarded-For": address} if address else {}


def log_in(name, password, sender=None, browser=None, page="/login", **environ):
    fields = {"username": name, "password": password}
    return (browser or Client()).post(page, fields, headers=forwarded(sender), **environ).status_code


def test_wrong_passwords_for_one_account_leave_the_others_open():
    assert [log_in("ines", "wrong") for _ in range(60)].count(WRONG) == LOGIN_ATTEMPTS
    assert (log_in("ines", "right"), log_in("gwen", "right")) == (REFUSED, ACCEPTED)


def test_a_stranger_whom_the_proxy_names_locks_out_nobody_else():
    for number in range(100):
        for name in ("ines", f"user{number}"):
            log_in(name, "wrong", f"forged{number}, 203.0.113.9")
    assert (log_in("ines", "right", "203.0.113.9"), log_in("ines", "right", "203.0.113.10")) == (REFUSED, ACCEPTED)


def test_a_forged_header_gains_no_guesses():
    at_one = [log_in("ines", "wrong", f"203.0.113.{number}") for number in range(30)]
    at_many = [log_in(f"user{number}", "wrong", f"198.51.100.{number}") for number in range(70)]
    assert (at_one.count(WRONG), (at_one + at_many).count(WRONG)) == (LOGIN_ATTEMPTS, LOGIN_ATTEMPTS_BY_CLIENT)


def test_guesses_at_one_account_from_many_addresses_are_limited():
    answers = [log_in("ines", "wrong", REMOTE_ADDR=f"203.0.113.{number}") for number in range(120)]
    assert answers.count(WRONG) == LOGIN_ATTEMPTS_BY_ACCOUNT


@pytest.mark.parametrize("page", ["/login", "/admin/login/"])
def test_a_browser_that_has_logged_in_before_has_a_count_of_its_own(client, page):
    log_in("ines", "right", browser=client, page=page)
    client.post("/logout")
    for number in range(LOGIN_ATTEMPTS_BY_CLIENT):
        log_in(f"user{number}", "wrong")
    assert log_in("ines", "right") == log_in("gwen", "right", browser=client) == REFUSED
    assert log_in("ines", "right", browser=client) == ACCEPTED
    assert [log_in("ines", "wrong", browser=client) for _ in range(20)].count(WRONG) == LOGIN_ATTEMPTS


def test_one_client_of_a_proxy_cannot_use_up_the_searches_of_all(client, settings):
    settings.ARCHIVE_SEARCHES_PER_MINUTE = 4
    answers = [client.get("/search?q=x", headers=forwarded(f"203.0.113.{n}")).status_code for n in (1, 1, 1, 2, 3, 4)]
    assert answers == [200, 200, 429, 200, 200, 429]


def test_a_download_is_charged_by_its_size_and_leaves_searching_open(demo, client, settings, monkeypatch, clock):
    settings.ARCHIVE_SEARCHES_PER_MINUTE = 5
    monkeypatch.setattr(throttle, "MAILS_PER_SEARCH", 1)
    whole = client.get(EVERYTHING).getvalue()
    refused = client.get(EVERYTHING)
    assert refused.status_code == client.get(f"{JITTER}/mbox").status_code == 429
    assert "worth of downloads a minute" in refused.text
    assert client.get("/search?q=jitter").status_code == client.get(f"/api/repos/{REPO}/threads/412").status_code == 200
    assert client.get(EVERYTHING, REMOTE_ADDR="203.0.113.9").status_code == 200
    clock[0] += int(refused["Retry-After"]) - 2
    assert client.get(EVERYTHING).status_code == 429
    clock[0] += 2
    assert client.get(EVERYTHING).getvalue() == whole
