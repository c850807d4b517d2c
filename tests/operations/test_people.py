import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from archive.demo.github import Backup
from archive.models import Person
from archive.text.display import addresses_shown
from tests.helpers import PULL, REPO, command, found_in, hits, human, load

MAILMAP = "# Ours\r\nPriya Nair <priya@people.example> <1+priya-n@users.noreply.github.com>\r\n"


@pytest.fixture(autouse=True)
def senders(db):
    load(
        PULL.tell("2024-01-01", "priya-n", "opened", "Soot"),
        human("2024-01-02", "From home", "Text", sender="Priya Nair <priya@people.example>"),
        human("2024-01-03", "One", "Text", sender="admin@one.example"),
        human("2024-01-04", "Two", "Text", sender="admin@two.example"),
    )


def test_senders_are_told_apart_by_address():
    with addresses_shown():
        assert (hits("author:admin@one.example"), hits("author:Priya@People.example")) == (["One"], ["From home"])


def test_an_anonymous_reader_learns_no_more_of_an_address_than_its_mask(client):
    right, wrong = (
        client.get("/api/search", {"q": f"author:{name}@people.example"}).json() for name in ("priya", "prxyz")
    )
    assert right["total"] == wrong["total"] == 1
    assert "admin@one" not in client.get("/search?q=text").text


@pytest.mark.parametrize("way", ["by hand", "mailmap", "upload"])
def test_a_login_a_name_and_an_address_are_joined_and_can_be_parted(way, admin_client, tmp_path):
    assert hits("author:priya-n") == [7]
    if way == "by hand":
        command("people", "priya-n", "Priya Nair", "priya@people.example")
    elif way == "mailmap":
        (tmp_path / ".mailmap").write_text(MAILMAP, encoding="utf-16")
        command("people", "--mailmap", tmp_path / ".mailmap")
    else:
        admin_client.post(
            "/admin/import-mailmap/", {"file": SimpleUploadedFile(".mailmap", MAILMAP.encode("utf-8-sig"))}
        )
    assert hits("author:priya-n") == hits('author:"Priya Nair"') == ["From home", 7]
    assert hits('opener:"Priya Nair"') == [7]
    admin_client.post(f"/admin/archive/person/{Person.objects.get().id}/delete/", {"post": "yes"})
    assert hits("author:priya-n") == [7]


def test_a_wrong_line_of_a_mailmap_is_named_and_the_rest_is_joined(tmp_path):
    (path := tmp_path / ".mailmap").write_text(f"{MAILMAP}nonsense\n")
    outcome = command("people", "--mailmap", path)
    assert (outcome.code, "line 3" in outcome.err, Person.objects.count()) == (1, True, 1)


def test_a_name_with_an_accented_capital_is_joined():
    load(human("2024-01-05", "Accents", "Text", sender="Émile Roux <er@people.example>"))
    command("people", "emile", "Émile Roux")
    assert hits("author:emile") == ["Accents"]


@pytest.mark.parametrize(
    "address",
    ["/search.csv?q=two", "/api/items?q=two", "/api/search?q=two", "/search.atom?q=two", "/", "/search.html?q=two"],
)
def test_a_sender_with_no_name_is_not_named_by_what_the_mask_hides(client, address):
    load(human("2024-01-06", "Two again", "Two", sender="nameless@people.example"))
    reply = client.get(address)
    text = b"".join(reply.streaming_content) if reply.streaming else reply.content
    assert (b"nameless" in text, b"na...@people.example" in text) == (False, True)


def test_a_joined_person_has_one_name_in_a_report():
    thread = Backup(REPO, 8, "Soot", "priya-n", "2024-02-01").merge("2024-02-02", "otto", "ab" * 20)
    reviewed = Backup(REPO, 9, "Ash", "otto", "2024-02-03").review("2024-02-04", "old-priya", "APPROVED", "", 1)
    waiting = Backup(REPO, 10, "Oil", "old-priya", "2024-02-05")
    load(*(piece for one in (thread, reviewed, waiting) for piece in found_in(one.file())))
    load(human("2024-02-06", "[VOTE] Release 1.0", "Please vote. +1", sender="Priya Nair <priya@people.example>"))
    command("people", "priya-n", "old-priya", "priya@people.example")
    outcome = command("report", "lantern", "--since", "2024-02-01", "--until", "2024-02-28", "--json")
    report = outcome.json
    names = (report["reviewers"][0]["label"], report["votes"][0]["thread"]["author"], *report["new_contributors"])
    assert (names, "old-priya" in outcome.out) == (("priya-n",) * 3, False)
