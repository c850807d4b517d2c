"""What only OpenSearch has: several nodes, a server that can be away, credentials and TLS."""

import json
import os
import ssl
import subprocess
import tempfile
import threading
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest
import trustme

from archive.indexing import live
from archive.models import IndexState
from benchmarks.processes import free_port
from search.documents import entry_of
from search.engines import opensearch
from search.engines.registry import open_engine
from search.errors import UnavailableError
from tests.commands.test_processes import many, state_of
from tests.helpers import JITTER, PULL, ROOT, command, hits, load, mbox_of, needs, page, text_of, wait_until
from tests.search.test_contract import document
from tests.servers import serving

pytestmark = pytest.mark.sqlite_is_enough


def test_two_machines_share_postgresql_and_a_cluster(install, new_postgres, opensearch_url, tmp_path):
    url, mails = new_postgres(), many(600)
    one, two = (install(DATABASE_URL=url, ARCHIVE_SEARCH=opensearch_url) for _ in range(2))
    alone = install(DATABASE_URL="", ARCHIVE_SEARCH="tantivy")
    for name, part in (("a", mails[::2]), ("b", mails[1::2])):
        (tmp_path / name).write_bytes(mbox_of(*part))
    running = [one.start("import_mail", tmp_path / "a"), two.start("import_mail", tmp_path / "b")]
    assert [process.communicate()[1] for process in running] == [b"", b""]
    alone.run("import_mail", tmp_path / "a", tmp_path / "b")
    expected = state_of(alone)
    assert state_of(one) == state_of(two) == expected
    with one.served() as first, two.served() as second:
        for site in (first, second):
            found = site.get("/api/search", params={"q": "word3 is:merged sort:newest"}).json()["results"]
            assert [row["number"] for row in found] == [row["number"] for row in json.loads(expected[1])["results"]]
            assert len(found) == site.get("/api/search?q=word3").json()["total"] == 12


@pytest.fixture
def two_nodes():
    """The process of each node, by its URL. Only the first may manage the cluster."""
    prefix = needs(os.environ.get("TEST_OPENSEARCH_PREFIX"), "conda-forge's opensearch in TEST_OPENSEARCH_PREFIX")
    transports, nodes = (free_port(), free_port()), {}
    with ExitStack() as stack:
        state = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        state.chmod(0o755)
        for name, transport, roles in zip("ab", transports, ("cluster_manager,data", "data"), strict=True):
            settings = {
                "node.name": name,
                "node.roles": roles,
                "discovery.seed_hosts": f"127.0.0.1:{transports[0]}",
                "cluster.initial_cluster_manager_nodes": "a",
            }
            arguments = [prefix, state / name, port := free_port(), transport]
            arguments += [f"-E{key}={value}" for key, value in settings.items()]
            node = subprocess.Popen([ROOT / "scripts/opensearch-node", *map(str, arguments)])
            nodes[f"http://127.0.0.1:{port}"] = stack.enter_context(node)
            stack.callback(node.kill)
        wait_until(lambda: all(health_of(url).get("number_of_nodes") == 2 for url in nodes), seconds=240)
        yield nodes


def ask(url):
    try:
        return httpx.get(url, trust_env=False).json()
    except httpx.TransportError:
        return {}


def health_of(node):
    return ask(f"{node}/_cluster/health")


def test_a_replica_answers_after_the_managing_node_with_the_primary_is_killed(install, two_nodes):
    manager, other = two_nodes
    archive = install(ARCHIVE_SEARCH=f"{manager},{other}")

    def keep_shards_off(name):
        settings = {"persistent": {"cluster.routing.allocation.exclude._name": name}}
        httpx.put(f"{manager}/_cluster/settings", json=settings, trust_env=False, timeout=60).raise_for_status()

    def shards():
        return {(row["node"], row["prirep"], row["state"]) for row in ask(f"{manager}/_cat/shards?format=json")}

    keep_shards_off("b")
    archive.run("import_mail", "-", input=mbox_of(*many(300)))
    keep_shards_off(None)
    wait_until(lambda: shards() == {("a", "p", "STARTED"), ("b", "r", "STARTED")})
    archive.run("import_mail", "-", input=mbox_of(*many(300, start=301)))
    with archive.served() as site:

        def answers():
            return [site.get("/api/search?q=word3+sort:newest").json() for _ in range(4)]

        before = answers()
        two_nodes[manager].kill()
        two_nodes[manager].wait()
        assert answers() == before
        assert before[0]["total"] == 12
        assert site.get("/healthz").json()["status"] == "ok"


def test_while_the_cluster_is_down_imports_succeed_and_the_outbox_catches_up(
    db, client, monkeypatch, opensearch_url, tmp_path
):
    command("reindex", "--engine", opensearch_url)
    (tmp_path / "a").write_bytes(PULL.tell("2020-01-01", "mira", "opened"))
    with serving(lambda *request: (503, {}, b"{}")) as broken, monkeypatch.context() as patch:
        patch.setattr(live, "engine_of", lambda state: open_engine(broken, tmp_path, state.name))
        outcome = command("import_mail", tmp_path / "a")
        assert (outcome.code, "not searchable yet" in outcome.err) == (0, True)
        assert "unavailable" in text_of(page(client, "/search?q=wick").select_one(".notice"))
    command("import_mail", tmp_path / "a")
    assert hits("wick") == [7]
    command("reindex")
    cluster = live.engine()._client
    assert list(cluster.indices.get_alias(name=live.state().name.rpartition("-")[0])) == [live.state().name]
    live.engine().destroy()


def test_an_index_that_the_cluster_lost_is_reported_and_the_next_import_builds_it_anew(db, client, opensearch_url):
    command("reindex", "--engine", opensearch_url)
    load(PULL.tell("2020-01-01", "mira", "opened"))
    live.engine().destroy()
    assert "lost the index" in text_of(page(client, "/search?q=wick").select_one(".notice"))
    load(PULL.tell("2020-01-02", "mira", "merged"))
    assert hits("wick is:merged") == [7]
    live.engine().destroy()


def test_a_thread_does_not_wait_for_a_cluster_that_hangs(demo, client):
    released, asked = threading.Event(), []

    def hang(path, query, request):
        asked.append(path.rpartition("/")[2])
        released.wait()
        return 503, {}, b"{}"

    with serving(hang) as url:
        IndexState.objects.update(engine=url)
        try:
            assert "Add jitter" in text_of(page(client, JITTER).h1)
        finally:
            released.set()
    # Only searches have the page's short time limit.
    assert set(asked) == {"_msearch"}


def test_a_cluster_behind_tls_and_a_password(db, settings, opensearch_url, tmp_path):
    """conda-forge's build has no security plugin, so a proxy plays that part before the real server."""
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")

    def gate(path, query, request):
        if request.headers["Authorization"] != "Basic bWU6aHVudGVyMg==":
            return 401, {}, b"{}"
        kind = {"Content-Type": "application/json"}
        reply = httpx.request(
            request.command, opensearch_url + request.path, content=request.body, headers=kind, trust_env=False
        )
        return reply.status_code, kind, reply.content

    def configure(password, ca_file):
        settings.ARCHIVE_SEARCH_PASSWORD, settings.ARCHIVE_SEARCH_CA_FILE = password, str(ca_file)
        live.open_index.cache_clear()

    with serving(gate, tls) as url:
        settings.ARCHIVE_SEARCH, settings.ARCHIVE_SEARCH_USER = url, "me"
        configure("hunter2", tmp_path / "ca.pem")
        load(PULL.tell("2020-01-01", "mira", "opened"))
        for password, ca_file, cause in (("wrong", tmp_path / "ca.pem", "answered 401"), ("hunter2", "", "SSLError")):
            configure(password, ca_file)
            with pytest.raises(UnavailableError, match=cause):
                hits("wick")
        configure("hunter2", tmp_path / "ca.pem")
        assert hits("wick") == [7]
        assert "hunter2" not in str(IndexState.objects.values().get())
        live.engine().destroy()


def test_bulk_indexing_sends_again_only_the_items_that_were_turned_away(monkeypatch, tmp_path):
    monkeypatch.setattr(opensearch, "FIRST_BACKOFF_SECONDS", 0)
    sent, statuses = [], [[201, 429], [201], [400]]

    def cluster(path, query, request):
        reply = {}
        if path.endswith("_bulk"):
            sent.append([json.loads(line)["index"]["_id"] for line in request.body.splitlines()[::2]])
            reply = {
                "items": [
                    {"index": {"status": s} | ({"error": {"reason": "no"}} if s > 299 else {})} for s in statuses.pop(0)
                ]
            }
        assert request.headers["Authorization"] == "Basic bWU6cHc="
        return 200, {"Content-Type": "application/json"}, json.dumps(reply).encode()

    with serving(cluster) as url:
        engine = open_engine(url, tmp_path, "test-1", user="me", password="pw")
        engine.write([entry_of(document(1)), entry_of(document(2))], [])
        assert sent == [["1", "2"], ["2"]]
        with pytest.raises(UnavailableError, match="refused a document"):
            engine.write([entry_of(document(3))], [])
