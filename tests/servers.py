"""Loopback servers for the tests to download from, and copies of PostgreSQL databases."""

import json
import re
import threading
import uuid
from contextlib import contextmanager, suppress
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import psycopg

from tests.helpers import mbox_of


@contextmanager
def copy_of_database(server, original):
    """Yields the copy's URL, and drops it afterwards."""
    name = f"scratch_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} TEMPLATE {urlsplit(original).path[1:]}")
        try:
            yield urlsplit(server)._replace(path=f"/{name}").geturl()
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def serving(answer, tls=None, as_proxy=None):
    """`answer(path, query, request)` returns a status, headers and a body. Yields the server's URL.

    With a TLS context in `as_proxy` it is a proxy that connects nowhere, and answers for every host itself.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            parts = urlsplit(self.path)
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, headers, body = answer(parts.path, dict(parse_qsl(parts.query)), self)
            self.send_response(status)
            for name, value in ({"Content-Length": len(body)} | headers).items():
                self.send_header(name, str(value))
            with suppress(OSError):  # The client may have given up.
                self.end_headers()
                self.wfile.write(body)

        do_POST = do_PUT = do_DELETE = do_HEAD = do_GET

        def do_CONNECT(self):
            self.send_response(200)
            self.end_headers()
            with suppress(OSError), as_proxy.wrap_socket(self.connection, server_side=True) as tunnel:
                Handler(tunnel, self.client_address, self.server)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http{'s' if tls else ''}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class PonyMail:
    """Pony Mail's API, with the real one's habits. `faults` holds the replies to give before a period's true one."""

    def __init__(self, address):
        self.address, self.faults, self.requests, self.cookies = address, {}, [], set()
        # Each is a list's address, a time and a mail.
        self.mails = []
        # Both kinds are in `active_months` and in no mbox. A search counts the edited ones too.
        self.hidden, self.edited = [], []
        # Every mbox lacks these, as when its reader is too slow.
        self.dropped = []
        self.session = "s3ssion"
        self.private_lists = ("private@", "board@")
        # A search stops one past this.
        self.max_hits = 5000
        self.lists_counts = self.lists_mail = self.has_sources = True
        self.before_each = lambda: None

    def add(self, when, mail, address=None):
        """`when` is a day, or a day and a time such as `2024-01-05T23:59:59`."""
        self.mails.append((address or self.address, when if "T" in when else f"{when}T12:00:00", mail))
        return mail

    def mail_of(self, period, address=None, without=()):
        own = sorted((when, mail) for to, when, mail in self.mails if to == (address or self.address))
        if days := re.fullmatch(r"dfr=(.*)\|dto=(.*)", period):
            own = [(when, mail) for when, mail in own if f"{days[1]}T00:00:00" < when < f"{days[2]}T23:59:59"]
        return [mail for when, mail in own if (days or when.startswith(period)) and mail not in without]

    @property
    def downloads(self):
        return [period for endpoint, period, _ in self.requests if endpoint == "mbox"]

    def __call__(self, path, query, request):
        endpoint, period = path.removeprefix("/api/").removesuffix(".lua"), query.get("d", "")
        self.requests.append((endpoint, label := period.rpartition("=")[2], request.headers["User-Agent"]))
        self.cookies.add(cookie := request.headers["Cookie"])
        self.before_each()
        is_logged_in = cookie == f"ponymail={self.session}"
        visible = {to for to, _, _ in self.mails if is_logged_in or not to.startswith(self.private_lists)}
        if endpoint == "preferences":
            lists = {}
            for name, domain in (address.split("@") for address in visible):
                lists.setdefault(domain, {})[name] = 0
            login = {"credentials": {"uid": "ines"}} if is_logged_in else {}
            return 200, {}, json.dumps({"lists": lists, "login": login}).encode()
        if endpoint == "source":
            return self._source(query["id"], visible)
        address = f"{query.get('list')}@{query.get('domain')}"
        address = address if address in visible else "unknown"
        if endpoint == "mbox":
            if self.faults.get(label):
                return self.faults[label].pop(0)
            return 200, {}, mbox_of(*self.mail_of(period, address, self.hidden + self.edited + self.dropped))
        return 200, {}, json.dumps(self._stats(address, period, "quick" in query)).encode()

    def _stats(self, address, period, quick):
        months = sorted({when[:7] for to, when, _ in self.mails if to == address})
        found = self.mail_of(period, address, self.hidden)[: self.max_hits + 1]
        stats = {"hits": len(found)}
        if self.lists_mail and not quick:
            stats["emails"] = [{"mid": _permalink(mail), "message-id": message_id_of(mail)} for mail in found]
        if self.lists_counts:
            stats["active_months"] = {month: len(self.mail_of(month, address)) for month in months}
        elif months:
            first, last = ([int(part) for part in month.split("-")] for month in (months[0], months[-1]))
            stats |= dict(zip(("firstYear", "firstMonth", "lastYear", "lastMonth"), first + last, strict=True))
        return stats

    def _source(self, name, visible):
        for to, _, mail in self.mails if self.has_sources else ():
            is_sent = to in visible and mail not in self.hidden + self.edited
            if is_sent and name in (_permalink(mail), message_id_of(mail)):
                return 200, {}, mail
        return 404, {}, b"Email not found"


def message_id_of(mail):
    return re.search(rb"(?im)^Message-ID:\s*(<.*>)", mail)[1].decode()


def _permalink(mail):
    return sha256(mail).hexdigest()[:32]
