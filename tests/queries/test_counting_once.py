"""One review, one person and one reference, however many ways the inputs tell of them."""

import json

import feedparser
import pytest
from django.core.management import CommandError

from archive.demo.github import Backup, Notifications
from archive.fold.references import Reference, references_in
from archive.models import BotRule, Comment
from archive.moderation.people import apply_bot_rule, join
from archive.operations.rebuild import rebuild
from archive.queries import people
from tests.helpers import HUNK, REPO, ROOT, command, found_in, hits, load, page, records, text_of

pytestmark = pytest.mark.django_db
PULL = f"/{REPO}/pull/7"
ADDRESSES = (f"/{REPO}", PULL, "/users/ines", "/projects/lantern")


def pull(number=7, author="gwen", opened="2024-02-01"):
    return Backup(REPO, number, "Trim the wick", author, opened, "Soot")


def merged(number, author, day):
    return pull(number, author, day).merge(f"{day}T10:00", "ines", f"{number:040}")


def pieces(*backups, **accounts):
    """`accounts` are GitHub's other fields of each login."""

    def with_account(found):
        return found | accounts.get(found.get("login"), {})

    files = (json.dumps(json.loads(backup.file(), object_hook=with_account)).encode() for backup in backups)
    return [piece for file in files for piece in found_in(file)]


def entries_by(client, login, address=PULL):
    feed = feedparser.parse(client.get(f"{address}/feed.rss").content)
    return [entry for entry in feed.entries if entry.get("author") == login]


def report():
    return command("report", REPO, "--since", "2024-01-01", "--until", "2024-03-31", "--json").json


def approval(source):
    if source == "backup":
        return pieces(pull().review("2024-02-02", "ines", "approved", "Burns well", 5))
    if source == "notification":
        return [Notifications(REPO, 7, "Trim the wick").review("2024-02-02", "ines", "approved", "Burns well", 5)]
    who = '<a class="author" href="/ines">ines</a> <relative-time datetime="2019-03-08T12:00:00Z"></relative-time>'
    review = (
        f'<div id="pullrequestreview-5"><div class="TimelineItem">{who} approved these changes</div>'
        f'<div id="pullrequestreview-5">{who}<div class="comment-body">Burns well</div></div></div>'
    )
    return [(ROOT / "tests/corpus/github-html.html").read_text().replace("</div></body>", f"{review}</div></body>")]


@pytest.mark.parametrize("source", ["backup", "notification", "page"])
def test_an_approval_with_text_is_one_row_one_entry_and_one_review(client, source):
    load(*approval(source))
    person = page(client, "/users/ines")
    (row,) = person.select(".rows > li")
    assert "ines approved" in text_of(row)
    assert text_of(row.select_one(".excerpt")) == "Burns well"
    assert "Reviews 1" in text_of(person.select_one(".choices"))
    for address in ADDRESSES:
        (entry,) = entries_by(client, "ines", address)
        assert entry.title.startswith("ines approved")
        assert (entry.link, entry.summary.strip()) == (
            f"http://testserver{PULL}#pullrequestreview-5",
            "<p>Burns well</p>",
        )
    assert "approved" in text_of(page(client, PULL).find(id="pullrequestreview-5"))


def test_an_approval_keeps_its_guid_when_it_gains_a_text_loses_it_and_is_dismissed(client):
    def as_of(day, state, text):
        backup = pull().review("2024-02-02", "ines", state, text, 5).comment(day, "otto", "Ping", 1)
        load(*pieces(backup))
        (entry,) = entries_by(client, "ines")
        return entry

    guid = as_of("2024-02-03", "approved", "").id
    assert guid == f"gitbox:{REPO}/7/approved-a721e613"  # As earlier releases gave it.
    assert as_of("2024-02-04", "approved", "Burns well").id == guid
    command("redact", f"{PULL}#pullrequestreview-5", "--no-input")
    dismissed = as_of("2024-02-05", "dismissed", "Burns well")
    assert (dismissed.id, "dismissed" in dismissed.title, "Burns" in dismissed.summary) == (guid, True, False)
    rebuild()
    assert [entry.id for entry in entries_by(client, "ines")] == [guid]
    assert page(client, PULL).find(id=guid.rpartition("/")[2])


@pytest.mark.parametrize("step", [1, -1])
def test_a_mailed_approval_that_a_backup_has_as_dismissed_is_one_event(step):
    dismissed = pieces(pull().review("2024-02-02", "ines", "dismissed", "Burns well", 5))
    for original in [*approval("notification"), *dismissed][::step]:
        load(original)
    assert [event["kind"] for event in records("event")] == ["opened", "dismissed"]


def test_a_link_to_a_review_of_only_code_leads_to_its_first_comment_but_removes_nothing(client):
    remarks = [(11, "a.py", HUNK, "Why?"), (12, "b.py", HUNK, "And here")]
    load(Notifications(REPO, 7, "Trim the wick").review("2024-02-02", "ines", "commented on", "", 5, remarks))
    link = f"https://github.com{PULL}#pullrequestreview-5"
    assert page(client, PULL).find(id="pullrequestreview-5").parent["id"] == "discussion_r11"
    assert client.get("/search", {"q": link}).url == f"{PULL}#discussion_r11"
    with pytest.raises(CommandError, match="Nothing in the archive"):
        command("redact", link, "--no-input")


def test_a_renamed_account_is_one_person(client):
    backups = merged(1, "ada", "2023-11-01"), merged(2, "lovelace", "2024-02-01")
    newcomer = merged(3, "zed", "2024-02-02"), merged(4, "bo", "2024-03-01"), merged(5, "ghost", "2024-03-02")
    load(*pieces(*backups, *newcomer, ada={"id": 1}, lovelace={"id": 1}, zed={"id": 2}, bo={"id": 2}))
    assert [(one["label"], one["count"]) for one in report()["merged_by_new_contributor"]] == [("bo", 2)]
    assert sorted(hits("opener:bo")) == [3, 4]
    assert len(page(client, "/users/lovelace?only=opened").select(".rows > li")) == 2
    join("Ada", ["ada", "ada@people.example"])
    assert people.names_of("Lovelace") == ["ada", "ada@people.example", "lovelace"]
    command("redact", f"/{REPO}/pull/3", "--no-input")
    assert people.names_of("bo") == ["bo"]


def test_a_login_that_another_account_took_joins_nobody():
    load(
        *pieces(merged(1, "ada", "2023-11-01"), merged(2, "lovelace", "2024-02-01"), ada={"id": 1}, lovelace={"id": 1})
    )
    load(*pieces(pull(3, "ada"), ada={"id": 2}))
    assert (people.names_of("ada"), people.names_of("lovelace")) == (["ada"], ["lovelace"])
    assert report()["new_contributors"] == []


def test_importing_a_backup_again_adds_the_ids_that_an_earlier_release_left_out():
    backups = merged(1, "ada", "2023-11-01"), merged(2, "lovelace", "2024-02-01")
    load(*pieces(*backups))
    before = records()
    assert report()["new_contributors"] == ["lovelace"]
    load(*pieces(*backups, ada={"id": 1}, lovelace={"id": 1}))
    assert (report()["new_contributors"], records()) == ([], before)


def test_a_number_that_was_used_again_does_not_join_its_two_openers():
    load(
        *pieces(pull(1, "ada", "2020-01-01"), pull(1, "bo"), pull(2, "ada"), pull(3, "bo"), ada={"id": 1}, bo={"id": 2})
    )
    assert people.names_of_each(["ada", "bo"]) == {"ada": {"ada"}, "bo": {"bo"}}
    assert {(one.author, one.account) for one in Comment.objects.all()} == {("ada", 1), ("bo", 2)}


@pytest.mark.parametrize("number", ["U_kgDOB", 2**63, -1, None])
def test_an_id_that_is_no_accounts_number_joins_nobody(number):
    load(*pieces(pull(1, "ada"), pull(2, "bo"), ada={"id": number}, bo={"id": number}))
    assert (len(records("thread")), people.names_of("ada")) == (2, ["ada"])


@pytest.mark.parametrize(("login", "kind"), [("CLAassistant", "User"), ("Reviewer", "Bot")])
def test_a_bots_reply_is_no_first_review(client, login, kind):
    backup = pull().on_code("2024-02-01T00:01", login, 1, ("a.py", HUNK, "Signed"))
    load(*pieces(backup.review("2024-02-02", "ines", "approved", "", 5), **{login: {"id": 9, "type": kind}}))
    assert report()["median_hours_to_first_review"] == 24
    assert not page(client, f"/{REPO}").select(f'.side a[href="/users/{login}"]')
    rule = BotRule.objects.create(login=login.lower(), is_bot=False)
    apply_bot_rule(rule.login)
    assert report()["median_hours_to_first_review"] == 0.02
    assert page(client, f"/{REPO}").select(f'.side a[href="/users/{login}"]')
    rule.delete()
    apply_bot_rule(rule.login)
    assert Comment.objects.get(author=login).bot


def test_gh_and_a_number_is_a_thread_and_no_ticket(client):
    load(*pieces(pull(4), pull().comment("2024-02-02", "ines", "As GH-4, gh-4 and `GH-4`; not HIGH-4 or fix/gh-4.", 1)))
    links = page(client, PULL).select("#issuecomment-1 .prose a")
    assert [(link.text, link["href"] == f"/{REPO}/pull/4") for link in links] == [
        ("GH-4", True),
        ("gh-4", True),
        ("HIGH-4", False),
    ]
    assert list(references_in("GH-4", REPO)) == [Reference("thread", "4", REPO)]
    assert not list(references_in("GH-4", None))


def test_without_a_base_url_a_report_links_to_github_only_for_threads():
    load(*pieces(merged(7, "gwen", "2024-02-01").comment("2024-02-01T01:00", "ines", "Fine", 1)))
    links = {part.partition(")")[0] for part in command("report", REPO).out.split("](")[1:]}
    assert any(link.startswith("/search.html?") for link in links)
    assert {link for link in links if "github.com" in link} == {f"https://github.com{PULL}"}
