"""A second export changes only what it has to, and only what is its own."""

import shutil
from contextlib import suppress

import pytest
from django.core.management import CommandError

from archive.demo.letters import GitBox, push
from archive.static_site import folder, pages
from tests.helpers import HUNK, PULL, REPO, command, human, load
from tests.static_site.crawl import files_in
from tests.support import emptied

pytestmark = pytest.mark.django_db
OTHER = GitBox(REPO, 8, "Clean the glass")


@pytest.fixture
def site(tmp_path):
    load(
        PULL.tell("2023-01-01", "mira", "opened", "Less soot, as #9 asks."),
        OTHER.review("2023-05-02", "otto", 5, ("glass.py", HUNK, "Why?")),
        human("2023-05-03", "Wax", "Which?", Message_ID="<1@mail.example>"),
    )
    return tmp_path / "site"


@pytest.fixture
def rendered(monkeypatch):
    urls, response_to = [], pages.response_to
    monkeypatch.setattr(pages, "response_to", lambda url: urls.append(url) or response_to(url))
    return urls


def times_in(site):
    return {path: path.stat().st_mtime_ns for path in site.rglob("*") if path.is_file()}


def from_scratch(site, data_dir):
    shutil.rmtree(data_dir / "exports")
    command("export_site", fresh := site.with_name("fresh"))
    return files_in(fresh)


def test_with_nothing_new_nothing_is_rendered_or_written(site, rendered, data_dir):
    assert "python -m http.server" in command("export_site", site).out
    before = times_in(site)
    rendered.clear()
    assert "0 written, 0 deleted" in command("export_site", site).out
    assert (rendered, times_in(site)) == ([], before)
    shutil.rmtree(data_dir / "exports")
    command("export_site", site)
    assert times_in(site) == before


def test_after_new_mail_it_is_what_a_first_export_would_be(site, rendered, data_dir):
    command("export_site", site)
    load(PULL.tell("2024-01-01", "ines", "commented", "Good.", 6))
    rendered.clear()
    command("export_site", site)
    assert {f"/{REPO}/pull/7", f"/{REPO}/feed.rss", "/users/ines"} <= set(rendered)
    assert [url for url in rendered if "/pull/8" in url or "otto" in url or "/history/" in url] == []
    untouched = times_in(site / "users/otto") | times_in(site / REPO / "pull/8")
    load(
        GitBox(REPO, 9, "Soot", is_issue=True).tell("2024-01-02", "Mira", "opened", "Too much."),
        push("2024-01-03", REPO, "ab12cd34" * 5, "Mira Sol", "Trim\n\nCloses #7", {"wick.py": HUNK}),
        human("2024-01-04", "Re: Wax", "Bees'.", In_Reply_To="<1@mail.example>"),
    )
    command("export_site", site)
    assert untouched.items() <= times_in(site).items()
    assert files_in(site) == from_scratch(site, data_dir)


@pytest.mark.sqlite_is_enough
def test_a_new_comment_leaves_its_authors_older_pages_alone(site, rendered):
    load(*(PULL.tell(f"2023-06-01T{n // 60:02}:{n % 60:02}", "ines", "commented", f"No. {n}", n) for n in range(1, 71)))
    command("export_site", site)
    load(OTHER.tell("2023-06-02", "ines", "commented", "No. 71", 71))
    rendered.clear()
    command("export_site", site)
    assert [url for url in rendered if url.startswith("/users/") and "before=" in url] == []
    shown = [(site / "users/ines" / page / "index.html").read_text().count("No. ") for page in ("", "page-2")]
    assert shown == [41, 30]


@pytest.mark.sqlite_is_enough
def test_it_mends_its_own_files_and_leaves_others_alone(site):
    (site / ".git").mkdir(parents=True)
    command("export_site", site)
    before = files_in(site)
    theirs = {"CNAME": b"example.org", f"{REPO}/pull/8/notes.txt": b"Mine", f"{REPO}/pull/9/index.html": b"Mine"}
    for name, content in theirs.items():
        (site / name).parent.mkdir(exist_ok=True)
        (site / name).write_bytes(content)
    (site / "index.html").write_text("Spoilt")
    (site / "sitemap.xml").unlink()
    command("export_site", site)
    assert files_in(site) == before | theirs
    command("redact", OTHER.url)
    load(GitBox(REPO, 9, "Nine").tell("2024-01-01", "mira", "opened", "Text"))
    done = command("export_site", site)
    assert (done.code, f"{REPO}/pull/9/index.html: something that export_site did not write" in done.err) == (1, True)
    assert {name: content for name, content in files_in(site).items() if "pull/8" in name or name in theirs} == theirs
    assert not (site / "users/otto").exists()


@pytest.mark.sqlite_is_enough
def test_nothing_outside_the_folder_is_touched(site, tmp_path):
    command("export_site", site)
    (tmp_path / "outside.txt").write_text("Mine")
    with (site / folder.LIST).open("a") as listed:
        listed.write(f"../outside.txt\n{tmp_path}/outside.txt\n")
    (site / "users").rename(tmp_path / "people")
    (site / "users").symlink_to(tmp_path / "people")
    before = files_in(tmp_path / "people")
    command("redact", OTHER.url)
    load(PULL.tell("2024-01-01", "ines", "commented", "Good.", 6))
    assert command("export_site", site).code == 1
    assert ((tmp_path / "outside.txt").exists(), files_in(tmp_path / "people")) == (True, before)


def test_a_folder_that_is_not_its_own_is_refused(tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/.profile").write_text("Mine")
    with pytest.raises(CommandError, match=r"mine was not made by export_site: it holds \.profile"):
        command("export_site", tmp_path / "mine")
    with pytest.raises(CommandError, match="is not a folder"):
        command("export_site", tmp_path / "mine/.profile")
    assert files_in(tmp_path / "mine") == {".profile": b"Mine"}


@pytest.mark.sqlite_is_enough
def test_an_empty_archive_does_not_replace_a_site(site, tmp_path):
    command("export_site", site)
    emptied()
    with pytest.raises(CommandError, match="The archive is empty"):
        command("export_site", site)
    assert command("export_site", tmp_path / "empty").code == 0


@pytest.mark.sqlite_is_enough
@pytest.mark.parametrize("writes", [0, 20])
def test_after_a_stop_the_same_command_finishes_the_job(site, data_dir, monkeypatch, writes):
    write, left = folder.Folder._write, iter(range(writes))

    def stopping(*arguments):
        if next(left, None) is None:
            raise KeyboardInterrupt
        write(*arguments)

    with monkeypatch.context() as patched, suppress(KeyboardInterrupt):
        patched.setattr(folder.Folder, "_write", stopping)
        command("export_site", site)
    command("redact", OTHER.url)
    command("export_site", site)
    assert files_in(site) == from_scratch(site, data_dir)


def test_a_stop_while_deleting_leaves_no_empty_folder_with_a_removed_name(tmp_path):
    site = tmp_path / "site"
    folder.Folder(site).add({"acme/kiln/pull/7/index.html": b"Secret"})
    shutil.rmtree(site / "acme/kiln/pull/7")
    folder.Folder(site).finish()
    assert [path.name for path in site.iterdir()] == [folder.LIST]


@pytest.mark.sqlite_is_enough
def test_what_is_removed_during_an_export_is_not_left_in_it(site, monkeypatch):
    finish, removals = folder.Folder.finish, [OTHER.url]

    def late(self):
        while removals:
            command("redact", removals.pop())
        finish(self)

    monkeypatch.setattr(folder.Folder, "finish", late)
    command("export_site", site)
    assert [name for name, content in files_in(site).items() if b"Clean the glass" in content] == []
