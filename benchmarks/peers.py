"""notmuch, public-inbox and HyperKitty, each set up in a folder of its own."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks import corpus
from benchmarks.processes import Cost, Server, free_port, measure, serving

_LIST = "commits@bench.apache.org"
_PUBLIC_INBOX_IMPORT = """
use PublicInbox::Config; use PublicInbox::InboxWritable;
my $inbox = PublicInbox::InboxWritable->new(PublicInbox::Config->new->lookup_name("bench"));
open(my $mbox, "<", $ARGV[0]) or die; $inbox->import_mbox($mbox, "mboxrd");
"""
_HYPERKITTY_SETTINGS = """
SECRET_KEY, SITE_ID, USE_TZ, STATIC_URL, STATIC_ROOT = "bench", 1, True, "/static/", "{folder}/static"
INSTALLED_APPS = [
    "hyperkitty", "django_mailman3", "django.contrib.admin", "django.contrib.auth", "django.contrib.contenttypes",
    "django.contrib.sessions", "django.contrib.sites", "django.contrib.messages", "rest_framework", "django_gravatar",
    "compressor", "haystack", "django_extensions", "django_q", "allauth", "allauth.account", "allauth.socialaccount",
]
TEMPLATES = [{{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}}]
MIDDLEWARE = ["allauth.account.middleware.AccountMiddleware"]
DATABASES = {{"default": {{"ENGINE": "django.db.backends.sqlite3", "NAME": "{folder}/hyperkitty.sqlite3"}}}}
HAYSTACK_CONNECTIONS = {{
    "default": {{"ENGINE": "haystack.backends.whoosh_backend.WhooshEngine", "PATH": "{folder}/index"}}
}}
Q_CLUSTER = {{"orm": "default", "retry": 360, "timeout": 300}}
MAILMAN_REST_API_URL, MAILMAN_REST_API_USER, MAILMAN_REST_API_PASS = "http://127.0.0.1:{port}", "", ""
"""


@dataclass
class Notmuch:
    folder: Path

    def load(self, mbox: Path) -> Cost:
        """Splitting the mbox into a Maildir is not counted."""
        corpus.write_maildir(corpus.mails_in(mbox), self.folder / "mail")
        (self.folder / "config").write_text(f"[database]\npath={self.folder / 'mail'}\n")
        return measure(["notmuch", f"--config={self.folder / 'config'}", "new", "--quiet"], {})

    def files(self, query: str) -> list[Path]:
        """The matching mails, newest first: notmuch has no order by relevance."""
        command = ["notmuch", f"--config={self.folder / 'config'}", "search", "--output=files", "--", query]
        return [Path(line) for line in subprocess.run(command, capture_output=True, text=True).stdout.splitlines()]


@dataclass
class PublicInbox:
    folder: Path

    def load(self, mbox: Path) -> Cost:
        self.folder.mkdir(parents=True)
        create = [
            "public-inbox-init",
            "-V2",
            "-j3",
            "bench",
            str(self.folder / "inbox"),
            "http://localhost/bench",
            _LIST,
        ]
        measure(create, self._environment)
        return measure(["perl", "-e", _PUBLIC_INBOX_IMPORT, mbox], self._environment)

    @contextmanager
    def served(self) -> Iterator[Server]:
        port = free_port()
        with serving(["public-inbox-httpd", "-l", f"http://127.0.0.1:{port}"], self._environment, port) as server:
            yield server

    @property
    def _environment(self) -> dict[str, str]:
        return {"PI_CONFIG": str(self.folder / "config"), "HOME": str(self.folder)}


@dataclass
class HyperKitty:
    folder: Path
    # It needs another Django, so it has an environment of its own.
    python: Path

    def load(self, mbox: Path) -> Cost:
        self.folder.mkdir(parents=True)
        (self.folder / "peer_settings.py").write_text(_HYPERKITTY_SETTINGS.format(folder=self.folder, port=free_port()))
        self._manage("migrate", "--skip-checks")
        imported = self._manage(
            "hyperkitty_import", "--skip-checks", "--no-sync-mailman", "--since=1990-01-01", "-l", _LIST, mbox
        )
        indexed = self._manage("update_index_one_list", "--skip-checks", _LIST)
        return Cost(imported.seconds + indexed.seconds)

    def _manage(self, *arguments: str | os.PathLike[str]) -> Cost:
        environment = {"DJANGO_SETTINGS_MODULE": "peer_settings", "PYTHONPATH": str(self.folder)}
        return measure([self.python, "-m", "django", *map(str, arguments)], environment)
