"""Whoosh, the default: pure Python, and comfortable with small archives.

Whoosh stores the terms, postings and columns. `whoosh_matching` combines the postings, because
Whoosh's own compound matchers give wrong answers.
"""

import pickle
import shutil
import struct
import threading
import warnings
import zlib
from array import array
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from search.documents import COLUMNS, Entry
from search.engines.base import Deadline, Matches, in_order
from search.engines.whoosh_matching import ROW, Matcher, Segment
from search.errors import UnavailableError
from search.tree import TEXT_FIELDS, Field, Node, Order

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # Its string escapes draw warnings from Python 3.12 on.
    from whoosh import columns, fields, formats, index, reading

# A segment's postings are sorted in memory, so this bounds what a write needs.
_ENTRIES_IN_A_SEGMENT = 4000
_SMALL_SEGMENT = 1000
_MOST_SMALL_SEGMENTS = 6
_FAULTS = (index.IndexError, FileNotFoundError, EOFError, struct.error, zlib.error, pickle.UnpicklingError)


class Tokens(fields.FieldType):  # type: ignore[misc]
    """A field of ready-made tokens. Whoosh's analysers make an object for each, which is slow."""

    def __init__(self, positions: bool) -> None:
        super().__init__(format=formats.Positions() if positions else formats.Existence(), analyzer=None)
        self.positions = positions

    def index(self, value: str, **kwargs: Any) -> list[tuple[bytes, int, float, bytes]]:
        tokens = value.encode().split()
        if not self.positions:
            return [(token, 1, 1.0, b"") for token in set(tokens)]
        counts = Counter(tokens)
        places = {token: array("I") for token in counts}
        for position, token in enumerate(tokens):
            if token[0] not in b"~=":  # Derived tokens are never part of a phrase.
                places[token].append(position)
        return [
            (token, counts[token], float(counts[token]), found.tobytes()) for token, found in places.items()
        ]


class WhooshEngine:
    window = 1_000_000

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._generation = -1
        self._segments: list[Segment] = []

    def create(self) -> None:
        self._path.mkdir(parents=True)
        schema = fields.Schema(
            row=fields.COLUMN(columns.FixedBytesColumn(ROW.size)),
            tags=Tokens(positions=False),
            **{str(field): Tokens(positions=True) for field in TEXT_FIELDS},
        )
        index.create_in(str(self._path), schema)

    def exists(self) -> bool:
        return any(self._path.glob("*.toc"))

    def destroy(self) -> None:
        self._generation, self._segments = -1, []
        shutil.rmtree(self._path, ignore_errors=True)

    def write(self, entries: Iterable[Entry], removed: Collection[int]) -> None:
        entries, removed = iter(entries), set(removed)
        while (batch := list(islice(entries, _ENTRIES_IN_A_SEGMENT))) or removed:
            with self._reading() as segments:
                doomed = [number for segment in segments for number in segment.numbers_of(removed)]
                writer = index.open_dir(str(self._path)).writer(limitmb=1024)
            try:
                for number in doomed:
                    writer.delete_document(number)
                for entry in batch:
                    _add(writer, entry)
            except BaseException:
                writer.cancel()
                raise
            writer.commit(mergetype=_merge_small_segments)
            removed = set()

    def search(self, query: Node, order: Order, limit: int, deadline: Deadline) -> Matches:
        with self._reading() as segments:
            found = Matcher(segments, deadline).rows(query)
        return Matches.of(in_order(found, order)[:limit], len(found))

    def frequencies(self, field: Field, tokens: Sequence[str]) -> list[int]:
        with self._reading() as segments:
            return [sum(segment.frequency(field, token) for segment in segments) for token in tokens]

    def size(self) -> int:
        with self._reading() as segments:
            return sum(segment.reader.doc_count() for segment in segments)

    @contextmanager
    def _reading(self) -> Iterator[list[Segment]]:
        """The current segments. Their readers share file positions, so threads take turns."""
        with self._lock:
            try:
                opened = index.open_dir(str(self._path))
                if (generation := opened.latest_generation()) != self._generation:
                    known = {segment.name: segment for segment in self._segments}
                    leaves = [
                        (leaf, start)
                        for leaf, start in opened.reader().leaf_readers()
                        if leaf.doc_count_all()
                    ]
                    self._segments = [Segment(leaf, start, known) for leaf, start in leaves]
                    self._generation = generation
                yield self._segments
            except _FAULTS as error:
                raise UnavailableError(f"The search index cannot be used: {error}") from error


def _add(writer: Any, entry: Entry) -> None:
    texts = {str(field): getattr(entry, field) for field in TEXT_FIELDS}
    lengths = (text.count(" ") + 1 if text else 0 for text in texts.values())
    row = ROW.pack(*entry[: len(COLUMNS)], *lengths)
    writer.add_document(row=row, tags=entry.tags, **{name: text for name, text in texts.items() if text})


def _merge_small_segments(writer: Any, segments: list[Any]) -> list[Any]:
    """Merging costs as much as indexing did, so only the crumbs left by small imports are merged."""
    segments = [segment for segment in segments if segment.doc_count()]
    small = [segment for segment in segments if segment.doc_count() < _SMALL_SEGMENT]
    if len(small) <= _MOST_SMALL_SEGMENTS:
        return segments
    for segment in small:
        with reading.SegmentReader(writer.storage, writer.schema, segment) as reader:
            writer.add_reader(reader)
    return [segment for segment in segments if segment not in small]
