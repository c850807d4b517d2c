"""Redacting a ticket's parts, and what becomes of the links and redactions of mail that is now a ticket's."""

import feedparser
import pytest

from archive.fold.keys import mail_id
from archive.models import Mail, StoredOriginal
from archive.operations import export
from archive.operations.rebuild import rebuild
from archive.parsers import dispatch
from archive.parsers.parse import parse
from tests.helpers import command, hits, human, load, original_of, page, records
from tests.jira.support import COMMENTED, CREATED, DESCRIPTION, KEY, PAGE, RESOLVED, TICKET, exported, issue, texts

pytestmark = pytest.mark.django_db


def id_of(data):
    return parse(original_of(data)).message_id


def bodies():
    return [body for _, body in texts()]


def is_stored(text):
    return any(text in source.original().data for source in StoredOriginal.objects.all())


@pytest.fixture
def as_mail(monkeypatch):
    """An archive from before there were tickets. Calling it upgrades that."""
    monkeypatch.setattr("archive.workers.parsers", lambda: 0)
    kinds = dispatch._KINDS
    monkeypatch.setattr(dispatch, "_KINDS", ())
    load(CREATED, COMMENTED, RESOLVED)

    def upgrade():
        monkeypatch.setattr(dispatch, "_KINDS", kinds)
        rebuild()

    return upgrade


@pytest.mark.parametrize(("gone", "left"), [(COMMENTED, "Trimmed."), (RESOLVED, "Trim it by half.")])
def test_a_comment_goes_without_the_description_that_its_mail_quotes(gone, left):
    load(CREATED, COMMENTED, RESOLVED)
    command("redact", id_of(gone), "--purge", "--no-input")
    load(*exported(issue()))
    assert bodies() == [DESCRIPTION, left]


def test_a_purged_description_goes_from_every_mail_that_quotes_it():
    load(CREATED, COMMENTED)
    command("redact", f"{PAGE}#description", "--purge", "--no-input")
    load(RESOLVED, *exported(issue()))
    assert (bodies(), is_stored(b"wick")) == (["Trim it by half.", "Trimmed."], False)


def test_a_whole_ticket_goes_and_comes_back():
    load(CREATED, COMMENTED)
    command("redact", KEY)
    assert (records(), hits("smokes")) == ([], [])
    command("redact", f"https://issues.apache.org{PAGE}", "--undo")
    assert len(bodies()) == 2


def test_links_and_feed_entries_outlive_the_upgrade(as_mail, client):
    def guids():
        return {entry.id for entry in feedparser.parse(client.get(f"/lists/{TICKET.to}/feed.rss").content).entries}

    mails, before = list(Mail.objects.select_related("thread")), guids()
    as_mail()
    assert (Mail.objects.count(), len(before), len(guids() - before), before <= guids()) == (0, 3, 1, True)
    assert client.get(mails[0].thread.get_absolute_url() + "/feed.rss")["Location"] == f"{PAGE}/feed.rss"
    for mail in mails:
        assert page(client, mail.url_without_anchor).select_one(f"#{mail.anchor}")
    assert b"by half" in client.get(f"/original/{mail_id(id_of(COMMENTED)):016x}.eml", follow=True).content


def test_the_link_of_a_mail_that_someone_answered_leads_on_to_its_ticket(as_mail, client):
    answered = Mail.objects.get(message_id=id_of(COMMENTED))
    load(human("2024-03-04T09:00", f"Re: {answered.subject}", "Which half?", In_Reply_To=f"<{answered.message_id}>"))
    as_mail()
    notice = page(client, answered.url_without_anchor).select_one(f".elsewhere:has(#{answered.anchor})")
    assert page(client, notice.select_one("[href]")["href"]).select_one(f".post #{answered.anchor}")


@pytest.mark.parametrize("options", [[], ["--purge", "--no-input"]])
def test_a_redacted_mail_stays_hidden(as_mail, options):
    command("redact", id_of(COMMENTED), *options)
    as_mail()
    load(COMMENTED.replace(b"issues", b"dev", 2))
    assert (bodies(), records("mail"), is_stored(b"by half")) == ([DESCRIPTION, "Trimmed."], [], not options)
    assert b"by half" not in b"".join(export.mbox_entries())


def test_it_hides_the_comments_other_copies_and_can_be_undone(as_mail):
    command("redact", id_of(COMMENTED))
    as_mail()
    load(*exported(issue()))
    assert bodies() == [DESCRIPTION, "Trimmed."]
    command("redact", id_of(COMMENTED), "--undo")
    assert (len(bodies()), records("mail")) == (3, [])
