"""The archive as records, in an order that depends on nothing but the records."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from django.db.models import QuerySet

from archive.db import bulk
from archive.db.locks import snapshot
from archive.fold.copies import copy_of
from archive.fold.keys import hash_in
from archive.models import (
    Comment,
    Commit,
    DisownedMail,
    Event,
    Mail,
    Repository,
    SetAsideInput,
    StoredOriginal,
    Thread,
    Withheld,
)
from archive.originals import Form, Original
from archive.parsers.parse import parse
from archive.queries.records import (
    Record,
    comment_record,
    commit_record,
    event_record,
    mail_record,
    push_record,
    thread_record,
)
from archive.queries.timeline import in_order
from archive.rendering.originals import without_encoded_tokens
from archive.sources import mbox
from archive.store import item_sources
from archive.store.rules import Rules
from archive.text.display import addresses_shown

_BATCH = 200
# JSON allows these bare, but some readers end a line at them and terminals obey them.
_UNSAFE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def write(output: Callable[[bytes], object], format: str = "jsonl") -> None:
    """The archive as it was at one moment: its records as JSON lines, or with "mbox" its originals."""
    with snapshot():
        for entry in mbox_entries() if format == "mbox" else map(as_line, records()):
            output(entry)


def records() -> Iterator[Record]:
    # Text is sorted here, since the two databases collate it differently.
    for repository in sorted(Repository.objects.all(), key=lambda repository: repository.name):
        threads = repository.threads.order_by("number").values_list("id", flat=True)
        for batch in bulk.batched(list(threads), _BATCH):
            yield from _threads(batch)
        yield from map(commit_record, _in_time_order(repository.commits.select_related("repository")))
        yield from map(push_record, _in_time_order(repository.pushes.select_related("repository")))
    yield from map(commit_record, _in_time_order(Commit.objects.filter(repository=None)))
    yield from map(mail_record, _in_time_order(Mail.objects.select_related("thread")))


def mbox_entries() -> Iterator[bytes]:
    """The originals that are shown. One that holds a redacted item is reduced to the other items in it."""
    rules = Rules.load()
    withheld = set(Withheld.objects.filter(redacted=True).values_list("source_id", flat=True))
    left_out = {
        *item_sources.sources_of_mails(DisownedMail.objects.values_list("message_id", flat=True)),
        *SetAsideInput.objects.values_list("source_id", flat=True),
    }
    for batch in item_sources.source_batches():
        for source in (one for one in batch if not one.held_by_id and one.id not in left_out):
            if original := _without_redacted(source, rules) if source.id in withheld else source.original():
                with addresses_shown():
                    entry = mbox.entry(without_encoded_tokens(original))
                yield entry


def _without_redacted(source: StoredOriginal, rules: Rules) -> Original | None:
    from archive.parsers import purged_originals  # Pydantic is slow to load.

    observations = rules.believed(source.id, parse(original := source.original())).observations
    kept = [seen for seen in observations if not rules.redactions.covering([copy_of(seen, source.id, rules.aliases)])]
    return replace(original, form=Form.PURGED, data=purged_originals.dump(kept)) if kept else None


def _threads(wanted: list[int]) -> Iterator[Record]:
    items: dict[int, list[Comment | Event]] = {}
    own: list[Comment | Event] = [
        *Comment.objects.filter(thread_id__any=wanted),
        *Event.objects.filter(thread_id__any=wanted),
    ]
    for item in own:
        items.setdefault(item.thread_id, []).append(item)
    for thread in Thread.objects.filter(id__any=wanted).select_related("repository").order_by("number"):
        yield thread_record(thread)
        for item in in_order(items.get(thread.id, [])):
            item.thread = thread
            yield comment_record(item) if isinstance(item, Comment) else event_record(item)


def _in_time_order(rows: QuerySet[Any]) -> Iterator[Any]:
    listed = sorted(rows.values_list("at", "id", "key"), key=lambda row: (row[0], hash_in(row[1]), row[2]))
    for batch in bulk.batched((row[1] for row in listed), _BATCH):
        found = {row.id: row for row in rows.filter(id__any=batch)}
        yield from (found[key] for key in batch if key in found)


def as_line(record: dict[str, Any]) -> bytes:
    text = _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(record, ensure_ascii=False))
    return f"{text}\n".encode()
