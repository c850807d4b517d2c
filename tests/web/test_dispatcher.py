"""Slow clients and long work hold up no page. No clock is consulted: a page that is held up never comes."""

import io
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from django.http import HttpResponse

from archive.web import dispatcher
from tests.helpers import PULL, REPO, mbox_of, wait_until

# In all, several times what the system buffers for a connection.
COMMENTS, TEXT = 150, "Soot on the glass again. " * 4000


def connect(stack, client, request):
    connection = stack.enter_context(socket.socket())
    connection.settimeout(60)
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    connection.connect((client.base_url.host, client.base_url.port))
    connection.sendall(request.encode())
    return connection


def paused_download(stack, client, address):
    """Earlier ones are still at work until they have filled their buffers, and so this may be refused at first."""
    tries = []

    def has_begun():
        host = client.base_url.netloc.decode()
        tries.append(connect(stack, client, f"GET {address} HTTP/1.0\r\nHost: {host}\r\n\r\n"))
        return tries[-1].recv(12, socket.MSG_WAITALL).endswith(b"200")

    wait_until(has_begun)
    return tries[-1]


@pytest.mark.sqlite_is_enough
def test_paused_readers_and_slow_senders_hold_up_neither_pages_nor_downloads(install):
    archive = install(ARCHIVE_SEARCH="tantivy")
    mails = (PULL.tell("2024-01-01", "gwen", "commented", f"{n} {TEXT}", n + 1) for n in range(COMMENTS))
    archive.run("import_mail", "-", input=mbox_of(*mails))
    large = ["/search.csv?q=author:gwen", f"/{REPO}/pull/7/mbox"]
    with archive.served("--workers", "1") as client, ExitStack() as stack:
        addresses = [large[0]] * (dispatcher.SEARCH_DOWNLOADS_AT_ONCE + 1) + [large[1]] * 4
        paused = [paused_download(stack, client, address) for address in addresses]
        for _ in range(10):
            connect(stack, client, "POST /api/search HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\nso")
        for address in ("/", "/api/search?q=glass", "/static/archive/site.css"):
            assert client.get(address).status_code == 200
        assert client.post("/api/search", content="glass").json()["total"] == 1
        for address, resumed in zip(large, (paused[0], paused[-1]), strict=True):
            whole = client.get(address).content
            assert whole.count(TEXT.strip().encode()) == COMMENTS
            assert resumed.makefile("rb").read().partition(b"\r\n\r\n")[2] == whole


def get(application, path):
    started = []
    environ = {"REQUEST_METHOD": "GET", "PATH_INFO": path, "wsgi.input": io.BytesIO()}
    body = b"".join(application(environ, lambda status, headers: started.extend([status, dict(headers)])))
    return *started, body


@pytest.mark.parametrize(
    "path",
    [
        "/search.mbox",
        f"/{REPO}/pull/7/mbox",
        f"/{REPO}/pull/7.md",
        f"/api/repos/{REPO}/threads/7",
        "/mail/0123456789abcdef/attachments/1",
        "/original/0123456789abcdef.eml",
    ],
)
def test_long_work_is_refused_past_its_limit_while_pages_go_on(path, monkeypatch):
    monkeypatch.setattr(dispatcher, "SEARCH_DOWNLOADS_AT_ONCE", 1)
    monkeypatch.setattr(dispatcher, "LARGE_RESPONSES_AT_ONCE", 1)
    monkeypatch.setattr(HttpResponse, "close", lambda response: None)  # It would reach for the database.
    begun, finished = threading.Event(), threading.Event()

    def site(environ, start_response):
        if environ["PATH_INFO"] == path:
            begun.set()
            finished.wait(60)
        start_response("200 OK", [])
        return HttpResponse(b"Done")

    application = dispatcher.Dispatcher(site)
    with ThreadPoolExecutor() as clients:
        first = clients.submit(get, application, path)
        wait_until(begun.is_set)
        status, headers, body = get(application, path)
        other = get(application, f"/{REPO}/history/README.md")
        finished.set()
    assert (status[:3], "Retry-After" in headers, b"limit of 1" in body) == ("503", True, True)
    assert other == first.result() == get(application, path) == ("200 OK", {}, b"Done")
