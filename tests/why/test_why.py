import os

import pytest
from django.core.management import CommandError

from archive.demo.github import Backup
from archive.demo.letters import GitBox, digest, push
from tests.checkouts import ADDED, AFTER, BEFORE, FILE, LINE, MERGED, OPENED, REVIEW, Checkout
from tests.helpers import PULL, REPO, command, found_in, load, mbox_of, page, text_of

pytestmark = pytest.mark.django_db


def why(place=f"{FILE}:5", *options):
    return command("why", place, "--json", *options).json


def first(answer):
    return answer["threads"][0]["number"], answer["threads"][0]["evidence"]


def refusal(*arguments):
    with pytest.raises(CommandError) as error:
        command("why", *arguments)
    return error.value.returncode, str(error.value)


def test_a_squashed_commit_leads_to_its_pull_request_review_and_issue(checkout):
    issue = GitBox(REPO, 3, "The lamp smokes", is_issue=True).tell("2024-03-01", "gwen", "opened", "Soot")
    load(issue, OPENED, REVIEW, MERGED)
    sha = checkout.commit("Trim the wick (#7)", AFTER)
    answer = why()
    assert (answer["commit"], first(answer)) == (sha, (7, "the commit's subject ends with its number"))
    assert [(one["author"], one["body"], one["url"]) for one in answer["reviews"]] == [
        ("ines", "Why six millimetres?", f"/{REPO}/pull/7#discussion_r71")
    ]
    assert [one["title"] for one in answer["references"]] == ["The lamp smokes"]
    shown = command("why", f"{FILE}:5").out
    assert all(part in shown for part in (sha[:7], "Trim the wick", "Why six millimetres?", "pull/7#discussion_r71"))


@pytest.mark.parametrize(
    ("subject", "named"), [('Revert "Trim (#7)"', []), ("Undo (#7) for now", []), ("Trim (#7) (#99) [skip ci]", [7])]
)
def test_only_a_number_at_the_end_of_a_subject_names_it(checkout, subject, named):
    load(OPENED, MERGED)
    checkout.commit(subject, AFTER)
    assert [one["number"] for one in why()["threads"]] == named


def test_a_brace_is_not_known_by_itself(checkout):
    load(PULL.review("2024-03-05", "ines", 71, (FILE, "@@ -70,1 +70,1 @@\n }", "Of another function")))
    checkout.commit("Braces", [*BEFORE, "}", *AFTER, "}"])
    assert why(f"{FILE}:9")["reviews"] == []


def test_of_too_many_commits_the_latest_are_shown_and_it_says_so(checkout):
    load(OPENED)
    lines = [f"step_{n}()" for n in range(14)]
    for n in range(14):
        checkout.write(lines[: n + 1])
        checkout.git("commit", "-am", f"Step {n}", day=n + 1)
    outcome = command("why", f"{FILE}:1-14")
    assert "14 commits" in outcome.err
    assert ("Step 13 " in outcome.out, "Step 0 " in outcome.out) == (True, False)


@pytest.mark.parametrize(
    "setting",
    [
        "color.diff=always",
        "diff.noprefix=true",
        "blame.markIgnoredLines=true",
        "i18n.logOutputEncoding=utf-16",
        "blame.ignoreRevsFile=none",
    ],
)
def test_the_users_git_settings_change_nothing(checkout, setting):
    load(OPENED)
    checkout.commit("Trim the wick (#7)", AFTER)
    checkout.commit("Seven", [line.replace("=6", "=7") for line in AFTER])
    before = why()
    checkout.git("config", *setting.split("="))
    assert why() == before


def test_a_merge_commit_names_it(checkout):
    load(OPENED, MERGED)
    checkout.git("switch", "-c", "topic")
    sha = checkout.commit("Shorter", AFTER)
    checkout.git("switch", "main")
    checkout.git("merge", "--no-ff", "topic", "-m", "Merge pull request #7 from priya-n/topic")
    assert (why()["commit"], first(why())) == (sha, (7, "the subject of the merge commit names it"))


def test_a_backup_knows_the_hash_of_a_commit_and_of_what_it_was_picked_from(checkout):
    sha = checkout.commit("Shorter", AFTER)
    load(*found_in(Backup(REPO, 7, "Trim", "priya-n", "2024-03-05").commit("2024-03-05", "P", sha, "Shorter").file()))
    assert first(why()) == (7, "the commit's hash is among its commits")
    checkout.git("switch", "-c", "stable", "HEAD~")
    checkout.git("cherry-pick", "-x", sha)
    assert first(why()) == (7, "the commit is a cherry-pick of one of its commits")


def test_a_rebased_commit_is_known_by_its_patch(checkout):
    load(OPENED, push("2024-03-06", REPO, digest("other"), "Priya Nair", "Other words\n\nCloses #7", {FILE: ADDED}))
    checkout.commit("Shorter", AFTER)
    assert first(why()) == (7, "probably, as one of its commits has the same patch id")


def test_with_no_hash_the_subject_or_a_review_hunk_is_evidence(checkout):
    load(OPENED, REVIEW, MERGED)
    checkout.commit("Trim the wick", AFTER)
    assert first(why()) == (7, "a guess, as its title or one of its commits has the same subject")
    checkout.git("commit", "--amend", "-m", "Words that the archive never saw")
    assert first(why()) == (7, "a guess, as the line's text is added in one of its review hunks")


def test_it_says_so_when_it_does_not_know(checkout):
    load(OPENED)
    checkout.commit("Words that the archive never saw", AFTER)
    assert (why()["threads"], why()["reviews"]) == ([], [])
    assert "the archive may lack it" in command("why", f"{FILE}:5").out


def test_a_rejected_pull_request_still_has_its_say(checkout):
    rejected = GitBox(REPO, 9, "Trim it more")
    load(OPENED, rejected.review("2024-04-01", "otto", 91, (FILE, ADDED, "Shorter drowns the flame.")))
    load(rejected.tell("2024-04-02", "otto", "closed"))
    checkout.commit("Trim the wick (#7)", AFTER)
    assert [(one["number"], one["state"]) for one in why()["reviews"]] == [(9, "closed")]


def test_it_looks_through_white_space_a_rename_and_an_ignored_commit(checkout):
    load(OPENED, REVIEW, MERGED)
    sha = checkout.commit("Trim the wick (#7)", AFTER)
    checkout.commit("Indent", [f"    {line}" for line in AFTER])
    checkout.git("mv", FILE, "src/flame.py")
    checkout.commit("Rename")
    answer = why("src/flame.py:5")
    assert (answer["commit"], len(answer["reviews"])) == (sha, 1)
    noise = checkout.commit("Add semicolons", [f"    {line};" for line in AFTER], "src/flame.py")
    assert why("src/flame.py:5")["commit"] == noise
    checkout.commit("Ignore that", ["# Semicolons", noise[:9], "0" * 40], ".git-blame-ignore-revs")
    checkout.git("config", "blame.markIgnoredLines", "true")
    assert why("src/flame.py:5")["commit"] == sha


def test_it_follows_code_that_moved_to_another_file(checkout):
    load(OPENED, MERGED)
    added = [LINE, "height = raise_the_wick(wick, turns_of_the_knob=2)", "light_with(match, shielded_from=draught)"]
    sha = checkout.commit("Trim the wick (#7)", [*BEFORE, *added])
    checkout.write(BEFORE)
    moved = checkout.commit("Split", added, "src/care.py")
    answer = why("src/care.py:1")
    assert [(one["commit"], one["move"]) for one in answer["changes"]] == [(sha, False), (moved, True)]


def test_earlier_changes_come_after_the_latest(checkout):
    load(OPENED, GitBox(REPO, 8, "Seven").tell("2024-03-07", "otto", "opened", "More"))
    checkout.commit("Trim the wick (#7)", AFTER)
    checkout.commit("Seven (#8)", [line.replace("=6", "=7") for line in AFTER])
    changes = [one for one in why()["changes"] if one["threads"]]
    assert [(one["threads"][0]["number"], one["earlier"]) for one in changes] == [(8, False), (7, True)]


def test_the_repository_is_found_from_a_fork_or_named(checkout):
    load(OPENED)
    checkout.commit("Trim the wick (#7)", AFTER)
    checkout.git("remote", "set-url", "origin", "git@github.com:priya-n/lantern.git")
    assert why()["repo"] == REPO
    checkout.git("remote", "remove", "origin")
    assert "--repo" in refusal(f"{FILE}:5")[1]
    assert first(why(f"{FILE}:5", "--repo", REPO))[0] == 7


def test_each_trouble_gets_a_clear_message(checkout, tmp_path, monkeypatch):
    load(OPENED)
    assert refusal(f"{FILE}:99") == (2, f"{FILE} has no line 99. Its lines are 1 to 8.")
    assert refusal("nowhere.py:1")[0] == 2
    assert "Expected FILE:LINE" in refusal(FILE)[1]
    assert "Give the number of a line" in refusal(f"{FILE}:trim")[1]
    checkout.write(AFTER)
    assert refusal(f"{FILE}:5") == (1, "An uncommitted line has no history yet.")
    checkout.commit("Trim the wick (#7)")
    checkout.git("clone", "--depth=1", checkout.folder.as_uri(), str(tmp_path / "shallow"))
    assert "git fetch --unshallow" in refusal(f"{tmp_path}/shallow/{FILE}:1")[1]
    (tmp_path / "loose.py").write_text("x\n")
    assert "git" in refusal(f"{tmp_path}/loose.py:1")[1]
    monkeypatch.setenv("PATH", "")
    assert "git" in refusal(f"{FILE}:5")[1]


@pytest.mark.sqlite_is_enough
def test_with_a_server_it_needs_no_archive(checkout, install):
    site, laptop = install(), install(DATABASE_URL="")
    site.run("import_mail", "-", input=mbox_of(OPENED, REVIEW, MERGED))
    checkout.commit("Trim the wick (#7)", AFTER)
    with site.served() as client:
        url = str(client.base_url)
        answer = laptop.run("why", f"{FILE}:5", "--json", "--server", url).json
        assert answer["reviews"][0]["url"] == f"{url}/{REPO}/pull/7#discussion_r71"
        assert "Why six millimetres?" in laptop.run("show", f"{REPO}#7", "--server", url).out
    assert not list(laptop.folder.glob("*.sqlite3"))
    assert "did not answer" in laptop.run("show", f"{REPO}#7", "--server", url, expect=1).err


@pytest.mark.parametrize(
    "typed",
    [
        f"{FILE}:5",
        f"https://github.com/{REPO}/blob/main/{FILE}#L5",
        f"https://github.com/a-fork/lantern/blob/main/{FILE}#L5",
        f"{digest('wick')[:8]} 5) {LINE}",
        f"{digest('wick')[:8]} 4 (Priya Nair 2 years, 9 months ago 5) {LINE}",
        f"https://github.com/{REPO}/blame/release/2.x/{FILE}#L5",
        f"{digest('wick')[:8]} (Priya Nair 2024-03-05 08:00:00 +0000 5) {LINE}",
    ],
)
def test_the_search_box_takes_a_line(client, typed):
    commit = push("2024-03-06", REPO, digest("wick"), "Priya Nair", "Trim the wick (#7)", {FILE: ADDED})
    elsewhere = PULL.review("2024-03-05T10:00", "otto", 72, (FILE, "@@ -90,1 +90,1 @@\n+other = 1", "Far away"))
    load(OPENED, REVIEW, elsewhere, MERGED, commit)
    shown = text_of(page(client, "/search", data={"q": typed}).main)
    assert ("Why six millimetres?" in shown, "Far away" in shown) == (True, False)


FUNCTIONS = [
    "class Lamp:",
    "    def trim(self, wick):",
    '        scissors = self.drawer.find("the sharp scissors")',
    "        wick.cut_straight_across(scissors, millimetres=6)",
    "        return wick",
    "",
    "    def light(self, match):",
    '        self.chimney.lift_carefully_by(its="base")',
    "        return match.strike()",
]


def test_it_tells_the_commits_body_and_the_description_and_each_pull_request_once(checkout):
    load(OPENED, MERGED)
    commits = (("Shorter\n\nA long wick makes soot.", AFTER), ("And a note", [*AFTER, "note = 'see the manual'"]))
    checkout.merge("Merge pull request #7 from priya-n/topic", *commits)
    shown = command("why", f"{FILE}:5-10").out
    assert ("> A long wick makes soot." in shown, "> It smokes." in shown, "Evidence" in shown) == (True, True, False)
    assert shown.count("#7 Trim the wick") == 1


def test_it_states_its_evidence_when_it_is_unsure(checkout):
    load(OPENED, MERGED)
    checkout.commit("Trim the wick", AFTER)
    assert "Evidence: a guess" in command("why", f"{FILE}:5").out


def test_a_merge_that_names_another_repositorys_pull_request_is_no_evidence(checkout):
    load(OPENED, MERGED)
    checkout.merge("Merge apache/lantern-gui#7: Shorter", ("Shorter", AFTER))
    assert why()["threads"] == []


def test_a_function_stands_for_its_lines(checkout):
    load(OPENED)
    checkout.commit("Trim the wick (#7)", FUNCTIONS)
    for name in ("trim", "Lamp.trim", "trim()"):
        assert [line["number"] for line in why(f"{FILE}:{name}")["lines"]] == [2, 3, 4, 5]
    assert refusal(f"{FILE}:trimm") == (2, f"Found no function trimm in {FILE}. Did you mean trim?")
    checkout.commit("Twice", [*FUNCTIONS, *FUNCTIONS])
    assert f"{FILE}:2-5, {FILE}:11-14" in refusal(f"{FILE}:trim")[1]


def test_without_a_review_of_the_line_it_offers_those_of_its_function(checkout):
    rewritten = "@@ -2,1 +2,3 @@\n+    def snip(self, wick):\n+" + FUNCTIONS[2] + "\n+        tear(wick)"
    elsewhere = "@@ -7,1 +7,2 @@\n+" + FUNCTIONS[6] + "\n+" + FUNCTIONS[7]
    load(OPENED, PULL.review("2024-03-05", "ines", 71, (FILE, rewritten, "Tearing frays it.")))
    load(PULL.review("2024-03-05T10:00", "otto", 72, (FILE, elsewhere, "It may be hot.")))
    checkout.commit("Trim the wick (#7)", FUNCTIONS)
    assert [(one["body"], one["match"]) for one in why(f"{FILE}:4")["reviews"]] == [("Tearing frays it.", "function")]
    assert "The nearest in trim" in command("why", f"{FILE}:4").out
    assert [one["match"] for one in why(f"{FILE}:8")["reviews"]] == ["same"]


def test_a_file_name_in_latin_1(checkout):
    name = os.fsdecode("mèche.py".encode("latin-1"))
    load(OPENED, PULL.review("2024-03-05", "ines", 71, ("mèche.py", ADDED, "Why six millimetres?")))
    sha = checkout.commit("Trim the wick (#7)", [LINE], name)
    answer = why(f"{name}:1")
    assert (answer["commit"], answer["path"], len(answer["reviews"])) == (sha, "mèche.py", 1)


def test_a_repository_with_sha_256(tmp_path):
    load(OPENED, MERGED, REVIEW)
    checkout = Checkout.begun(tmp_path / "long", "--object-format=sha256")
    sha, _ = checkout.merge("Merge pull request #7 from priya-n/topic", ("Shorter", AFTER))
    in_checkout = why(f"{checkout.folder}/{FILE}:5")
    assert (in_checkout["commit"], len(sha), first(in_checkout)[0]) == (sha, 64, 7)
    checkout.sync()
    assert why(f"{FILE}:5", "--repo", REPO)["commit"] == sha


def test_outside_a_checkout_it_asks_the_archives_copy(checkout, tmp_path, monkeypatch):
    load(OPENED, REVIEW, MERGED)
    checkout.commit("Trim the wick (#7)\n\nSoot.", AFTER)
    monkeypatch.chdir(tmp_path)
    assert "does not have the code" in refusal(f"{FILE}:5", "--repo", REPO)[1]
    checkout.sync()
    outside = why(f"{FILE}:5", "--repo", REPO)
    assert outside == why(f"{checkout.folder}/{FILE}:5") == why("wick.py:5")
    assert refusal("flame.py:5", "--repo", REPO) == (2, f"{REPO} has no file flame.py.")


@pytest.mark.parametrize("between", ["\n", "\r\n", " "])
def test_the_search_box_takes_several_lines_of_blame(client, between):
    other = GitBox(REPO, 8, "Measure it")
    load(OPENED, REVIEW, other.tell("2024-03-01", "otto", "opened", "With a ruler"))
    load(push("2024-03-06", REPO, digest("wick"), "Priya Nair", "Trim the wick (#7)", {FILE: ADDED}))
    load(push("2024-03-02", REPO, digest("ruler"), "Otto", "Measure it (#8)", {FILE: ADDED}))
    pasted = between.join(
        f"{digest(name)[:8]} (Priya Nair 2024-03-05 08:00:00 +0000 {number}) {text}"
        for name, number, text in (("ruler", 4, BEFORE[3]), ("wick", 5, LINE))
    )
    shown = text_of(page(client, client.post("/search", {"q": pasted}).url).main)
    assert all(part in shown for part in ("With a ruler", "It smokes.", "Why six millimetres?"))
