from dataclasses import replace

import pytest
from django.contrib.auth.models import Permission
from django_tasks_db.models import DBTaskResult

from archive.models import Alias, BotRule, Person, Redaction, StoredOriginal
from archive.queries import status
from tests.helpers import JITTER, PULL, REPO, ROOT, hits, load, page, records, text_of

pytestmark = pytest.mark.usefixtures("demo")


def add(client, model, **fields):
    return client.post(f"/admin/archive/{model}/add/", fields)


def delete(client, row):
    return client.post(f"/admin/archive/{row._meta.model_name}/{row.pk}/delete/", {"post": "yes"})


def test_imports_and_what_they_set_aside_are_listed(admin_client):
    load("Just some text")
    assert "not mail" in text_of(page(admin_client, "/admin/archive/setasideinput/"))
    assert len(page(admin_client, "/admin/archive/importrun/").select("#result_list tbody tr")) == 2
    assert (
        "Expected an address"
        in add(
            admin_client,
            "syncedlist",
            address="nonsense",
            **{"months-TOTAL_FORMS": 0, "months-INITIAL_FORMS": 0},
        ).text
    )


def test_a_bot_rule_takes_effect_in_pages_and_search(admin_client):
    add(admin_client, "botrule", login="Tomasz-W", is_bot="on")
    assert hits("staging is:bot") == [412]
    assert "Hide 3 bot comments" in text_of(page(admin_client, JITTER))
    delete(admin_client, BotRule.objects.get())
    assert hits("staging is:bot") == []


def test_an_alias_takes_effect_and_can_be_removed(admin_client):
    before = records()
    assert "already the same" in add(admin_client, "alias", old=REPO, new=REPO).text
    assert "no repository apache/lamp." in add(admin_client, "alias", old=REPO, new="apache/lamp").text
    add(admin_client, "alias", old=REPO, new="apache/lamp", anyway="on")
    assert hits("thundering repo:lamp") == [408]
    delete(admin_client, Alias.objects.get())
    assert records() == before


def test_a_redaction_records_who_and_why_and_a_purged_one_stays(admin_client):
    target = f"/{REPO}/issues/408#issuecomment-7001"
    assert "Nothing in the archive" in add(admin_client, "redaction", target="/no/such").text
    add(admin_client, "redaction", target=target, reason="Asked")
    assert (list(Redaction.objects.values_list("who", "reason")), hits("thundering")) == (
        [("admin", "Asked")],
        [],
    )
    delete(admin_client, Redaction.objects.get())
    assert hits("thundering") == [408]
    add(admin_client, "redaction", target=target, purged="on")
    assert not any(b"thundering" in source.original().data for source in StoredOriginal.objects.all())
    assert delete(admin_client, Redaction.objects.get()).status_code == 403


@pytest.mark.sqlite_is_enough
def test_a_bot_rule_takes_a_mention_and_says_when_it_names_nobody(admin_client):
    add(admin_client, "botrule", login=" @Tomasz-W", is_bot="on")
    assert hits("staging is:bot") == [412]
    assert "already exists" in add(admin_client, "botrule", login="@tomasz-w").text
    add(admin_client, "botrule", login="tomas", is_bot="on")
    warnings = page(admin_client, "/admin/archive/botrule/").select(".messagelist .warning")
    assert list(map(text_of, warnings)) == ["No author in the archive is called tomas, so nothing has changed."]


@pytest.mark.sqlite_is_enough
@pytest.mark.parametrize("again", ["Mira", "@mira"])
def test_one_identity_in_two_spellings_is_an_error_of_the_form(admin_client, again):
    rows = {"TOTAL_FORMS": 2, "INITIAL_FORMS": 0, "0-value": "mira", "1-value": again}
    reply = add(admin_client, "person", name="Mira", **{f"identities-{name}": value for name, value in rows.items()})
    assert ("given twice" in reply.text, Person.objects.count()) == (True, 0)


@pytest.mark.sqlite_is_enough
def test_the_hidden_page_reloads_leads_back_and_offers_undo_only_to_who_may(client, admin_client, django_user_model):
    helper = django_user_model.objects.create_user("helper", is_staff=True)
    helper.user_permissions.add(Permission.objects.get(codename="add_redaction"))
    client.force_login(helper)
    load(PULL.tell("2024-01-01", "eve", "commented", "The door code is on the mat", 1))
    load(PULL.tell("2024-01-02", "otto", "commented", "> The door code is on the mat\n\nOops", 2))
    address = f"/remove?target=/{REPO}/pull/7%23issuecomment-1"
    assert [client.post(address).url for _ in range(2)] == [address] * 2
    hidden = page(client, address)
    assert (hidden.h1.text, hidden.find("button", string="Undo"), Redaction.objects.count()) == ("Hidden", None, 1)
    assert "Still quoted in" in hidden.text
    assert hidden.find("a", string=f"Back to {REPO}#7")["href"] == f"/{REPO}/pull/7"
    assert page(admin_client, address).find("button", string="Undo")


@pytest.mark.sqlite_is_enough
def test_advice_has_buttons_and_no_commands(admin_client, monkeypatch):
    monkeypatch.setattr(status, "WHOOSH_COMFORT", 1)
    load(replace(PULL, repo="apache/incubator-lantern").tell("2020-01-01", "mira", "opened", "Smoky"))
    load((ROOT / "tests/corpus/github-text.txt").read_text(encoding="utf-8"))
    health = page(admin_client, "/admin/").select_one("#health")
    buttons = {button.text: page(admin_client, button["href"]) for button in health.select("a.button")}
    assert list(buttons) == ["Switch to Tantivy", "Join them", "Name its repository"]
    assert buttons["Join them"].select_one("#id_old")["value"] == "apache/incubator-lantern"
    assert buttons["Switch to Tantivy"].select_one("option[selected]")["value"] == "tantivy"
    for text in (health.text, page(admin_client, "/admin/archive/setasideinput/").text):
        assert ("gitbox-archive" in text, "--repo" in text) == (False, False)
    admin_client.post("/admin/reindex/", {"engine": "tantivy"})
    (job,) = DBTaskResult.objects.all()
    assert job.task.call(*job.args_kwargs["args"]) == "Everything is searchable, in tantivy."
