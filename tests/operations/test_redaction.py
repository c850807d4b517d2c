import pytest
from django.core.management import CommandError

from archive.demo.letters import NOTICE, mail, push
from archive.models import Comment, Mail, Redaction, StoredOriginal
from archive.operations.export import mbox_entries
from archive.parsers.mail import mime
from tests.helpers import DEV, HUNK, PULL, REPO, command, found_in, hits, human, load, mbox_of, records
from tests.support import emptied, stored_counts

pytestmark = pytest.mark.django_db
SECRET = "zanzibar"
SHA = "c0ffee1" + "0" * 33
TEXT = f"The password is {SECRET}, do not tell"
OPENING = PULL.tell("2024-01-01", "mira", "opened", "Harmless description")
COMMENT = PULL.tell("2024-01-02", "leaky", "commented", TEXT, 5, Message_ID="<leak@x>")
SAVED_PAGE = (
    f"Posted to {DEV} by GitBox <gi...@apache.org> on 2024/01/02 00:00:00 UTC\n\nRe: [PR] Trim the wick [lantern]\n\n"
    f"leaky commented on PR #7:\nURL: {PULL.url}#issuecomment-5\n\n   {TEXT}\n\n-- \n{NOTICE}\n"
    f"Re: [PR] Trim the wick [lantern]\n\nPosted by GitBox <gi...@apache.org>.\n"
    f"otto commented on PR #7:\nURL: {PULL.url}#issuecomment-6\n\n   Only on this page\n"
)
GITHUB_TEXT = f"Trim the wick #7\nOpen\nmira wants to merge 1 commit into main\nleaky commented Jan 2, 2024\n{TEXT}\n"
CASES = {
    "comment": (f"{PULL.url}#issuecomment-5", COMMENT),
    "notification": ("<leak@x>", COMMENT),
    "thread": (f"/{REPO}/pull/7", COMMENT),
    "commit": (
        f"https://github.com/{REPO}/commit/c0ffee1",
        push("2024-01-02", REPO, SHA, "Leaky L", f"Oops (#7)\n\n{TEXT}", {"a.c": HUNK}),
    ),
    "mail": ("leak@x", human("2024-01-02", "Oops", TEXT, Message_ID="<leak@x>")),
}
ADDRESSES = [
    *(
        "/",
        f"/{REPO}",
        f"/{REPO}/pull/7",
        f"/{REPO}/pull/7/mbox",
        f"/{REPO}/feed.rss",
        f"/{REPO}/commit/c0ffee1",
        "/users/leaky",
    ),
    *(
        f"/{REPO}/history/a.c",
        f"/lists/{DEV}/feed.atom",
        "/mail/leak@x",
        f"/api/repos/{REPO}/threads/7",
        "/search?q=password",
    ),
    *("/search?q=zanzibaz", "/search.rss?q=password", "/api/search?q=password"),
]


def leaks(client):
    originals = [f"/original/{row.id:016x}" for model in (Comment, Mail) for row in model.objects.all()]
    outputs = {address: client.get(address, follow=True).content.decode() for address in ADDRESSES + originals}
    load_again = [
        found.data.decode(errors="replace") for found in found_in(b"".join(mbox_entries())) if hasattr(found, "data")
    ]
    outputs |= {"export": command("export").out, "mbox": "".join(load_again)}
    return [name for name, text in outputs.items() if SECRET in text] + hits(SECRET)


@pytest.mark.sqlite_is_enough
@pytest.mark.parametrize("case", CASES)
def test_a_redacted_item_stays_hidden_until_it_is_undone(client, tmp_path, case):
    target, secret_mail = CASES[case]
    load(OPENING, secret_mail)
    before = records(), stored_counts()
    assert leaks(client)
    command("redact", target, "--reason", "asked by its author")
    assert leaks(client) == []
    load(b"X-Another-Copy: 1\n" + secret_mail)
    command("rebuild")
    assert leaks(client) == []
    command("backup", tmp_path / "backup")
    emptied()
    command("restore", tmp_path / "backup")
    assert leaks(client) == []
    assert Redaction.objects.get().reason == "asked by its author"
    command("redact", target, "--undo")
    assert (records(), stored_counts()) == before
    assert hits(SECRET)


def test_a_lagging_index_shows_nothing_that_is_hidden(client, monkeypatch):
    load(OPENING, COMMENT)
    monkeypatch.setattr("archive.indexing.updating.update", lambda advance: None)
    command("redact", CASES["comment"][0])
    assert not [address for address in leaks(client) if address != "/search?q=zanzibaz"]
    assert b"leaky" not in client.get("/search?q=password").content


@pytest.mark.parametrize("case", CASES)
def test_a_purge_erases_the_originals_and_every_later_copy(client, case):
    target, secret_mail = CASES[case]
    load(OPENING, secret_mail)
    command("redact", target, "--purge", "--no-input")
    load(secret_mail, b"X-Another-Copy: 1\n" + secret_mail)
    assert not any(SECRET.encode() in source.original().data for source in StoredOriginal.objects.all())
    assert leaks(client) == []
    with pytest.raises(CommandError, match="cannot be brought back"):
        command("redact", target, "--undo")


def test_a_purge_reaches_pages_and_earlier_wordings_and_lists_quotations(client, tmp_path):
    edit = PULL.tell("2024-01-03", "leaky", "edited", "Never mind", 5)
    load(OPENING, COMMENT, edit, SAVED_PAGE)
    load(quoting := PULL.tell("2024-01-04", "ada", "commented", f"> {TEXT}\n\nToo late", 8))
    outcome = command("redact", CASES["comment"][0], "--purge", "--no-input")
    assert f"Still quoted in /{REPO}/pull/7#issuecomment-8" in outcome.out
    (tmp_path / "page.txt").write_text(GITHUB_TEXT)
    command("import_mail", "--repo", REPO, tmp_path / "page.txt")
    command("rebuild")
    assert [c["author"] for c in records("comment")] == ["mira", "otto", "ada"]
    assert [s.original().data for s in StoredOriginal.objects.all() if SECRET.encode() in s.original().data] == [
        quoting
    ]


def test_redacting_one_vote_leaves_its_twin():
    body = f"Github user otto commented on the issue:\n\n    {PULL.url}\n  \n    +1\n"
    load(*(mail(f"2024-01-0{day}", "otto <git@git.apache.org>", "x", body, DEV) for day in (1, 2)))
    command("redact", Comment.objects.earliest("at").get_absolute_url(), "--purge", "--no-input")
    command("rebuild")
    assert [comment["created"] for comment in records("comment")] == ["2024-01-02T00:00:00Z"]


@pytest.mark.parametrize("rest", ["#issuecomment-404", "/commits/9999999abc"])
def test_a_link_to_an_unknown_part_does_not_hide_its_thread(rest):
    load(OPENING)
    with pytest.raises(CommandError, match="Nothing in the archive"):
        command("redact", PULL.url + rest)


@pytest.mark.parametrize("form", ["lantern#7", f"github.com/{REPO}/issues/7", f"https://archive.example/{REPO}/pull/7"])
def test_undo_takes_any_form_of_the_target(form):
    load(OPENING)
    command("redact", PULL.url)
    command("redact", form, "--undo")
    assert hits("harmless") == [7]


def test_a_mail_threads_address_hides_all_its_mail():
    load(human("2024-01-01", "Oops", "a", Message_ID="<a@x>"), human("2024-01-02", "Re: Oops", "b", References="<a@x>"))
    command("redact", address := Mail.objects.earliest("at").url_without_anchor)
    assert records() == []
    command("redact", address, "--undo")
    assert len(records()) == 2


def test_purging_a_vote_known_only_from_a_page_spares_votes_on_other_subjects():
    head = f"Posted to {DEV} by Mira <mi...@x> on 2024/01/01 00:00:00 UTC\n\nRelease 1\n\nVote.\n\n"
    load(f"{head}Re: Release 1\n\nPosted by Gwen Abara <gw...@people.example>.\n+1\n")
    command("redact", Mail.objects.get(body="+1").get_absolute_url(), "--purge", "--no-input")
    load(human("2024-01-02", "Re: Release 1", "+1"), human("2024-05-02", "Re: Release 2", "+1"))
    assert [mail["subject"] for mail in records("mail")] == ["Release 1", "Re: Release 2"]


def test_a_purge_lists_the_quotation_of_short_lines():
    leak = PULL.tell("2024-01-01", "mira", "commented", "my password is\nhunter2gnu", 5)
    load(leak, PULL.tell("2024-01-02", "otto", "commented", "> my password is\n> hunter2gnu", 6))
    assert "#issuecomment-6" in command("redact", f"{PULL.url}#issuecomment-5", "--purge", "--no-input").out


@pytest.mark.sqlite_is_enough
@pytest.mark.parametrize("engine", ["whoosh", "tantivy"])
def test_after_a_purge_no_file_holds_the_text(install, engine):
    archive = install(ARCHIVE_SEARCH=engine, DATABASE_URL="")
    archive.run("import_mail", "-", input=mbox_of(OPENING, COMMENT))

    def holders():
        return [file for file in archive.folder.rglob("*") if file.is_file() and SECRET.encode() in file.read_bytes()]

    assert holders()
    assert "--no-input" in archive.run("redact", "<leak@x>", "--purge", expect=2).err
    archive.run("redact", "<leak@x>", "--purge", "--no-input")
    assert holders() == []


LOOSE_COMMENT = f"Github user otto commented on the issue:\n\n    {PULL.url}\n  \n    {TEXT}\n"


@pytest.mark.parametrize("then", ["rebuild", "restore", "purge"])
@pytest.mark.parametrize(
    "secret_mail",
    [
        human("2024-01-02", "Oops", TEXT, Message_ID="<leak@x>"),
        f"From: gwen@people.example\nSubject: Oops\n\n{TEXT}".encode(),
        mail("2024-01-02", "otto <git@git.apache.org>", "x", LOOSE_COMMENT, DEV),
    ],
    ids=["with an id", "without one", "a comment"],
)
@pytest.mark.sqlite_is_enough
def test_a_redaction_holds_when_a_later_parser_reads_the_text_differently(
    client, monkeypatch, tmp_path, secret_mail, then
):
    load(secret_mail)
    command("redact", address := (Mail.objects.first() or Comment.objects.get()).get_absolute_url())
    load(b"X-A-Later-Copy: 1\n" + secret_mail)
    command("backup", tmp_path / "backup")
    decode = mime.decode
    monkeypatch.setattr(mime, "decode", lambda *arguments: decode(*arguments).replace("The pass", "A pass"))
    if then == "restore":
        emptied()
        command("restore", tmp_path / "backup")
    if then == "purge":
        command("redact", address, "--purge", "--no-input")
        assert not any(SECRET.encode() in source.original().data for source in StoredOriginal.objects.all())
    command("rebuild")
    assert leaks(client) == []


def test_of_two_mails_with_one_id_only_the_named_one_is_hidden():
    load(human("2024-01-02", "Oops", TEXT, Message_ID="<a@x>"), human("2024-03-02", "Oil", "Fine", Message_ID="<a@x>"))
    command("redact", Mail.objects.get(subject="Oops").get_absolute_url())
    command("rebuild")
    assert [record["body"] for record in records("mail")] == ["Fine"]
