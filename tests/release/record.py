"""Records what a release stores and answers, for `test_releases.py` to hold every later version to.

    python manage.py shell --command "from tests.release.record import record; record(CHECKOUT, POSTGRES_URL)"

CHECKOUT is a clone at the release, with its own `.venv`. A recording is never made again.
"""

import gzip
import json
import os
import subprocess
import tarfile
import tempfile
from pathlib import Path

import feedparser
import lxml.html

from benchmarks.servers import new_database
from tests.helpers import Installation, human

RECORDINGS = Path(__file__).parent / "recordings"
PASSWORD = "a long password"
QUERIES = (
    *("backoff sort:newest", '"400 clients"', "jitter is:merged", "retr* sort:oldest", "author:mira is:review"),
    *("repo:incubator-lantern is:pr", "path:*.py created:2024", "is:bot", "thundering"),
)
_REPO, _PULL = "/apache/lantern", "/apache/lantern/pull/412"
_PAGES = (
    *("/", "/search?q=backoff", "/search?q=backoff&page=2", "/search?q=412", "/search.rss?q=backoff"),
    *("/search.atom?q=backoff", "/help/search", "/healthz", "/robots.txt", "/sitemap.xml", "/opensearch.xml"),
    *("/favicon.ico", "/login", "/admin/", "/static/archive/site.css", "/apache/incubator-lantern/pull/412"),
    *(f"{_REPO}/{rest}" for rest in ("pulls?state=merged", "issues/412", "discussions", "go?to=412", "sitemap.xml")),
    *(f"{_REPO}/feed.rss?{rest}" for rest in ("only=pulls", "only=merges", "bots=hide")),
    *(f"{_PULL}/{rest}" for rest in ("files", "commits", "checks")),
    *("/api/", "/api/openapi.json", "/api/search?q=backoff&limit=2", "/api/repos", f"/api/repos{_REPO}"),
    *(f"/api/repos{_REPO}/{rest}" for rest in ("threads?kind=pull", "threads/412", "commits?limit=2")),
)
_DEMO = "from archive.demo import story; from archive.sources import mbox; import sys; " + (
    "sys.stdout.buffer.writelines(map(mbox.entry, story.originals()))"
)
_ADMINS_ROWS = """
from archive.models import BotRule, ProjectMember
from archive.jobs import tasks
BotRule.objects.create(login="tomasz-w")
ProjectMember.objects.create(member="apache/lantern-site", project="lantern")
tasks.start(tasks.update_the_index)
"""
_FORGED = human("2024-04-01", "A forgery", "Not from Gwen", Message_ID="<forged@people.example>")


def fill(archive, checkout):
    """The demo and the corpus, with one of each kind of decision."""
    demo = subprocess.run([archive.program[0], "-c", _DEMO], cwd=checkout, capture_output=True, check=True).stdout
    corpus = sorted(f"tests/corpus/{file.name}" for file in (checkout / "tests/corpus").iterdir())
    corpus = [name for name in corpus if ".expected." not in name]
    archive.environment["DJANGO_SUPERUSER_PASSWORD"] = PASSWORD
    archive.run("createsuperuser", "--no-input", "--username", "ines", "--email", "ines@people.example")
    archive.run("shell", "--command", _ADMINS_ROWS)
    archive.run("import_mail", "--repo", "apache/lantern", "-", *corpus, input=demo, cwd=checkout)
    archive.run("import_mail", "-", input=b"Just some text", expect=1)
    archive.run("import_mail", "-", input=_FORGED)
    archive.run("redact", "<forged@people.example>", "--disown")
    archive.run("people", "priya-n", "Priya Nair")
    archive.run("alias", "apache/incubator-lantern", "apache/lantern")
    archive.run("redact", f"{_REPO}/issues/408#issuecomment-7001", "--reason", "asked by its author")
    archive.run("redact", f"{_PULL}#discussion_r9101", "--purge", "--no-input")


def answers_of(site):
    """The listed addresses, and every one that they lead to."""
    answers, queue = {}, list(_PAGES)
    for address in queue:
        if address in answers:
            continue
        reply = site.get(address, follow_redirects=True)
        kind = reply.headers["Content-Type"].partition(";")[0]
        answers[address] = {"status": reply.status_code, "type": kind}
        if kind == "application/json":
            answers[address]["json"] = json.loads(reply.text.replace(str(site.base_url), ""))
        elif address.endswith(".rss"):
            answers[address]["guids"] = [entry.id for entry in feedparser.parse(reply.content).entries]
        elif kind == "text/html":
            links = (link.partition("#")[0] for link in lxml.html.fromstring(reply.content).xpath("//a/@href"))
            queue += [link for link in links if link.startswith("/") and not link.startswith("/search")]
    return answers


def record(checkout, postgres_url):
    checkout = Path(checkout).resolve()
    commit = subprocess.check_output(["git", "rev-parse", "--short=7", "HEAD"], cwd=checkout, text=True).strip()
    (folder := RECORDINGS / commit).mkdir(parents=True)
    program = (str(checkout / ".venv/bin/python"), str(checkout / "manage.py"))
    with tempfile.TemporaryDirectory() as scratch, new_database(postgres_url) as database:
        for name, url in (("postgresql", database), ("tantivy", ""), ("whoosh", "")):
            archive = Installation({"ARCHIVE_DATA_DIR": f"{scratch}/{name}", "DATABASE_URL": url}, program)
            archive.run("reindex", "--engine", "tantivy" if name == "tantivy" else "whoosh")
            fill(archive, checkout)
            with tarfile.open(folder / f"{name}.tar.xz", "w:xz") as packed:
                for part in ("archive.sqlite3", "index"):
                    if (archive.folder / part).exists():
                        packed.add(archive.folder / part, part)
        dump = subprocess.check_output(["pg_dump", "--inserts", "--no-owner", database])
        (folder / "postgresql.sql.gz").write_bytes(gzip.compress(dump))
        archive.run("backup", folder / "archive.backup")
        script = [program[0], str(Path(__file__).with_name("surface.py"))]
        answers = json.loads(subprocess.check_output(script, env=os.environ | archive.environment))
        answers["export"] = [json.loads(line) for line in archive.run("export").out.splitlines()]
        answers["searches"] = {query: archive.run("search", "--json", query).json for query in QUERIES}
        answers["status"] = archive.run("status", "--json").json | {"data_dir": ""}
        answers["import"] = archive.run("import_mail", "--json", "--dry-run", "-", input=b"%PDF-", expect=1).json
        with archive.served() as site:
            answers["addresses"] = answers_of(site)
        (folder / "answers.json.gz").write_bytes(gzip.compress(json.dumps(answers, indent=1).encode()))
