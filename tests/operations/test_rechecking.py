"""The worker hides what Pony Mail has hidden, and nothing else."""

from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.utils import timezone
from django_tasks_db.models import DBTaskResult

from archive.demo.letters import GitBox, push
from archive.jobs import worker
from archive.models import Comment, Mail, Redaction, SyncedMonth
from archive.moderation import rechecking
from tests.helpers import DEV, HUNK, PULL, REPO, command, hits, human, mbox_of, page, records, text_of
from tests.servers import message_id_of

PRIVATE = "private@lantern.apache.org"


def sync(pony, *arguments):
    return command("sync", "--base-url", pony.url, "--pause", "0", *arguments)


def recheck(pony):
    pony.requests.clear()
    return rechecking.hide_what_is_gone(pause=0)


@pytest.fixture
def secret(pony):
    mail = pony.add("2024-01-09", human("2024-01-09", "Oops", "Xylophone"))
    sync(pony, DEV)
    return mail


@pytest.mark.django_db(transaction=True)
def test_the_worker_hides_it_when_due_and_the_admin_undoes_that_for_good(pony, secret, admin_client, settings):
    settings.ARCHIVE_SYNC_SECONDS = 0
    pony.hidden.append(secret)
    worker.work(until_idle=True)
    assert hits("xylophone") == []
    pony.requests.clear()
    worker.work(until_idle=True)
    assert pony.requests == []
    listed = page(admin_client, page(admin_client, "/admin/").find("a", string="1 item")["href"])
    assert "no longer shows this mail" in text_of(listed)
    admin_client.post(f"/admin/archive/redaction/{Redaction.objects.get().id}/delete/", {"post": "yes"})
    DBTaskResult.objects.update(finished_at=timezone.now() - timedelta(days=2))
    SyncedMonth.objects.filter(month="2024-01").update(checked=None)
    worker.work(until_idle=True)
    assert (pony.downloads, hits("xylophone")) == (["2024-01"], ["Oops"])


def test_an_undo_outlasts_backup_and_restore(pony, secret, install, tmp_path):
    pony.hidden.append(secret)
    assert recheck(pony).hidden == 1
    command("redact", message_id_of(secret), "--undo")
    SyncedMonth.objects.filter(month="2024-01").update(checked=None)
    command("backup", tmp_path / "backup")
    restored = install()
    restored.run("restore", tmp_path / "backup")
    pony.requests.clear()
    restored.run("worker", "--once")
    assert (pony.downloads, restored.run("search", "--json", "xylophone").json["total"]) == (["2024-01"], 1)


ALONE = GitBox(REPO, 8, "Xylophone")
GONE = {
    "mail": human("2024-01-09", "Re: Mail of 2024-01-05", "Xylophone"),
    "comment": PULL.tell("2024-01-09", "otto", "commented", "Xylophone", 5),
    "review": PULL.review("2024-01-09", "otto", 6, ("a.py", HUNK, "Xylophone"), ("b.py", HUNK, "Xylophone too")),
    "event": PULL.tell("2024-01-09", "xylophone", "closed"),
    "thread": ALONE.tell("2024-01-09", "otto", "opened", "Text"),
    "commit": push("2024-01-09", REPO, "ab12" * 10, "Otto Berg", "Xylophone", {"a.py": HUNK}),
}


@pytest.mark.parametrize("kind", GONE)
@pytest.mark.sqlite_is_enough
def test_nothing_of_it_stays_readable_until_it_is_undone(pony, client, kind):
    def is_readable():
        addresses = ["/", f"/{REPO}/feed.atom", f"/lists/{DEV}/feed.atom", "/search.mbox?q=created:>1990"]
        addresses += [f"/{REPO}/pull/{number}{rest}" for number in (7, 8) for rest in ("", "/mbox")]
        texts = [client.get(address).getvalue().decode() for address in addresses + originals]
        return bool(hits("xylophone")) or "xylophone" in "".join([*texts, str(records())]).lower()

    pony.add("2024-01-08", PULL.tell("2024-01-08", "gwen", "opened", "Soot"))
    pony.add("2024-01-09", GONE[kind])
    sync(pony, DEV)
    originals = [f"/original/{item.id:016x}" for model in (Comment, Mail) for item in model.objects.all()]
    assert is_readable()
    before = records()
    pony.hidden.append(GONE[kind])
    assert (recheck(pony).hidden, is_readable(), hits("soot")) == (1, False, [7])
    command("redact", message_id_of(GONE[kind]), "--undo")
    assert records() == before


def test_an_unchanged_count_saves_the_download_until_an_edit_is_looked_for(pony, secret):
    pony.edited.append(secret)
    assert (recheck(pony).hidden, pony.downloads) == (0, [])
    SyncedMonth.objects.update(checked=timezone.now() - timedelta(days=31))
    assert (recheck(pony).hidden, hits("xylophone")) == (1, [])
    assert (recheck(pony).hidden, pony.downloads) == (0, [])


def test_what_is_hidden_while_it_is_held_does_not_appear_when_published(pony):
    pony.add("2024-01-08", PULL.tell("2024-01-08", "gwen", "opened", "Soot"))
    mail = pony.add("2024-01-09", GONE["comment"])
    sync(pony, DEV)
    command("withdraw", REPO)
    pony.hidden.append(mail)
    assert recheck(pony).hidden == 1
    command("publish", REPO)
    assert (hits("soot"), hits("xylophone")) == ([7], [])


def test_new_mail_does_not_cover_for_hidden_mail(pony, secret):
    pony.hidden.append(secret)
    pony.add("2024-01-25", human("2024-01-25", "Moderated late", "Text"))
    sync(pony)
    assert recheck(pony).hidden == 1


@pytest.mark.parametrize("days", [["07"] * 20, [f"{day:02}" for day in range(1, 21)]])
def test_it_is_found_in_a_month_past_the_cap(pony, days):
    pony.max_hits = 11
    mails = [pony.add(f"2024-02-{day}", human("2024-02-01", f"Busy {n}", "Text")) for n, day in enumerate(days)]
    sync(pony, DEV)
    pony.hidden.append(mails[3])
    assert (recheck(pony).hidden, len(records("mail"))) == (1, 4 + 19)


def test_it_is_found_though_it_came_from_a_file_first_and_mail_never_sent_is_left(pony, tmp_path):
    mail = pony.add("2024-01-09", human("2024-01-09", "Oops", "Xylophone"))
    (path := tmp_path / "saved.mbox").write_bytes(mbox_of(mail, human("2024-01-10", "Only here", "Xylophone")))
    command("import_mail", path, "--list", DEV)
    sync(pony, DEV)
    pony.hidden.append(mail)
    assert (recheck(pony).hidden, hits("xylophone")) == (1, ["Only here"])


def test_a_mail_that_the_server_writes_differently_is_not_gone(pony, secret):
    pony.mails[-1] = (*pony.mails[-1][:2], b"Received: by another.example\n" + secret)
    pony.add("2024-01-25", human("2024-01-25", "Moderated late", "Text"))
    sync(pony)
    assert (recheck(pony).hidden, pony.downloads) == (0, ["2024-01"])


@pytest.mark.parametrize("fault", ["dropped", "no sources", "down", "unknown list"])
def test_a_failing_server_hides_nothing(pony, secret, fault):
    SyncedMonth.objects.update(checked=None)
    pony.lists_mail, pony.has_sources = fault == "no sources", fault != "no sources"
    pony.dropped.append(secret)
    if fault == "down":
        pony.faults = {period: [(503, {}, b"")] * 4 for period in ("2024-01", "2024-01-01", "2024-01-02", "2024-01-03")}
    if fault == "unknown list":
        pony.mails.clear()
    findings = recheck(pony)
    assert (findings.hidden, len(findings.problems), len(records("mail"))) == (0, 1, 5)


@pytest.mark.parametrize("after_requests", [0, 2])
def test_an_expired_cookie_is_a_login_error_and_hides_nothing(pony, settings, after_requests):
    settings.ARCHIVE_PONYMAIL_COOKIE = pony.session
    pony.add("2024-02-01", human("2024-02-01", "Vote", "Text", to=PRIVATE), PRIVATE)
    sync(pony, PRIVATE, "--allow-private")
    pony.before_each = lambda: len(pony.requests) > after_requests and setattr(pony, "session", "another")
    findings = recheck(pony)
    assert (findings.hidden, "login has expired" in findings.problems[0]) == (0, True)
    with pytest.raises(CommandError, match="login has expired"):
        sync(pony, PRIVATE, "--recheck")
