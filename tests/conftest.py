import gc
import os
import shutil
import ssl
import uuid
from contextlib import ExitStack
from functools import partialmethod
from pathlib import Path

import pytest
import trustme
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from archive.demo import backup, story
from archive.demo import checkout as demo_checkout
from archive.sources import http
from benchmarks.servers import new_database
from tests.checkouts import Checkout
from tests.github_server import TOKEN, GitHubServer
from tests.helpers import DEV, ROOT, Installation, command, human, load, needs
from tests.servers import PonyMail, copy_of_database, serving

hypothesis_settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=list(HealthCheck),
)
hypothesis_settings.load_profile("seeded")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """Many tests wait for a server or a browser, so one worker for each core would leave the cores idle."""
    return os.cpu_count() + 1


def pytest_itemcollected(item):
    if item.get_closest_marker("django_db") or {"db", "transactional_db", "install"} & set(item.fixturenames):
        item.add_marker("database")


def pytest_collection_finish():
    """The modules and tests last until the end, so the garbage collector need not search them again and again."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(autouse=True)
def data_dir(settings, tmp_path):
    settings.ARCHIVE_DATA_DIR = tmp_path / "data"
    settings.ARCHIVE_DATA_DIR.mkdir()
    return settings.ARCHIVE_DATA_DIR


@pytest.fixture
def demo(db):
    load(*story.originals())


@pytest.fixture
def samples():
    """Real mail, which is other people's writing and so is not kept in this repository."""
    folder = Path(os.environ.get("TEST_SAMPLES", ROOT.parent / "shared" / "samples"))
    if not folder.is_dir():
        pytest.skip("set TEST_SAMPLES to a folder of real mail")
    return folder


@pytest.fixture
def opensearch_url():
    return needs(os.environ.get("TEST_OPENSEARCH_URL"), "an OpenSearch server in TEST_OPENSEARCH_URL")


@pytest.fixture
def new_postgres():
    """Makes empty databases, and returns the URL of each."""
    server = needs(
        os.environ.get("TEST_POSTGRES_URL") or os.environ.get("TEST_DATABASE_URL"),
        "a PostgreSQL server in TEST_POSTGRES_URL",
    )
    with ExitStack() as stack:
        yield lambda: stack.enter_context(new_database(server))


@pytest.fixture(scope="session")
def migrated_sqlite(tmp_path_factory):
    archive = Installation({"ARCHIVE_DATA_DIR": str(tmp_path_factory.mktemp("migrated")), "DATABASE_URL": ""})
    archive.run("migrate")
    return archive.folder / "archive.sqlite3"


@pytest.fixture(scope="session")
def migrated_postgres(tmp_path_factory):
    with new_database(os.environ["TEST_DATABASE_URL"]) as url:
        Installation({"ARCHIVE_DATA_DIR": str(tmp_path_factory.mktemp("migrated")), "DATABASE_URL": url}).run("migrate")
        yield url


@pytest.fixture
def install(request, tmp_path):
    """Makes archives that are used only through real processes, on the database that the suite runs on.

    Migrating takes longer than most commands, so each starts with a copy of a migrated database. With `migrated=False`,
    or with a `DATABASE_URL` of its own, an archive starts with nothing.
    """

    def create(migrated=True, **environment):
        folder = tmp_path / uuid.uuid4().hex
        if "DATABASE_URL" not in environment:
            environment["DATABASE_URL"] = database_for(folder, migrated)
        return Installation({"ARCHIVE_DATA_DIR": str(folder), **environment})

    def database_for(folder, migrated):
        if server := os.environ.get("TEST_DATABASE_URL"):
            if migrated:
                return stack.enter_context(copy_of_database(server, request.getfixturevalue("migrated_postgres")))
            return stack.enter_context(new_database(server))
        if migrated:
            folder.mkdir(mode=0o700)
            shutil.copy(request.getfixturevalue("migrated_sqlite"), folder)
        return ""

    with ExitStack() as stack:
        yield create


@pytest.fixture
def pony(db, monkeypatch):
    without_pauses = partialmethod(http.Downloader.__init__, sleep=lambda seconds: None)
    monkeypatch.setattr(http.Downloader, "__init__", without_pauses)
    server = PonyMail(DEV)
    for day in ("2024-01-05", "2024-01-20", "2024-03-02", "2024-04-30"):
        server.add(day, human(f"{day}T10:00", f"Mail of {day}", "Text"))
    with serving(server) as server.url:
        yield server


@pytest.fixture
def github(db, settings, monkeypatch, tmp_path):
    """It is github.com, through a proxy on the loopback interface; and GitHub Enterprise at its `enterprise_url`."""
    authority, tls, server = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), GitHubServer()
    authority.issue_cert("127.0.0.1", "github.com", "api.github.com").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    with serving(server, as_proxy=tls) as proxy, serving(server, tls) as server.enterprise_url:
        for name in ("SSL_CERT_FILE", "GIT_SSL_CAINFO"):
            monkeypatch.setenv(name, str(tmp_path / "authority.pem"))
        for name, value in {"https_proxy": proxy, "no_proxy": "127.0.0.1"}.items():
            monkeypatch.setenv(name, value)
            monkeypatch.setenv(name.upper(), value)
        settings.ARCHIVE_GITHUB_TOKEN = TOKEN
        yield server
        server.released.set()
    if description := os.environ.get("TEST_GITHUB_OPENAPI"):
        server.check_replies(Path(description))


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    made = Checkout.begun(tmp_path / "checkout")
    monkeypatch.chdir(made.folder)
    return made


@pytest.fixture
def demo_with_code(demo, tmp_path):
    load(*backup.originals())
    demo_checkout.write(tmp_path / "lantern")
    assert command("sync", "--git", tmp_path / "lantern").code == 0
