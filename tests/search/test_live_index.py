import shutil
from dataclasses import replace

import pytest

from archive.indexing import live
from archive.models import IndexState, Outbox
from archive.queries import status
from tests.helpers import JITTER, PULL, command, hits, load, mbox_of, page, text_of, wait_until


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
    assert "by a reindex" in text_of(page(client, "/search?q=backoff").select_one(".notice"))
    assert client.get(JITTER).status_code == client.get("/apache/lantern/feed.rss").status_code == 200
    assert client.get("/search.rss?q=backoff").status_code == client.get("/api/search?q=backoff").status_code == 503
    assert client.get("/healthz").json()["status"] == "degraded"
    load(PULL.tell("2020-01-01", "mira", "opened"))
    assert hits("thundering") == [408]


@pytest.mark.parametrize("engine", ["whoosh", "tantivy"])
@pytest.mark.parametrize("content", [b"damaged" * 50, b""], ids=["overwritten", "emptied"])
@pytest.mark.parametrize("is_open", [False, True], ids=["closed", "open"])
def test_a_damaged_index_is_reported_and_the_next_import_builds_it_anew(db, client, settings, engine, content, is_open):
    settings.ARCHIVE_SEARCH = engine
    load(PULL.tell("2020-01-01", "mira", "opened"))
    live.size() if is_open else live.open_index.cache_clear()
    for file in live.folder().glob("*/*"):
        file.write_bytes(content)
    assert "cannot be used" in text_of(page(client, "/search?q=wick").select_one(".notice"))
    load(PULL.tell("2020-01-02", "mira", "merged"))
    assert hits("wick is:merged") == [7]


@pytest.mark.parametrize("ending", ["term", "idx", "fast", "pos", "fieldnorm"])
def test_with_one_file_of_the_index_damaged_pages_work_and_health_tells(db, client, settings, ending):
    settings.ARCHIVE_SEARCH = "tantivy"
    load(PULL.tell("2020-01-01", "mira", "opened", "A test"))
    live.open_index.cache_clear()
    for file in live.folder().glob(f"*/*.{ending}"):
        data = file.read_bytes()
        kept = data.rindex(b'{"version"')
        file.write_bytes(b"\xff" * kept + data[kept:])
    assert "Trim the wick" in text_of(page(client, "/apache/lantern/pull/7"))
    assert "reindex" in text_of(page(client, '/search?q="the+wick"').select_one(".notice"))
    assert client.get("/healthz").json()["status"] == "degraded"


def test_the_time_limit_is_reported(demo, client, settings):
    settings.ARCHIVE_SEARCH_SECONDS = 0
    assert "time limit" in text_of(page(client, "/search?q=backoff").select_one(".notice"))


def test_tantivy_is_advised_once_whoosh_is_too_slow(demo, monkeypatch, tmp_path):
    monkeypatch.setattr(status, "WHOOSH_COMFORT", 10)
    (tmp_path / "a").write_bytes(mbox_of(PULL.tell("2020-01-01", "mira", "opened")))
    assert "reindex --engine tantivy" in command("import_mail", tmp_path / "a").err
    assert "reindex --engine tantivy" in command("status").out


def test_a_jump_to_a_comment_that_only_quotes_shows_the_quotation(db):
    load(PULL.tell("2024-01-01", "mira", "commented", "> Trim it", 5))
    (result,) = command("search", "--json", f"{PULL.url}#issuecomment-5").json["results"]
    assert result["hits"][0]["snippet"] == "Trim it"


@pytest.mark.sqlite_is_enough
@pytest.mark.parametrize("command_name", ["search", "serve"])
def test_after_an_upgrade_search_comes_back_by_itself(install, command_name):
    archive = install()
    archive.run("import_mail", "-", input=PULL.tell("2020-01-01", "mira", "opened"))
    archive.run(
        "shell", "--command", "from archive.models import IndexState; IndexState.objects.update(schema_version=1)"
    )
    if command_name == "search":
        outcome = archive.run("search", "--json", "wick")
        assert (outcome.json["total"], "Building it anew" in outcome.err) == (1, True)
        return
    with archive.served() as site:
        wait_until(lambda: site.get("/healthz").json()["status"] == "ok")
        assert site.get("/api/search?q=wick").json()["total"] == 1
