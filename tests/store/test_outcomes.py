"""What became of a thread, and everywhere that says so."""

from itertools import permutations

import feedparser
import pytest

from archive.demo.github import Backup
from archive.demo.letters import GitBox, push
from archive.fold.statements import statements_in
from archive.operations.rebuild import rebuild
from tests.checkouts import ADDED, AFTER, BEFORE, FILE, MERGED, OPENED
from tests.helpers import PULL, REPO, command, found_in, hits, load, page, records, text_of
from tests.support import emptied, stored_counts

pytestmark = pytest.mark.django_db

NEXT, LAST = GitBox(REPO, 8, "Trim it better"), GitBox(REPO, 9, "Trim it best")
CLOSED = PULL.tell("2024-03-09T08:00", "ines", "closed")


def outcomes():
    found = {record["number"]: record["outcomes"] for record in records("thread")}
    return {number: [(one["kind"], one["number"]) for one in own] for number, own in found.items() if own}


def said(text, when="2024-03-09T08:00", comment=1, thread=PULL):
    return thread.tell(when, "ines", "commented", text, comment)


def files_of(*backups):
    return [piece for backup in backups for piece in found_in(backup.file())]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Closing in favour of #8.", [("superseded", 8)]),
        (
            "Thanks! I'm closing it in favor of https://github.com/apache/lantern/pull/8, which does not smoke.",
            [("superseded", 8)],
        ),
        ("This has been superseded by [the other one](https://github.com/apache/lantern/pull/8)", [("superseded", 8)]),
        ("Replaced by #8 and #9", [("superseded", 8), ("superseded", 9)]),
        ("Merged as part of #8", [("landed", 8)]),
        ("Dupe of #8", [("duplicate", 8)]),
        ("Maybe close in favour of #8.", []),
        ("We should close this in favour of #8.", []),
        ("Closing in favour of #8 if nobody objects.", []),
        ("I am in favour of #8.", []),
        ("> Superseded by #8\n\nI disagree.", []),
        ('You wrote "superseded by #8" there.', []),
        ("```\nSuperseded by #8\n```", []),
        ("This is not a duplicate of #8.", []),
        ("The old parser was replaced by #8.", []),
        ("Partly superseded by #8.", []),
    ],
)
def test_only_a_plain_statement_counts(text, expected):
    assert [(one.kind, one.number) for one in statements_in(text, REPO) if not one.needs_yes] == expected


def test_a_statement_counts_once_its_thread_is_closed_and_not_after_a_reopening():
    load(OPENED, said("Closing in favour of #8."))
    assert outcomes() == {}
    load(CLOSED)
    (outcome,) = records("thread")[0]["outcomes"]
    assert (outcome["repo"], outcome["url"]) == (REPO, f"https://github.com/{REPO}/pull/7#issuecomment-1")
    load(PULL.tell("2024-03-10", "priya-n", "opened", "Again"), PULL.tell("2024-03-11", "ines", "closed"))
    assert outcomes() == {}


@pytest.mark.parametrize(
    ("answer", "expected"), [("Yes, thanks.", {7: [("superseded", 8)]}), ("No, it is only stale.", {})]
)
def test_a_question_counts_only_with_a_yes_at_the_close(answer, expected):
    load(OPENED, CLOSED, said("Can this be closed in favour of #8?", "2024-03-06"))
    assert outcomes() == {}
    load(said(answer, comment=2))
    assert outcomes() == expected


def test_weaker_words_count_only_at_the_close_of_a_pull_request():
    issue = GitBox(REPO, 3, "It smokes", is_issue=True)
    load(said("Fixed in #8", thread=issue, comment=5), issue.tell("2024-03-09T08:00", "ines", "closed"))
    load(OPENED, CLOSED, said("Fixed in #8", "2024-03-06"))
    assert outcomes() == {}
    load(said("Rebased as #9", comment=2))
    assert outcomes() == {7: [("superseded", 9)]}


def test_a_successor_may_say_it_in_any_order_and_a_removal_takes_it_back():
    mails = (OPENED, CLOSED, NEXT.tell("2024-03-08", "otto", "opened", "Shorter.\n\nSupersedes #7."))
    for order in permutations(mails):
        emptied()
        load(*order, batch_size=1, index=False)
        assert outcomes() == {7: [("superseded", 8)]}
    command("redact", f"/{REPO}/pull/8#description")
    assert outcomes() == {}


def test_a_revert_is_known_from_git_in_any_order(checkout):
    sha, _ = checkout.merge("Merge pull request #7 from priya-n/topic", ("Shorter", AFTER))
    checkout.commit(f'Revert "Shorter" (#8)\n\nThis reverts commit {sha}.', BEFORE, day=8)
    later = NEXT.tell("2024-03-08", "otto", "opened", "It drowns."), NEXT.tell("2024-03-08T09:00", "ines", "merged")
    for steps in permutations((checkout.sync, lambda: load(OPENED, MERGED), lambda: load(*later))):
        emptied()
        for step in steps:
            step()
        assert (outcomes(), records("thread")[0]["outcomes"][0]["partly"]) == ({7: [("reverted", 8)]}, False)
    assert (hits("is:reverted"), hits("is:pr -is:reverted")) == ([7], [8])
    assert "- Reverts #7 (merged)" in command("show", f"{REPO}#8").out


def test_a_revert_of_one_commit_of_two_is_partly_so_and_one_on_another_branch_is_none(checkout):
    load(OPENED, MERGED)
    sha, *_ = checkout.merge("Merge #7: Trim", ("Shorter", AFTER), ("A note", ["Six."], "NOTES"))
    checkout.sync()
    message = f"Undo\n\nThis reverts commit {sha}."
    load(push("2024-03-08", REPO, "a" * 40, "Otto", message, {FILE: ADDED}, branch="experiment"))
    assert outcomes() == {}
    load(push("2024-03-08", REPO, "b" * 40, "Otto", message, {FILE: ADDED}))
    assert outcomes() == {7: [("reverted", None)]}
    assert "Partly reverted by a commit." in command("why", f"{FILE}:5").out


def test_githubs_revert_counts_once_it_is_merged():
    load(OPENED, MERGED, NEXT.tell("2024-03-08", "otto", "opened", f"Reverts {REPO}#7"))
    assert outcomes() == {}
    load(NEXT.tell("2024-03-09", "ines", "merged"))
    assert outcomes() == {7: [("reverted", 8)]}


def test_a_rebased_patch_has_landed_and_one_that_was_only_built_on_it_has_not():
    def pull(number, *commits):
        backup = Backup(REPO, number, "Trim", "priya-n", "2024-03-05")
        for letter, subject in commits:
            backup.commit("2024-03-04T08:00", "Priya Nair", letter * 40, subject)
        return backup

    backups = (
        pull(7, ("a", "Shorter")).event("2024-03-06", "ines", "closed"),
        pull(8, ("b", "Shorter"), ("c", "A note")).merge("2024-03-08", "ines", "d" * 40),
        pull(9, ("b", "Shorter"), ("c", "A note"), ("e", "Paint it")).event("2024-03-07", "ines", "closed"),
    )
    for order in (backups, backups[::-1]):
        emptied()
        load(*files_of(*order), batch_size=1, index=False)
        assert outcomes() == {7: [("landed", 8)]}


def test_github_tells_of_duplicates_and_of_what_is_not_planned(client):
    def closed(number, reason):
        issue = Backup(REPO, number, "Whistle", "gwen", f"2024-03-0{number}", is_issue=True).event(
            "2024-03-09", "ines", "closed"
        )
        issue.fields["state_reason"] = reason
        return issue

    marked = (
        closed(3, "completed")
        .event("2024-03-09", "ines", "marked_as_duplicate")
        .comment("2024-03-09", "ines", "Duplicate of #4", 1)
    )
    original = closed(4, "completed").event("2024-03-05", "ines", "marked_as_duplicate")
    load(*files_of(closed(1, "not_planned"), closed(2, "duplicate"), marked, original))
    assert (outcomes(), hits("is:not-planned")) == ({2: [("duplicate", None)], 3: [("duplicate", 4)]}, [1])
    assert "closed as not planned" in text_of(page(client, f"/{REPO}/issues/1"))
    assert len(page(client, f"/{REPO}/issues", data={"q": "is:duplicate"}).select(".rows .title")) == 2


@pytest.mark.parametrize("step", [1, -1])
def test_a_transferred_issue_is_open_once_and_counts_once(client, step):
    old, new = (
        Backup(repo, n, "A dead link", "gwen", "2024-03-02", is_issue=True)
        for repo, n in ((REPO, 3), (f"{REPO}-site", 9))
    )
    for backup in (old, new.event("2024-03-04", "ines", "transferred"))[::step]:
        load(*files_of(backup))
    assert (outcomes(), hits("is:open")) == ({3: [("transferred", 9)]}, [9])
    report = command("report", "lantern", "--since", "2024-03-01", "--until", "2024-03-31", "--json").json
    assert report["figures"]["issues_opened"]["now"]["count"] == 1
    assert "Transferred from apache/lantern#3" in text_of(page(client, f"/{REPO}-site/issues/9"))
    before = records(), stored_counts()
    rebuild()
    assert (records(), stored_counts()) == before
    command("withdraw", f"{REPO}-site")
    assert (outcomes(), hits("is:open")) == ({}, [3])


def test_it_is_shown_everywhere_both_ways_round_and_to_the_end_of_a_chain(client):
    load(OPENED, CLOSED, said("Superseded by #8"), LAST.tell("2024-03-12", "ines", "merged"))
    assert "Superseded by #8 on GitHub" in text_of(page(client, f"/{REPO}/pull/7"))
    load(said("Closing in favour of #9", "2024-03-11", 2, NEXT), NEXT.tell("2024-03-11", "otto", "closed"))
    line = page(client, f"/{REPO}/pull/7").select_one(".heading .outcome")
    assert text_of(line) == "Superseded by #8, then superseded by #9 Trim it best (merged)"
    assert line.a["href"] == f"/{REPO}/pull/7#issuecomment-1"
    assert "Supersedes #8 Trim it better" in text_of(page(client, f"/{REPO}/pull/9"))
    assert "Superseded by #8" in text_of(page(client, "/search", data={"q": "smokes"}).select_one(".rows"))
    assert "Superseded by #8" in command("search", "smokes").out
    assert client.get("/api/search?q=smokes").json()["results"][0]["outcomes"][0]["number"] == 8
    assert (
        command("show", f"{REPO}#7")
        .out.split("\n\n")[2]
        .startswith("- Superseded by #8, then superseded by #9 (merged)")
    )
    assert "Trim it best" in feedparser.parse(client.get(f"/{REPO}/pull/7/feed.rss").text).entries[-1].summary
    assert sorted(hits("is:superseded")) == [7, 8]


def test_two_that_name_each_other_make_no_endless_chain(client):
    load(
        OPENED,
        CLOSED,
        said("Superseded by #8"),
        said("Superseded by #7", comment=2, thread=NEXT),
        NEXT.tell("2024-03-10", "otto", "closed"),
    )
    assert "then" not in text_of(page(client, f"/{REPO}/pull/7").select_one(".outcome"))


def test_show_gives_a_comment_with_its_review_thread_alone_and_a_thread_opens_with_its_verdicts():
    backup = Backup(REPO, 7, "Trim", "priya-n", "2024-03-05", "It smokes.").comment(
        "2024-03-05T09:00", "otto", "Nice.", 1
    )
    backup.on_code("2024-03-06", "ines", 71, (FILE, ADDED, "Why six?")).review(
        "2024-03-08", "ines", "approved", "Fine.", 5
    )
    backup.on_code("2024-03-07", "priya-n", 72, (FILE, ADDED, "Soot."), in_reply_to_id=71)
    load(*files_of(backup.on_code("2024-03-07", "otto", 73, (FILE, "@@ -9 +9 @@\n+x", "Elsewhere."))))
    texts = ("It smokes.", "Nice.", "Why six?", "Soot.", "Elsewhere.", "Fine.")

    def shown(anchor, *options):
        out = command("show", f"https://github.com/{REPO}/pull/7{anchor}", *options).out
        return [text for text in texts if text in out]

    assert (shown("#discussion_r72"), shown("#issuecomment-1")) == (["Why six?", "Soot."], ["Nice."])
    assert (shown("#pullrequestreview-5"), shown("#issuecomment-1", "--page", "1")) == (["Fine."], list(texts))
    whole = command("show", f"{REPO}#7").out
    assert whole.index("It smokes.") < whole.index("ines approved this") < whole.index("Nice.")


def test_an_outcome_follows_the_spelling_of_its_repository():
    load(CLOSED, said("Closing in favour of #8."))
    load(GitBox(REPO.title(), 30, "Polish the glass").tell("2024-04-01T08:00", "ines", "closed"))
    (outcome,) = records("thread")[0]["outcomes"]
    assert (outcome["repo"], outcome["url"].split("/pull/")[0]) == (REPO.title(), f"https://github.com/{REPO.title()}")
