"""The `Engine` protocol for Whoosh."""

import pickle
import shutil
import struct
import threading
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate, chain
from pathlib import Path

from search.documents import Entry
from search.engines.base import Deadline, Matches, remove_other_builds
from search.engines.whoosh import writing
from search.engines.whoosh.matching import PostingsMatcher
from search.engines.whoosh.reading import Segment
from search.errors import REINDEX_ADVICE, TimeLimitError, UnavailableError
from search.tree import Node, Order, Term

# A segment is inverted in memory, so this bounds what a write needs.
_SEGMENT_BYTES = 150_000_000
_FAULTS = (
    writing.FAULT,
    FileNotFoundError,
    EOFError,
    struct.error,
    zlib.error,
    pickle.UnpicklingError,
)


class WhooshEngine:
    window = 1000
    most_rows = 30_000

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._generation: dict[Path, int] | None = None
        self._segments: dict[str, Segment] = {}

    def create(self) -> None:
        self._path.mkdir(parents=True)
        writing.create(str(self._path))

    def exists(self) -> bool:
        return any(self._path.glob("*.toc"))

    def publish(self) -> None:
        remove_other_builds(self._path)

    def destroy(self) -> None:
        self._generation, self._segments = None, {}
        shutil.rmtree(self._path, ignore_errors=True)

    def write(self, entries: Iterable[Entry], removed: Collection[int]) -> None:
        entries, keys = iter(entries), set(removed)
        with self._reading(Deadline.unlimited()) as segments:
            starts = accumulate((segment.size for segment in segments), initial=0)
            to_delete = [
                start + n for start, each in zip(starts, segments, strict=False) for n in each.numbers_of(keys)
            ]
        while (first := next(entries, None)) or to_delete:
            writer = writing.Writer(str(self._path))
            try:
                while to_delete:
                    writer.delete_document(to_delete.pop())
                if first:
                    for entry in chain([first], entries):
                        writer.add_entry(entry)
                        if writer.bytes_held >= _SEGMENT_BYTES:
                            break
                writer.finish()
            except BaseException:
                if not writer.is_closed:
                    writer.writelock.release()  # The next commit clears the files away.
                raise

    def search(self, queries: Sequence[Node], order: Order, limit: int, deadline: Deadline) -> list[Matches]:
        with self._reading(deadline) as segments:
            matcher = PostingsMatcher(segments, deadline)
            return [matcher.first(query, order, limit) for query in queries]

    def conversations(self, query: Node, limit: int, deadline: Deadline) -> set[int] | None:
        with self._reading(deadline) as segments:
            found = PostingsMatcher(segments, deadline).conversations(query)
        return found if len(found) <= limit else None

    def frequencies(self, terms: Sequence[Term], deadline: Deadline) -> list[int]:
        with self._reading(deadline) as segments:
            return [sum(segment.frequency(term.field, term.token) for segment in segments) for term in terms]

    def size(self, deadline: Deadline) -> int:
        with self._reading(deadline) as segments:
            return sum(segment.size - len(segment.deleted) for segment in segments)

    @contextmanager
    def _reading(self, deadline: Deadline) -> Iterator[list[Segment]]:
        """The current segments. Their readers share file positions, so threads take turns."""
        if not self._lock.acquire(timeout=deadline.remaining()):
            raise TimeLimitError
        try:
            try:
                self._catch_up()
            except FileNotFoundError:  # A merge has just removed a segment.
                self._catch_up()
            yield list(self._segments.values())
        except _FAULTS as error:
            raise UnavailableError(f"The search index cannot be used: {error}. {REINDEX_ADVICE}") from error
        finally:
            self._lock.release()

    def _catch_up(self) -> None:
        # Each commit writes a table of contents under a new name. Only damage changes one that is there.
        generation = {file: file.stat().st_mtime_ns for file in self._path.iterdir() if file.suffix == ".toc"}
        if generation == self._generation:
            return
        opened, segments = writing.open_index(str(self._path)), {}
        for stored in writing.stored_segments(opened):
            name = stored.segment_id()
            segments[name] = self._segments.get(name) or writing.open_segment(opened, stored)
            segments[name].deleted = frozenset(stored.deleted_docs())
        self._segments, self._generation = segments, generation
