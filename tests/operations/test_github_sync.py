"""`sync --github`, through the real github-backup package."""

import gzip
import json
from pathlib import Path

import pytest
from django.core.management import CommandError

from archive.demo.github import Backup
from archive.models import GitHubBackup, Origin
from archive.sources.github import server
from tests.github_server import PIXEL, SHA, TOKEN, error
from tests.helpers import command, hits, page, records

KILN = "acme/kiln"
UPLOAD = "https://github.com/user-attachments/assets/5f0c7a52-11aa-4c0e-9d0b-3e6f2a8b9c10"
LATER = "2024-06-01T09:00:00Z"
light = pytest.mark.sqlite_is_enough


def sync(*arguments, name=KILN):
    return command("sync", "--json", *(["--github", name] if name else []), *arguments)


def reason(outcome):
    assert outcome.code == 1
    (problem,) = outcome.json["set_aside"]
    return problem["reason"]


def files_with(text, folder):
    return [file for file in folder.rglob("*") if file.is_file() and text in file.read_bytes()]


@pytest.fixture
def kiln(github):
    github.add(KILN).add("issues", 1, "The door sticks", comments={11: "Only when it is damp."})
    return github.repositories[KILN]


def test_it_brings_the_whole_record_and_then_only_what_changed(github, kiln, client):
    github.page_size = 1
    reviewed = {"approvals": {21: "Well glazed."}, "review_comments": {22: "Why so hot?"}}
    kiln.add("pull", 2, "Fire hotter", f"![Before]({UPLOAD})", merged=True, **reviewed)
    kiln.add("discussions", 3, "Which clay?", comments={31: "Stoneware."})
    assert sync(name="Acme/Kiln").code == 0
    assert [(row["number"], row["kind"]) for row in records("thread")] == [(1, "issue"), (2, "pull"), (3, "discussion")]
    assert {("approved", "otto"), ("merged", "ines"), ("labeled", "ines")} <= {
        (row["kind"], row["author"]) for row in records("event")
    }
    assert [hits(word) for word in ("damp", "glazed", '"so hot"', "stoneware")] == [[1], [2], [2], [3]]
    assert client.get(page(client, f"/{KILN}/pull/2").select_one(".prose img")["src"]).content == PIXEL
    assert [token for host, _, token in github.requests if host == "github.com"] == [None]

    github.requests.clear()
    kiln.threads[1].comments[12], kiln.threads[1].updated = "Planed it down.", LATER
    assert (sync(name=None).json["read"], hits("planed")) == (1, [1])
    assert [path for path in github.paths if "/2" in path] == []
    assert command("status", "--json").json["github"][0]["last_synced"]


@light
def test_a_rate_limit_says_when_it_ends_and_the_next_sync_goes_on(github, kiln):
    for number in (2, 3):
        kiln.add("pull", number, f"Shelf {number}", approvals={number: "Fine."})
    limit = error(403, "API rate limit exceeded", X_RateLimit_Remaining=0, X_RateLimit_Reset=4102448400)
    github.faults[f"/repos/{KILN}/pulls/3/reviews"] = limit
    assert "rate limit is reached until 01:00 UTC" in reason(sync())
    assert (hits("shelf"), GitHubBackup.objects.get().last_synced) == ([2], None)
    github.faults.clear()
    github.requests.clear()
    assert (sync(name=None).code, sorted(hits("fine")), GitHubBackup.objects.get().last_error) == (0, [2, 3], "")
    assert [path for path in github.paths if "/2" in path or "/1" in path] == []


@light
def test_a_change_while_its_thread_is_fetched_is_not_lost(github, kiln):
    def edit():
        kiln.threads[1].title, kiln.threads[1].updated = "The door jams", LATER

    github.faults[f"/repos/{KILN}/issues/1/events"] = edit
    assert [(sync().code, records("thread")[0]["title"]) for _ in range(2)] == [
        (0, "The door sticks"),
        (0, "The door jams"),
    ]


@light
@pytest.mark.parametrize(
    ("path", "reply", "expected"),
    [
        ("", error(401, "Bad credentials"), "refuses the token in ARCHIVE_GITHUB_TOKEN"),
        ("", error(404), "not on GitHub, or the token may not read it"),
        ("", error(403, "You have exceeded a secondary rate limit."), "rate limit is reached"),
        (
            "",
            error(403, f"{TOKEN} lacks single sign-on"),
            "403 for https://api.github.com/repos/acme/kiln: [the token]",
        ),
        ("/graphql", (200, {}, b'{"errors": [{"type": "RATE_LIMITED"}]}'), "rate limit is reached"),
        ("", error(451), "legal reasons"),
        ("", (200, {}, b'{"hello": 1}'), "not as GitHub writes it"),
        ("/graphql", (200, {}, b'{"errors": [{"message": "Resource not accessible"}]}'), "Resource not accessible"),
    ],
)
def test_each_failure_says_what_it_is(github, kiln, path, reply, expected):
    github.faults[path or f"/repos/{KILN}"] = reply
    assert expected in reason(sync())
    assert GitHubBackup.objects.exists() == bool(path)


@light
@pytest.mark.parametrize("limit", ["TIMEOUT_SECONDS", "LONGEST_SILENCE_SECONDS"])
def test_a_silent_server_times_out(github, monkeypatch, limit):
    monkeypatch.setattr(server, limit, 0.2)
    monkeypatch.setattr(server, "RETRIES", 0)
    github.faults[f"/repos/{KILN}"] = github.hang
    assert "timed out" in reason(sync())


@light
def test_what_is_missing_here_is_named_before_any_request(github, settings, monkeypatch):
    with pytest.raises(CommandError, match="expected OWNER or OWNER/NAME"):
        sync(name="acme/../kiln")
    with pytest.raises(CommandError, match="ARCHIVE_GITHUB_URL"):
        sync("--base-url", github.enterprise_url)
    settings.ARCHIVE_GITHUB_TOKEN = "two words"
    assert "characters that no token has" in reason(sync())
    settings.ARCHIVE_GITHUB_TOKEN = ""
    assert "needs an access token in ARCHIVE_GITHUB_TOKEN" in reason(sync())
    monkeypatch.setattr(server, "find_spec", lambda name: None)
    assert ("[github] extra" in reason(sync()), github.requests) == (True, [])


@light
def test_the_token_is_on_no_command_line_and_in_no_file(github, kiln, settings, tmp_path, capfd, admin_client):
    github.token = settings.ARCHIVE_GITHUB_TOKEN = "github_pat_11AFineGrainedOne"
    calls = []
    children = Path("/proc/thread-self/children").resolve()
    github.faults["/graphql"] = lambda: calls.extend(
        Path(f"/proc/{pid}/cmdline").read_text() for pid in children.read_text().split()
    )
    outcome = sync() if children.exists() else pytest.skip("needs Linux's /proc")
    command("backup", tmp_path / "backup")
    backup = gzip.decompress((tmp_path / "backup").read_bytes()).decode()
    assert (outcome.code, "archive.githubbackup" in backup, "multiprocessing" in str(calls)) == (0, True, True)
    seen = [outcome, calls, backup, capfd.readouterr(), admin_client.get("/admin/projects/acme/").text]
    assert (github.token in str(seen), files_with(github.token.encode(), tmp_path)) == (False, [])


def test_a_private_repository_is_held_and_so_is_one_that_becomes_private(github, kiln, client):
    assert (sync().code, hits("door")) == (0, [1])
    kiln.private = True
    assert (sync().json["held"], records()) == ([{"origin": KILN, "count": 2}], [])
    assert sync().code == 1
    assert (sync("--allow-private").code, Origin.objects.get().state, hits("door")) == (0, "private", [1])
    assert client.get(f"/{KILN}/issues/1").status_code == 302


@light
def test_an_owner_gives_its_public_repositories_and_a_refused_token_ends_the_run(github, kiln):
    github.add("acme/secret", private=True).add("issues", 5, "The recipe")
    github.add("acme/borrowed", fork=True)
    assert (sync(name="acme").code, hits("is:issue")) == (0, [1])
    assert [backup.name for backup in GitHubBackup.objects.order_by("name")] == ["acme", KILN]
    github.token, github.requests = "another", []
    assert ("refuses the token" in reason(sync(name=None)), len(github.requests)) == (True, 1)
    assert not GitHubBackup.objects.filter(last_error="").exists()


@light
def test_an_owner_may_be_a_person(github):
    github.add("gwen/wheel").add("issues", 1, "It wobbles")
    assert (sync(name="https://github.com/gwen/").code, hits("wobbles")) == (0, [1])


@light
def test_a_renamed_repository_gives_its_new_name(github, kiln):
    github.faults["/repos/acme/oven"] = (301, {"Location": f"https://api.github.com/repos/{KILN}"}, b"")
    assert f"now called {KILN}" in reason(sync(name="acme/oven"))


@light
def test_a_purge_reaches_the_backup_and_holds_when_the_thread_comes_again(github, kiln, data_dir):
    kiln.threads[1].comments[12] = f"The safe's code is 4711-xyzzy. {UPLOAD}"
    kiln.add("pull", 2, "Hotter")
    sync()
    for target in (f"/{KILN}/issues/1#issuecomment-12", f"/{KILN}/commit/{SHA}"):
        command("redact", target, "--purge", "--no-input")
    assert [files_with(text, data_dir / "github") for text in (b"xyzzy", PIXEL, b"Fire hotter")] == [[], [], []]
    kiln.threads[1].comments[13], kiln.threads[1].updated = "Planed it down.", LATER
    assert (sync().code, hits("planed"), files_with(b"xyzzy", data_dir / "github")) == (0, [1], [])
    command("withdraw", KILN, "--purge", "--no-input")
    assert (GitHubBackup.objects.exists(), files_with(b"", data_dir / "github")) == (False, [])


def test_an_enterprise_server_is_public_only_if_it_needs_no_login(github, kiln, settings, client):
    settings.ARCHIVE_GITHUB_URL, github.needs_login = github.enterprise_url, True
    kiln.add("pull", 2, "Fire hotter", f"As in #77. {UPLOAD}")
    (held,) = sync().json["held"]
    assert (held["origin"], records()) == (f"{github.enterprise_url.removeprefix('https://')}/{KILN}", [])
    assert [token for host, _, token in github.requests if host == "github.com"] == [None]
    github.needs_login = False
    assert sync().code == 0
    links = {link["href"] for link in page(client, f"/{KILN}/pull/2").select("main a[href]")}
    assert {f"{github.enterprise_url}/{KILN}/{end}" for end in ("pull/2", "issues/77")} <= links


@light
def test_an_enterprise_backup_is_read_and_no_word_on_its_namesake_shows_it(db, tmp_path, client):
    pull = Backup(KILN, 2, "Fire hotter", "gwen", "2024-05-01T09:00").comment("2024-05-02", "otto", "Careful.", 5)
    (tmp_path / "2.json").write_text(json.dumps(pull.as_json()).replace("github.com", "git.acme.example"))
    assert command("import_mail", tmp_path / "2.json").code == 1
    command("publish", KILN)
    assert records() == []
    command("publish", f"git.acme.example/{KILN}")
    command("rebuild")
    assert f"https://git.acme.example/{KILN}/pull/2#issuecomment-5" in client.get(f"/{KILN}/pull/2").text
    shown = command("show", f"{KILN}#2").out
    assert (f"https://git.acme.example/{KILN}/pull/2#" in shown, "github.com" in shown) == (True, False)
    command("withdraw", KILN)
    assert records() == []
