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
    """Pony Mail's API for one list. `faults` holds the replies to give for a period before the true one."""

    def __init__(self, address):
        self.address, self.days, self.faults, self.requests = address, {}, {}, []
        self.lists_counts = True

    def add(self, day, mail):
        self.days.setdefault(day, []).append(mail)

    def mail_of(self, period):
        return [mail for day, mails in sorted(self.days.items()) if day.startswith(period) for mail in mails]

    @property
    def downloads(self):
        return [period for endpoint, period, _ in self.requests if endpoint == "mbox"]

    def __call__(self, path, query, request):
        endpoint, period = (
            path.removeprefix("/api/").removesuffix(".lua"),
            query.get("d", "").rpartition("=")[2],
        )
        self.requests.append((endpoint, period, request.headers["User-Agent"]))
        known = f"{query.get('list')}@{query.get('domain')}" == self.address
        if endpoint == "mbox":
            if self.faults.get(period):
                return self.faults[period].pop(0)
            return 200, {}, mbox_of(*self.mail_of(period)) if known else b""
        months = sorted({day[:7] for day in self.days}) if known else []
        stats = {"hits": len(self.mail_of(period)) if known else 0}
        if self.lists_counts:
            stats["active_months"] = {month: len(self.mail_of(month)) for month in months}
        elif months:
            first, last = ([int(part) for part in month.split("-")] for month in (months[0], months[-1]))
            stats |= dict(zip(("firstYear", "firstMonth", "lastYear", "lastMonth"), first + last, strict=True))
        return 200, {}, json.dumps(stats).encode()
