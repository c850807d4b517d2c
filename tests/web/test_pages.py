from dataclasses import replace
from urllib.parse import quote
from xml.etree import ElementTree

import pytest

from archive.demo import story
from archive.demo.letters import GitBox
from archive.models import Mail
from archive.web.views import sitemaps
from tests.helpers import DEV, HUNK, JITTER, PULL, REPO, ROOT, found_in, human, load, page, text_of

pytestmark = pytest.mark.django_db


def titles(soup):
    return [text_of(link) for link in soup.select("main .rows a.title")]


def test_an_empty_archive_says_how_to_import(client):
    assert "gitbox-archive import_mail" in text_of(page(client, "/"))
    assert "No results" in text_of(page(client, "/search?q=x"))


def test_the_repository_page_has_counts_a_chart_and_leaders(demo, client):
    overview = page(client, f"/{REPO}")
    assert [text_of(tag) for tag in overview.select(".figures a")][:2] == ["1 open pull request", "9 merged"]
    assert "lantern/client/retry.py 3" in text_of(overview.select_one(".side"))
    assert "ines-ortega 3 comments" in text_of(overview.select_one(".side"))
    assert overview.select_one('link[type="application/rss+xml"]')["href"] == f"/{REPO}/feed.rss"
    assert "Cap the reconnect backoff at the session timeout" in titles(
        page(client, overview.select(".chart a")[-1]["href"])
    )
    assert client.get(f"/{REPO}/go?to=%23408")["Location"] == f"/{REPO}/issues/408"


def test_files_that_were_discussed_as_much_are_in_order_of_their_names(client):
    load(*(PULL.review("2024-01-01", "otto", n, (f"{name}.py", HUNK, "Why?")) for n, name in enumerate("dacbe", 1)))
    links = page(client, f"/{REPO}").select('a[href*="/history/"]')
    assert [text_of(link) for link in links] == ["a.py", "b.py", "c.py", "d.py", "e.py"]


def test_lists_are_filtered_by_state_and_paged_without_gaps(client):
    load(
        *(
            replace(PULL, number=n, title=f"PR {n}").tell("2024-01-01", "mira", "merged" if n % 2 else "opened")
            for n in range(1, 71)
        )
    )
    for address, expected in (
        (f"/{REPO}/pulls?state=merged", range(69, 0, -2)),
        ("/users/mira", range(1, 71)),
    ):
        first = page(client, address)
        seen, soup = titles(first), first
        while link := soup.select_one("a[rel=next]"):
            seen += titles(soup := page(client, address.partition("?")[0] + link["href"]))
        assert sorted(seen) == sorted(f"PR {n}" for n in expected)


def test_a_paths_history_has_its_reviews_and_commits_across_threads(demo, client):
    for path in ("lantern/client/retry.py", "lantern", "lantern/client/"):
        assert len(titles(page(client, f"/{REPO}/history/{path}"))) == 2
    page(client, f"/{REPO}/history/lantern/cli", status=404)


def test_a_commit_is_found_by_any_length_of_its_hash(demo, client):
    commit = page(client, f"/{REPO}/commit/{story.MERGE[:7]}")
    assert "2 files changed +8 \u22122" in text_of(commit)
    assert commit.select_one(f'.side a[href="{JITTER}"]')


def test_a_person_has_what_they_opened_reviewed_and_said(demo, client):
    assert [text_of(tab) for tab in page(client, "/users/Priya-N").select(".choices a")] == [
        "All",
        "Opened 4",
        "Reviews 2",
        "Comments 6",
    ]
    page(client, "/users/nobody", status=404)


def test_a_list_is_cut_into_months_by_utc_and_shows_mail_sent_to_several(client):
    late = human(
        None,
        "Late",
        "x\n" + "> quoted\n" * 9,
        Date="Mon, 01 Apr 2024 01:00:00 +0900",
        Message_ID="<a/../b//c@x>",
    )
    load(late, late.replace(b"<dev.", b"<user."))
    for address in (DEV, "user@lantern.apache.org"):
        assert titles(page(client, f"/lists/{address}/2024-03")) == ["Late"]
    page(client, f"/lists/{DEV}/2024-04", status=404)
    for address in (Mail.objects.get().get_absolute_url(), f"/search?q={quote('<a/../b//c@x>')}"):
        assert text_of(page(client, address).select_one("details.quoted summary")) == "9 quoted lines"


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        *((typed, JITTER) for typed in ("412", "#412", "lantern#412", "apache/lantern#412")),
        (f"https://github.com{JITTER}#issuecomment-7013", f"{JITTER}#issuecomment-7013"),
        (story.MERGE[:7].upper(), f"/{REPO}/commit/{story.MERGE}"),
    ],
)
def test_the_search_box_jumps(demo, client, typed, address):
    assert client.get("/search", {"q": typed})["Location"] == address


def test_a_jump_finds_a_commit_of_which_we_know_fewer_digits(client):
    load(*found_in((ROOT / "tests/corpus/push-forced.eml").read_bytes()))
    assert client.get("/search", {"q": "2222222" + "a" * 33})["Location"] == f"/{REPO}/commit/2222222"


def test_several_candidates_give_a_choice(demo, client):
    load(GitBox("apache/other", 412, "Elsewhere").tell("2025-01-01", "mira", "opened"))
    assert titles(page(client, "/search?q=%23412")) == [
        "Elsewhere",
        "[LANTERN-231] Add jitter to the reconnect backoff",
    ]


def test_results_link_to_marked_comments_and_facets_keep_their_promise(demo, client):
    found = page(client, "/search?q=backoff")
    assert found.select_one(f'a.hit[href="/{REPO}/issues/408#issuecomment-7001"] mark').text == "backoff"
    for link in found.select(".facet a"):
        assert text_of(page(client, f"/search{link['href']}").h1).split()[0] == link.small.text
    assert "2 hidden" in text_of(page(client, "/search?q=jitter+-is:bot"))
    assert "Did you mean thundering" in text_of(page(client, "/search?q=thundring"))
    assert "Expected a year" in text_of(page(client, "/search?q=created:2019-13", status=400))


def test_the_404_page_offers_the_repository_and_github(demo, client):
    links = [link["href"] for link in page(client, f"/{REPO}/pull/99999", status=404).select("main a")]
    assert links[:2] == [f"/{REPO}", f"https://github.com/{REPO}/pull/99999"]


def test_crawlers_and_browsers_get_their_files(demo, client, monkeypatch, settings):
    settings.ARCHIVE_CACHED_PAGES = 0

    def locations(address):
        return [tag.text for tag in ElementTree.fromstring(client.get(address).content).findall(".//{*}loc")]

    assert f"http://testserver{JITTER}" in locations("/sitemap.xml")
    monkeypatch.setattr(sitemaps, "SITEMAP_SIZE", 10)
    assert f"http://testserver{JITTER}" in [url for part in locations("/sitemap.xml") for url in locations(part)]
    assert b"Disallow: /search\n" in client.get("/robots.txt").content
    assert (
        ElementTree.fromstring(client.get("/opensearch.xml").content)
        .find("{*}Url")
        .get("template")
        .endswith("/search?q={searchTerms}")
    )
    assert client.get("/healthz").json() == {
        "status": "ok",
        "database": "ok",
        "index": {"lag": 0, "available": True},
    }
    thread = page(client, f"{JITTER}?bots=hide")
    assert thread.select_one("link[rel=canonical]")["href"] == f"http://testserver{JITTER}"
    assert thread.select_one('meta[property="og:description"]')["content"].startswith("Fixes #408")


def test_no_parameter_gives_a_500(demo, client, settings):
    settings.ARCHIVE_SEARCHES_PER_MINUTE = 0
    addresses = [
        f"/{REPO}{rest}" for rest in ("/pulls", "/commits", "/go", "/feed.rss", "/history/lantern", "/sitemap.xml")
    ]
    addresses += [
        "/search",
        "/search.atom",
        "/users/priya-n",
        f"/lists/{DEV}",
        "/api/search",
        "/api/repos",
        f"/api/repos/{REPO}/commits",
    ]
    for value in (
        "",
        "-1",
        "0",
        "9" * 30,
        "999999999",
        "\0",
        "²",
        "9999999999.9223372036854775807",
        "'%\"(",
        "é" * 3000,
        "http://[",
        "/svn/r1",
    ):
        for address in addresses:
            for names in (("q", "to"), ("page", "cursor", "before"), ("state", "only", "bots", "limit")):
                assert client.get(address, {"q": "backoff"} | dict.fromkeys(names, value)).status_code < 500
        for start in (
            "/users/",
            "/lists/",
            "/mail/",
            f"/{REPO}/history/",
            f"/api/repos/{REPO}/threads/",
            f"/api/repos/{REPO}/commits/",
        ):
            assert client.get(start + quote(value)).status_code < 500
