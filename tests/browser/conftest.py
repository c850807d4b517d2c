import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from archive.demo import checkout, story
from archive.demo.letters import GitBox
from tests.helpers import Installation, mbox_of, needs

PASSWORD = "a password for the tests"
LONG = GitBox("apache/wick", 1, "Trim it")


@pytest.fixture(scope="module")
def browser():
    found = (
        shutil.which(name)
        for name in (os.environ.get("TEST_CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    )
    program = needs(next(filter(None, found), None), "Chromium on the PATH or in TEST_CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    """The production server, on the demo's mail."""
    folder = str(tmp_path_factory.mktemp("site"))
    archive = Installation({"ARCHIVE_DATA_DIR": folder, "DATABASE_URL": "", "DJANGO_SUPERUSER_PASSWORD": PASSWORD})
    archive.run("createsuperuser", "--noinput", "--username", "ines", "--email", "")
    many = (
        LONG.tell(f"2020-01-01T{n // 60:02}:{n % 60:02}", "gwen", "commented", f"Attempt {n}", n)
        for n in range(1, 1100)
    )
    archive.run("import_mail", "-", input=mbox_of(*story.originals(), *many))
    checkout.write(code := tmp_path_factory.mktemp("code") / "lantern")
    archive.run("sync", "--git", code)
    with archive.served() as client:
        yield str(client.base_url).rstrip("/")


@pytest.fixture
def open_tab(browser, site):
    """Opens tabs that fail the test if a page breaks its own security policy or loads from another host."""
    contexts, faults = [], []

    def create(**options):
        contexts.append(browser.new_context(base_url=site, **options))
        tab = contexts[-1].new_page()
        tab.on(
            "console",
            lambda message: "Content Security Policy" in message.text and faults.append(message.text),
        )
        tab.on("pageerror", faults.append)
        tab.on("request", lambda request: request.url.startswith(site) or faults.append(request.url))
        return tab

    yield create
    for context in contexts:
        context.close()
    assert faults == []
