"""Reads a Whoosh segment's columns and postings, a whole term at a time."""

import struct
from array import array
from collections.abc import Iterator, Sequence, Set
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

from search.documents import COLUMNS
from search.tree import TEXT_FIELDS, Field

# The entry's columns, then the length of each text field.
_WIDTH = len(COLUMNS) + len(TEXT_FIELDS)
ROW = struct.Struct(f"={_WIDTH}q")


class Postings(NamedTuple):
    """The documents that have a token, deleted ones included, and how often each has it."""

    numbers: Sequence[int] = ()
    counts: Sequence[int] = ()
    # Its positions in all of them, one document after another, as the bytes of an array.
    packed: bytes = b""

    def positions(self, wanted: Set[int]) -> dict[int, Sequence[int]]:
        positions = array("I", self.packed)
        spans = zip(self.numbers, self.counts, accumulate(self.counts), strict=True)
        return {number: positions[end - count : end] for number, count, end in spans if number in wanted}


class Segment:
    """Only its deletions ever change, so its columns are read once, when a search first needs them."""

    def __init__(self, reader: Any) -> None:
        self._reader = reader
        self.size: int = reader.doc_count_all()
        self.deleted: Set[int] = frozenset()

    @cached_property
    def columns(self) -> dict[str, Sequence[int]]:
        """The entry's columns by their names, and the length of each text by its field."""
        table = self._table()
        return {name: table[index::_WIDTH] for index, name in enumerate((*COLUMNS, *TEXT_FIELDS))}

    @cached_property
    def total_lengths(self) -> dict[Field, int]:
        return {field: sum(self.columns[field]) for field in TEXT_FIELDS}

    def numbers_of(self, keys: Set[int]) -> list[int]:
        """Keeps nothing, so that a writer's memory does not grow with the index."""
        own = self._table()[::_WIDTH]
        if keys.isdisjoint(own):
            return []
        return [number for number, key in enumerate(own) if key in keys and number not in self.deleted]

    def frequency(self, field: Field, token: str) -> int:
        return int(self._reader.doc_frequency(str(field), token.encode()))

    def tokens(self, field: Field, prefix: bytes = b"") -> Iterator[bytes]:
        if str(field) in self._reader.indexed_field_names():
            yield from self._reader.expand_prefix(str(field), prefix)

    def postings(self, field: Field, token: bytes) -> Postings:
        terms = self._reader._terms
        if (str(field), token) not in terms:
            return Postings()
        # `whoosh_writing` gives each term one block.
        block = terms.matcher(str(field), token, self._reader.schema[str(field)].format)
        block._read_data()
        gaps, counts, values = block._data
        # Whoosh stores equal counts once, and none if they are all 1.
        counts = counts if isinstance(counts, tuple) else (int(counts or 1),) * len(gaps)
        return Postings(list(accumulate(gaps)), counts, values[0] if values else b"")

    def _table(self) -> "array[int]":
        column = self._reader.column_reader("row", translate=False)
        return array("q", column._dbfile.get(column._basepos, self.size * ROW.size))
