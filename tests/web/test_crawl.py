"""Follows every link of the demo, as a reader who checks each number would."""

import re
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

import feedparser
import pytest
from bs4 import BeautifulSoup

from archive.demo import backup
from archive.demo.letters import GitBox, summary
from tests.helpers import REPO, load, text_of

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
        *tags,
        GitBox(REPO, 3, "Of no known day").tell(None, "gwen", "commented", "When was this?", 5),
    )
    return Crawl(client)


def test_every_link_and_anchor_leads_somewhere_and_every_count_is_its_lists(crawl):
    counted = 0
    for source, tag, target, anchor in crawl.links():
        page = crawl.page(target)
        assert not anchor or page.find(id=anchor), f"{source} links to {target}#{anchor}"
        assert not page or "1970" not in page.get_text(), target
        if (count := count_on(tag)) is not None:
            assert crawl.rows_behind(target) == count, f"{source} says {count} of {target}"
            counted += 1
    assert len(crawl.pages) > 200
    assert counted > 100
