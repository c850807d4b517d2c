"""The whole product on real mail, where a folder of it is at hand."""

from urllib.parse import urldefrag, urljoin, urlsplit

import feedparser
import lxml.html
import pytest

from archive.indexing import updating
from archive.originals import Hints, Original
from archive.sources import inputs
from tests.helpers import command, hits, load, page, text_of


def crawl(client, skip=lambda address: False):
    """Follows every internal link, and returns how many pages there were."""
    queue, seen = [("/", "")], {"/"}
    while queue:
        address, referrer = queue.pop()
        response = client.get(address, follow=True)
        assert response.status_code == 200, f"{address}, linked from {referrer}"
        if response["Content-Type"].startswith("text/html"):
            for link in lxml.html.fromstring(response.content).xpath("//a/@href | //link[@rel='alternate']/@href"):
                target = urldefrag(urljoin(address, link)).url
                if not urlsplit(target).netloc and target not in seen and not skip(target):
                    seen.add(target)
                    queue.append((target, address))
    return len(seen)


@pytest.mark.sqlite_is_enough
def test_no_link_in_the_demo_is_broken(demo, client):
    assert crawl(client, skip=lambda address: address.count("%3A") > 1) > 150


def test_every_real_mail_is_accounted_for(db, samples):
    summary = command(
        "import_mail", "--json", "--dry-run", samples / "mime", samples / "messages", samples / "generated"
    ).json
    assert summary["read"] == summary["new"] + summary["duplicate"] + len(summary["set_aside"]) > 400
    assert all("not mail" in problem["reason"] for problem in summary["set_aside"])
    mails = inputs.read([str(samples / "mail/200306_httpcomponentsclient.mbox")], Hints(), lambda size: None)
    assert sum(isinstance(mail, Original) for mail in mails) == 561


@pytest.mark.sqlite_is_enough
def test_a_maintainer_finds_and_reads_real_threads(db, client, samples, settings):
    settings.ARCHIVE_SEARCH = "tantivy"
    names = [
        "mail/ant-dev-202103.mbox",
        "generated/push.mbox",
        "pages/ponymail-tvm-5736.txt",
        "pages/mail-archive-search-mxnet.txt",
    ]
    load(*inputs.read([str(samples / name) for name in names], Hints(), lambda size: None), index=False)
    updating.update()
    assert len(page(client, "/apache/ant/pull/145").select("article.post")) == 8
    tvm = text_of(page(client, "/apache/incubator-tvm/pull/5736").main)
    assert "merged" in tvm
    assert "592711e" in tvm
    assert hits("flaky adaptive")[0] == hits("adaptive_pool")[0] == 5736
    assert hits("KVStoreUpdater") == hits("kvstore updater")[:1] == [14337]
    feed = feedparser.parse(client.get("/apache/ant/feed.rss").content)
    assert not feed.bozo
    assert "bodewig" in {entry.author for entry in feed.entries}
    assert crawl(client, skip=lambda address: address.startswith(("/search", "/original")) or ".atom" in address) > 500
