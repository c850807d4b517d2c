"""The items that match a query, as CSV, JSON lines or mbox. The command and the search page both write these."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from archive.db import bulk
from archive.models import Comment, Commit, Event, Item, Mail, Thread
from archive.operations.export import as_line
from archive.queries import activity, records, timeline, verdicts
from archive.queries.matches import Row
from archive.queries.originals import mail_behind
from archive.rendering import originals
from archive.sources import mbox
from archive.text.display import inert, masked

FORMATS = {"csv": "text/csv; charset=utf-8", "jsonl": "application/jsonl; charset=utf-8", "mbox": "application/mbox"}
COLUMNS = (
    "type",
    "kind",
    "url",
    "repo",
    "number",
    "title",
    "state",
    "author",
    "created",
    "path",
    "line",
    "review_thread",
    "body",
    "verdict",
    "milestone",
    "draft",
    "additions",
    "deletions",
    "changed_files",
)

NO_MAIL = "The archive has no mail to give for these items. They may have come from a backup or from saved pages."
_FORMULA = re.compile(r"[\t\r]|\s*[=+@\uff1d\uff0b\uff0d\uff20-]")
_AT_ONCE = 200


def written(rows: Iterable[Row], format: str, base_url: str) -> Iterator[bytes]:
    """As the current reader may have them."""
    if format == "mbox":
        return as_mbox(row for row in rows if isinstance(row, Comment | Commit | Mail))
    described = (_masked(one) for batch in bulk.batched(rows, _AT_ONCE) for one in _records(batch, base_url))
    if format == "jsonl":
        return map(as_line, described)
    lines = (_csv_line(record.get(column) for column in COLUMNS) for record in described)
    # Without the byte order mark, Excel reads UTF-8 as the system's own charset.
    return chain([codecs.BOM_UTF8 + _csv_line(COLUMNS)], lines)


def every_row() -> Iterator[Row]:
    """For a table of the whole archive."""
    yield from Thread.objects.select_related("repository").order_by("repository_id", "number").iterator(_AT_ONCE)
    comments = Comment.objects.order_by("thread_id", "at").iterator(_AT_ONCE)
    yield from (row for batch in bulk.batched(comments, _AT_ONCE) for row in activity.with_threads(batch))
    yield from verdicts.without_text()
    yield from Commit.objects.without_diffs().order_by("at", "id").iterator(_AT_ONCE)
    yield from Mail.objects.select_related("thread").order_by("at", "id").iterator(_AT_ONCE)


def _records(rows: Sequence[Row], base_url: str) -> list[records.Record]:
    """Mail does not tell what a review comment replies to, so that is worked out as for a page."""
    untold = [row.id for row in rows if isinstance(row, Comment) and row.path and not row.review_thread]
    firsts = {item.id: block.item.key for block in timeline.review_threads_around(untold) for item in block.items}
    given = verdicts.of_texts(row for row in rows if isinstance(row, Comment))
    return [_record(row, firsts.get(row.id), given.get(row.id), base_url) for row in rows]


def _record(row: Row, review_thread: str | None, verdict: str | None, base_url: str) -> records.Record:
    """The export's record, with what a row needs to stand by itself."""
    record = records.public_record(row, base_url)
    if isinstance(row, Comment | Event):
        record |= {"title": row.thread.title, "state": row.thread.state}
    if isinstance(row, Event):
        return record | {"verdict": row.kind}
    if isinstance(row, Comment):
        anchor = row.review_thread or review_thread
        first = anchor and f"{base_url}{row.thread.get_absolute_url()}#{anchor}"
        return record | {"review_thread": first, "verdict": verdict}
    if isinstance(row, Commit | Mail):
        return record | {"title": row.subject or None, "body": row.message if isinstance(row, Commit) else row.body}
    return record


def _masked(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: inner if key in ("url", "message_id", "lists") else _masked(inner) for key, inner in value.items()}
    return list(map(_masked, value)) if isinstance(value, list) else masked(value) if isinstance(value, str) else value


def _csv_line(values: Iterable[object]) -> bytes:
    """A spreadsheet would run a cell such as `=1+1`, and take `+1` for a number. An apostrophe keeps it text."""
    cells = ("" if value is None else inert(str(value)) for value in values)
    csv.writer(line := io.StringIO()).writerow(f"'{cell}" if _FORMULA.match(cell) else cell for cell in cells)
    return line.getvalue().encode()


def as_mbox(items: Iterable[Item]) -> Iterator[bytes]:
    written_before: set[object] = set()
    for batch in bulk.batched(items, _AT_ONCE):
        yield from (mbox.entry(originals.for_reader(one)) for one in mail_behind(batch, written_before))
