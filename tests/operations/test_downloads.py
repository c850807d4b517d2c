import csv
import io
import json

import pytest

from archive.demo import backup
from archive.demo.github import Backup
from archive.web.views import originals
from tests.helpers import JITTER, PULL, command, found_in, load, page

pytestmark = pytest.mark.usefixtures("demo")

REVIEWS = "is:review thread:apache/lantern#412"


def rows(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


def downloaded(client, format, query):
    link = page(client, "/search", data={"q": query}).select_one(f"a[href^='/search.{format}']")["href"]
    return b"".join(client.get(link).streaming_content)


def test_every_item_is_a_row_that_stands_by_itself(client):
    table = rows(command("export", "--query", REVIEWS, "--format", "csv").out)
    assert len(table) == len(rows(downloaded(client, "csv", REVIEWS).decode())) == 3
    row = next(row for row in table if row["url"] == f"{JITTER}#discussion_r9101")
    assert (row["state"], row["line"], row["author"]) == ("merged", "46", "ines-ortega")
    assert sum(one["review_thread"] == row["url"] for one in table) == 2
    lines = map(json.loads, command("export", "--query", REVIEWS).out.splitlines())
    assert [line["url"] for line in lines] == [row["url"] for row in table]
    assert len(found_in(downloaded(client, "mbox", REVIEWS))) == 2


@pytest.mark.parametrize("text", ["=cmd|' /C calc'!A0", "+1, soot", "-1, soot", "@SUM(A1)"])
def test_a_cell_that_starts_like_a_formula_stays_text(text):
    load(PULL.tell("2024-01-01", "eve", "commented", text, 1))
    assert [row["body"] for row in rows(command("export", "--query", "author:eve", "--format", "csv").out)] == [
        f"'{text}"
    ]


@pytest.mark.parametrize("format", ["csv", "jsonl", "mbox"])
def test_a_download_is_masked_unless_its_reader_is_logged_in(client, admin_client, format):
    load(PULL.tell("2024-01-01", "eve", "commented", "Write to someone@people.example", 1))
    assert b"someone@" not in downloaded(client, format, "author:eve")
    assert b"someone@" in downloaded(admin_client, format, "author:eve")


def test_a_wrong_query_is_refused_before_anything_is_sent(client):
    assert client.get("/search.csv?q=is:nonsense").status_code == 400


def test_the_same_items_are_a_page(demo, client):
    listed = page(client, "/search.html?q=thread:apache/lantern%23408+-is:title")
    assert listed.h1.text == "3 items"
    assert [link["href"].partition("#")[2] for link in listed.select(".rows .title")] == [
        "issuecomment-7002",
        "issuecomment-7001",
        "description",
    ]
    assert client.get("/search.html?q=is:nothing").status_code == 400


def test_an_mbox_of_items_that_no_mail_told_of_says_so(client):
    load(*backup.originals())
    assert "no mail" in command("export", "--query", "heartbeats", "--format", "mbox").err
    assert client.get("/search.mbox?q=heartbeats").status_code == 404


def test_a_long_threads_mbox_is_streamed_with_the_same_masks(client, admin_client, monkeypatch):
    whole = [reader.get(f"{JITTER}/mbox").content for reader in (client, admin_client)]
    monkeypatch.setattr(originals, "LONGEST_UNSTREAMED_THREAD", 1)
    assert [b"".join(reader.get(f"{JITTER}/mbox").streaming_content) for reader in (client, admin_client)] == whole


def test_each_verdict_is_one_row_with_or_without_a_text(client):
    thread = Backup("apache/wick", 1, "Trim it", "mira", "2024-01-01", fields={"milestone": {"title": "1.0"}})
    thread.review("2024-01-02", "otto", "CHANGES_REQUESTED", "Too short", 1)
    thread.review("2024-02-03", "otto", "APPROVED", "", 2).review("2024-02-04", "ines", "APPROVED", "", 3)
    load(*found_in(thread.file()))
    every = [("ines", "approved"), ("otto", "approved"), ("otto", "changes_requested")]

    def verdicts(text):
        return sorted((row["author"], row["verdict"]) for row in rows(text) if row["verdict"])

    whole = command("export", "--format", "csv").out
    assert (verdicts(whole), [row["milestone"] for row in rows(whole) if row["milestone"]]) == (every, ["1.0"])
    assert verdicts(downloaded(client, "csv", "repo:wick").decode()) == every
    for query, expected in {
        "is:review is:open reviewed-by:ines": every,
        "author:Otto": every[1:],
        "repo:wick -author:otto": every[:1],
        "repo:wick (created:2024-01 OR author:ines)": every[::2],
        "project:wick -is:bot": every,
        "short": every[2:],
        "repo:wick NOT trim": [],
        "repo:wick is:merged": [],
        "repo:wick is:title": [],
        "repo:lantern": [],
    }.items():
        assert verdicts(command("export", "--query", query, "--format", "csv").out) == expected, query
