import gzip
import threading
from contextlib import closing, suppress

import pytest

from archive import cancelling
from archive.models import ImportRun
from archive.sources import http
from archive.sources.http import Downloader, SlowDownError, TransientError
from tests.helpers import command, human, mbox_of, records
from tests.servers import serving


def fetch(*replies):
    replies, pauses = list(replies), []
    with (
        serving(lambda *request: replies.pop(0)) as url,
        closing(Downloader(sleep=pauses.append)) as downloader,
        downloader.fetch(url) as file,
    ):
        return file.read(), pauses


def test_failures_are_retried_with_backoff_and_retry_after_is_obeyed():
    broken = (200, {"Content-Length": 99}, b"half")
    assert fetch((503, {}, b""), broken, (429, {"Retry-After": 30}, b""), (200, {}, b"ok")) == (
        b"ok",
        [1, 2, 30],
    )


def test_a_server_that_wants_a_long_pause_is_left_alone():
    with pytest.raises(SlowDownError, match="86400 seconds"):
        fetch((429, {"Retry-After": 86400}, b""))


def test_a_silent_server_times_out(monkeypatch):
    monkeypatch.setattr(http, "TIMEOUT_SECONDS", 0.05)
    never = threading.Event()
    with (
        serving(lambda *request: never.wait(5) and (200, {}, b"")) as url,
        closing(Downloader(sleep=lambda seconds: None)) as downloader,
    ):
        with pytest.raises(TransientError, match="timed out"):
            downloader.fetch(url)
        never.set()


def test_a_reply_that_trickles_in_times_out_and_its_server_is_soon_left_alone(monkeypatch):
    monkeypatch.setattr(http, "TIMEOUT_SECONDS", 0.1)
    monkeypatch.setattr(cancelling, "POLL_SECONDS", 0.02)
    asked, over = [], threading.Event()

    def trickle(path, query, request):
        asked.append(path)
        request.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
        while not over.wait(0.02):
            with suppress(OSError):
                request.wfile.write(b" ")
        return 200, {}, b""

    with serving(trickle) as url, closing(Downloader(sleep=lambda seconds: None)) as downloader:
        for name in "abc":
            with pytest.raises(TransientError, match="timed out"):
                downloader.fetch(f"{url}/{name}")
        over.set()
    assert asked == ["/a", "/a", "/b", "/b"]


def test_a_pipermail_index_stands_for_its_months(db):
    files = {
        "/pipermail/dev": b'<html><A href="2024-February.txt.gz">x</a><A href="2024-January.txt">x</a>',
        "/pipermail/dev/2024-January.txt": mbox_of(human("2024-01-01", "January", "a")),
        "/pipermail/dev/2024-February.txt.gz": gzip.compress(mbox_of(human("2024-02-01", "February", "b"))),
    }
    with serving(lambda path, *_: (200, {}, files[path])) as url:
        assert command("import_mail", f"{url}/pipermail/dev").code == 0
    assert [mail["subject"] for mail in records("mail")] == ["January", "February"]


def test_only_http_is_followed_and_passwords_are_not_kept(db, tmp_path):
    (secret := tmp_path / "secret.eml").write_bytes(human(None, "Secret", "x"))
    with serving(
        lambda path, *_: (302, {"Location": secret.as_uri()}, b"") if path == "/moved" else (404, {}, b"")
    ) as url:
        outcome = command("import_mail", "--json", secret.as_uri(), f"{url}/moved", url.replace("//", "//me:hunter2@"))
    assert [problem["reason"] for problem in outcome.json["set_aside"]] == [
        *["only http and https addresses are followed"] * 2,
        "the server answered 404 Not Found",
    ]
    assert "hunter2" not in outcome.out + outcome.err + ImportRun.objects.get().inputs
    assert records() == []
