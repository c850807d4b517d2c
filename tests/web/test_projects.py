import feedparser
import pytest

from archive.demo.github import Backup
from archive.demo.letters import GitBox
from archive.queries import projects
from tests.helpers import DEV, REPO, found_in, hits, human, load, page, text_of


@pytest.fixture(autouse=True)
def others(demo):
    load(
        GitBox("apache/beacon", 1, "Flash", to="commits@beacon.apache.org").tell("2024-01-01", "gwen", "opened", "Go"),
        *found_in(Backup("acme/torch", 2, "Charge", "otto", "2024-01-01").file()),
    )


def members():
    return {name: [*map(str, one.repositories), *one.addresses] for name, one in projects.every_project().items()}


def test_a_project_is_its_lists_and_who_mails_to_them_or_the_owner_of_a_backup():
    found = members()
    assert {REPO, "apache/lantern-site", DEV, "commits@lantern.apache.org"} == set(found.pop("lantern"))
    assert found == {"acme": ["acme/torch"], "beacon": ["apache/beacon", "commits@beacon.apache.org"]}
    assert (hits("project:acme"), hits("project:Beacon"), hits("project:none")) == ([2], [1], [])
    assert set(hits("project:lantern", limit=100)) == set(hits("-repo:beacon -repo:torch", limit=100))


def test_the_admin_corrects_it(admin_client, client):
    assert "apache/beacon" not in text_of(page(client, "/projects/lantern"))
    admin_client.post("/admin/archive/projectmember/add/", {"member": "Apache/Beacon", "project": "lantern"})
    assert "apache/beacon" in text_of(page(client, "/projects/lantern"))
    assert (hits("flash project:lantern"), hits("flash project:beacon")) == ([1], [])


def test_its_page_and_feed_have_its_repositories_and_lists_together(client):
    load(human("2024-12-01", "Board report", "Due soon"))
    assert all(
        part in text_of(page(client, "/projects/lantern").main) for part in ("Board report", "lantern-site", DEV)
    )
    titles = " ".join(
        entry.title for entry in feedparser.parse(client.get("/projects/lantern/feed.atom").content).entries
    )
    assert ("Board report" in titles, "jitter" in titles, "Flash" in titles) == (True, True, False)
    page(client, "/projects/none", 404)


def test_the_home_page_costs_the_same_with_many_projects(client, django_assert_max_num_queries):
    load(
        *(
            GitBox(f"apache/p{n // 3}-{n}", 1, "One", to=f"dev@p{n // 3}.apache.org").tell("2024-01-01", "g", "opened")
            for n in range(150)
        )
    )
    with django_assert_max_num_queries(15):
        home = page(client, "/")
    assert len({link["href"] for link in home.select("a[href^='/projects/']")}) == 53


def test_a_digest_has_an_entry_a_day_with_each_conversation_once(client):
    load(
        *(
            GitBox(REPO, 900 + n % 2, f"Busy {n % 2}").tell(
                f"2024-12-02T{n // 60:02}:{n % 60:02}", "g", "commented", f"Text {n}", n + 1
            )
            for n in range(100)
        )
    )
    for address in (f"/{REPO}", "/projects/lantern", "/lists/commits@lantern.apache.org"):
        entry = feedparser.parse(client.get(f"{address}/feed.atom?digest=daily").content).entries[0]
        assert ("100" in entry.title, entry.summary.count("Busy 0"), entry.summary.count("Busy 1")) == (True, 1, 1)
    assert client.get(f"/{REPO}/feed.atom?digest=hourly").status_code == 400
