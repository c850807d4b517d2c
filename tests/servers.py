"""Loopback servers for the tests to download from."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.helpers import mbox_of


@contextmanager
def serving(answer, tls=None):
    """`answer(path, query, request)` returns a status, headers and a body. Yields the server's URL."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            parts = urlsplit(self.path)
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, headers, body = answer(parts.path, dict(parse_qsl(parts.query)), self)
            self.send_response(status)
            for name, value in ({"Content-Length": len(body)} | headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            with suppress(ConnectionError):  # The client may have given up.
                self.wfile.write(body)

        do_POST = do_PUT = do_DELETE = do_HEAD = do_GET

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
        # Each is a list's address, a day and a mail.
        self.mails = []
        # Both kinds are in `active_months` and in no mbox. A search counts the edited ones too.
        self.hidden, self.edited = [], []
        self.session = "s3ssion"
        self.lists_counts = True
        self.before_each = lambda: None

    def add(self, day, mail, address=None):
        self.mails.append((address or self.address, day, mail))
        return mail

    def mail_of(self, period, address=None, without=()):
        own = sorted((day, mail) for to, day, mail in self.mails if to == (address or self.address))
        return [mail for day, mail in own if day.startswith(period) and mail not in without]

    @property
    def downloads(self):
        return [period for endpoint, period, _ in self.requests if endpoint == "mbox"]

    def __call__(self, path, query, request):
        endpoint, period = path.removeprefix("/api/").removesuffix(".lua"), query.get("d", "").rpartition("=")[2]
        self.requests.append((endpoint, period, request.headers["User-Agent"]))
        self.cookies.add(cookie := request.headers["Cookie"])
        self.before_each()
        visible = {
            to for to, _, _ in self.mails if not to.startswith("private@") or cookie == f"ponymail={self.session}"
        }
        if endpoint == "preferences":
            lists = {}
            for name, domain in (address.split("@") for address in visible):
                lists.setdefault(domain, {})[name] = 0
            return 200, {}, json.dumps({"lists": lists}).encode()
        address = f"{query.get('list')}@{query.get('domain')}"
        address = address if address in visible else "unknown"
        if endpoint == "mbox":
            if self.faults.get(period):
                return self.faults[period].pop(0)
            return 200, {}, mbox_of(*self.mail_of(period, address, self.hidden + self.edited))
        months = sorted({day[:7] for to, day, _ in self.mails if to == address})
        stats = {"hits": len(self.mail_of(period, address, self.hidden))}
        if self.lists_counts:
            stats["active_months"] = {month: len(self.mail_of(month, address)) for month in months}
        elif months:
            first, last = ([int(part) for part in month.split("-")] for month in (months[0], months[-1]))
            stats |= dict(zip(("firstYear", "firstMonth", "lastYear", "lastMonth"), first + last, strict=True))
        return 200, {}, json.dumps(stats).encode()
