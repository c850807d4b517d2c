"""Whatever is stored, a page has a bounded size, says what it leaves out, and links to it."""

import json

import pytest

from archive.demo.github import Backup
from archive.demo.letters import push
from archive.models import Comment, Mail
from archive.queries import files, hits, results, texts, thread_pages
from archive.rendering import bodies, budget, transcript
from archive.text.allowance import Allowance
from archive.web.views import commits
from archive.why import reviews
from archive.why.answer import answer
from archive.why.question import Change, Line, Merge, Question
from search.highlight import Highlighter
from tests.helpers import HUNK, PULL, REPO, found_in, human, load, page, text_of

pytestmark = pytest.mark.django_db
THREAD = f"/{REPO}/pull/7"
LONG_HUNK = "@@ -0,0 +1,300 @@\n" + "\n".join(f"+line {n}" for n in range(1, 301))


@pytest.fixture
def allow(monkeypatch):
    """Gives each page less of something."""

    def set_allowances(**amounts):
        class Smaller(budget.Budget):
            def __init__(self):
                super().__init__()
                vars(self).update((name, Allowance(amount)) for name, amount in amounts.items())

        monkeypatch.setattr(bodies, "Budget", Smaller)

    return set_allowances


def comments(*texts, index=False):
    load(*(PULL.tell(f"2024-01-{n:02}", "mira", "commented", text, n) for n, text in enumerate(texts, 1)), index=index)


def followed(client, soup, label):
    link = next(link for link in soup.select("a") if label in link.text)
    return page(client, link["href"])


def test_a_link_that_is_never_closed_gives_a_page_of_the_comments_size(client):
    text = f"<p><a href='http://wick.example/{'y' * 4000}'>" + "<p>x" * 1000
    comments(text, "Still **bold**")
    thread = page(client, THREAD)
    assert thread.select_one(".prose pre").text == text
    assert thread.select_one(".prose strong").text == "bold"


def test_a_long_title_is_not_repeated_whole_in_each_link_to_it(client):
    load(*found_in(Backup(REPO, 8, "soot " * 2000, "otto", "2024-01-01").file()), index=False)
    comments("#8 " * 3)
    assert [link["title"] for link in page(client, THREAD).select(".prose a")] == ["soot " * 51 + "…"] * 3


def test_references_past_the_allowance_stay_text(client, allow):
    allow(references=3)
    comments("#1 #2", "#3 #4")
    assert [(len(one.select("a")), text_of(one)) for one in page(client, THREAD).select(".prose")] == [
        (2, "#1 #2"),
        (0, "#3 #4"),
    ]


def test_suggestions_do_not_repeat_a_long_range_without_end(client):
    review = ("a.py", LONG_HUNK, "```suggestion\nx\n```\n" * 500)
    backup = Backup(REPO, 7, "Wick", "mira", "2024-01-01")
    load(*found_in(backup.on_code("2024-01-02", "otto", 1, review, original_line=300, original_start_line=1).file()))
    assert client.get(THREAD).text.count("line 150") == 1


def test_a_thread_of_long_comments_has_pages(client, monkeypatch):
    monkeypatch.setattr(thread_pages, "MOST_TEXT_ON_A_PAGE", 1000)
    comments(*(f"{n} " + "soot " * 80 for n in range(5)))
    pages = [page(client, f"{THREAD}?page={number}") for number in (1, 2, 3)]
    assert [[one.text[0] for one in soup.select(".prose")] for soup in pages] == [["0", "1"], ["2", "3"], ["4"]]
    assert pages[0].find(id="issuecomment-5").parent.a["href"] == f"{THREAD}?page=3"


def test_a_mails_address_opens_the_page_that_has_it(client, monkeypatch):
    monkeypatch.setattr(thread_pages, "MOST_TEXT_ON_A_PAGE", 1000)
    load(*(human(f"2024-01-0{n}", "Soot", f"{n} " + "soot " * 80, References="<a@b.example>") for n in range(1, 6)))
    first, *_, last = Mail.objects.order_by("at")
    soup = page(client, last.url_without_anchor)
    assert [one["id"] for one in soup.select(".post")] == [last.anchor]
    back = soup.find(id=first.anchor).parent.a["href"]
    assert [one.text[0] for one in page(client, back).select(".prose pre")] == ["1", "2"]


def test_a_text_that_is_cut_can_be_read_whole_with_no_address_split(client, allow, monkeypatch):
    allow(text=400)
    monkeypatch.setattr(texts, "PAGE_LENGTH", 333)
    load(human("2024-01-01", "Soot", "carol.private@people.example " * 40 + "end"))
    start = page(client, Mail.objects.get().url_without_anchor)
    assert text_of(start.select_one(".prose pre")).split() == ["ca...@people.example"] * 13
    address = start.select_one(".prose .aside a")["href"]
    whole = "".join(page(client, f"{address}?page={number}").select_one("pre").text for number in range(1, 5))
    assert whole == "ca...@people.example " * 40 + "end"
    assert client.get(f"{address}?page=5").status_code == 404


def test_a_removed_comment_has_no_page_of_text(client):
    load(*(PULL.tell(f"2024-01-0{n}", "mira", verb, f"Oops {n}", 5) for n, verb in ((1, "commented"), (2, "removed"))))
    addresses = [texts.text_url(Comment.objects.get(), part) for part in ("text", "wording-1")]
    assert [client.get(address).status_code for address in addresses] == [404, 404]


def test_a_hunk_that_does_not_fit_shows_its_end_and_links_to_the_rest(client, allow):
    allow(diffs=1000)
    load(PULL.review("2024-01-02", "otto", 1, ("a.py", LONG_HUNK, "Why?")), index=False)
    thread = page(client, THREAD)
    assert [row.select("td")[-1].text for row in thread.select(".diff tr")] == [f"line {n}" for n in range(295, 301)]
    assert followed(client, thread, "Read all of it").select_one("pre").text == LONG_HUNK


def test_edits_that_do_not_fit_are_counted_and_linked(client, allow):
    allow(diffs=100)
    verbs = ("commented", "edited", "edited", "edited", "edited")
    load(*(PULL.tell(f"2024-01-0{n}", "mira", verb, f"Take {n}", 5) for n, verb in enumerate(verbs, 1)), index=False)
    thread = page(client, THREAD)
    assert [one.text for one in thread.select(".edits ins")] == ["5", "4"]
    assert followed(client, thread, "2 earlier wordings not shown").select_one("pre").text == "Take 2"


def test_a_large_commit_links_to_the_diffs_and_files_that_it_leaves_out(client, allow, monkeypatch):
    allow(diffs=2000)
    monkeypatch.setattr(commits, "_MOST_FILES", 2)
    load(push("2024-01-05", REPO, "a" * 40, "Ines Ortega", "Trim", {"a.py": LONG_HUNK, "b.py": HUNK, "c.py": HUNK}))
    commit = page(client, f"/{REPO}/commit/aaaaaaa")
    assert (len(commit.select(".diff")), "3 files changed +302" in text_of(commit)) == (1, True)
    assert followed(client, commit, "Read it").select_one("pre").text.endswith(LONG_HUNK)
    assert followed(client, commit, "1 more file").h1.text == "c.py"


def test_a_transcript_cuts_only_its_longest_texts_and_none_at_the_terminal(client, monkeypatch):
    monkeypatch.setattr(transcript, "_MOST_TEXT", 1010)
    comments("soot " * 400, "A remark..", "wick " * 400)
    text = client.get(f"{THREAD}.md").text
    assert [text.count(words) for words in ("soot", "A remark..", "wick ", "Read the whole text")] == [100, 1, 99, 2]
    assert transcript.shown_by_name(f"{REPO}#7", None, "", whole=True)["markdown"].count("soot") == 400


def test_snippets_are_looked_for_in_a_bounded_amount_of_text(monkeypatch):
    monkeypatch.setattr(results, "READ_FOR_A_PAGE", 8000)
    load(*(human(f"2024-01-0{n}", f"Mail {n}", "wick " + "soot " * 4000) for n in range(1, 6)))
    read, snippet = [], Highlighter.snippet
    monkeypatch.setattr(Highlighter, "snippet", lambda self, text: read.append(len(text)) or snippet(self, text))
    found = results.search("wick").results
    assert [result.hits[0].snippet[0].text for result in found] == ["wick"] * 5
    assert sum(read) <= 8000


def test_an_excerpt_reads_only_the_start_of_a_text():
    comment = Comment(body="> quoted\n" * hits.READ_FOR_AN_EXCERPT + "Mine", kind="comment")
    assert hits.excerpt_of(comment)[0].text.startswith("quoted quoted")


def reviews_on_one_line(count):
    load(*(PULL.review(f"2024-01-0{n}", "otto", n, ("a.py", HUNK, f"Remark {n}")) for n in range(1, count + 1)))


def test_a_narrowed_history_goes_on_where_it_stopped_reading(client, monkeypatch):
    monkeypatch.setattr(files, "_MOST_READ", 2)
    reviews_on_one_line(5)
    address, seen = f"/{REPO}/history/a.py", []
    soup = page(client, f"{address}?text=new")
    assert "This looks back only to 3 Jan 2024" in text_of(soup)
    while soup:
        seen.append([one.text[-1] for one in soup.select(".excerpt")])
        following = soup.select_one("a[rel=next]")
        soup = following and page(client, address + following["href"])
    assert seen == [["5", "4"], ["3", "2"], ["1"]]


@pytest.mark.parametrize(("most", "partial"), [(2, True), (3, False)])
def test_why_says_whether_it_compared_every_review(client, monkeypatch, most, partial):
    monkeypatch.setattr(reviews, "_MOST_READ", most)
    reviews_on_one_line(3)
    question = {"repositories": [REPO], "paths": ["a.py"], "lines": [{"text": "new"}], "changes": [{"sha": "a" * 40}]}
    found = client.post("/api/why", json.dumps(question), content_type="application/json").json()
    assert (found["partial"], len(found["reviews"])) == (partial, 3)


def test_why_makes_no_query_for_each_hash(django_assert_max_num_queries):
    reviews_on_one_line(1)
    hashes = [f"{n:02}" * 20 for n in range(20)]
    change = Change(sha="a" * 40, merges=[Merge(sha=sha) for sha in hashes], picked_from=hashes)
    with django_assert_max_num_queries(20):
        assert answer(Question(repositories=[REPO], lines=[Line(text="new")], changes=[change])).repository.name == REPO


def test_a_large_original_is_only_a_download(db, client, monkeypatch):
    monkeypatch.setattr("archive.limits.ORIGINAL_ON_A_PAGE", 100)
    load(human("2024-01-01", "Log", "Quince"))
    address = f"/original/{Mail.objects.get().id:016x}"
    assert ("Quince" in client.get(address).text, "Quince" in client.get(f"{address}.eml").text) == (False, True)
