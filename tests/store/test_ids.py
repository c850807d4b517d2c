"""Items whose keys have the same hash are all kept, each under an id of its own."""

from dataclasses import replace

import pytest

from archive.demo.letters import push
from archive.fold import keys
from archive.models import Comment, Mail
from tests.helpers import HUNK, PULL, REPO, command, hits, human, load, page, records, text_of
from tests.support import emptied, stored_counts

pytestmark = pytest.mark.django_db
OTHER = replace(PULL, number=8, title="Polish the glass")
MAILS = [
    PULL.tell("2024-01-01", "mira", "opened", "Smoky"),
    OTHER.tell("2024-01-01", "otto", "opened", "Streaky"),
    PULL.tell("2024-01-02", "otto", "commented", "Aardvark", 5),
    PULL.tell("2024-01-02", "ada", "commented", "Bandicoot", 6),
    OTHER.tell("2024-01-03", "otto", "merged"),
    human("2024-01-04", "Oil", "Capybara", Message_ID="<a@x>"),
    human("2024-01-04", "Gas", "Dingo", Message_ID="<b@x>"),
    human("2024-01-05", "Re: Gas", "Echidna", Message_ID="<c@x>", References="<b@x>"),
    human("2024-01-06", "Re: Wax", "Ferret", Message_ID="<d@x>", References="<lost@x>"),
    push("2024-01-07", REPO, "a" * 40, "Mira Voss", "Gecko", {"a.c": HUNK}),
    push("2024-01-07", REPO, "b" * 40, "Mira Voss", "Heron", {"a.c": HUNK}),
]
FOUND = {"smoky": [7], "streaky": [8], "aardvark": [7], "bandicoot": [7], "capybara": ["Oil"], "echidna": ["Gas"]}
FOUND |= {"dingo": ["Gas"], "ferret": ["Re: Wax"], "gecko": ["Gecko"], "heron": ["Heron"]}
CLASHES = {
    "two comments": lambda parts: parts[-1] in ("issuecomment-5", "issuecomment-6"),
    "two descriptions": lambda parts: parts[-1] == "description",
    "two threads": lambda parts: parts[0] == "thread",
    "two histories": lambda parts: parts[0] == "events" or parts[-1] == "opened",
    "a thread and a comment": lambda parts: parts == ("thread", REPO, 7) or parts[-1] == "issuecomment-5",
    "two mails": lambda parts: parts[-1] in ("a@x", "b@x"),
    "a mail and a missing one": lambda parts: parts[-1] in ("a@x", "lost@x"),
    "two commits and a mail": lambda parts: parts[-1] in ("a" * 40, "b" * 40, "a@x"),
}


def unordered():
    return sorted(records(), key=lambda record: record["id"])


@pytest.fixture(params=CLASHES)
def expected(request, monkeypatch):
    """The records as they are with no clash. From here on, some keys share a hash."""
    load(*MAILS, index=False)
    clean = unordered()
    emptied()
    id_of, clashes = keys.id_of, CLASHES[request.param]
    monkeypatch.setattr(keys, "id_of", lambda *parts: 1 << 60 if clashes(parts) else id_of(*parts))
    keys.thread_id.cache_clear()
    yield clean
    keys.thread_id.cache_clear()


@pytest.mark.sqlite_is_enough
def test_both_are_kept_in_any_order_and_batch_size(expected):
    exports = set()
    for mails, batch_size in ((MAILS, 100), (MAILS, 1), (MAILS[::-1], 1)):
        emptied()
        load(*mails, batch_size=batch_size)
        assert unordered() == expected
        assert {word: hits(word) for word in FOUND} == FOUND
        exports.add(command("export").out)
    assert len(exports) == 1


@pytest.mark.sqlite_is_enough
def test_each_has_its_own_page_and_keeps_its_id_through_a_rebuild(expected, client):
    load(*MAILS, batch_size=1)
    before = (
        stored_counts(),
        set(Comment.objects.values_list("id", "body")),
        set(Mail.objects.values_list("id", "body")),
    )
    for item in (*Comment.objects.all(), *Mail.objects.all()):
        address, _, anchor = item.get_absolute_url().partition("#")
        assert item.body in text_of(page(client, address).find(id=anchor))
        assert item.body in text_of(page(client, f"/original/{item.id:016x}"))
    command("rebuild")
    after = stored_counts(), set(Comment.objects.values_list("id", "body")), set(Mail.objects.values_list("id", "body"))
    assert after == before


@pytest.mark.sqlite_is_enough
def test_redacting_one_leaves_the_other(expected):
    load(*MAILS)
    for target in (f"{PULL.url}#issuecomment-6", "<a@x>", f"/{REPO}/pull/8#description"):
        command("redact", target)
    assert {word: hits(word) for word in FOUND} == FOUND | {"bandicoot": [], "capybara": [], "streaky": []}
