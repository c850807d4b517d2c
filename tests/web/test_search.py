"""The search page, its feed, the API and the command, as their users meet them."""

import io
from dataclasses import replace
from urllib.parse import urlencode

import feedparser
import pytest

from archive.demo import backup, checkout, discussion, story, ticket
from archive.demo.letters import GitBox
from archive.jumps.searching import search_or_jump
from archive.operations import git_sync
from archive.queries import results
from search import syntax
from tests.helpers import JITTER, PULL, REPO, command, human, load, page, text_of

pytestmark = pytest.mark.django_db
TRACE = """Traceback (most recent call last):
  File "mine.py", line 3, in run
  File "lamp/wick.py", line 9, in trim_wick
SootError: too smoky"""


def search(client, query, status=200, **more):
    return page(client, f"/search?{urlencode({'q': query, **more})}", status)


def follow(client, link):
    return page(client, link["href"] if link["href"].startswith("/") else f"/search{link['href']}")


def link(found, text):
    return next(one for one in found("a") if text_of(one).startswith(text))


def notices(found):
    return [text_of(notice) for notice in found.select(".notice")]


def feed_links(client, query):
    entries = feedparser.parse(client.get("/search.rss", {"q": query}).content).entries
    return [entry.link.removeprefix("http://testserver") for entry in entries]


def test_the_page_marks_close_matches_and_can_leave_them_out(demo, client):
    found = search(client, "why did we add jiter to the bulldozer backoff?")
    first = found.select_one(f'.results > li:has(a.title[href="{JITTER}"])')
    assert (first.select_one("a.title")["href"], text_of(first.select_one(".close"))) == (
        JITTER,
        "Close match Lacks jiter bulldozer",
    )
    assert {mark.text.lower() for mark in first.h2("mark")} == {"add", "jitter", "backoff"}
    strict = follow(client, link(found, "All words only"))
    assert text_of(strict.h1) == "No results"
    assert follow(client, link(strict, "Look for close matches")).select(".results > li")


def test_programs_get_close_matches_only_if_they_ask(demo, client):
    assert (
        command("search", "--json", "thundring").json["results"]
        == client.get("/api/search?q=thundring").json()["results"]
        == []
    )
    assert feed_links(client, "thundring") == []
    for found in (
        command("search", "--json", "--match", "best", "thundring").json,
        client.get("/api/search?q=thundring&match=best").json(),
    ):
        assert (found["total"], [(one["number"], one["match"], one["lacks"]) for one in found["results"]]) == (
            0,
            [(408, "close", ["thundring"])],
        )
    assert "close match, without thundring" in command("search", "thundring").out
    assert "close match" not in command("search", "--match", "all", "thundring").out
    assert command("search", "--json", "thundering").json["results"][0]["match"] == "all"


def test_a_paste_is_taken_by_the_box_the_api_and_standard_input(demo, client, monkeypatch):
    load(PULL.tell("2024-01-01", "mira", "commented", f"```\n{TRACE.replace('mine.py', 'theirs.py')}\n```", 5))
    paste = TRACE + "\n-noise 12345" * 7000
    reply = client.post("/search", {"q": paste.replace("\n", " ")})
    found = page(client, reply["Location"])
    assert (reply.status_code, found.select_one("a.title")["href"]) == (303, f"/{REPO}/pull/7")
    assert "trim_wick SootError" in found.select_one("#q")["value"]
    assert "reduced" in notices(found)[0]
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(paste.replace("\n", "\r\n").encode("utf-16"))))
    answers = [
        command("search", "--json", "-").json,
        client.post("/api/search", {"q": paste}, "application/json").json(),
        client.post("/api/search", urlencode({"q": paste}), "application/x-www-form-urlencoded").json(),
        client.post("/api/search?match=best", paste, "application/x-www-form-urlencoded").json(),
        client.post("/api/search", paste, "text/plain").json(),
    ]
    assert [answer["results"][0]["number"] for answer in answers] == [7] * 5


def test_a_paste_over_the_limit_or_a_malformed_one_is_refused_by_name(demo, client):
    assert "limit of 102,400" in client.post("/search", {"q": "word " * 30_000}).text
    for body, kind, cause in (
        ("word " * 30_000, "text/plain", "limit"),
        ("[1", "application/json", "JSON"),
        ("{}", "application/json", "q:"),
        ("x" * 3_000_000, "text/plain", "too large"),
    ):
        reply = client.post("/api/search", body, kind)
        assert (reply.status_code, cause in reply.json()["detail"]) == (400, True)


def test_a_word_that_left_something_out_is_offered_as_text(client):
    load(PULL.tell("2024-01-01", "mira", "commented", "Try ls with la here", 5))
    found = search(client, "ls -la")
    assert notices(found) == ["-la left some results out. Search for it as text"]
    assert text_of(follow(client, link(found, "Search for it as text")).h1) == "1 conversation"
    assert notices(search(client, "ls -nothing")) == []


def test_an_unknown_filter_is_named(demo, client):
    assert notices(search(client, "jitter involves:mira")) == [
        "There is no filter involves:, so that was searched for as text."
    ]
    assert notices(search(client, "std::vector https://example.org Wick.java:12")) == []


@pytest.mark.sqlite_is_enough
@pytest.mark.parametrize(
    "query",
    [
        "backoff",
        "the test",
        "is:pr",
        "retry OR jitter",
        "repo:lantern author:priya-n author:tomasz-w",
        "backoff NOT",
        'backoff "the',
    ],
)
def test_every_facets_link_gives_its_count(demo, client, query):
    links = search(client, query).select(".facet a")
    assert links or "NOT" in query
    for facet in links:
        assert text_of(follow(client, facet).h1).split()[0] == facet.small.text, facet["href"]


def test_each_active_filter_can_be_removed(demo, client):
    chips = search(client, "backoff is:pr -is:bot sort:newest", match="all").select(".chips a")
    assert [follow(client, chip).select_one("#q")["value"] for chip in chips] == [
        "backoff -is:bot sort:newest",
        "backoff is:pr sort:newest",
    ]
    assert all("match=all" in chip["href"] for chip in chips)


def test_rows_show_the_date_that_they_are_sorted_by(client):
    other = replace(PULL, number=8)
    load(
        PULL.tell("2020-01-01", "mira", "opened"),
        PULL.tell("2024-05-01", "otto", "commented", "Sooty", 5),
        other.tell("2022-01-01", "ada", "opened", "Sooty"),
    )
    for found in (search(client, "sooty sort:newest"), page(client, "/")):
        assert [time["datetime"] for time in found.select(".rows .facts time")] == ["2024-05-01", "2022-01-01"]


def test_a_snippet_has_no_markdown_and_a_title_hit_quotes_no_unrelated_comment(client):
    text = "## Soot\n\n* [x] **Black** _soot_ on `List<Glass>`, see [the guide](https://a.example)"
    text += " ![a flue](x.png)<br>\n\n|a|\n|-|\n|~~b~~|"
    load(PULL.tell("2024-01-01", "mira", "opened", "It smokes"), PULL.tell("2024-01-02", "otto", "commented", text, 5))
    assert (
        text_of(search(client, "soot").select_one(".hit span"))
        == "Soot Black soot on List<Glass>, see the guide a flue a b"
    )
    for query in ("wick", "wick sort:newest"):
        assert [text_of(hit) for hit in search(client, query).select(".hit")] == ["mira It smokes"]


def test_the_box_jumps_by_a_podlings_other_name_and_by_everyday_forms(demo, client):
    load(GitBox("apache/incubator-kiln", 31, "Cool slowly").tell("2020-01-01", "ada", "commented", "Yes", 9))
    kiln = "/apache/incubator-kiln"
    expected = {
        "apache/kiln#31": f"{kiln}/pull/31",
        "https://github.com/apache/kiln/pull/31#issuecomment-9": f"{kiln}/pull/31#issuecomment-9",
        "apache/incubator-lantern#412": JITTER,
        "kiln #31": f"{kiln}/pull/31",
        "kiln PR 31": f"{kiln}/pull/31",
        "PR #31": f"{kiln}/pull/31",
        f"commit {story.MERGE[:7]}": f"/{REPO}/commit/{story.MERGE}",
        "https://github.com/apache/kiln.git": kiln,
        f"https://github.com/{REPO}/": f"/{REPO}",
        REPO: f"/{REPO}",
    }
    assert {typed: client.get("/search", {"q": typed}).get("Location") for typed in expected} == expected


def test_a_number_that_is_not_here_says_so(demo, client):
    for typed, missing in (
        ("#99999", "pull request or issue #99999"),
        ("99999", "pull request or issue #99999"),
        ("lantern #9", "lantern#9"),
        (f"https://github.com/{REPO}/pull/9", f"{REPO}#9"),
    ):
        assert notices(search(client, typed)) == [f"The archive has no {missing}."]
    assert notices(search(client, "fixes #99999")) == []


def test_a_number_that_is_also_a_word_offers_the_text_search(client):
    load(
        replace(PULL, number=404).tell("2024-01-01", "mira", "opened"),
        PULL.tell("2024-01-02", "otto", "commented", "It gives HTTP 404.", 5),
    )
    offer = link(search(client, "404"), "Search for 404 as text")
    assert follow(client, offer).select_one("a.hit")["href"] == f"/{REPO}/pull/7#issuecomment-5"


def test_a_feed_tells_of_the_comment_that_completes_a_match(client):
    load(
        *(
            PULL.tell(f"2024-01-0{n}", "mira", "commented", word, n)
            for n, word in enumerate(("Soot", "Flue", "Soot again"), 1)
        )
    )
    assert feed_links(client, "soot flue") == [f"/{REPO}/pull/7#issuecomment-2"]


def test_a_feed_tells_of_an_old_pull_request_that_was_just_merged_and_not_of_the_future(client):
    busy = replace(PULL, number=8)
    load(
        PULL.tell("2015-01-01", "mira", "opened", "Old"),
        busy.tell("2020-01-01", "otto", "merged"),
        *(busy.tell(f"2021-01-01T00:{n:02}", "otto", "commented", "More", n) for n in range(1, 60)),
    )
    load(PULL.tell("2024-01-01", "otto", "merged"), human("2045-01-01", "Trim the wick", "From the future"))
    links = feed_links(client, "is:merged")
    assert (links[0], len(links)) == (f"/{REPO}/pull/7#merged", 50)
    assert not [address for address in feed_links(client, "wick") if address.startswith("/mail")]


def test_a_feed_has_a_thread_that_is_known_only_by_its_close(client):
    load(PULL.tell("2024-01-01", "otto", "merged"))
    assert feed_links(client, "wick") == [f"/{REPO}/pull/7#merged"]


def test_a_short_paste_without_telling_terms_is_searched_as_it_is(demo, client):
    query = "a; b; c; d {e} the of and to in is it"
    assert client.get("/api/search", {"q": query}).json()["query"] == query


JAVA_TRACE = "java.io.IOException: backoff\n\tat a.b.Retry.delay(Retry.java:12)\n\tat a.b.Main.run(Main.java:3)"


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        (f"{JAVA_TRACE} repo:other", "repo:other "),
        (f'Author:"Gwen Abara" -jitter {JAVA_TRACE}', 'Author:"Gwen Abara" jitter '),
        (JAVA_TRACE.replace("backoff", "\x1b[31mbackoff\x1b[0m"), "backoff"),
        ('"for (i = 0; i < 32; i++) { r[i] = a[i]; }" is:pr', '"for (i = 0; i < 32; i++) { r[i] = a[i]; }" is:pr'),
        ("连接超时了。请检查。" * 200, "连接超时 请检查"),
    ],
    ids=range(5),
)
def test_a_paste_keeps_what_was_typed_around_it_and_is_read_through_colours_and_in_any_script(
    demo, client, typed, kept
):
    assert kept in client.post("/api/search", {"q": typed}).json()["query"]


def test_one_word_over_the_limit_is_refused_by_name(demo, client):
    assert "limit of 1000" in client.post("/search", {"q": "x" * 30_000}).text


@pytest.mark.parametrize("query", ["jitter OR backoff(", "jitter (backoff OR herd", "jitter) OR herd"])
def test_a_filter_added_to_a_query_with_a_stray_bracket_only_narrows_it(demo, query):
    pulls = {
        result.conversation
        for result in results.search(query).results
        if getattr(result.conversation, "kind", "") == "pull"
    }
    assert {result.conversation for result in results.search(syntax.narrowed(query, "is:pr")).results} == pulls != set()


def test_what_is_not_here_is_named(demo, client):
    assert notices(search(client, "commit deadbee")) == ["The archive has no commit deadbee."]
    assert notices(search(client, "https://github.com/apache/none")) == ["The archive has no repository apache/none."]
    assert notices(search(client, "C#7 localhost:8080")) == notices(search(client, "C#7")) == []
    assert client.get("/search", {"q": "https://gitbox.apache.org/repos/asf/lantern.git"}).url == "/apache/lantern"


@pytest.mark.parametrize("query", ["-fstack-usage", "build with -fstack-usage", "-Build with\n-fstack-usage"])
def test_the_page_its_feed_its_table_and_the_api_run_the_same_query(client, query):
    load(human("2024-01-01", "Stack", "Build with -fstack-usage, café"), human("2024-01-02", "Other", "Build it"))
    [address] = [hit["href"] for hit in search(client, query, match="all").select("a.hit")]
    assert feed_links(client, query) == [address]
    assert [one["title"] for one in client.get("/api/search", {"q": query}).json()["results"]] == ["Stack"]
    assert client.get("/api/items", {"q": query}).json()["total"] == 1
    table = b"".join(client.get("/search.csv", {"q": query}).streaming_content).decode()
    assert (table[:5], table.count("\r\n"), "café" in table) == ("\ufefftype", 2, True)


def test_a_header_an_old_archives_address_and_a_number_with_a_filter_jump(demo, client):
    old = "http://mail-archives.apache.org/mod_mbox/lantern-dev/202403.mbox"
    vote = client.get("/search", {"q": "vote-240@people.example"})["Location"]
    expected = {
        "Message-ID: <vote-240@people.example>": vote,
        "message-id:\n <vote-240@people.example>": vote,
        f"{old}/%3Cvote-240%40people.example%3E": vote,
        f"{old}/raw/%3cvote-240@people.example%3e/1": vote,
        f"{old}/<vote-240@people.example>": vote,
        "#412 repo:lantern": JITTER,
        f"repo:{REPO} PR 412": JITTER,
        f"{story.MERGE[:7]} repo:lantern": f"/{REPO}/commit/{story.MERGE}",
        "412 repo:lantern": None,
    }
    assert {typed: client.get("/search", {"q": typed}).get("Location") for typed in expected} == expected
    assert notices(search(client, "#9 repo:lantern")) == ["The archive has no lantern#9."]
    assert notices(search(client, f"{old}/%3Cx@y%3E")) == ["The archive has no mail with the Message-ID <x@y>."]


@pytest.mark.sqlite_is_enough
def test_every_example_in_the_help_finds_something_in_the_demo(demo, client, tmp_path):
    load(*backup.originals(), *discussion.originals(), *ticket.originals())
    checkout.write(tmp_path / "lantern")
    git_sync.sync_repositories([git_sync.repository_at(str(tmp_path / "lantern"))])
    examples = [code.text for code in page(client, "/help/search")("code") if not code.text.endswith(":")]
    assert len(examples) > 50
    assert [example for example in examples if not search_or_jump(example).total] == []
