"""Whoosh, the default: pure Python, and comfortable with small archives.

Whoosh stores the terms, postings and columns. `whoosh_matching` combines the postings, because
Whoosh's own compound matchers give wrong answers.
"""

import pickle
import shutil
import struct
import threading
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from search.documents import Entry
from search.engines import whoosh_writing
from search.engines.base import Deadline, Matches, in_order, remove_other_builds
from search.engines.whoosh_matching import Matcher, Segment
from search.errors import UnavailableError
from search.tree import Field, Node, Order

# A segment is inverted in memory, so these bound what a write needs.
_ENTRIES_IN_A_SEGMENT = 10_000
_TOKENS_IN_A_SEGMENT = 2_000_000
_FAULTS = (
    whoosh_writing.FAULT,
    FileNotFoundError,
    EOFError,
    struct.error,
    zlib.error,
    pickle.UnpicklingError,
)


class WhooshEngine:
    window = 1_000_000

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._generation = -1
        self._segments: list[Segment] = []

    def create(self) -> None:
        self._path.mkdir(parents=True)
        whoosh_writing.create(str(self._path))

    def exists(self) -> bool:
        return any(self._path.glob("*.toc"))

    def publish(self) -> None:
        remove_other_builds(self._path)

    def destroy(self) -> None:
        self._generation, self._segments = -1, []
        shutil.rmtree(self._path, ignore_errors=True)

    def write(self, entries: Iterable[Entry], removed: Collection[int]) -> None:
        entries, keys = iter(entries), set(removed)
        with self._reading() as segments:
            doomed = [number for segment in segments for number in segment.numbers_of(keys)]
        while (first := next(entries, None)) or doomed:
            writer = whoosh_writing.Writer(str(self._path))
            try:
                while doomed:
                    writer.delete_document(doomed.pop())
                for entry in chain([first], entries) if first else ():
                    writer.add_entry(entry)
                    if writer.docnum >= _ENTRIES_IN_A_SEGMENT or writer.tokens >= _TOKENS_IN_A_SEGMENT:
                        break
                writer.finish()
            except BaseException:
                if not writer.is_closed:
                    writer.writelock.release()  # The next commit clears the files away.
                raise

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
                opened = whoosh_writing.open_index(str(self._path))
                if (generation := opened.latest_generation()) != self._generation:
                    known = {segment.name: segment for segment in self._segments}
                    leaves = [(leaf, start) for leaf, start in opened.reader().leaf_readers() if leaf.doc_count_all()]
                    self._segments = [Segment(leaf, start, known) for leaf, start in leaves]
                    self._generation = generation
                yield self._segments
            except _FAULTS as error:
                raise UnavailableError(f"The search index cannot be used: {error}") from error
