"""Files, their blame, and a pull request's diff."""

import pytest

from archive import limits
from archive.demo import checkout as demo_checkout
from archive.demo import story
from archive.git.blame import Revision
from archive.git.clone import clone_at
from archive.models import Commit, SyncedRepository
from archive.queries import clones
from tests.checkouts import ADDED, AFTER, FILE, LINE, MERGED, OPENED, REVIEW
from tests.helpers import PULL, REPO, command, load, page, text_of

pytestmark = pytest.mark.django_db

BLAME, BLOB, FILES = f"/{REPO}/blame/main/{FILE}", f"/{REPO}/blob/main/{FILE}", f"/{REPO}/pull/7/files"
SECRET = "password = 'the lamplighters own secret'"


@pytest.fixture
def trimmed(checkout):
    load(OPENED, REVIEW, MERGED)
    checkout.merge(
        "Merge pull request #7 from priya-n/topic", ("Shorter", AFTER), ("A note", ["Six will do."], "NOTES")
    )
    checkout.git("tag", "rel/1.0")
    checkout.sync()
    return checkout


def test_blame_has_each_blocks_pull_request_and_each_lines_discussion(trimmed, client):
    shown = page(client, BLAME)
    assert [text_of(margin.a).partition(" ")[2] for margin in shown.select(".margin")] == [
        "Begin",
        "Trim the wick",
        "Begin",
    ]
    assert [line.text for line in shown.select(".line > code")] == AFTER
    (discussion,) = shown.select(".line details")
    assert (discussion.parent["id"], "Why six millimetres?" in discussion.text) == ("L5", True)
    assert "It smokes." in page(client, shown.find(id="L5").a["href"]).text


def test_a_mark_follows_its_line_and_a_review_that_changed_it_shows_the_old_one(trimmed, client):
    load(PULL.review("2024-03-04", "otto", 70, (FILE, ADDED.replace("=6", "=60"), "Surely not sixty.")))
    trimmed.commit("Make room", ["import lamp", "", *AFTER], day=7)
    trimmed.sync()
    (discussion,) = page(client, BLAME).select(".line details")
    assert (discussion.parent["id"], "millimetres=60" in discussion.text, discussion.summary.text[0]) == (
        "L7",
        True,
        "2",
    )


@pytest.mark.parametrize("ref", ["main", "HEAD", "rel/1.0", "refs/heads/main", None])
def test_a_file_is_found_at_a_branch_a_tag_or_a_hash(trimmed, client, ref):
    ref = ref or trimmed.git("rev-parse", "--short", "HEAD")
    assert page(client, f"/{REPO}/blob/{ref}/{FILE}").find(id="L5").code.text == LINE


def test_folders_lead_to_files_and_the_wrong_kind_of_page_redirects(trimmed, client):
    top = page(client, page(client, f"/{REPO}").find("a", string="Code")["href"])
    assert [link.text for link in top.select(".entries a")] == ["src/", "NOTES"]
    assert page(client, top.select_one(".entries a")["href"]).select_one(".entries a")["href"] == BLAME
    assert client.get(f"/{REPO}/blob/main/src").url == f"/{REPO}/tree/main/src"
    assert client.get(f"/{REPO}/blame/other/{FILE}").url == f"/{REPO}/history/{FILE}"
    for path in ("main/nothing", "main/../config", "--help/x", "main/:(top)NOTES", "main/%0ANOTES", "main:NOTES"):
        assert client.get(f"/{REPO}/blob/{path}").status_code == 404


@pytest.mark.parametrize(
    "typed",
    [f"{FILE}:5", "wick.py:5", f"https://github.com{BLOB}#L5", f"https://github.com/{REPO}/blame/rel/1.0/{FILE}#L5-L5"],
)
def test_the_search_box_gives_the_answer_of_why(trimmed, client, typed):
    shown = text_of(page(client, "/search", data={"q": typed}).main)
    assert all(part in shown for part in (LINE, "It smokes.", "Shorter", "Why six millimetres?", "released in rel/1.0"))
    found = command("search", typed, "--json").json["results"][0]
    assert (found["number"], found["hits"][0]["url"]) == (7, f"/{REPO}/pull/7#discussion_r71")


def test_a_line_that_the_file_lacks_is_named(trimmed, client):
    assert "Its lines are 1 to 9" in page(client, "/search", 404, data={"q": f"{FILE}:99"}).text
    assert "Its lines are 1 to 9" in client.get("/api/why/lines", {"place": f"{FILE}:99"}).json()["detail"]
    assert client.get("/api/why/lines", {"place": f"{FILE}:5"}).json()["reviews"][0]["body"] == "Why six millimetres?"


def test_a_pull_requests_files_have_its_reviews_on_their_lines(trimmed, client):
    load(PULL.review("2024-03-04", "otto", 70, (FILE, "@@ -1,0 +1,1 @@\n+import guesswork", "Do without this.")))
    shown = page(client, FILES)
    assert [link.text for link in shown.select(".file a.path")] == ["NOTES", FILE]
    assert shown.find(id="discussion_r71").find_previous("tr")("td")[-1].text == LINE
    assert "changed before the merge" in shown.find(id="discussion_r70").find_previous(class_="aside").text


def test_without_the_commits_the_files_are_those_reviewed_and_it_says_so(client):
    load(OPENED, REVIEW, MERGED)
    shown = text_of(page(client, FILES).main)
    assert all(part in shown for part in ("does not have this pull request", LINE, "Why six millimetres?"))


def test_code_stays_text_and_its_addresses_are_masked(checkout, client, admin_client):
    checkout.commit("Odd", ["<script>alert(1)</script> gwen.abara@people.example \x1b[2J\u202e\rx"], name := "<b>.html")
    checkout.sync()
    for address in (f"/{REPO}/blob/main/{name}", f"/{REPO}/blame/main/{name}", f"/{REPO}/why?path={name}&line=1"):
        (line,) = page(client, address).main.select(".line > code")
        assert line.text == "<script>alert(1)</script> gw...@people.example ␛[2J⟨U+202E⟩␍x"
        assert "gwen.abara@" in page(admin_client, address).text
    assert "gwen.abara" not in client.get("/api/why/lines", {"place": f"{name}:1"}).text


def test_a_file_that_cannot_be_shown_says_why(checkout, client, monkeypatch):
    monkeypatch.setattr(limits, "FILE_LINES", 5)
    checkout.commit("A picture", ["\0PNG"], "lamp.png")
    checkout.sync()
    assert "This is not text" in page(client, f"/{REPO}/blame/main/lamp.png").text
    assert "limit of 5 lines" in page(client, BLAME).text


def test_a_removed_commits_lines_are_in_no_view_wherever_they_have_gone(trimmed, client):
    sha, _ = trimmed.merge(
        "Merge pull request #7 from priya-n/again", ("Oops\n\nIt is the lamplighters.", [*AFTER, SECRET]), day=8
    )
    trimmed.git("mv", FILE, "flame.py")
    trimmed.commit("Move it", day=9)
    trimmed.sync()
    addresses = (
        *(f"/{REPO}/{view}/main/flame.py" for view in ("blob", "blame")),
        *(f"/{REPO}/why?path=flame.py&line={line}" for line in ("10", "9-10")),
        "/api/why/lines?place=flame.py:9-10",
        f"/{REPO}/blob/{sha}/{FILE}",
    )
    assert all("lamplighters" in client.get(address).text for address in addresses)
    command("redact", f"/{REPO}/commit/{sha}")
    assert not any("lamplighters" in client.get(address, follow=True).text for address in (*addresses, FILES))
    lines = page(client, f"/{REPO}/blame/main/flame.py").select(".line")
    assert (lines[4].code.text, lines[9].i.text) == (LINE, "Removed from the archive")
    command("redact", f"/{REPO}/commit/{sha}", "--undo")
    assert "lamplighters" in client.get(addresses[1]).text


def test_a_pull_requests_diff_leaves_out_a_file_of_a_removed_commit(trimmed, client):
    command("redact", f"/{REPO}/commit/{Commit.objects.get(subject='A note').sha}")
    shown = page(client, FILES).text
    assert (LINE in shown, "Six will do" in shown, "was removed from the archive" in shown) == (True, False, True)


def test_a_purged_commit_leaves_the_clone_once_it_has_left_the_repository(checkout):
    sha = checkout.commit("Oops", [SECRET])
    checkout.sync()
    assert "and so in the archive's clone" in command("redact", f"/{REPO}/commit/{sha}", "--purge", "--no-input").out
    checkout.git("reset", "--hard", "HEAD~")
    checkout.sync()
    assert clone_at(SyncedRepository.objects.get().folder).commits_named([sha]) == {}


def test_withdrawing_takes_the_code_off_the_site_and_a_purge_deletes_the_clone(trimmed, client):
    folder = SyncedRepository.objects.get().folder
    page(client, BLAME)
    command("withdraw", REPO)
    assert [client.get(one).status_code for one in (BLAME, f"/api/why/lines?place={FILE}:5")] == [404, 404]
    command("withdraw", REPO, "--purge", "--no-input")
    assert (folder.exists(), SyncedRepository.objects.exists()) == (False, False)


def test_blame_is_limited_for_anonymous_readers_and_a_repeat_runs_no_git(
    trimmed, client, admin_client, settings, monkeypatch
):
    settings.ARCHIVE_BLAMES_PER_MINUTE = 1
    monkeypatch.setattr("django_ratelimit.core._get_window", lambda *_: 2**32)
    page(client, BLAME)
    assert client.get(f"/{REPO}/blame/main/NOTES").status_code == 429
    monkeypatch.delattr(Revision, "blame")
    assert LINE in page(client, BLAME).text
    assert LINE in page(admin_client, BLAME).text
    assert "Disallow: /*/*/blame/" in client.get("/robots.txt").text


def test_git_is_stopped_at_the_limit(trimmed, client, monkeypatch):
    monkeypatch.setattr(clones, "SECONDS", 0)
    assert "limit of 0 seconds" in page(client, BLAME, 503).text
    page(client, "/")


def test_the_demo_shows_it_all_from_its_first_page(demo_with_code, client):
    assert {story.FSYNC, story.MERGE, story.PAUSE} < set(
        Commit.objects.filter(via__contains="git").values_list("sha", flat=True)
    )
    why, blame, history, files, form = (
        page(client, link["href"]) for link in page(client, "/").select(".hero > p a, .hero nav a")
    )
    assert all("Heartbeats use this socket" in one.text for one in (why, blame, history, files))
    assert form.textarea is not None
    assert "Keep a floor?" in page(client, "/search", data={"q": demo_checkout.PLACE}).text
