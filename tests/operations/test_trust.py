"""Disowning a mail, removals under aliases, and secrets."""

import base64
import random
import re

import pytest
from django.core.management import CommandError
from django.db import OperationalError

from archive import packing
from archive.demo.letters import GitBox
from archive.maintenance.upgrade import upgrade_archive
from archive.models import Alias, Comment, Mail, Origin, Redaction, SourceOrigin, StoredOriginal
from archive.operations.export import mbox_entries
from archive.operations.rebuild import rebuild
from archive.operations.reporting import SILENT
from archive.text.display import masked
from tests.helpers import HUNK, PULL, REPO, command, hits, human, load, page, records, text_of

pytestmark = pytest.mark.django_db

OLD = "apache/incubator-lantern"
TRUE = [
    PULL.tell("2024-01-01", "mira", "opened", "Hello"),
    PULL.tell("2024-01-02", "otto", "commented", "-1, sooty", 1),
]


def forged(body, when="2024-01-03", repo=REPO, to="dev@lantern.apache.org"):
    body = body.replace("URL", f"\nURL: https://github.com/{repo}/pull/7")
    return human(when, "Re: [PR] Retitled [lantern]", body, "git@apache.org", to, Message_ID="<forged@x>")


@pytest.mark.parametrize("verb", ["commented", "edited a comment"])
def test_a_comment_keeps_its_first_authors_words(verb):
    load(*TRUE, forged(f"eve {verb} on PR #7:URL#issuecomment-1\n\n   +1"))
    assert [(one["author"], one["body"], one["edited"]) for one in records("comment")][1:] == [
        ("otto", "-1, sooty", False)
    ]


@pytest.mark.sqlite_is_enough
@pytest.mark.parametrize(
    "forgery",
    [
        {"body": "otto commented on PR #7:URL#issuecomment-1\n\n   +1"},
        {"body": "otto removed a comment on PR #7:URL#issuecomment-1\n\n   x"},
        {"body": "otto merged PR #7:URL"},
        {"body": "otto merged PR #7:URL", "repo": "apache/invented"},
        {"body": "Only a mail"},
    ],
)
def test_a_disowned_mail_might_never_have_come(client, forgery):
    load(*TRUE)
    true, exported = records(), list(mbox_entries())
    load(forged(**forgery))
    false = records()
    assert command("redact", "<forged@x>", "--disown").out == "Disowned forged@x\n"
    assert (records(), hits("sooty"), hits("retitled")) == (true, [7], []) != (false, [7], [])
    page(client, "/apache/invented", status=404)
    load(forged(**forgery).replace(b"To:", b"X-Copy: 2\nTo:"))
    rebuild()
    assert (records(), list(mbox_entries())) == (true, exported)
    command("redact", "forged@x", "--disown", "--undo")
    assert records() == false


def test_of_two_mails_with_one_id_only_the_chosen_one_is_disowned():
    load(TRUE[0], forged("otto commented on PR #7:URL#issuecomment-1\n\n   True"))
    true = records()
    load(forged("otto merged PR #7:URL", when="2024-01-04"))
    with pytest.raises(CommandError, match="2 different mails") as refusal:
        command("redact", "<forged@x>", "--disown")
    name = re.search(r"(\S+) \(2024-01-04 00:00, merged\)", str(refusal.value))[1]
    command("redact", name, "--disown")
    assert (records(), len(list(mbox_entries()))) == (true, 2)
    command("redact", name, "--undo")
    assert records("thread")[0]["state"] == "merged"


@pytest.mark.sqlite_is_enough
@pytest.mark.parametrize("seed", range(12))
def test_a_removal_holds_under_any_later_alias_change(seed):
    chance, old = random.Random(seed), GitBox(OLD, 7, "Trim the wick")
    load(
        old.tell("2024-01-01", "mira", "opened", "Hello"),
        secret := old.tell("2024-01-02", "otto", "commented", "Sooty", 1),
    )
    command("alias", OLD, REPO)
    target = f"/{REPO}/pull/7" + chance.choice(["", "#issuecomment-1"])
    command("redact", target, *chance.choice([(), ("--purge", "--no-input")]))
    if seed % 2:
        Redaction.objects.update(other_names=None)  # As the first release stored it.
        upgrade_archive(SILENT)
    for step in range(6):
        one, other = chance.sample([OLD, REPO, "apache/lamp"], 2)
        if alias := Alias.objects.order_by("id").first() if not step or chance.random() < 0.5 else None:
            command("alias", alias.old, alias.new, "--undo")
        elif not Alias.objects.filter(old__in=[one, other]).exists():
            command("alias", one, other)
        load(secret.replace(b"To:", b"X-Copy: %d\nTo:" % step, 1))
        assert "Sooty" not in str(records()), step


def test_an_alias_that_joins_different_threads_says_so_and_its_redirect_is_not_kept(admin_client):
    load(*TRUE, GitBox(OLD, 7, "Another").tell("2020-01-01", "ines", "opened", "Hi"))
    assert (
        "under 1 number, which are joined: #7"
        in admin_client.post("/admin/archive/alias/add/", {"old": OLD, "new": REPO}).text
    )
    assert "#7" in command("alias", OLD, REPO).err
    assert admin_client.get(f"/{OLD}/pull/7").status_code == 302


def test_staff_see_what_a_removal_takes_and_can_undo_it_in_one_step(admin_client, client):
    first = human("2024-01-03", "Soot", "The chimney is black again", Message_ID="<a@x>")
    quoting = PULL.tell("2024-01-05", "mira", "commented", "> The chimney is black again", 2)
    load(*TRUE, first, human("2024-01-04", "Re: Soot", "Indeed", In_Reply_To="<a@x>"), quoting)
    before, thread = records(), Mail.objects.get(is_first=True).url_without_anchor
    assert not page(client, thread).find("a", string="Remove")
    link = page(admin_client, thread).find("a", string="Remove the whole thread")["href"]
    assert client.post(link).url.startswith("/login")
    preview = text_of(page(admin_client, link))
    assert all(words in preview for words in ("Remove 2 items?", "Indeed", "Still quoted in", "Comment by mira"))
    assert records() == before
    assert "Undo" in admin_client.post(link, {"reason": "Asked"}, follow=True).text
    assert records("mail") == []
    admin_client.post("/undo-removal", {"redaction": list(Redaction.objects.values_list("id", flat=True))})
    assert records() == before


def test_the_admins_form_does_not_erase_a_whole_thread_unseen(admin_client):
    load(*TRUE)
    reply = admin_client.post("/admin/archive/redaction/add/", {"target": f"/{REPO}/pull/7", "purged": "on"})
    assert ("See what would be erased" in reply.text, Comment.objects.count()) == (True, 2)
    link = page(admin_client, f"/{REPO}/pull/7").find_all("a", string="Remove")[1]["href"]
    assert "Undo" not in admin_client.post(link, {"erase": "on"}, follow=True).text
    assert (Redaction.objects.get().purged, Comment.objects.count()) == (True, 1)


REPLY = "reply+AB12SECRET34@reply.github.com"


@pytest.mark.parametrize("stored_by_the_first_release", [False, True])
def test_no_token_of_githubs_is_shown_or_exported(admin_client, stored_by_the_first_release):
    body = base64.b64encode(b"Wicks\nhttps://github.com/notifications/unsubscribe-auth/AB12SECRET34").decode()
    headers = {"List_Post": f"<mailto:{REPLY}>", "Reply_To": REPLY, "Content_Transfer_Encoding": "base64"}
    headers["Message_ID"] = f"<{REPO}/releases/1@github.com>"
    load(
        mail := human("2024-01-01", "Wicks", body, "Otto <notifications@github.com>", "x@noreply.github.com", **headers)
    )
    assert records("mail")[0]["lists"] == []
    if stored_by_the_first_release:
        StoredOriginal.objects.update(packed=packing.pack(mail))
        Mail.objects.update(lists=[REPLY.lower()], body=REPLY)
        for model in (SourceOrigin, Origin):
            model.objects.all().delete()
        upgrade_archive(SILENT)
    row = Mail.objects.get()
    url = row.url_without_anchor
    addresses = (url, f"{url}/mbox", f"{url}/feed.atom", f"/original/{row.id:016x}.eml")
    shown = [
        *(admin_client.get(address).text for address in addresses),
        command("export").out,
        str(list(mbox_entries())),
    ]
    assert [text for text in shown if "ab12secret" in text.lower() or body in text or "Wicks" not in text] == []


def test_a_search_learns_no_more_of_an_address_than_the_page_shows():
    load(human("2024-01-01", "Wicks", "Write to quillon@people.example today"))
    assert hits("quillon@people.example") == hits("quack@people.example") == ["Wicks"]
    assert hits("qui*") == hits("quillon") == hits('"to quillon"') == hits("quilon", close=True) == []


@pytest.mark.parametrize(
    "code", ["+@Audience.Public", "-@app.post", "y = x@weights.transpose()", "x@w.dot(y)", "this@Outer.field"]
)
def test_the_mask_leaves_code_alone(code):
    assert masked(code) == code


@pytest.mark.parametrize("domain", ["people.example", "x.con", "x.intranet", "x.org.Thanks", "x.org(Otto)"])
def test_the_mask_covers_any_address(domain):
    assert masked(f"+otto@{domain}") == f"+o...@{domain}"


def test_with_the_database_down_pages_answer_503(client, monkeypatch):
    def down(*arguments):
        raise OperationalError

    monkeypatch.setattr("archive.models.items.RepositoryQuerySet.named", down)
    client.raise_request_exception = False
    assert [client.get(address).status_code for address in (f"/{REPO}", f"/api/repos/{REPO}")] == [503, 503]


def test_an_edit_of_a_review_comment_that_came_behind_another_does_not_double_it():
    text = "This loop never ends if the wick is already trimmed"
    load(PULL.review("2024-01-01", "otto", 1, ("a.py", HUNK, "Nice"), ("b.py", HUNK, text)))
    load(PULL.review("2024-01-03", "otto", 2, ("b.py", HUNK, f"{text}, I think")))
    assert [(one["body"], one["edited"]) for one in records("comment")] == [("Nice", False), (f"{text}, I think", True)]


def test_an_upgrade_hides_again_what_the_first_release_let_out():
    load(GitBox(OLD, 7, "Trim the wick").tell("2024-01-02", "otto", "commented", "Sooty", 1))
    command("redact", f"/{OLD}/pull/7#issuecomment-1")
    Redaction.objects.update(repo=REPO, other_names=None)
    rebuild()
    assert len(records("comment")) == 1
    upgrade_archive(SILENT)
    assert records("comment") == []


def test_a_token_is_removed_whole_across_a_soft_line_break():
    link = "https://github.com/notifications/unsubscribe-auth/"
    load(
        human(
            "2024-01-01",
            "Wicks",
            f"{link}AB=\nSECRET and ?email_token=3DSECRET",
            Content_Transfer_Encoding="quoted-printable",
            Reply_To=REPLY,
        )
    )
    assert records("mail")[0]["body"] == f"{link}removed and ?email_token=removed"
