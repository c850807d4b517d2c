import feedparser
import pytest

from archive.operations.rebuild import rebuild
from tests.helpers import DEV, JITTER, PULL, REPO, load

pytestmark = pytest.mark.django_db
FEED = f"/{REPO}/feed.rss"


def entries(client, address, **options):
    feed = feedparser.parse(client.get(address, **options).content)
    assert not feed.bozo
    return feed.entries


@pytest.mark.parametrize("dialect", ["rss", "atom"])
def test_every_kind_of_page_has_a_feed(demo, client, dialect):
    newest = {
        f"/{REPO}/feed.%s": "priya-n reviewed lantern#431",
        f"/{REPO}/feed.%s?only=pulls": "haruki-m opened lantern#431",
        f"/{REPO}/feed.%s?only=merges": "ines-ortega merged lantern#412",
        f"/{REPO}/feed.%s?only=commits": "Commit ",
        f"{JITTER}/feed.%s": "ines-ortega merged lantern#412",
        f"/{REPO}/history/tests/feed.%s": "Commit ",
        "/users/haruki-m/feed.%s": "haruki-m opened lantern#431",
        f"/lists/{DEV}/feed.%s": "[RESULT][VOTE]",
        "/search.%s?q=thundering": "ines-ortega commented on lantern#408",
    }
    for address, title in newest.items():
        found = entries(client, address % dialect)
        assert found[0].title.startswith(title)
        assert len({entry.id for entry in found}) == len(found)


def test_items_have_real_authors_and_bots_can_be_left_out(demo, client):
    assert {"priya-n", "lantern-ci[bot]"} <= {entry.author for entry in entries(client, FEED)}
    for address in (f"{FEED}?bots=hide", "/search.rss?q=jitter&bots=hide"):
        assert "lantern-ci[bot]" not in {entry.author for entry in entries(client, address)}


def test_old_mail_edits_and_rebuilds_are_not_news(client):
    load(
        PULL.tell("2024-01-02", "mira", "commented", "First", 5),
        PULL.tell("2024-01-03", "otto", "commented", "Second", 6),
    )
    before = [entry.id for entry in entries(client, FEED)]
    load(PULL.tell("2024-02-01", "mira", "edited", "Changed", 5), PULL.tell("2019-01-01", "ada", "opened"))
    rebuild()
    assert [entry.id for entry in entries(client, FEED)] == [*before, f"gitbox:{REPO}/7/opened"]


@pytest.mark.parametrize("dialect", ["rss", "atom"])
def test_colours_and_control_characters_leave_a_feed_well_formed(client, dialect):
    load(PULL.tell("2024-01-01", "mira", "commented", "\x1b[31mred\x1b[0m \0\x08\x0c\uffff &#27; ]]> <b>", 5))
    assert entries(client, f"/{REPO}/feed.{dialect}")[0].summary.startswith("<p>red ")


def test_a_very_long_text_is_cut(client):
    load(PULL.tell("2024-01-01", "mira", "commented", "word " * 9000, 5))
    summary = entries(client, FEED)[0].summary
    assert (summary.count("word"), "Read the whole text" in summary) == (2000, True)
    assert len(client.get(FEED).content) < 12_000


def test_links_are_absolute_and_right_behind_a_proxy(demo, client, settings):
    settings.ARCHIVE_BASE_URL = "https://archive.example.org"
    opening = entries(client, f"{JITTER}/feed.atom")[-1]
    assert opening.link.startswith(f"https://archive.example.org{JITTER}")
    assert f'href="https://archive.example.org/{REPO}/issues/408"' in opening.summary


@pytest.mark.parametrize("address", [FEED, "/search.atom?q=nothing+matches"])
def test_an_unchanged_feed_is_a_304(demo, client, address):
    assert client.get(address, headers={"If-None-Match": client.get(address)["ETag"]}).status_code == 304
