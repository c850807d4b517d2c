import pytest

from archive.demo import story
from tests.helpers import JITTER, REPO, command

pytestmark = pytest.mark.usefixtures("demo")


def test_a_thread_comes_with_its_timeline(client):
    thread = client.get(f"/api/repos/{REPO}/threads/412").json()
    assert (thread["state"], thread["url"]) == ("merged", f"http://testserver{JITTER}")
    assert [item["type"] for item in thread["timeline"]] == [
        "event",
        *["comment"] * 7,
        "mail",
        "event",
        "commit",
    ]


def test_a_commit_comes_with_its_diff(client):
    commit = client.get(f"/api/repos/{REPO}/commits/{story.MERGE[:8]}").json()
    assert (commit["threads"], commit["diff"][:10]) == ([408, 412], "diff --git")


@pytest.mark.parametrize(
    "address", ["repos?", f"repos/{REPO}/threads?kind=pull&", f"repos/{REPO}/commits?", "search?q=backoff&"]
)
def test_cursors_walk_the_whole_list(client, address):
    walked, cursor = [], ""
    while cursor is not None:
        reply = client.get(f"/api/{address}limit=1&cursor={cursor}").json()
        walked, cursor = walked + reply["results"], reply["next_cursor"]
    assert walked == client.get(f"/api/{address}limit=100").json()["results"]
    assert len(walked) > 1


@pytest.mark.parametrize(
    ("address", "status"),
    [
        ("nothing", 404),
        ("repos/a/b", 404),
        ("search", 400),
        ("search?q=is:x", 400),
        ("repos?limit=0", 400),
        (f"repos/{REPO}/commits?cursor=x", 400),
    ],
)
def test_errors_are_json(client, address, status):
    response = client.get(f"/api/{address}")
    assert (response.status_code, type(response.json()["detail"])) == (status, str)


def test_it_is_read_only_and_describes_itself(client):
    response = client.post("/api/repos")
    assert (response.status_code, list(response.json())) == (405, ["detail"])
    paths = client.get(client.get("/api/").json()["openapi"]).json()["paths"]
    assert "/api/search" in paths
    assert {(path, method) for path in paths for method in paths[path] if method != "get"} == {
        ("/api/search", "post"),
        ("/api/why/diff", "post"),
        ("/api/why", "post"),
    }


def test_the_terminal_gives_the_same_results():
    found = command("search", "--json", "thundering").json
    assert (found["total"], found["results"][0]["number"], found["results"][0]["sha"]) == (1, 408, None)
    assert found["results"][0]["hits"][0]["url"] == f"/{REPO}/issues/408#issuecomment-7001"
    assert command("search", "--json", "#412").json["results"][0]["url"] == JITTER
