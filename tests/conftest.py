import os
import uuid
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from archive.demo import story
from archive.sources import http
from benchmarks.servers import new_database
from tests.helpers import DEV, ROOT, Installation, human, load, needs
from tests.servers import PonyMail, serving

hypothesis_settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=list(HealthCheck),
)
hypothesis_settings.load_profile("seeded")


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


@pytest.fixture
def install(request, tmp_path):
    """Makes archives that are used only through real processes, on the database that the suite runs on."""

    def create(**environment):
        if "DATABASE_URL" not in environment:
            on_postgres = os.environ.get("TEST_DATABASE_URL")
            environment["DATABASE_URL"] = request.getfixturevalue("new_postgres")() if on_postgres else ""
        return Installation({"ARCHIVE_DATA_DIR": str(tmp_path / uuid.uuid4().hex), **environment})

    return create


@pytest.fixture
def pony(db, monkeypatch):
    monkeypatch.setattr(http, "FIRST_BACKOFF_SECONDS", 0)
    server = PonyMail(DEV)
    for day in ("2024-01-05", "2024-01-20", "2024-03-02", "2024-04-30"):
        server.add(day, human(f"{day}T10:00", f"Mail of {day}", "Text"))
    with serving(server) as server.url:
        yield server
