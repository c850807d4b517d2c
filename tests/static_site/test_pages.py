"""What an exported site holds, and what it must not."""

import gzip
import json
import re
from email.message import EmailMessage

import feedparser
import pytest
from bs4 import BeautifulSoup
from django.core.management import CommandError

from archive.demo import backup, story, ticket
from archive.demo.github import Backup
from archive.demo.letters import GitBox, push, summary
from archive.models import MailThread
from archive.queries import paging, thread_pages
from archive.static_site.names import without_case
from tests.helpers import DEV, HUNK, PULL, REPO, command, human, load, page, text_of
from tests.static_site.crawl import BASE, destination, faults_in, files_in

pytestmark = pytest.mark.django_db
SHA = "ab12cd34" * 5


@pytest.fixture
def export(tmp_path):
    def run(*options):
        assert command("export_site", tmp_path / "site", "--base-url", BASE, *options).code == 0
        files = files_in(tmp_path / "site")
        assert faults_in(files) == []
        assert len(set(map(without_case, files))) == len(files)
        return files

    return run


def soup(files, path):
    return BeautifulSoup(files[f"{path}/index.html"], "lxml")


def everything_in(files):
    """With the names of the files, and the search index unpacked."""
    contents = (gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data for data in files.values())
    return b"\n".join([*map(str.encode, files), *contents]).lower()


@pytest.mark.sqlite_is_enough
def test_the_demo_has_every_kind_of_page_and_the_live_sites_words(export, client, tmp_path):
    load(*story.originals(), *ticket.originals())
    (tmp_path / "412.json").write_bytes(backup.pull().file())
    command("import_mail", tmp_path / "412.json")
    files = export()
    pull = f"{REPO}/pull/412"
    folders = ("projects/lantern", REPO, f"{REPO}/pulls/state-merged", f"lists/{DEV}", "users/priya-n", "search", pull)
    others = (
        "index.html",
        "404.html",
        "sitemap.xml",
        f"{pull}.md",
        f"{pull}/feed.rss",
        f"{REPO}/feed.only-merges.atom",
    )
    assert {*(f"{folder}/index.html" for folder in folders), *others} <= files.keys()
    for part in ("/commit/", "/history/", "jira/browse/", "/activity/", "-q1/", "/label-client/", "mail/"):
        assert any(part in name for name in files), part

    def posts(found):
        return [(post["id"], [text_of(text) for text in post.select(".prose")]) for post in found.select(".post")]

    assert posts(soup(files, pull)) == posts(page(client, f"/{pull}")) != []
    ours, live = (
        feedparser.parse(feed).entries for feed in (files[f"{REPO}/feed.rss"], client.get(f"/{REPO}/feed.rss").content)
    )
    assert [entry.id for entry in ours] == [entry.id for entry in live] != []
    assert f"<loc>{BASE}/{pull}/</loc>".encode() in files["sitemap.xml"]
    # Only a report's figures lose their links, which are searches. The search page has a result's template.
    unlinked = [
        name for name, data in files.items() if name.endswith(".html") and re.search(rb"<a(?![^>]* href=)[ >]", data)
    ]
    assert [name for name in unlinked if "/report/" not in name] == ["search/index.html"]


def test_other_addresses_lead_to_the_page(export):
    old = GitBox("apache/incubator-lantern", 7, "Trim the wick")
    load(
        old.tell("2024-01-01", "mira", "opened", "Less soot."),
        old.tell("2024-01-02", "otto", "commented", "Good.", 5, Message_ID="<told/5@gitbox.example>"),
        push("2024-01-03", REPO, SHA, "Mira Sol", "Trim", {"wick.py": HUNK}),
        human("2024-01-04", "Wax", "Which?", Message_ID="<Ask=1@mail.example>"),
        human("2024-01-05", "Re: Wax", "Bees'.", Message_ID="<a:b@mail.example>", In_Reply_To="<Ask=1@mail.example>"),
        human("2024-01-06", "Tallow", "No.", Message_ID="<2024.gwen@people.example>"),
    )
    command("alias", old.repo, REPO)
    files, thread = export(), MailThread.objects.get(subject="Wax")
    first, reply = thread.mails.order_by("at")
    expected = {
        f"{REPO}/issues/7/": f"/{REPO}/pull/7/",
        f"{REPO}/pull/7/files/": f"/{REPO}/pull/7/",
        f"{REPO}/commit/{SHA[:7]}/": f"/{REPO}/commit/{SHA}/",
        f"{old.repo}/": f"/{REPO}/",
        f"{old.repo}/pull/7/": f"/{REPO}/pull/7/",
        f"{old.repo}/issues/7/": f"/{REPO}/pull/7/",
        f"{old.repo}/commit/{SHA}/": f"/{REPO}/commit/{SHA}/",
        "apache/": "/projects/lantern/",
        "mail/told/5@gitbox.example/": f"/{REPO}/pull/7/#issuecomment-5",
        "mail/Ask=1@mail.example/": f"{thread.get_absolute_url()}/#{first.anchor}",
        "mail/a~3ab@mail.example/": f"{thread.get_absolute_url()}/#{reply.anchor}",
        f"mail/{reply.hex_id}/": f"{thread.get_absolute_url()}/#{reply.anchor}",
    }
    assert {path: destination(files, path) for path in expected} == expected
    assert b"gwen@people" not in everything_in(files)


@pytest.mark.sqlite_is_enough
def test_pages_of_a_list_and_of_a_thread_are_folders(export, monkeypatch):
    monkeypatch.setattr(thread_pages, "MOST_ON_ONE_PAGE", 40)
    monkeypatch.setattr(thread_pages, "PAGE_SIZE", 40)
    count = 3 * paging.PAGE_SIZE + 5
    load(
        *(
            PULL.tell(f"2024-01-01T{n // 60:02}:{n % 60:02}", "otto", "commented", f"Try {n}", n + 1)
            for n in range(count)
        ),
        *(summary(f"2024-02-01T00:{n:02}", REPO, "tag", f"v{n}", "created (now 1a2b3c4)", []) for n in range(35)),
    )
    files = export()
    pages = [soup(files, path) for path in ("users/otto", "users/otto/page-2", "users/otto/page-3")]
    assert [text_of(text) for one in pages for text in one.select(".excerpt")] == [f"Try {n}" for n in range(count)][
        ::-1
    ]
    links = {text_of(link): link["href"].removeprefix("../../../") for link in pages[1].select(".pager a")}
    assert links == {"First": "users/otto/", "← Previous": "users/otto/", "Next →": "users/otto/page-3/"}
    assert soup(files, f"{REPO}/pull/7/page-3").select(f"article#issuecomment-{count}")
    assert f"{BASE}/{REPO}/pushes/page-2/#push-".encode() in files[f"{REPO}/feed.rss"]


@pytest.mark.sqlite_is_enough
def test_names_that_one_disk_would_confuse_or_refuse_each_get_a_folder(export):
    paths = ("README", "readme", "docs/index.html", "docs/a.md", "aux.c", "a:b?", ".git/x", "keys/gwen@people.example")
    paths += ("O'Dea (old) & co.txt",)
    load(
        push("2024-01-03", REPO, SHA, "Mira Sol", "Add", dict.fromkeys((*paths, "deep/" * 60 + "x.py"), HUNK)),
        PULL.tell("2024-01-01", "Otto", "commented", "One, @OTTO", 1),
        PULL.tell("2024-01-02", "otto", "commented", "Two", 2),
    )
    files = export()
    for path, folder in {"README": "README", "readme": "readme~2", "docs/index.html": "docs/~69ndex.html"}.items():
        assert soup(files, f"{REPO}/history/{folder}").h1.get_text().strip() == path
    assert len(soup(files, "users/Otto").select(".excerpt")) == 2
    assert max(map(len, files)) < 220
    assert not [name for name in files if set(name) & set(':?"<>|*\\') or "/." in name or "/aux." in name]
    assert b"gwen@people" not in everything_in(files)


def with_attachments(**contents):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"], message["List-Id"] = (
        "a@b.example",
        DEV,
        "Files",
        "<dev.lantern.apache.org>",
    )
    message.set_content("Attached.")
    for name, content in contents.items():
        message.add_attachment(content, "application", "xhtml+xml", filename=f"{name}.html")
    return message.as_bytes()


def test_an_attachment_is_only_saved_and_one_with_addresses_is_left_out(export):
    script = b"<html><script>alert(1)</script>"
    load(with_attachments(page=script, people=b"gwen@people.example"))
    files = export()
    saved, left_out = soup(files, MailThread.objects.get().get_absolute_url()[1:]).select(".attachments a")
    assert (saved["download"], left_out.get("href")) == ("page.html", None)
    assert [(name[-17:], data) for name, data in files.items() if "attachments" in name] == [
        ("attachments/1.bin", script)
    ]


def test_a_saved_image_is_shown_from_the_site(export, tmp_path):
    url, image = "https://github.com/user-attachments/assets/0c1d2e3f", b"\x89PNG\r\n\x1a\n\0soot"
    (folder := tmp_path / "repositories/lantern/pulls/attachments/7").mkdir(parents=True)
    (folder.parent.parent / "7.json").write_bytes(Backup(REPO, 7, "Trim", "mira", "2024-01-01", f"![]({url})").file())
    (folder / "a.png").write_bytes(image)
    entry = {"url": url, "success": True, "saved_as": "a.png", "content_type": "image/png", "size_bytes": len(image)}
    (folder / "manifest.json").write_text(json.dumps({"attachments": [entry]}))
    command("import_mail", "--public", tmp_path / "repositories")
    files = export()
    source = soup(files, f"{REPO}/pull/7").select_one(".prose img")["src"]
    assert (source[-4:], files[source.replace("../", "")]) == (".png", image)


def test_text_that_looks_like_a_link_stays_text(export):
    text = '`<a href="/login">` and [a title](https://example.com " href=&quot;/login")'
    load(GitBox(REPO, 7, '<img src="/admin/">').tell("2024-01-01", "mira", "commented", text, 5))
    found = soup(export(), f"{REPO}/pull/7")
    assert (found.select_one(".prose code").text, text_of(found.h1)) == ('<a href="/login">', '<img src="/admin/"> #7')
    assert "script-src 'self'" in found.select_one("meta[http-equiv]")["content"]


def test_nothing_held_removed_or_masked_is_in_any_file_once_it_is_exported_again(export, data_dir):
    load(
        PULL.tell("2024-01-01", "mira", "opened", "Write to gwen@people.example about candles."),
        PULL.tell("2024-01-02", "otto", "commented", "Retractedword", 5),
        PULL.tell("2024-01-03", "otto", "removed", "Retractedword", 5),
        PULL.tell("2024-01-04", "stranger", "commented", "Hiddenword", 6),
        GitBox(REPO, 8, "Erasedword").review("2024-01-05", "ines", 9, ("erasedpath.py", HUNK, "Hm")),
    )
    load(human("2024-01-06", "Heldword", "Heldword", to="team@company.example"), public=False)
    later = (b"hiddenword", b"stranger", b"erasedword", b"erasedpath")
    before = everything_in(export())
    assert [word for word in (b"candles", *later) if word not in before] == []
    command("redact", f"{PULL.url}#issuecomment-6")
    command("redact", f"/{REPO}/pull/8", "--purge", "--no-input")
    assert not (data_dir / "exports").exists()
    after = everything_in(export())
    assert [
        word for word in (b"gwen@people", b"retractedword", b"heldword", b"company.example", *later) if word in after
    ] == []


def test_one_project_leaves_out_the_others(export):
    other = GitBox("apache/kiln", 3, "Glazeword", to="commits@kiln.apache.org")
    load(
        PULL.tell("2024-01-01", "mira", "commented", "As in apache/kiln#4.", 1),
        other.tell("2024-01-02", "mira", "commented", "Glazeword", 2),
        GitBox("apache/kiln", 4, "Fire", to=other.to).tell("2024-01-02", "potter", "opened", "Glazeword"),
        human("2024-01-03", "Glazeword", "Text", to="dev@kiln.apache.org"),
    )
    files = export("--project", "lantern")
    assert [word for word in (b"glazeword", b"potter", b"kiln.apache") if word in everything_in(files)] == []
    assert soup(files, f"{REPO}/pull/7").select_one(".prose a")["href"] == "https://github.com/apache/kiln/pull/4"
    assert text_of(soup(files, "users/mira").select(".choices a")[-1]) == "Comments 1"
    with pytest.raises(CommandError, match=r"no project 'kilm'\. It has: kiln, lantern"):
        export("--project", "kilm")


def test_an_archive_that_needs_a_login_is_refused(export, settings, tmp_path):
    load(human("2024-01-01", "Plans", "Text", to="private@lantern.apache.org"))
    command("publish", "private@lantern.apache.org", "--private")
    with pytest.raises(CommandError, match=r"needs a login, as it shows private@lantern\.apache\.org"):
        export()
    command("withdraw", "private@lantern.apache.org")
    settings.ARCHIVE_REQUIRE_LOGIN = True
    with pytest.raises(CommandError, match="ARCHIVE_REQUIRE_LOGIN"):
        export()
    assert not (tmp_path / "site").exists()
