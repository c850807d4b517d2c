"""Follows every link of the demo and of a backup, as a reader who checks each number would."""

import re
from collections import Counter
from itertools import count, cycle, product
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

import feedparser
import pytest
from bs4 import BeautifulSoup

from archive.demo import backup, ticket
from archive.demo.github import Backup
from archive.demo.letters import GitBox, summary
from archive.queries import thread_pages
from tests.helpers import HUNK, REPO, found_in, load, text_of

# There is no end to the searches that link to further searches.
_DEEPEST_SEARCH = 1
_NUMBER = re.compile(r"[0-9][0-9,]*")


class Crawl:
    def __init__(self, client):
        self.client, self.pages = client, {}

    def page(self, address):
        """None for what is not a page."""
        if address not in self.pages:
            reply = self.client.get(address, follow=True)
            assert reply.status_code == 200, address
            text = b"".join(reply.streaming_content) if reply.streaming else reply.content
            if address.partition("?")[0].endswith((".rss", ".atom")):
                links = (entry.link for entry in feedparser.parse(text).entries)
                text, reply["Content-Type"] = "".join(f'<a href="{link}"></a>' for link in links), "text/html"
            self.pages[address] = BeautifulSoup(text, "lxml") if "html" in reply["Content-Type"] else None
        return self.pages[address]

    def links(self):
        """Each is the page it is on, its tag, and the address and anchor that it leads to."""
        waiting, seen = [("/", 0)], {"/"}
        for address, searches in waiting:
            for tag in self.page(address).select("a[href]") if self.page(address) else ():
                target, anchor = urldefrag(urljoin(address, tag["href"].removeprefix("http://testserver")))
                if urlsplit(target).netloc or target.startswith("/login"):
                    continue
                depth = searches + target.startswith("/search")
                if depth <= _DEEPEST_SEARCH:
                    yield address, tag, target, unquote(anchor)
                    if target not in seen:
                        seen.add(target)
                        waiting.append((target, depth))

    def rows_behind(self, address):
        page = self.page(address)
        following = page.select_one(".pager [rel=next]")
        rows = len(page.main.select(".rows > li:not(.nothing)"))
        return rows + (self.rows_behind(urljoin(address, following["href"])) if following else 0)


def count_on(tag):
    """The number that a link promises, if it is a count."""
    if label := tag.find("title"):
        return int(_NUMBER.findall(label.text)[-1])
    counted = tag.select_one("small, b") if tag.find_parent(class_=("tabs", "figures", "choices", "months")) else None
    shown = text_of(counted or tag)
    return int(shown) if _NUMBER.fullmatch(shown) and (counted or "/search" in tag["href"]) else None


@pytest.fixture
def crawl(demo, client, settings):
    settings.ARCHIVE_SEARCHES_PER_MINUTE = 0
    tags = (summary(f"2023-01-01T10:{n:02}", REPO, "tag", f"v{n}", "created (now 1a2b3c4)", []) for n in range(35))
    load(
        *backup.originals(),
        *ticket.originals(),
        *tags,
        GitBox(REPO, 3, "Of no known day").tell(None, "gwen", "commented", "When was this?", 5),
    )
    return Crawl(client)


def check_links(crawl):
    """Returns how many of them were counts."""
    counted = 0
    for source, tag, target, anchor in crawl.links():
        page = crawl.page(target)
        assert not anchor or page.find(id=anchor), f"{source} links to {target}#{anchor}"
        assert not page or "1970" not in page.get_text(), target
        if (promised := count_on(tag)) is not None:
            assert crawl.rows_behind(target) == promised, f"{source} says {promised} of {target}"
            counted += 1
    return counted


def test_every_link_and_anchor_leads_somewhere_and_every_count_is_its_lists(crawl):
    assert check_links(crawl) > 100
    assert len(crawl.pages) > 200


def reviewed_in_every_way():
    """Two pull requests. Each has every verdict with and without a text, and with and without comments on code."""
    people, ids = cycle(["ines", "otto", "mira", "gwen", "ines"]), count(1)
    for number in (1, 2):
        pull = Backup(REPO, number, "Trim the wick", next(people), f"2024-0{number}-01", "Soot")
        ways = product(("approved", "changes_requested", "dismissed", "commented"), ("", "Some words"), (0, 2))
        for day, (state, text, on_code) in enumerate(ways, 2):
            if state == "commented" and not (text or on_code):
                continue
            when, user, review = f"2024-0{number}-{day:02}", next(people), next(ids)
            for _ in range(on_code):
                pull.on_code(when, user, next(ids), ("a.py", HUNK, "Why?"), pull_request_review_id=review)
            pull.review(when, user, state, text, review)
        links = " ".join(event["html_url"] for event in pull.events)
        yield pull.comment(f"2024-0{number}-20", "otto", f"See GH-1 and {links}", next(ids))


@pytest.mark.sqlite_is_enough
def test_a_backups_pages_and_feeds_have_each_thing_of_the_input_once(db, client, settings, monkeypatch):
    settings.ARCHIVE_SEARCHES_PER_MINUTE = 0
    monkeypatch.setattr(thread_pages, "MOST_ON_ONE_PAGE", 20)
    monkeypatch.setattr(thread_pages, "PAGE_SIZE", 7)
    pulls, crawl = list(reviewed_in_every_way()), Crawl(client)
    load(*(piece for pull in pulls for piece in found_in(pull.file())))
    assert check_links(crawl) > 20

    done = Counter()
    for pull in pulls:
        said = [one for one in (*pull.events, *pull.review_comments) if one["body"] or one["state"] != "commented"]
        done[pull.author, "opened"] += 1
        done.update(
            (one["user"]["login"], "comments" if "#issuecomment" in one["html_url"] else "reviews") for one in said
        )
        address = f"/{REPO}/pull/{pull.number}"
        assert len(crawl.page(f"{address}/feed.rss").select("a")) == 1 + len(said)
        anchors = {urldefrag(one["html_url"]).fragment for one in (*pull.events, *pull.review_comments)}
        for page in (crawl.page(address), crawl.page(f"{address}?page=3")):
            assert Counter(tag["id"] for tag in page.select("[id]") if tag["id"] in anchors) == Counter(anchors)
    for (login, only), expected in done.items():
        assert crawl.rows_behind(f"/users/{login}?only={only}") == expected
        assert len(crawl.page(f"/users/{login}/feed.atom?only={only}").select("a")) == expected
    assert sum(crawl.rows_behind(f"/{REPO}/activity/2024-0{month}") for month in (1, 2)) == done.total()
