import pytest
from django.core.cache import caches

from archive.demo.letters import GitBox
from tests.helpers import JITTER, PULL, REPO, command, load

pytestmark = pytest.mark.usefixtures("demo")

COMMENT = f"{JITTER}#issuecomment-7013"
SHOWING_IT = (JITTER, f"{JITTER}.md", f"/{REPO}/feed.rss", "/users/tomasz-w", "/projects/lantern/feed.atom")


def test_a_repeat_visit_and_a_304_cost_one_query(client, django_assert_num_queries):
    for address in SHOWING_IT:
        first = client.get(address)
        with django_assert_num_queries(4):
            assert client.get(address).content == first.content
            assert client.head(address)["ETag"] == first["ETag"]
            assert client.get(address, headers={"If-None-Match": first["ETag"]}).status_code == 304
            assert client.get(address, headers={"If-Modified-Since": first["Last-Modified"]}).status_code == 304


def test_a_change_shows_at_once_and_leaves_other_threads_cached(client, django_assert_num_queries):
    load(PULL.tell("2025-01-01", "gwen", "opened", "Soot"))
    showing = (f"/{REPO}/pull/7", f"/{REPO}/feed.rss", "/users/gwen")
    before = {address: client.get(address) for address in (JITTER, *showing)}
    load(PULL.tell("2025-01-02", "gwen", "commented", "And smoke", 1))
    for address in showing:
        assert "And smoke" in client.get(address, headers={"If-Modified-Since": before[address]["Last-Modified"]}).text
    with django_assert_num_queries(1):
        client.get(JITTER)


def test_a_mention_from_another_repository_shows_at_once(client):
    client.get(JITTER)
    load(GitBox("apache/beacon", 1, "Copy the jitter").tell("2025-01-01", "gwen", "opened", f"As in {REPO}#412"))
    assert "Copy the jitter" in client.get(JITTER).text


def test_a_mention_under_an_old_name_shows_at_once(client):
    command("alias", "apache/incubator-lantern", REPO)
    client.get(JITTER)
    mention = "As in apache/incubator-lantern#412"
    load(GitBox("apache/beacon", 1, "Copy the jitter").tell("2025-01-01", "gwen", "opened", mention))
    assert "Copy the jitter" in client.get(JITTER).text


@pytest.mark.parametrize("options", [(), ("--purge", "--no-input")])
def test_a_removal_shows_at_once_and_empties_the_cache(client, options):
    assert all("on staging" in client.get(address).text for address in SHOWING_IT)
    command("redact", COMMENT, *options)
    client.get("/")
    assert len(caches["pages"]._cache) == 1
    assert not any("on staging" in client.get(address).text for address in SHOWING_IT)


def test_what_a_logged_in_reader_sees_reaches_nobody_else(client, admin_client):
    load(PULL.tell("2025-01-01", "gwen", "opened", "Ask someone@people.example"))
    seen = ["someone@" in reader.get(f"/{REPO}/pull/7").text for reader in (admin_client, client, admin_client, client)]
    assert seen == [True, False, True, False]


@pytest.mark.parametrize("reason", ["setting", "private origin"])
def test_a_site_that_needs_a_login_gives_an_anonymous_reader_no_cached_page_and_no_304(client, settings, reason):
    before = {url: client.get(url) for url in SHOWING_IT}
    if reason == "setting":
        settings.ARCHIVE_REQUIRE_LOGIN = True
    else:
        command("publish", "--private", REPO)
    for url, seen in before.items():
        conditions = [
            {"If-None-Match": seen["ETag"]},
            {"If-None-Match": "*"},
            {"If-Modified-Since": seen["Last-Modified"]},
        ]
        assert {client.get(url, headers=headers).status_code for headers in ({}, *conditions)} <= {302, 401}, url
