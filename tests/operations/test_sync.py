import pytest
from django.core.management import CommandError

from archive.models import SetAsideInput, SyncedList, SyncedMonth
from archive.operations import sync as syncing
from archive.operations.reporting import Reporter
from tests.helpers import DEV, command, hits, human, mbox_of, records

DOWN = (503, {}, b"")


def sync(pony, *arguments):
    pony.requests.clear()
    return command("sync", "--base-url", pony.url, "--pause", "0", *arguments)


def complete():
    return list(SyncedMonth.objects.order_by("month").values_list("month", flat=True))


def test_it_fetches_every_month_and_then_only_what_changed(pony):
    assert sync(pony, DEV).code == 0
    assert pony.downloads[::-1] == complete() == ["2024-01", "2024-03", "2024-04"]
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
    assert pony.downloads == ["2024-03", "2024-01"]


def test_a_first_month_after_the_lists_last_mail_says_so(pony):
    outcome = sync(pony, DEV, "--since", "2025-01")
    assert (outcome.code, f"{DEV}: no mail since 2025-01. Its last is of 2024-04." in outcome.err) == (0, True)


def test_an_unknown_list_is_an_error_though_the_server_says_200(pony):
    outcome = sync(pony, "dve@lantern.apache.org")
    assert outcome.code == 1
    assert "dve@lantern.apache.org: the server has no public mail" in outcome.err
    assert not SyncedList.objects.exists()


@pytest.mark.parametrize("fault", ["dropped", "down"])
def test_a_month_that_drops_mail_or_stalls_is_fetched_by_day(pony, fault):
    pony.lists_mail = False
    pony.faults["2024-01"] = [(200, {}, mbox_of(pony.mail_of("2024-01")[0]))] if fault == "dropped" else [DOWN] * 9
    assert sync(pony, DEV, "--json").json | {"added": None} == {
        "read": 4,
        "new": 4,
        "duplicate": 0,
        "set_aside": [],
        "held": [],
        "added": None,
        "updated": 0,
        "dry_run": False,
    }
    assert "2024-01-31" in pony.downloads
    assert "2024-01" in complete()


def test_a_short_month_is_kept_but_never_recorded_as_complete(pony):
    pony.lists_mail = False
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
    assert pony.downloads == ["2024-04", "2024-03"]
    assert "pause of 9999 seconds" in SyncedList.objects.get().last_error
    assert sync(pony).code == 0
    assert pony.downloads == ["2024-03", "2024-01"]


def test_an_error_text_sent_as_200_is_not_mail(pony):
    pony.faults["2024-03"] = [(200, {}, b"Wrong date format given!")]
    assert "sent no mbox" in sync(pony, DEV).err
    assert "2024-03" not in complete()


def test_a_server_that_lists_no_counts_is_asked_month_by_month(pony):
    pony.lists_counts = False
    sync(pony, DEV)
    assert len(records("mail")) == 4
    sync(pony)
    assert [period for _, period, _ in pony.requests if period.startswith("2024")] == ["2024-04", "2024-03"]
    assert pony.downloads == []


def test_a_private_list_is_not_even_asked_for(pony):
    assert "--allow-private" in sync(pony, "private@lantern.apache.org").err
    assert pony.requests == []


def test_with_no_list_at_all_it_is_a_wrong_call(db):
    with pytest.raises(CommandError, match="Name a list") as error:
        command("sync")
    assert error.value.returncode == 2


def add_to(pony, name, day="2024-02-01"):
    address = f"{name}@lantern.apache.org"
    pony.add(day, human(f"{day}T10:00", f"For {name}", "Text", to=address), address)


def test_a_star_finds_every_public_list_and_later_ones_with_the_newest_months_first(pony):
    for name in ("users", "private"):
        add_to(pony, name)
    pony.add("2024-02-01", human("2024-02-01", "Elsewhere", "Text"), "dev@beacon.apache.org")
    assert sync(pony, "*@lantern.apache.org").code == 0
    assert pony.downloads == ["2024-04", "2024-03", "2024-02", "2024-01"]
    add_to(pony, "builds")
    assert sync(pony).code == 0
    assert sorted(hits("For")) == ["For builds", "For users"]
    assert "no public list at lantren.apache.org" in sync(pony, "*@lantren.apache.org").err


def test_a_month_is_searchable_before_the_next_is_asked_for(pony):
    class Watcher(Reporter):
        found = ()

        def tell(self, line):
            self.found += (len(hits("text")) if records() else 0,)

    syncing.sync(syncing.lists_to_sync([DEV], base_url=pony.url), 0, watcher := Watcher())
    assert watcher.found == (0, 1, 2)


def test_hidden_mail_is_accepted_at_once_noted_once_and_then_costs_nothing(pony):
    pony.hidden.append(pony.mail_of("2024-01")[0])
    outcome = sync(pony, DEV)
    assert (outcome.code, outcome.err.count("withholds 1 mail"), len(pony.downloads)) == (0, 1, 3)
    outcome = sync(pony)
    assert (outcome.code, "withholds" in outcome.err, len(pony.requests)) == (0, False, 1)


def test_edited_mail_is_accepted_when_the_server_refuses_it_by_name(pony):
    pony.edited.append(pony.mail_of("2024-01")[0])
    assert [sync(pony, DEV).code, len(pony.downloads)] == [0, 3]
    assert [sync(pony).code, len(pony.requests), SetAsideInput.objects.count()] == [0, 1, 0]
    pony.add("2024-01-25", human("2024-01-25", "Moderated late", "Text"))
    assert [sync(pony).code, pony.downloads] == [0, ["2024-01"]]


@pytest.mark.sqlite_is_enough
@pytest.mark.parametrize("lacking", ["lists_mail", "has_sources"])
def test_a_steady_shortfall_proves_nothing(pony, lacking):
    setattr(pony, lacking, False)
    pony.dropped.append(pony.mail_of("2024-01")[0])
    assert [sync(pony, DEV).code, sync(pony).code, complete()] == [1, 1, ["2024-03", "2024-04"]]
    pony.dropped.clear()
    assert (sync(pony).code, len(records("mail"))) == (0, 4)


def add_busy_month(pony, days):
    """February gets more mail than the server will count."""
    pony.max_hits = 11
    return [pony.add(f"2024-02-{day}", human("2024-02-01", f"Busy {n}", "Text")) for n, day in enumerate(days)]


SPREAD = [f"{day:02}" for day in range(1, 21)]


@pytest.mark.sqlite_is_enough
@pytest.mark.parametrize("lists_mail", [True, False])
@pytest.mark.parametrize("lists_counts", [True, False])
@pytest.mark.parametrize("sent", [12, 15])
def test_a_short_reply_is_not_believed_for_reaching_a_capped_count(pony, lists_mail, lists_counts, sent):
    pony.lists_mail, pony.lists_counts = lists_mail, lists_counts
    mails = add_busy_month(pony, SPREAD)
    pony.hidden.append(mails.pop())
    pony.faults["2024-02"] = [(200, {}, mbox_of(*mails[:sent]))]
    assert (sync(pony, DEV).code, len(records("mail"))) == (0, 4 + 19)
    assert (sync(pony).code, pony.downloads) == (0, [])


@pytest.mark.sqlite_is_enough
@pytest.mark.parametrize("second", ["01T00:00:00", "10T23:59:59", "15T00:00:00", "29T23:59:59"])
def test_mail_that_no_day_includes_is_not_taken_for_hidden(pony, second):
    pony.lists_mail = False
    mails = add_busy_month(pony, [*SPREAD, second])
    pony.faults["2024-02"] = [(200, {}, mbox_of(*mails[:-1]))]
    assert "only 20 of 21 mails arrived" in sync(pony, DEV).err
    assert (sync(pony).code, len(records("mail"))) == (0, 4 + 21)


def test_mail_that_every_mbox_lacks_is_fetched_singly(pony):
    pony.dropped.append(add_busy_month(pony, [*SPREAD, "15T00:00:00"])[-1])
    assert (sync(pony, DEV).code, len(records("mail"))) == (0, 4 + 21)


def test_a_day_past_the_cap_is_whole_only_when_it_reaches_the_months_total(pony):
    pony.dropped += add_busy_month(pony, ["07"] * 20)[12:]
    pony.lists_mail = False
    outcome = sync(pony, DEV)
    assert (outcome.code, "cannot count" in outcome.err, "2024-02" in complete()) == (1, True, False)
    pony.dropped.clear()
    assert (sync(pony).code, "2024-02" in complete()) == (0, True)


@pytest.mark.parametrize(("lists_counts", "count", "withheld"), [(True, 20, 5), (False, 12, 0)])
def test_a_month_that_an_earlier_release_took_for_whole_is_fetched_again(pony, lists_counts, count, withheld):
    pony.lists_counts = lists_counts
    add_busy_month(pony, SPREAD)
    synced = SyncedList.objects.create(address=DEV)
    synced.months.create(month="2024-01", count=2)
    synced.months.create(month="2024-02", count=count, withheld=withheld)
    assert (sync(pony).code, pony.downloads) == (0, ["2024-04", "2024-03", "2024-02"])
    assert (sync(pony).code, pony.downloads) == (0, [])


def test_an_expired_cookie_is_a_login_error_before_any_month_is_recorded(pony, settings):
    settings.ARCHIVE_PONYMAIL_COOKIE = "expired"
    outcome = sync(pony, DEV, "--allow-private")
    assert (outcome.code, "login has expired" in outcome.err, complete()) == (1, True, [])


def test_a_month_is_not_taken_for_hidden_when_the_login_expires_on_the_way(pony, settings):
    add_to(pony, "private")
    settings.ARCHIVE_PONYMAIL_COOKIE = pony.session
    pony.before_each = lambda: pony.downloads and setattr(pony, "session", "another")
    outcome = sync(pony, "private@lantern.apache.org", "--allow-private")
    assert (outcome.code, "login has expired" in outcome.err, complete()) == (1, True, [])


def test_checking_again_shows_what_has_gone_and_removes_nothing(pony, admin_client):
    sync(pony, DEV)
    assert sync(pony, DEV, "--recheck", "--json").json == {"gone": []}
    pony.hidden.append(pony.mail_of("2024-03")[0])
    (gone,) = sync(pony, DEV, "--recheck", "--json").json["gone"]
    assert "Mail of 2024-03-02" in admin_client.get(gone["url"], follow=True).text
    assert "Remove it here too" in admin_client.get("/admin/archive/gonemail/").text
    command("redact", gone["url"])
    assert "Remove it here too" not in admin_client.get("/admin/archive/gonemail/").text


def test_a_403_stops_the_run(pony):
    pony.faults["2024-04"] = [(403, {}, b"")]
    assert (sync(pony, DEV).code, pony.downloads) == (1, ["2024-04"])
    synced = SyncedList.objects.get()
    assert (synced.last_synced, "403" in synced.last_error) == (None, True)


def test_a_private_list_takes_its_cookie_from_the_environment_and_no_other_list_gets_it(pony, settings):
    add_to(pony, "private")
    assert "ARCHIVE_PONYMAIL_COOKIE" in sync(pony, "private@lantern.apache.org", "--allow-private").err
    settings.ARCHIVE_PONYMAIL_COOKIE = pony.session
    sync(pony, DEV)
    assert pony.cookies == {None}
    assert sync(pony, "private@lantern.apache.org", "--allow-private").code == 0
    assert hits("For") == ["For private"]
