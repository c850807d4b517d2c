"""`why --diff`, and a diff that is pasted into the site."""

import io

import pytest
from bs4 import BeautifulSoup
from django.core.management import CommandError

from archive.demo.letters import GitBox
from archive.text import gfm
from archive.why.diffs import question_about
from tests.checkouts import ADDED, AFTER, BEFORE, FILE, LINE, MERGED, OPENED, REVIEW
from tests.helpers import PULL, REPO, command, load, text_of

pytestmark = pytest.mark.django_db

LONGER = LINE.replace("=6", "=9")
CHANGED = [LONGER if line == LINE else line for line in AFTER]
REJECTED = GitBox(REPO, 9, "Let it burn brighter")


@pytest.fixture
def change(checkout):
    attempt = REJECTED.review(
        "2024-04-01", "otto", 91, (FILE, f"@@ -5,1 +5,1 @@\n-{LINE}\n+{LONGER}", "It will smoke.")
    )
    load(OPENED, REVIEW, MERGED, attempt, REJECTED.tell("2024-04-02", "otto", "closed"))
    checkout.commit("Trim the wick (#7)", AFTER)
    checkout.push()
    checkout.git("switch", "-c", "longer")
    checkout.commit("Longer", CHANGED)
    return checkout.git("diff", "main..HEAD") + "\n"


@pytest.fixture
def piped(monkeypatch):
    def run(data, *options):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
        return command("why", "--diff", "-", "--json", *options).json

    return run


def gist(answer):
    return (
        [one["number"] for one in answer["threads"]],
        [(one["body"], one["path"], one["line"]) for one in answer["reviews"]],
        [(one["number"], one["evidence"]) for one in answer["attempts"]],
        answer["reviewers"],
    )


EXPECTED = (
    [7],
    [("Why six millimetres?", FILE, 5)],
    [(9, "it removes 1 and adds 1 of the same lines")],
    [{"login": "ines", "evidence": "reviewed #7, which wrote 1 of these lines; wrote in 1 review thread on them"}],
)


@pytest.mark.parametrize("typed", ["main..HEAD", "main...longer", "main", "HEAD^!", "main.."])
def test_a_range_gives_reviews_attempts_and_reviewers(change, typed):
    assert gist(command("why", "--diff", typed, "--json").json) == EXPECTED


def test_what_the_base_has_gained_since_is_no_part_of_the_change(change, checkout):
    checkout.git("switch", "main")
    checkout.commit("Drop the first", AFTER[1:])
    assert gist(command("why", "--diff", "main..longer", "--json").json) == EXPECTED


@pytest.mark.parametrize(
    "saved",
    [
        str.encode,
        lambda diff: diff.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda diff: diff.encode("utf-16"),
        lambda diff: diff.replace("\n-", "\n\x1b[31m-").encode(),
    ],
)
def test_a_diff_on_standard_input_is_answered_alike_however_it_was_saved(change, piped, saved):
    assert gist(piped(saved(change))) == EXPECTED


def test_outside_a_checkout_the_archives_copy_tells_who_wrote_the_lines(change, checkout, piped, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    without = piped(change.encode())
    assert (gist(without)[:2], "not known which commit" in without["notes"][0]) == (([], EXPECTED[1]), True)
    checkout.sync()
    assert gist(piped(change.encode())) == EXPECTED


def test_a_diff_of_a_change_long_past_is_blamed_as_the_file_was_then(change, checkout, piped):
    checkout.commit("Begin again", ["something = 'else entirely'"])
    assert gist(piped(change.encode())) == EXPECTED


@pytest.mark.parametrize(("address", "field"), [("/why", "diff"), ("/search", "q")])
def test_it_can_be_pasted_into_the_site(change, checkout, client, address, field):
    checkout.sync()
    page = BeautifulSoup(client.post(address, {field: change.replace("\n", "\r\n")}).content, "lxml")
    assert all(part in text_of(page.main) for part in ("Why six millimetres?", "Let it burn brighter", "reviewed #7"))
    assert f"http://testserver/{REPO}/pull/7#discussion_r71" in page.find(id="markdown").text


def test_the_markdown_notifies_nobody_and_links_only_to_the_archive(change):
    hostile = "@gwen see #3, other/repo#4, https://x.example, ![a](//x.example) and `<img src=x>` \\*\\*this\\*\\*"
    load(PULL.review("2024-03-05T10:00", "otto", 72, (FILE, ADDED, hostile)))
    page = BeautifulSoup(gfm.unsafe_html(command("why", "--diff", "main..HEAD").out), "lxml")
    assert {link["href"].partition("/pull/")[0] for link in page("a")} == {f"https://github.com/{REPO}"}
    assert "@gwen" in page.text
    for code in page("code"):
        code.decompose()
    assert (page.img, page.strong, "@" in page.text, "#3" in page.text) == (None, None, False, False)


@pytest.mark.parametrize(
    ("typed", "message"),
    [("main..nowhere", "no commit 'nowhere'"), ("--output=x..", "no commit")],
)
def test_a_wrong_range_is_named(checkout, typed, message):
    with pytest.raises(CommandError, match=message):
        command("why", f"--diff={typed}")


def test_an_empty_diff_is_named(checkout, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"")))
    with pytest.raises(CommandError, match="The diff is empty"):
        command("why", "--diff=-")


def test_the_site_says_what_is_wrong_with_a_paste(client):
    assert "That is no diff" in client.post("/why", {"diff": "Hello"}).text
    assert "Name it above" in client.post("/why", {"diff": "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b"}).text


def test_a_generated_file_leaves_room_for_the_others_and_a_rename_alone_is_no_error(change, checkout):
    table = "--- a/a.txt\n+++ b/a.txt\n@@ -1,50000 +0,0 @@\n" + "-0x00\n" * 50_000
    question = question_about(table + change)
    assert (question.is_partial, [line.text for line in question.files[1].lines]) == (True, [LINE])
    checkout.git("mv", FILE, "flame.py")
    checkout.commit("Move it")
    assert all("no lines of text" in command("why", "--diff", typed).out for typed in ("HEAD^!", "HEAD..HEAD"))


def test_an_addition_touches_the_lines_beside_it_and_a_line_like_a_heading_is_code():
    diff = f"--- {FILE}.orig\t2024\n+++ {FILE}\t2024\n"
    diff += f"@@ -1,4 +1,4 @@\n {BEFORE[0]}\n+new\n {BEFORE[1]}\n\n--- a note\n-- \n2.39\n"
    (file,) = question_about(diff).files
    assert [(line.number, line.text, line.is_removed) for line in file.lines] == [
        (1, BEFORE[0], False),
        (2, BEFORE[1], False),
        (4, "-- a note", True),
    ]
    assert file.path == FILE
