"""What many tests need: writing mail, importing it, and reading the archive back."""

import io
import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path

import httpx
import pytest
from bs4 import BeautifulSoup
from django.core.management import call_command

from archive.demo.letters import GitBox, mail
from archive.indexing import updating
from archive.operations import export
from archive.operations.admission import Permission
from archive.operations.importer import BATCH_SIZE, Importer
from archive.originals import Form, Hints, Original
from archive.parsers.parse import parse
from archive.queries import results
from archive.sources import content, mbox
from benchmarks.processes import free_port, is_listening
from tests.launcher import SECONDS_FOR_A_COMMAND, Launcher

ROOT = Path(__file__).resolve().parent.parent
REPO = "apache/lantern"
DEV = "dev@lantern.apache.org"
PULL = GitBox(REPO, 7, "Trim the wick")
HUNK = "@@ -1,2 +1,2 @@ def light():\n keep\n-old\n+new"
# The pushes that were written for the first release's recordings lack the `X-Git-*` headers of real ones.
AS_RECORDED = {"ARCHIVE_TRUSTED_SENDERS": "ines@apache.org otto@apache.org"}
JITTER = "/apache/lantern/pull/412"
# The processes of one launcher share a hash seed. Archives that a test compares should not.
_LAUNCHERS = cycle([Launcher(), Launcher(), Launcher()])


def needs(thing, what):
    """Skips where the thing is absent, except in CI, which has to provide it."""
    if not thing:
        (pytest.fail if os.environ.get("TEST_EVERYTHING") else pytest.skip)(f"needs {what}")
    return thing


def human(when, subject, body, sender="Gwen Abara <gwen@people.example>", to=DEV, **headers):
    return mail(when, sender, subject, body, to, **headers)


def original_of(thing):
    """Bytes are a mail, and text is a page."""
    if isinstance(thing, Original):
        return thing
    return (
        Original("mail", Form.MAIL, thing) if isinstance(thing, bytes) else Original("page", Form.PAGE, thing.encode())
    )


def observed(thing, kind=object):
    parsed = parse(original_of(thing))
    assert not parsed.problem
    return [seen for seen in parsed.observations if isinstance(seen, kind)]


def found_in(data, name="input", hints=None, chunk=4096):
    return list(content.read(name, (data[at : at + chunk] for at in range(0, len(data), chunk)), hints or Hints()))


def mbox_of(*things):
    return b"".join(mbox.entry(original_of(thing)) for thing in things)


def load(*things, batch_size=BATCH_SIZE, index=True, public=True):
    importer = Importer("test", Permission(public=public), batch_size=batch_size)
    importer.add(map(original_of, things))
    importer.finish()
    if index:
        updating.update()
    return importer.summary


def records(kind=None):
    return [record for record in export.records() if kind in (None, record["type"])]


def hits(query, **options):
    """What each result is: a thread's number, a commit's subject or a mail thread's."""
    found = results.search(query, **options).results
    return [getattr(result.conversation, "number", None) or result.conversation.subject for result in found]


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def command(*arguments):
    out, err = io.StringIO(), io.StringIO()
    try:
        call_command(*map(str, arguments), stdout=out, stderr=err)
    except SystemExit as stop:
        return Outcome(stop.code, out.getvalue(), err.getvalue())
    return Outcome(0, out.getvalue(), err.getvalue())


def page(client, address, status=200, **options):
    response = client.get(address, follow=True, **options)
    assert response.status_code == status
    return BeautifulSoup(response.content, "lxml")


def text_of(tag):
    return " ".join(tag.get_text().split())


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


@dataclass
class Installation:
    environment: dict
    program: tuple = (sys.executable, str(ROOT / "manage.py"))
    launcher: Launcher = field(default_factory=lambda: next(_LAUNCHERS))

    @property
    def folder(self):
        return Path(self.environment["ARCHIVE_DATA_DIR"])

    def start(self, *arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.Popen([*self.program, *map(str, arguments)], env=os.environ | self.environment, **options)

    def run(self, *arguments, expect=0, input=b"", **options):
        if options or self.program[0] != sys.executable:
            process = self.start(*arguments, stdin=subprocess.PIPE, **options)
            streams, code = process.communicate(input, timeout=SECONDS_FOR_A_COMMAND), process.returncode
        else:
            call = [*self.program[1:], *map(str, arguments)]
            code, *streams = self.launcher.run(call, os.environ | self.environment, input)
        out, err = (stream.decode(errors="replace") for stream in streams)
        assert code == expect, err
        assert "Traceback" not in err
        return Outcome(code, out, err)

    @contextmanager
    def served(self, *arguments):
        port = free_port()
        with self.start("serve", "--bind", f"127.0.0.1:{port}", *arguments, stdout=None, stderr=None) as server:
            try:
                wait_until(lambda: server.poll() is not None or is_listening(port))
                with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as client:
                    wait_until(lambda: _answers(client))
                    yield client
            finally:
                server.terminate()


def _answers(client):
    try:
        return client.get("/healthz").is_success
    except httpx.TransportError:
        return False
