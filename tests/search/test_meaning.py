"""Search by meaning, with the default model."""

import logging
import os
import shutil
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest
from django.core.management import CommandError
from huggingface_hub import try_to_load_from_cache

from archive.indexing import embedding, live, meaning
from archive.models import Comment, Embedding, PendingEmbedding, Thread
from archive.operations.meaning import turn_on
from archive.queries.related import related_threads
from search.errors import UnavailableError
from tests.helpers import PULL, REPO, command, hits, load, mbox_of, needs, page, text_of, wait_until

pytestmark = pytest.mark.django_db
TITLES = {
    1: "The server runs out of memory under heavy load",
    2: "Translate the manual into French",
    3: "Passwords are stored as plain text",
    4: "Process killed: RAM exhausted when many clients connect",
}
COMMENT = "My laptop gets very hot and its battery is empty within an hour whenever the indexer runs in the background."
MAILS = [replace(PULL, number=n, title=title).tell("2024-01-01", "mira", "opened") for n, title in TITLES.items()]
MAILS.append(replace(PULL, number=2, title=TITLES[2]).tell("2024-01-02", "otto", "commented", COMMENT, 5))
OVERHEATING = "notebook overheating, drains power"


@pytest.fixture(scope="module")
def model():
    found = None
    with suppress(UnavailableError):
        found = meaning.load_model(meaning.DEFAULT_MODEL, download=bool(os.environ.get("TEST_EVERYTHING")))
    return needs(found, f"the [meaning] extra, and {meaning.DEFAULT_MODEL} in Hugging Face's cache")


@pytest.fixture
def archive(model):
    meaning._vectors.cache_clear()  # The ids of rows that a test rolled back are used again.
    load(*MAILS)
    command("reindex", "--meaning")


@pytest.mark.sqlite_is_enough
@pytest.mark.parametrize("name", ["whoosh", "tantivy", "opensearch"])
def test_it_finds_other_words_for_the_same_thing_on_every_engine(request, archive, name):
    command("reindex", "--engine", request.getfixturevalue("opensearch_url") if name == "opensearch" else name)
    assert hits("unencrypted credentials storage", close=True) == [3]
    assert hits(OVERHEATING, close=True) == [2]
    assert (
        hits(OVERHEATING)
        == hits(f"{OVERHEATING} author:mira", close=True)
        == hits(f'{OVERHEATING} "no such"', close=True)
        == []
    )
    assert hits("qwzx vbnmk", close=True) == hits("banana bread recipe", close=True) == []
    live.engine().destroy()


def test_the_comment_that_is_near_in_meaning_is_the_hit_and_like_threads_are_related(archive, client):
    assert page(client, f"/search?q={OVERHEATING}").select_one("a.hit")["href"].endswith("#issuecomment-5")
    assert [thread.number for thread in related_threads(Thread.objects.get(number=1))] == [4]


def test_titles_come_first_a_stopped_run_goes_on_and_an_import_only_leaves_work(model, monkeypatch):
    load(*MAILS)
    monkeypatch.setattr(embedding, "_AT_ONCE", 4)
    with monkeypatch.context() as patch:
        patch.setattr("archive.operations.meaning._embed_all", lambda model, reporter: embedding.embed_some(model))
        assert turn_on() == 4
    assert set(Embedding.objects.values_list("key", flat=True)) == set(Thread.objects.values_list("id", flat=True))
    first = set(Embedding.objects.values_list("id", flat=True))
    load(PULL.tell("2024-02-01", "ada", "opened"))
    assert Embedding.objects.count() == 4
    assert "2 waiting" in command("status").out
    assert "6 vectors" in command("reindex", "--meaning").out
    assert first < set(Embedding.objects.values_list("id", flat=True))


@pytest.mark.parametrize("flags", [[], ["--purge", "--no-input"]])
def test_a_removal_takes_the_vector_with_it(archive, flags):
    key = Comment.objects.get().id
    command("redact", f"/{REPO}/pull/2#issuecomment-5", *flags)
    assert not Embedding.objects.filter(key=key).exists()
    turn_on()
    assert (hits(OVERHEATING, close=True), Embedding.objects.count()) == ([], 4)


def test_hiding_a_description_takes_its_threads_vector_even_while_that_is_being_made(archive, model, monkeypatch):
    load(PULL.tell("2024-02-01", "ada", "opened", "A secret recipe for banana bread with walnuts"))
    embed = model.embed
    monkeypatch.setattr(model, "embed", lambda text: command("redact", f"/{REPO}/pull/7#description") and embed(text))
    embedding.embed_some(model)
    assert not Embedding.objects.filter(key=Thread.objects.get(number=7).id).exists()
    turn_on()
    assert hits("baking a fruit cake", close=True) == []


def test_without_its_model_search_says_so_once_and_goes_by_words(archive, client, settings, tmp_path, caplog):
    settings.ARCHIVE_MODEL = str(tmp_path / "gone")
    with caplog.at_level(logging.WARNING):
        for _ in range(2):
            found = page(client, "/search?q=pasword")
    assert [text_of(notice) for notice in found.select(".notice")] == [
        "Search by meaning is unavailable, so these results go by words alone."
    ]
    assert found.select_one("a.title")["href"].endswith("/3")
    assert caplog.text.count("cannot be loaded") == 1
    with pytest.raises(CommandError, match="gone cannot be loaded"):
        command("reindex", "--meaning")
    assert Embedding.objects.count() == 5


def test_a_model_in_a_folder_uses_the_same_vectors_and_turning_it_off_deletes_them(archive, settings, tmp_path):
    cached = Path(try_to_load_from_cache(meaning.DEFAULT_MODEL, "tokenizer.json")).parent
    settings.ARCHIVE_MODEL = str(shutil.copytree(cached, tmp_path / "model"))
    assert hits(OVERHEATING, close=True) == [2]
    command("reindex", "--no-meaning")
    load(PULL.tell("2024-02-01", "ada", "opened"))
    assert (hits(OVERHEATING, close=True), Embedding.objects.count(), PendingEmbedding.objects.count()) == ([], 0, 0)


@pytest.mark.sqlite_is_enough
def test_a_running_site_embeds_what_another_machine_imports(model, install, new_postgres, opensearch_url):
    shared = {"DATABASE_URL": new_postgres(), "ARCHIVE_SEARCH": opensearch_url}
    importer, server = install(**shared), install(**shared)
    importer.run("reindex", "--meaning")
    with server.served() as site:
        importer.run("import_mail", "-", input=mbox_of(*MAILS))
        wait_until(
            lambda: (
                time.sleep(0.3) or site.get("/api/search", params={"q": OVERHEATING, "match": "best"}).json()["results"]
            )
        )
    assert importer.run("status", "--json").json["meaning"]["vectors"] == 5
