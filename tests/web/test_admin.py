import pytest

from archive.models import Alias, BotRule, Redaction, StoredOriginal
from tests.helpers import JITTER, REPO, hits, load, page, records, text_of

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
