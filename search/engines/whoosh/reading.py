"""Reads a Whoosh segment's columns and postings, a whole term at a time."""

import struct
import warnings
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from functools import cached_property, lru_cache, partial
from itertools import compress
from typing import Any, NamedTuple

from search.documents import COLUMNS
from search.engines.whoosh.internals import decode_positions, read_term
from search.tree import TEXT_FIELDS, Field

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # Its string escapes draw warnings from Python 3.12 on.
    from whoosh.columns import FixedBytesColumn
    from whoosh.reading import TermNotFound

# The entry's columns, then the length of each text field.
_WIDTH = len(COLUMNS) + len(TEXT_FIELDS)
_REMEMBERED_TOKENS = 400
ROW = struct.Struct(f"={_WIDTH}q")


class Occurrences(NamedTuple):
    """The documents that have a token, deleted ones included, and how often each has it."""

    numbers: Sequence[int] = ()
    counts: Sequence[int] = ()
    # Each document's positions stay as Whoosh encodes them until they are wanted.
    values: Sequence[bytes] = ()

    def positions(self, wanted: Set[int], offset: int = 0) -> dict[int, Sequence[int]]:
        """Less `offset`, which gives where a phrase starts if the token is that many words into it."""
        chosen = list(map(wanted.__contains__, self.numbers))
        numbers = compress(self.numbers, chosen)
        if not self.values:  # Tags have none.
            return dict.fromkeys(numbers, ())
        return dict(zip(numbers, decode_positions(list(compress(self.values, chosen)), offset), strict=True))


class Segment:
    """Only its deletions ever change, so its columns are read once, when a search first needs them."""

    def __init__(self, reader: Any) -> None:
        self._reader = reader
        self.size: int = reader.doc_count_all()
        self.deleted: Set[int] = frozenset()
        # One search asks for the same tokens several times.
        self.counts = lru_cache(maxsize=_REMEMBERED_TOKENS)(self._counts)
        self._info = lru_cache(maxsize=_REMEMBERED_TOKENS)(self._look_up)

    @cached_property
    def columns(self) -> dict[str, Sequence[int]]:
        """The entry's columns by their names, and the length of each text by its field."""
        table = self._table()
        return {name: table[index::_WIDTH] for index, name in enumerate((*COLUMNS, *TEXT_FIELDS))}

    @cached_property
    def total_lengths(self) -> dict[Field, int]:
        return {field: sum(self.columns[field]) for field in TEXT_FIELDS}

    @cached_property
    def by_conversation(self) -> dict[int, "array[int]"]:
        numbers: dict[int, array[int]] = defaultdict(partial(array, "I"))
        for number, conversation in enumerate(self.columns["conversation"]):
            numbers[conversation].append(number)
        return dict(numbers)

    def numbers_of(self, keys: Set[int]) -> list[int]:
        """Keeps nothing, so that a writer's memory does not grow with the index."""
        own = self._table()[::_WIDTH]
        if keys.isdisjoint(own):
            return []
        return [number for number, key in enumerate(own) if key in keys and number not in self.deleted]

    def frequency(self, field: Field, token: str) -> int:
        info = self._info(field, token.encode())
        return int(info.doc_frequency()) if info else 0

    def tokens(self, field: Field, prefix: bytes = b"") -> Iterator[bytes]:
        if str(field) in self._reader.indexed_field_names():
            yield from self._reader.expand_prefix(str(field), prefix)

    def occurrences(self, field: Field, token: bytes) -> Occurrences:
        info = self._info(field, token)
        return Occurrences(*read_term(self._postings_file, info)) if info else Occurrences()

    def _look_up(self, field: Field, token: bytes) -> Any:
        try:
            return self._reader.term_info(str(field), token)
        except TermNotFound:
            return None

    def _counts(self, field: Field, token: str) -> tuple[Sequence[int], Sequence[int]]:
        """The documents that have the token, and how often each has it."""
        numbers, counts, _ = self.occurrences(field, token.encode())
        return array("I", numbers), array("I", counts)

    @cached_property
    def _postings_file(self) -> Any:
        return self._reader.segment().open_file(self._reader.storage(), self._reader.codec().POSTS_EXT)

    def _table(self) -> "array[int]":
        # Asking for one value as wide as all the rows reads the column at once.
        whole = FixedBytesColumn(self.size * ROW.size)
        return array("q", self._reader.column_reader("row", whole, translate=False)[0] if self.size else b"")
