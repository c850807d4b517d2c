from dataclasses import replace

import feedparser
import pytest
from django.core.management import CommandError

from archive.demo.letters import push
from archive.models import StoredOriginal
from archive.operations.rebuild import rebuild
from archive.store import rederive
from tests.helpers import HUNK, PULL, REPO, command, hits, human, load, page, records, text_of
from tests.support import emptied, stored_counts

pytestmark = pytest.mark.django_db
OLD = "apache/incubator-lantern"
PODLING = replace(PULL, repo=OLD)
MAILS = [
    PODLING.tell("2020-01-01", "mira", "opened", "Smoky"),
    PODLING.tell("2020-01-02", "otto", "commented", "Sooty", 5),
    human("2020-01-03", "Re: [PR] Trim", f"By mail\n\n> URL: {PODLING.url}"),
    push("2020-01-04", OLD, "a" * 40, "Mira Voss", "Trim (#7)", {"a.c": HUNK}),
    PULL.tell("2021-01-01", "otto", "merged"),
]


def guids(client, repo):
    return {entry.id for entry in feedparser.parse(client.get(f"/{repo}/feed.rss", follow=True).content).entries}


def test_an_alias_joins_the_histories_and_keeps_addresses_and_guids(client):
    load(*MAILS)
    apart, before = (records(), stored_counts()), guids(client, OLD) | guids(client, REPO)
    assert f"alias {OLD} {REPO}" in command("status").out
    command("alias", OLD, REPO)
    assert [(t["repo"], t["author"], t["state"]) for t in records("thread")] == [(REPO, "mira", "merged")]
    assert client.get(f"/{OLD}/pull/7?bots=hide")["Location"] == f"/{REPO}/pull/7?bots=hide"
    assert all(words in text_of(page(client, f"/{REPO}/pull/7")) for words in ("Sooty", "By mail", "aaaaaaa"))
    assert guids(client, OLD) == before
    assert hits(f"sooty is:merged repo:{OLD}") == hits(f"sooty repo:{REPO}") == [7]
    joined = records(), stored_counts()
    rebuild()
    assert (records(), stored_counts()) == joined
    command("alias", OLD, REPO, "--undo")
    assert (records(), stored_counts()) == apart
    emptied()
    command("alias", OLD, REPO)
    load(*MAILS)
    assert (records(), stored_counts()) == joined


def test_an_alias_and_its_undoing_fold_only_the_mail_that_names_the_old_repository(monkeypatch):
    others = [
        replace(PULL, number=8).tell("2021-02-01", "otto", "opened", "Unrelated"),
        human("2021-02-02", "Re: [PR] Other", f"By mail\n\n> URL: {replace(PULL, number=8).url}"),
    ]
    load(*MAILS, *others)
    folded, derive = set(), rederive.derive
    monkeypatch.setattr(rederive, "derive", lambda batch, *a, **k: folded.update(dict(batch)) or derive(batch, *a, **k))
    command("alias", OLD, REPO)
    command("alias", OLD, REPO, "--undo")
    assert folded == set(StoredOriginal.objects.order_by("id").values_list("id", flat=True)[:4])


def test_undoing_an_alias_brings_back_the_title_and_the_spelling():
    load(*MAILS, replace(PODLING, title="A later title").tell("2022-01-01", "otto", "commented", "Hm", 6))
    apart = records(), stored_counts()
    command("alias", OLD, "Apache/Lantern")
    assert [(t["repo"], t["title"]) for t in records("thread")] == [("Apache/Lantern", "A later title")]
    command("alias", OLD, "Apache/Lantern", "--undo")
    assert (records(), stored_counts()) == apart
    assert hits(f"repo:{OLD} is:merged") == []


def test_renames_chain_and_cannot_loop():
    load(*MAILS)
    command("alias", OLD, REPO)
    command("alias", REPO, "apache/lamp")
    assert {record.get("repo") for record in records() if record["type"] != "mail"} == {"apache/lamp"}
    with pytest.raises(CommandError, match="already the same"):
        command("alias", "apache/lamp", OLD)


@pytest.mark.parametrize("step", [1, -1])
def test_undoing_the_second_of_two_aliases_leaves_the_first(step):
    load(*MAILS, replace(PULL, repo="apache/lamp", number=9).tell("2022-01-01", "ines", "opened", "Bright"))
    command("alias", OLD, REPO)
    expected = records(), stored_counts()
    command("alias", OLD, REPO, "--undo")
    for old, new in [(OLD, REPO), (REPO, "apache/lamp")][::step]:
        command("alias", old, new)
    command("alias", REPO, OLD)  # They are one already, and this must not make a loop.
    command("alias", REPO, "apache/lamp", "--undo")
    assert (records(), stored_counts()) == expected
    assert (hits(f"sooty repo:{OLD}"), hits(f"bright repo:{OLD}")) == ([7], [])
