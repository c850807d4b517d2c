"""A rebuild works in place and in batches, and still gives just what a fresh import would."""

from dataclasses import replace

import pytest
from django.db.models import F

from archive.models import (
    Comment,
    Event,
    ItemSource,
    Link,
    Mail,
    MailThread,
    Outbox,
    RebuildProgress,
    Repository,
    StoredCount,
    StoredOriginal,
    Thread,
)
from archive.operations import rebuild as rebuilding
from archive.operations.rebuild import rebuild
from archive.parsers import dispatch
from archive.parsers.observations import CommentSeen, MailSeen, ThreadSeen
from tests.commands.test_processes import many
from tests.helpers import PULL, REPO, command, hits, load, mbox_of, records
from tests.operations.test_importing import EVERYTHING
from tests.support import emptied, stored_counts

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(rebuilding, "BATCH_SIZE", 9)
    monkeypatch.setattr("archive.workers.parsers", lambda: 0)  # A helper process would not see what a test patches.


def state():
    return records(), stored_counts(), sorted(Link.objects.values_list("item", "target", "relation"))


class KilledError(Exception):
    pass


def stop_after(batches):
    left = iter(range(batches - 1))

    def after_batch():
        if next(left, None) is None:
            raise KilledError

    return after_batch


def test_readers_see_the_whole_archive_after_every_batch_and_nothing_is_indexed_again():
    load(*EVERYTHING)
    before, seen = state(), []
    rebuild(after_batch=lambda: seen.append(state() == before))
    assert seen == [True] * -(-StoredOriginal.objects.count() // 9)
    assert (state(), Outbox.objects.count()) == (before, 0)


def test_a_stopped_rebuild_goes_on_where_it_was():
    load(*EVERYTHING, index=False)
    before, done = state(), []
    with pytest.raises(KilledError):
        rebuild(after_batch=stop_after(3))
    assert "rebuild is unfinished" in command("status").out
    rebuild(done.append)
    assert (done[0], sum(done)) == (27, StoredOriginal.objects.count())
    assert (state(), RebuildProgress.objects.count()) == (before, 0)


def test_a_rebuild_that_another_version_began_starts_again():
    load(*EVERYTHING, index=False)
    RebuildProgress.objects.create(parser_version=1, done=20, last=30)
    rebuild((done := []).append)
    assert (done[0], sum(done)) == (0, StoredOriginal.objects.count())


def wrong_titles(seen):
    return [
        replace(seen, title=f"zz {seen.title}", kind=type(seen.kind).PULL) if isinstance(seen, ThreadSeen) else seen
    ]


def wrong_numbers(seen):
    return [replace(seen, number=seen.number + 1) if getattr(seen, "number", None) else seen]


def wrong_repository(seen):
    return [replace(seen, repo=seen.repo.upper() if len(seen.lists) % 2 else "apache/wrong") if seen.repo else seen]


def no_anchors(seen):
    return [replace(seen, anchor=None, follows=None) if isinstance(seen, CommentSeen) else seen]


def no_references(seen):
    return [replace(seen, references=(), message_id=None) if isinstance(seen, MailSeen) else seen]


def invented_comments(seen):
    return [seen, *([replace(seen, anchor="issuecomment-1", body="zz")] if isinstance(seen, CommentSeen) else [])]


def only_titles(seen):
    return [seen] if isinstance(seen, ThreadSeen) else []


@pytest.mark.parametrize(
    "fault",
    [
        wrong_repository,
        only_titles,
        *(
            pytest.param(fault, marks=pytest.mark.sqlite_is_enough)
            for fault in (wrong_titles, wrong_numbers, no_anchors, no_references, invented_comments)
        ),
    ],
)
def test_it_mends_whatever_a_faulty_parser_made(monkeypatch, fault):
    load(*EVERYTHING)
    expected, found = state(), hits("sort:oldest", limit=100)
    emptied()
    with monkeypatch.context() as patch:
        observe = dispatch.observe
        patch.setattr(dispatch, "observe", lambda mail: [bad for seen in observe(mail) for bad in fault(seen)])
        load(*EVERYTHING)
    assert state() != expected
    command("rebuild")
    assert (state(), hits("sort:oldest", limit=100), hits("zz")) == (expected, found, [])


DAMAGE = {
    "comments lost": lambda: Comment.objects.all().delete(),
    "threads lost": lambda: (Thread.objects.all().delete(), MailThread.objects.all().delete()),
    "item sources lost": lambda: ItemSource.objects.all().delete(),
    "counts lost": lambda: StoredCount.objects.all().delete(),
    "counts wrong": lambda: (StoredCount.objects.update(count=F("count") + 3), Thread.objects.update(comment_count=99)),
    "texts changed": lambda: (Mail.objects.update(body="x"), Thread.objects.update(title="z", title_rank="9")),
    "rows added": lambda: (
        Repository.objects.create(id=1, name="apache/ghost"),
        Thread.objects.create(id=2, repository_id=1, number=1, kind="pull"),
        Event.objects.create(id=3, item=3, key="opened", source_id=1, repository_id=1, thread_id=2, kind="opened"),
        MailThread.objects.create(id=4, key="x", mail_count=1),
    ),
    "an original deleted": lambda: (
        load(replace(PULL, repo="apache/ghost").tell("2024-01-01", "mira", "opened", "Boo"), index=False),
        StoredOriginal.objects.latest("id").delete(),
    ),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.sqlite_is_enough
def test_it_mends_tables_that_were_changed_by_hand(damage):
    load(*EVERYTHING, index=False)
    expected = state(), MailThread.objects.count()
    DAMAGE[damage]()
    rebuild()
    assert (state(), MailThread.objects.count()) == expected


def test_an_import_an_alias_and_a_purge_between_its_batches_all_hold():
    late = replace(PULL, title="A later title").tell("2025-01-01", "otto", "commented", "Late", 77)
    steps = [
        lambda: load(late, index=False),
        lambda: command("redact", f"/{REPO}/issues/408#issuecomment-7001", "--purge", "--no-input"),
        lambda: command("alias", REPO, "apache/lamp"),
    ]
    load(*EVERYTHING)
    for step in steps:
        step()
    expected = state()
    emptied()
    load(*EVERYTHING)
    rebuild(after_batch=lambda: steps and steps.pop(0)())
    assert (steps, state()) == ([], expected)


def test_a_removal_gets_its_turn_while_a_rebuild_runs_and_a_kill_loses_one_batch_at_most(install):
    archive = install(ARCHIVE_SEARCH="tantivy")
    archive.run("import_mail", "-", input=mbox_of(*many(1500)))
    # This rebuild is slow, and takes the lock again the moment that it lets go of it.
    program = """
import time
from archive.operations import rebuild
rebuild.BATCH_SIZE, rederive = 2, rebuild.rederive
rebuild.rederive = lambda *arguments, **named: time.sleep(0.1) or rederive(*arguments, **named)
rebuild.rebuild(after_batch=lambda: print("batch", flush=True))
"""
    with archive.start("shell", "--no-imports", "--command", program) as process:
        assert process.stdout.readline() == b"batch\n"
        archive.run("redact", f"/{REPO}/pull/150")
        assert process.poll() is None
        process.kill()
        batches = 1 + process.stdout.read().count(b"batch")
    expected = archive.run("export").out
    ask = "from archive.models import RebuildProgress; print(RebuildProgress.objects.get().done)"
    assert int(archive.run("shell", "--no-imports", "--command", ask).out) >= 2 * batches
    archive.run("rebuild")
    assert archive.run("export").out == expected
    assert '"number": 150,' not in expected
