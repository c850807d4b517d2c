import pytest
from django.core.management import CommandError

from archive.models import SyncedList, SyncedMonth
from archive.sources import http
from tests.helpers import DEV, command, human, mbox_of, records
from tests.servers import PonyMail, serving

DOWN = (503, {}, b"")


@pytest.fixture
def pony(db, monkeypatch):
    monkeypatch.setattr(http, "FIRST_BACKOFF_SECONDS", 0)
    server = PonyMail(DEV)
    for day in ("2024-01-05", "2024-01-20", "2024-03-02", "2024-04-30"):
        server.add(day, human(f"{day}T10:00", f"Mail of {day}", "Text"))
    with serving(server) as server.url:
        yield server


def sync(pony, *arguments):
    pony.requests.clear()
    return command("sync", "--base-url", pony.url, "--pause", "0", *arguments)


def complete():
    return list(SyncedMonth.objects.order_by("month").values_list("month", flat=True))


def test_it_fetches_every_month_and_then_only_what_changed(pony):
    assert sync(pony, DEV).code == 0
    assert pony.downloads == complete() == ["2024-01", "2024-03", "2024-04"]
    assert all(agent.startswith("gitbox-archive/") for _, _, agent in pony.requests)
    pony.add("2024-01-21", human("2024-01-21", "Moderated late", "Text"))
    pony.requests.clear()
    assert command("sync", "--pause", "0", "--json").json["new"] == 1
    assert pony.downloads == ["2024-01"]
    assert len(records("mail")) == 5


def test_older_months_asked_for_later_are_fetched(pony):
    sync(pony, DEV, "--since", "2024-04")
    sync(pony)
    assert (pony.downloads, complete()) == ([], ["2024-04"])
    sync(pony, DEV, "--since", "2024-01")
    assert pony.downloads == ["2024-01", "2024-03"]


def test_an_unknown_list_is_an_error_though_the_server_says_200(pony):
    outcome = sync(pony, "dve@lantern.apache.org")
    assert outcome.code == 1
    assert "dve@lantern.apache.org: the server has no public mail" in outcome.err
    assert not SyncedList.objects.exists()


@pytest.mark.parametrize("fault", ["dropped", "down"])
def test_a_month_that_drops_mail_or_stalls_is_fetched_by_day(pony, fault):
    pony.faults["2024-01"] = [(200, {}, mbox_of(pony.mail_of("2024-01")[0]))] if fault == "dropped" else [DOWN] * 9
    assert sync(pony, DEV, "--json").json | {"added": None} == {
        "read": 4,
        "new": 4,
        "duplicate": 0,
        "set_aside": [],
        "added": None,
        "dry_run": False,
    }
    assert "2024-01-31" in pony.downloads
    assert "2024-01" in complete()


def test_a_short_month_is_kept_but_never_recorded_as_complete(pony):
    pony.faults = {"2024-01": [(200, {}, b"")], "2024-01-20": [(200, {}, b"")]}
    outcome = sync(pony, DEV)
    assert outcome.code == 1
    assert f"{DEV} 2024-01: only 1 of 2 mails arrived" in outcome.err
    assert (complete(), len(records("mail"))) == (["2024-03", "2024-04"], 3)
    assert sync(pony).code == 0
    assert (pony.downloads, len(records("mail"))) == (["2024-01"], 4)
    assert command("status", "--json").json["set_aside"] == []


def test_a_run_that_the_server_stops_goes_on_where_it_was(pony):
    pony.faults["2024-03"] = [(429, {"Retry-After": 9999}, b"")]
    assert sync(pony, DEV).code == 1
    assert pony.downloads == ["2024-01", "2024-03"]
    assert "pause of 9999 seconds" in SyncedList.objects.get().last_error
    assert sync(pony).code == 0
    assert pony.downloads == ["2024-03", "2024-04"]


def test_an_error_text_sent_as_200_is_not_mail(pony):
    pony.faults["2024-03"] = [(200, {}, b"Wrong date format given!")]
    assert "sent no mbox" in sync(pony, DEV).err
    assert "2024-03" not in complete()


def test_a_server_that_lists_no_counts_is_asked_month_by_month(pony):
    pony.lists_counts = False
    sync(pony, DEV)
    assert len(records("mail")) == 4
    sync(pony)
    assert [period for _, period, _ in pony.requests[1:]] == ["2024-03", "2024-04"]


def test_a_private_list_is_not_even_asked_for(pony):
    assert "--allow-private" in sync(pony, "private@lantern.apache.org").err
    assert pony.requests == []


def test_with_no_list_at_all_it_is_a_wrong_call(db):
    with pytest.raises(CommandError, match="Name one") as error:
        command("sync")
    assert error.value.returncode == 2
