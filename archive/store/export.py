"""The archive as records, in an order that depends on nothing but the records."""

from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from archive.models import Comment, Commit, Event, Mail, Repository, Thread, Withheld
from archive.models.fields import Among
from archive.records import (
    Record,
    comment_record,
    commit_record,
    event_record,
    mail_record,
    push_record,
    thread_record,
)
from archive.sources import mbox
from archive.store import bulk, redaction
from archive.store.rebuild import source_batches
from archive.timeline import in_order

_BATCH = 200


def records() -> Iterator[Record]:
    # Text is sorted here, since the two databases collate it differently.
    for repository in sorted(Repository.objects.all(), key=lambda repository: repository.name):
        ids = repository.threads.order_by("number").values_list("id", flat=True)
        for batch in bulk.batched(list(ids), _BATCH):
            yield from _threads(batch)
        yield from map(commit_record, _in_time_order(repository.commits.select_related("repository")))
        yield from map(push_record, _in_time_order(repository.pushes.select_related("repository")))
    yield from map(commit_record, _in_time_order(Commit.objects.filter(repository=None)))
    yield from map(mail_record, _in_time_order(Mail.objects.select_related("thread")))


def mbox_entries() -> Iterator[bytes]:
    """The originals. One that holds a redacted item is reduced to the other items in it."""
    withheld = set(Withheld.objects.filter(redacted=True).values_list("source_id", flat=True))
    for batch in source_batches():
        for source in batch:
            original = redaction.publishable(source) if source.id in withheld else source.original()
            if original:
                yield mbox.entry(original)


def _threads(ids: list[int]) -> Iterator[Record]:
    items: dict[int, list[Comment | Event]] = {}
    own: list[Comment | Event] = [
        *Comment.objects.filter(Among("thread_id", ids)),
        *Event.objects.filter(Among("thread_id", ids)),
    ]
    for item in own:
        items.setdefault(item.thread_id, []).append(item)
    for thread in Thread.objects.filter(Among("id", ids)).select_related("repository").order_by("number"):
        yield thread_record(thread)
        for item in in_order(items.get(thread.id, [])):
            item.thread = thread
            yield comment_record(item) if isinstance(item, Comment) else event_record(item)


def _in_time_order(rows: QuerySet[Any]) -> Iterator[Any]:
    for batch in bulk.batched(list(rows.order_by("at", "id").values_list("id", flat=True)), _BATCH):
        yield from rows.filter(Among("id", batch)).order_by("at", "id")
