"""What GitHub's files and mail leave empty, fold away or say in passing; and files that only look like a backup."""

import json

import pytest

from archive.demo.github import Backup, Notifications
from archive.operations.rebuild import rebuild
from archive.originals import Hints
from tests.helpers import HUNK, REPO, command, found_in, load, page, records, text_of
from tests.sources.test_backups import fields, issue, pull, written
from tests.support import emptied

pytestmark = [pytest.mark.django_db, pytest.mark.sqlite_is_enough]
GITHUB = Notifications(REPO, 7, "Trim the wick")
FORUM = f"https://github.com/{REPO}/discussions/9"


def discussion(url=FORUM, updated="2024-01-03T00:00:00Z", **of_comment):
    post = {"author": {"login": "mira"}, "createdAt": "2024-01-01T00:00:00Z"}
    comment = post | {"url": f"{url}#discussioncomment-1", "body": "Cheap oil here", "reply_data": None} | of_comment
    own = {"url": url, "title": "Fuel", "body": "Which?", "updatedAt": updated, "labels": {"nodes": [None]}}
    return json.dumps(post | own | {"comment_data": [comment]}).encode()


def test_a_label_that_was_deleted_has_no_name(client):
    load(*found_in(issue().event("2024-01-01", "ines", "labeled", label={"name": None, "color": None}).file()))
    assert (fields("thread", "labels"), fields("event", "kind", "detail")[1]) == ([([],)], ("labeled", None))
    assert "ines added a label that no longer exists" in text_of(page(client, f"/{REPO}/issues/6"))


def test_an_organizations_discussion_belongs_to_the_repository_that_was_backed_up():
    file = discussion("https://github.com/orgs/apache/discussions/9")
    assert "does not name its repository" in found_in(file, "9.json")[0].reason
    for found in (found_in(file, "b/repositories/lantern/discussions/9.json"), found_in(file, hints=Hints(REPO))):
        emptied()
        load(*found)
        assert fields("comment", "id") == [(f"{REPO}#9/description",), (f"{REPO}#9/discussioncomment-1",)]


@pytest.mark.parametrize("step", [1, -1])
def test_a_hidden_comment_is_folded_with_its_reason(client, step):
    for file in [discussion(), discussion(isMinimized=True, minimizedReason="OFF_TOPIC")][::step]:
        load(*found_in(file))
    folded = page(client, f"/{REPO}/discussions/9").select_one("#discussioncomment-1 details:not([open])")
    assert text_of(folded.summary) == "This comment was hidden on GitHub as off-topic"
    assert "Cheap oil" in folded.text
    assert "Cheap oil" not in command("show", FORUM).out


def test_a_hidden_comment_on_an_issue_has_its_reason_too():
    thread = issue().comment("2024-01-02", "eve", "Cheap oil here", 5)
    thread.events[0]["minimized"] = {"reason": "SPAM"}
    load(*found_in(thread.file()))
    assert fields("comment", "minimized") == [(None,), ("spam",)]


def test_a_deleted_comment_that_stays_for_its_replies_is_deleted():
    later = "2024-02-01T00:00:00Z"
    load(*found_in(discussion()), *found_in(discussion(updated=later, deletedAt=later, body="", author=None)))
    assert fields("comment", "deleted") == [(False,), (True,)]


def test_a_comment_on_a_whole_file_has_no_line():
    thread = Backup(REPO, 7, "Trim the wick", "mira", "2024-01-01")
    thread.on_code("2024-01-02", "otto", 1, ("a.py", "", "Rename it"), subject_type="file", line=1, original_line=1)
    thread.on_code("2024-01-03", "otto", 2, ("a.py", HUNK, "Why?"), subject_type="line", original_line=2)
    load(*found_in(thread.file()))
    assert fields("comment", "path", "line") == [("a.py", None), ("a.py", 2)]


def test_a_request_for_review_is_new_and_its_thread_is_open_until_an_event_says_otherwise():
    text, status = "@mira requested your review on: #7", {"X_GitHub_PullRequestStatus": "open"}
    request = GITHUB.tell("2024-01-02", "mira", text, "/issue_event/3", "#event-3", **status)
    assert (load(request).new, fields("thread", "state"), records("event")) == (1, [("open",)], [])
    rebuild()
    load(GITHUB.tell("2024-01-03", "otto", "Hm", "/c5", "#issuecomment-5"))
    assert fields("thread", "state") == [("open",)]
    command("redact", f"{REPO}/pull/7/issue_event/3@github.com", "--disown")
    assert fields("thread", "state") == [("unknown",)]
    emptied()
    load(GITHUB.tell("2024-01-04", "otto", "Closed #7.", "/issue_event/4", "#event-4"))
    load(request)
    assert fields("thread", "state") == [("closed",)]


@pytest.mark.parametrize(("login", "is_bot"), [("otto", False), ("vercel[bot]", True)])
def test_a_comment_on_a_commit_is_by_its_writer(login, is_bot):
    headers = {"Message_ID": f"<{REPO}/commit/{'ab' * 20}/61@github.com>", "sender": "O <notifications@github.com>"}
    load(GITHUB.tell("2024-01-02", login, "Neat", **headers))
    assert fields("mail", "author", "bot") == [(login, is_bot)]


FROM_GH = {"url": f"https://github.com/{REPO}/pull/7", "title": "Trim", "comments": []}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (FROM_GH, "GitHub's gh command"),
        ([FROM_GH], "GitHub's gh command"),
        ([{"type": "user", "url": "https://github.com/mira"}], "migration archive"),
        ([{"url": "https://api.github.com/repos/a/b/labels/bug"}], "holds no mail, saved page or thread"),
        ([], "holds no mail, saved page or thread"),
    ],
)
def test_other_json_of_githubs_is_named_and_never_a_quiet_success(tmp_path, content, cause):
    outcome = command("import_mail", written(tmp_path / "in", {"a.json": json.dumps(content).encode()}))
    assert (outcome.code, cause in outcome.err) == (1, True), outcome.err


@pytest.mark.parametrize("step", [1, -1])
def test_the_latest_backup_gives_the_milestone_the_draft_status_and_the_size(step):
    size = {"additions": 12, "deletions": 0, "changed_files": 2}
    first = pull(fields={"milestone": {"title": "1.0"}, "draft": True, **size})
    later = pull(fields={"milestone": {"title": "2.0"}, "draft": False, "updated_at": "2024-03-01T00:00:00Z"})
    for thread in [first, later, issue()][::step]:
        load(*found_in(thread.file()))
    assert fields("thread", "milestone", "draft", *size) == [(None,) * 5, ("2.0", False, 12, 0, 2)]


@pytest.mark.parametrize("change", [{"title": "Trim"}, {"labels": [{"name": "oil"}]}, {"milestone": {"title": "2.0"}}])
def test_a_changed_title_or_the_like_is_an_update(tmp_path, change):
    files, later = {"6.json": issue().file(), "7.json": pull().file()}, pull()
    assert command("import_mail", "--json", written(tmp_path / "in", files)).json["updated"] == 0
    later.fields |= change | {"updated_at": "2024-03-01T00:00:00Z"}
    outcome = command("import_mail", written(tmp_path / "in", {"7.json": later.file()}))
    assert outcome.out.splitlines() == ["Read 2 mails and files: 1 new, 1 duplicate, 0 set aside.", "Updated 1 thread."]
