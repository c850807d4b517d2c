"""Only what is known to be public is published."""

import json
from itertools import permutations

import pytest
from django.core.management import CommandError

from archive.demo.github import Backup, Notifications
from archive.demo.letters import GitBox
from archive.models import Origin, StoredOriginal
from archive.operations.export import mbox_entries
from archive.operations.rebuild import rebuild
from archive.queries import status
from tests.helpers import DEV, PULL, REPO, ROOT, command, found_in, hits, human, load, mbox_of, records
from tests.servers import serving
from tests.support import emptied, stored_counts

pytestmark = pytest.mark.django_db

VAULT, PRIVATE = "acme/vault", "private@lantern.apache.org"
GITHUB = Notifications(VAULT, 7, "Rotate the key")
NOTIFICATION = GITHUB.tell("2024-01-02", "otto", "The password is quince", "/c5", "#issuecomment-5")
ADVISORY = GITHUB.tell("2024-01-03", "otto", "Unfixed", Message_ID=f"<{VAULT}/repository-advisories/1@github.com>")
ACCOUNT_NOTICE = human(
    "2024-01-04", "Reset", "Unfixed", "GitHub <noreply@github.com>", "robin@people.example", List_Id=""
)


def letter(subject="Your results", to="robin@people.example", **headers):
    return human("2024-01-01", subject, "Come and see me", to=to, **{"List_Id": ""} | headers)


def pull(private):
    return Backup(VAULT, 8, "A pull", "mira", "2024-01-01", private=private).file()


def issue():
    return Backup(VAULT, 9, "An issue", "mira", "2024-01-01", "Salaries", is_issue=True).file()


@pytest.fixture
def take(tmp_path):
    """Imports mails as one mailbox, or any other file, with the command."""

    def run(*things, options=(), name="inbox"):
        is_json = things[0].startswith(b"{")
        (tmp_path / name).write_bytes(things[0] if is_json else mbox_of(*things))
        return command("import_mail", "--json", *options, tmp_path / name)

    return run


def states():
    return {origin["name"].rpartition("/")[2]: origin["state"] for origin in command("origins", "--json").json}


def subjects():
    return sorted(mail["subject"] for mail in records("mail"))


def test_a_personal_mailbox_is_stored_and_shown_nowhere(take, client, tmp_path):
    outcome = take(NOTIFICATION, letter())
    inbox = str(tmp_path / "inbox")
    assert (outcome.code, outcome.json["held"]) == (1, [{"origin": inbox, "count": 1}, {"origin": VAULT, "count": 1}])
    assert f"gitbox-archive publish {VAULT}" in outcome.err
    assert take(NOTIFICATION, letter()).json["held"] == outcome.json["held"]
    rebuild()
    assert (StoredOriginal.objects.count(), records(), list(mbox_entries()), hits("quince")) == (2, [], [], [])
    assert stored_counts()[0] == []
    assert client.get(f"/mail/{VAULT}/pull/7/c5@github.com").status_code == 404
    assert "vault" not in client.get("/").text
    assert f"Held          {VAULT}, 1 original" in command("status").out


@pytest.mark.sqlite_is_enough
@pytest.mark.parametrize(
    ("headers", "state"),
    [
        *(({"List_Id": f"<{name}.lantern.apache.org>"}, "public") for name in ("dev", "common-issues", "user-zh")),
        ({"to": "Dev@Lantern.Apache.Org", "Bcc": PRIVATE}, "public"),
        ({"to": DEV, "Cc": PRIVATE, "List_Post": f"<mailto:{DEV}>"}, "public"),
        ({"List_Id": "<dev.lantern.example>"}, "unknown"),
        ({"to": f'"{DEV} via Bob" <bob@people.example>'}, "unknown"),
        ({"to": f"bob@people.example (was {DEV})"}, "unknown"),
        ({"to": "ines+github@people.apache.org"}, "unknown"),
        ({"List_Id": "<dev.lantern.apache.org.evil.example>"}, "unknown"),
        ({"List_Id": "<users.infra.apache.org>"}, "unknown"),
        ({"List_Id": "<conduct.lantern.apache.org>", "List_Post": f"<mailto:{DEV}>"}, "unknown"),
        ({"List_Id": "<oss-security.lists.example>"}, "unknown"),
        ({"List_Id": "<security-discuss.community.apache.org>"}, "unknown"),
        *(({"to": to}, "private") for to in ("Private@X.Apache.Org", "board@apache.org", "security@lantern.example")),
        ({"to": DEV, "Cc": PRIVATE}, "private"),
        ({"List_Id": "<lantern-private.lists.example>"}, "private"),
        ({"List_Id": "<private.lantern.apache.org>", "List_Post": f"<mailto:{DEV}>"}, "private"),
        ({"Delivered_To": f"robin@people.example\nDelivered-To: mailing list {PRIVATE}"}, "private"),
    ],
    ids=str,
)
def test_a_list_is_public_on_evidence_or_on_a_word_that_no_sign_contradicts(take, headers, state):
    assert (take(letter(**headers)).code, len(subjects())) == ((0, 1) if state == "public" else (1, 0))
    assert take(letter(**headers), options=["--public"]).code == (state == "private")
    assert len(subjects()) == (state != "private")


def test_gitbox_mail_is_evidence_unless_it_was_sent_to_a_private_list(take):
    secret = GitBox("apache/board-tools", 1, "Secret", to=PRIVATE).tell("2024-01-01", "mira", "opened")
    odd = GitBox(REPO, 7, "Open", to="robots@lantern.apache.org").tell("2024-01-01", "mira", "opened")
    assert take(secret, odd, letter(List_Id="<robots.lantern.apache.org>")).code == 1
    assert ([thread["title"] for thread in records("thread")], subjects()) == (["Open"], [])
    assert states() == {"lantern": "public", PRIVATE: "held", "robots@lantern.apache.org": "held"}


def test_a_mail_to_a_public_list_does_not_vouch_for_the_repository_that_it_names(take):
    take(NOTIFICATION)
    forged = GitBox(VAULT, 1, "Forged").tell("2024-01-01", "eve", "opened")
    take(forged, options=["--public"])
    assert hits("quince") == []


@pytest.mark.sqlite_is_enough
@pytest.mark.parametrize("private", [False, True])
def test_evidence_and_signs_count_in_any_order(private):
    outcomes = []
    for order in permutations([[NOTIFICATION], found_in(issue()), found_in(pull(private))]):
        emptied()
        for things in order:
            load(*things, public=private)
        outcomes.append((records(), stored_counts(), hits("quince")))
    assert outcomes == [outcomes[0]] * 6
    assert outcomes[0][2] == ([] if private else [7])


def test_the_issues_of_a_backup_wait_for_its_pull_requests(take, tmp_path, monkeypatch):
    assert take(issue()).json["held"] == [{"origin": VAULT, "count": 1}]
    released = take(pull(private=False))
    assert (released.code, released.json["added"]["thread"]) == (0, 2)


@pytest.mark.parametrize(
    ("mark", "options", "is_shown"),
    [
        ("", [], False),
        ("", ["--repo", REPO], True),
        ('<meta name="octolytics-dimension-repository_public" content="true">', [], True),
        ('<meta name="octolytics-dimension-repository_public" content="false">', ["--repo", REPO], False),
        ('<meta property="og:image" content="https://opengraph.githubassets.com/1/apache/lantern">', [], True),
    ],
)
def test_a_saved_page_may_say_whether_its_repository_is_public(tmp_path, mark, options, is_shown):
    saved = (ROOT / "tests/corpus/github-html.html").read_text(encoding="utf-8").replace("<title>", f"{mark}<title>")
    (tmp_path / "page").write_text(saved, encoding="utf-8")
    assert command("import_mail", *options, tmp_path / "page").code == (not is_shown)
    assert bool(records()) == is_shown


@pytest.mark.parametrize(
    ("login", "query", "code"), [("", "", 0), ("", "?list=dev&d=2024-01", 0), ("me:pw@", "", 1), ("", "?token=1", 1)]
)
def test_a_download_is_evidence_only_without_credentials(login, query, code):
    with serving(lambda *request: (200, {}, mbox_of(letter(List_Id="<dev.lantern.example>")))) as url:
        assert command("import_mail", f"{url.replace('//', f'//{login}')}/mbox{query}").code == code
    assert len(subjects()) == 1 - code


def test_naming_a_list_is_the_word_on_it_unless_it_is_private(take):
    assert take(letter("One"), options=["--list", "Talk@lantern.example"]).code == 0
    assert take(letter("Two"), options=["--list", PRIVATE]).code == 1
    assert take(letter("Three"), options=["--repo", REPO]).code == 1
    assert subjects() == ["One"]


def test_the_word_on_one_input_is_none_on_another_of_that_name_or_with_some_of_its_mail(take):
    take(letter("Private"), letter("Open"))
    assert take(letter("Open"), options=["--public"], name="chosen").code == 0
    assert take(letter("Later"), name="chosen").code == 1
    assert (subjects(), states()) == (["Open"], {"inbox": "held", "chosen": "public", "chosen (2)": "held"})
    take(letter("Private"), letter("Open"), options=["--public"])
    assert (subjects(), states()["inbox"], len(states())) == (["Open", "Private"], "public", 3)


def test_githubs_notices_to_one_reader_stay_held_in_a_public_origin(take, tmp_path):
    outcome = take(NOTIFICATION, ADVISORY, ACCOUNT_NOTICE, letter(), options=["--public"])
    assert (outcome.code, "part of no public thread" in outcome.err, "publish" in outcome.err) == (1, True, False)
    assert "Still held: 1 original" in command("publish", VAULT, tmp_path / "inbox").err
    assert (hits("quince"), hits("unfixed")) == ([7], [])
    command("publish", "--private", VAULT)
    assert len(hits("unfixed")) == 1


def test_only_publish_overrules_a_sign_and_it_says_what_it_exposes(take):
    take(letter("Embargoed", PRIVATE))
    published = command("publish", PRIVATE.upper())
    assert all(words in published.err for words in ("exposes 1 original", "Embargoed", "name of a private list"))
    assert (published.code, hits("embargoed")) == (0, ["Embargoed"])


def test_publishing_does_not_overrule_a_sign_that_comes_later(take):
    take(NOTIFICATION)
    command("publish", VAULT)
    assert take(pull(private=True)).json["held"] == [{"origin": VAULT, "count": 2}]
    assert records() == []


@pytest.mark.parametrize("name", ["publish", "withdraw"])
def test_a_mistyped_origin_is_an_error(name):
    with pytest.raises(CommandError, match="Nothing in the archive came from 'dev@x'"):
        command(name, "dev@x")


@pytest.mark.parametrize("by_setting", [False, True])
def test_anything_private_puts_the_whole_site_behind_a_login(take, client, admin_client, settings, by_setting):
    take(PULL.tell("2024-01-01", "mira", "opened"))
    addresses = ("/", f"/{REPO}/pull/7", f"/{REPO}/feed.rss", "/api/repos", "/search?q=wick", "/sitemap.xml")
    assert {client.get(address).status_code for address in addresses} == {200}
    settings.ARCHIVE_REQUIRE_LOGIN = by_setting
    outcome = take(letter("Embargoed", PRIVATE), options=[] if by_setting else ["--allow-private"])
    settings.ARCHIVE_REQUIRE_LOGIN = False
    assert (outcome.code, "whole site needs a login" in outcome.err) == (0, True)
    assert {client.get(address).status_code for address in addresses} == {302, 401}
    assert "Disallow: /\n" in client.get("/robots.txt").text
    assert "Embargoed" in admin_client.get("/search?q=embargoed").text
    take(letter("Second", PRIVATE), options=["--public"])
    assert states()[PRIVATE] == "private"
    command("withdraw", PRIVATE)
    assert {client.get(address).status_code for address in addresses} == {200}
    assert subjects() == []


@pytest.mark.parametrize("name", [REPO, "commits@lantern.apache.org"])
def test_a_withdrawal_outlasts_evidence_imports_and_rebuilds_and_can_be_undone(take, client, name):
    take(human("2024-01-01", "Stays", "Text"))
    without = records(), stored_counts()
    take(PULL.tell("2024-01-01", "mira", "opened", "Hello"))
    assert client.get(f"/{REPO}/pull/7").status_code == 200
    assert "To undo: gitbox-archive publish" in command("withdraw", name).err
    for option in ("--public", "--allow-private"):
        assert take(PULL.tell("2024-01-02", "otto", "commented", option, len(option)), options=[option]).code == 1
    assert ((records(), stored_counts()), hits("wick"), status.needs_login()) == (without, [], False)
    assert client.get(f"/{REPO}/pull/7").status_code == 404
    rebuild()
    assert records() == without[0]
    command("publish", name)
    assert (len(records("comment")), hits("wick")) == (3, [7])


@pytest.mark.parametrize("alias_first", [False, True])
def test_a_repository_is_withdrawn_under_all_its_names(take, alias_first):
    old = GitBox("apache/incubator-lantern", 1, "Old")
    take(PULL.tell("2024-01-01", "mira", "opened"))
    for step in sorted([("alias", old.repo, REPO), ("withdraw", REPO)], reverse=not alias_first):
        command(*step)
    take(old.tell("2020-01-01", "mira", "opened"))
    assert records() == []


def test_erasing_an_origin_leaves_no_redaction_on_the_ids_of_its_originals(take, tmp_path):
    take(letter("Gone", Message_ID="<gone@x>"), options=["--public"])
    command("redact", "gone@x")
    with pytest.raises(CommandError, match="--no-input"):
        command("withdraw", tmp_path / "inbox", "--purge")
    assert command("withdraw", tmp_path / "inbox", "--purge", "--no-input").out.startswith("Purged 1 original")
    assert (StoredOriginal.objects.count(), Origin.objects.count()) == (0, 0)
    take(human("2024-02-01", "Another", "Text"))
    assert subjects() == ["Another"]


def test_a_backup_keeps_what_is_held_and_why(take, tmp_path):
    take(NOTIFICATION, letter(), PULL.tell("2024-01-01", "mira", "opened"), human("2024-01-01", "Hi", "Text"))
    command("withdraw", DEV)
    before = records(), command("origins", "--json").json
    command("backup", tmp_path / "backup")
    emptied()
    command("restore", tmp_path / "backup")
    assert (records(), command("origins", "--json").json) == before
    command("publish", VAULT)
    assert hits("quince") == [7]


def test_a_dry_run_says_what_it_would_hold_and_decides_nothing(take):
    outcome = take(NOTIFICATION, options=["--dry-run"])
    assert (outcome.json["held"], Origin.objects.count()) == ([{"origin": VAULT, "count": 1}], 0)


def test_text_that_is_understood_only_later_is_held(tmp_path, monkeypatch):
    (tmp_path / "page").write_text(json.dumps({"subject": "Hi", "body": "Text", "from": "a@b.example"}))
    with monkeypatch.context() as patch:
        patch.setattr("archive.parsers.pages.ponymail.from_json", lambda page: [])
        assert command("import_mail", tmp_path / "page").code == 1
    assert list(mbox_entries()) == []
    assert (rebuild(), records(), StoredOriginal.objects.held().count()) == ([], [], 1)


def test_private_outweighs_public_in_either_order(take):
    for options in (["--public"], ["--allow-private"]):
        take(letter(List_Id="<team.acme.example>"), letter("Mine"), options=options)
    assert set(states().values()) == {"private"}
    command("withdraw", "team@acme.example")
    assert "is taken to be private" in command("publish", "team@acme.example").err


def test_a_purge_does_not_guess_which_import_of_a_file_is_meant(take, tmp_path):
    for subject in ("First", "Second"):
        take(letter(subject), options=["--public"])
    load(*found_in(b"Some notes", "notes"))
    with pytest.raises(CommandError, match=r"inbox \(2\)"):
        command("withdraw", tmp_path / "inbox", "--purge", "--no-input")
    assert "still stored" in command("withdraw", tmp_path / "inbox (1)", "--purge", "--no-input").err
    assert subjects() == ["Second"]


@pytest.mark.parametrize(
    "removal",
    [
        ("redact", f"/{REPO}/pull/7"),
        ("redact", f"/{REPO}/pull/7#issuecomment-5"),
        ("redact", f"/{REPO}/pull/7#issuecomment-5", "--purge", "--no-input"),
        ("withdraw", REPO),
    ],
)
def test_a_removal_takes_a_copy_that_is_not_believed_too(take, removal):
    take(PULL.tell("2024-01-02", "otto", "commented", "Quince", 5))
    command(*removal)
    take(PULL.tell("2024-01-02", "otto", "commented", "Quince", 5, Received_SPF="softfail"))
    rebuild()
    assert (hits("quince"), b"Quince" in b"".join(mbox_entries())) == ([], False)
    assert any(b"Quince" in one.original().data for one in StoredOriginal.objects.all()) != ("--purge" in removal)


def test_a_rebuild_adds_the_origins_that_the_import_did_not_find(take):
    take(PULL.tell("2024-01-01", "mira", "opened"))
    Origin.objects.get(name=REPO).sources.all().delete()
    command("withdraw", REPO)
    rebuild()
    assert records() == []
