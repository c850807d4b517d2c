import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from archive.demo import story
from archive.models import Issue, Outbox, PullRequest, StoredOriginal
from archive.operations.rebuild import rebuild
from archive.store import item_sources
from tests.helpers import PULL, ROOT, command, found_in, hits, load, mbox_of, records
from tests.support import emptied, stored_counts
from tests.test_corpus import HINTS, INPUTS

pytestmark = pytest.mark.django_db
# The corpus tells of one pull request in every format, so its copies overlap and disagree.
EVERYTHING = [original for path in INPUTS for original in found_in(path.read_bytes(), hints=HINTS)] + list(
    story.originals()
)[:22]


@pytest.mark.sqlite_is_enough
def test_any_order_duplicates_and_batches_give_the_same_archive():
    load(*EVERYTHING, index=False)
    expected = records(), stored_counts()

    @settings(max_examples=8)
    @given(st.randoms(use_true_random=True), st.integers(2, 30))
    def check(random, batch_size):
        emptied()
        originals = EVERYTHING + random.choices(EVERYTHING, k=20)
        random.shuffle(originals)
        load(*originals, batch_size=batch_size, index=False)
        assert (records(), stored_counts()) == expected

    check()
    rebuild()
    assert (records(), stored_counts()) == expected


def test_pull_requests_and_issues_are_models_of_their_own(demo):
    assert [issue.number for issue in Issue.objects.all()] == [408]
    assert PullRequest.objects.get(number=412).comments.count() == 7


def test_a_new_comment_rereads_none_of_its_thread(monkeypatch):
    load(*(PULL.tell("2024-01-01", "mira", "commented", "Same words", n) for n in range(1, 30)))
    monkeypatch.setattr(item_sources, "parse", pytest.fail)
    load(PULL.tell("2024-01-02", "mira", "commented", "Same words", 99), index=False)
    assert Outbox.objects.count() == 1
    assert PullRequest.objects.get().comment_count == 30


def test_the_summary_tells_new_from_duplicate_and_names_what_failed(tmp_path):
    mail = PULL.tell("2024-01-01", "mira", "commented", "Hello", 5)
    (tmp_path / "a.mbox").write_bytes(mbox_of(mail, mail, b"X-Other-Archive: 1\n" + mail))
    (tmp_path / "b.pdf").write_bytes(b"%PDF-1.4")
    outcome = command("import_mail", tmp_path / "b.pdf", tmp_path / "a.mbox")
    assert outcome.code == 1
    assert outcome.out == "Read 3 mails and pages: 1 new, 2 duplicate, 1 set aside.\nAdded 1 thread, 1 comment.\n"
    assert "b.pdf: a PDF" in outcome.err
    assert hits("hello") == [7]
    assert len(command("status", "--json").json["set_aside"]) == 1
    (tmp_path / "b.pdf").write_bytes(mail)
    assert command("import_mail", tmp_path / "b.pdf").code == 0
    assert command("status", "--json").json["set_aside"] == []


def test_a_dry_run_counts_and_keeps_nothing(tmp_path):
    (tmp_path / "a.mbox").write_bytes(mbox_of(*story.originals()))
    dry = command("import_mail", "--dry-run", "--json", tmp_path / "a.mbox").json
    assert not StoredOriginal.objects.exists()
    assert command("import_mail", "--json", tmp_path / "a.mbox").json == dry | {"dry_run": False}


def test_a_github_page_waits_for_its_repository():
    saved = ROOT / "tests/corpus/github-text.txt"
    for _ in range(2):
        assert "--repo OWNER/NAME" in command("import_mail", saved).err
    assert command("import_mail", "--repo", "apache/lantern", saved).code == 0
    assert command("status", "--json").json["set_aside"] == []
    assert records("thread")[0]["state"] == "merged"


def test_a_saved_github_page_is_stored_without_the_readers_secrets():
    command("import_mail", "--public", ROOT / "tests/corpus/github-html.html")
    assert b"secret" not in StoredOriginal.objects.get().original().data
    assert records("comment")


def test_a_list_can_be_given_for_mail_that_names_none(tmp_path):
    (tmp_path / "a.eml").write_bytes(b"From: a@b.example\nSubject: Hi\n\nText")
    command("import_mail", "--list", "Dev@ant.apache.org", tmp_path / "a.eml")
    assert records("mail")[0]["lists"] == ["dev@ant.apache.org"]
