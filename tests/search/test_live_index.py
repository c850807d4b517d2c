import json
import shutil
from dataclasses import replace

import pytest

from archive import status
from archive.indexing import live
from archive.models import IndexState, Outbox
from search.documents import entry_of
from search.engines import opensearch
from search.engines.registry import open_engine
from search.errors import UnavailableError
from tests.helpers import JITTER, PULL, command, hits, load, mbox_of, page, text_of
from tests.search.test_contract import document
from tests.servers import serving


@pytest.mark.parametrize("engine", ["whoosh", "tantivy"])
def test_a_later_title_and_state_reach_the_earlier_comments(db, settings, engine):
    settings.ARCHIVE_SEARCH = engine
    load(PULL.tell("2024-01-01", "mira", "opened"), PULL.tell("2024-01-02", "otto", "commented", "Sooty", 5))
    assert hits("sooty wick is:open") == [7]
    load(replace(PULL, title="Shorten the cord").tell("2024-01-03", "otto", "merged"))
    assert (hits("sooty cord is:merged author:otto"), hits("wick"), hits("sooty is:open")) == ([7], [], [])
    assert not Outbox.objects.exists()


def test_footers_and_removed_comments_are_not_found_and_earlier_wordings_are(demo, settings):
    assert hits("automated message") == hits("wrong window") == []
    assert hits('"400 clients"') == [412]
    settings.ARCHIVE_SHOW_REMOVED = True
    command("reindex")
    assert hits("wrong window") == [187]


def test_reindex_swaps_the_engine_and_remembers_it(demo):
    before = hits("backoff sort:newest")
    command("reindex", "--engine", "tantivy")
    load(PULL.tell("2020-01-01", "mira", "opened", "backoff"))
    assert (live.state().engine, hits("backoff sort:newest")) == ("tantivy", [*before, 7])
    assert len(list(live.folder().iterdir())) == 1


@pytest.mark.parametrize("fault", ["missing", "stale"])
def test_without_a_usable_index_search_says_so_and_the_rest_works(demo, client, fault):
    shutil.rmtree(live.folder()) if fault == "missing" else IndexState.objects.update(schema_version=999)
    assert "gitbox-archive reindex" in text_of(page(client, "/search?q=backoff").select_one(".notice"))
    assert client.get(JITTER).status_code == client.get("/apache/lantern/feed.rss").status_code == 200
    assert client.get("/search.rss?q=backoff").status_code == client.get("/api/search?q=backoff").status_code == 503
    assert client.get("/healthz").json()["status"] == "degraded"
    load(PULL.tell("2020-01-01", "mira", "opened"))
    assert hits("thundering") == [408]


@pytest.mark.parametrize("engine", ["whoosh", "tantivy"])
def test_a_damaged_index_is_reported_and_the_next_import_builds_it_anew(db, client, settings, engine):
    settings.ARCHIVE_SEARCH = engine
    load(PULL.tell("2020-01-01", "mira", "opened"))
    live.open_index.cache_clear()
    for file in live.folder().glob("*/*"):
        file.write_bytes(b"damaged" * 50)
    assert "cannot be used" in text_of(page(client, "/search?q=wick").select_one(".notice"))
    load(PULL.tell("2020-01-02", "mira", "merged"))
    assert hits("wick is:merged") == [7]


def test_the_time_limit_is_reported(demo, client, settings):
    settings.ARCHIVE_SEARCH_SECONDS = 0
    assert "time limit" in text_of(page(client, "/search?q=backoff").select_one(".notice"))


def test_tantivy_is_advised_once_whoosh_is_too_slow(demo, monkeypatch, tmp_path):
    monkeypatch.setattr(status, "WHOOSH_COMFORT", 10)
    (tmp_path / "a").write_bytes(mbox_of(PULL.tell("2020-01-01", "mira", "opened")))
    assert "reindex --engine tantivy" in command("import_mail", tmp_path / "a").err
    assert "reindex --engine tantivy" in command("status").out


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
