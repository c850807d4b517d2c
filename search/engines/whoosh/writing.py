"""Writes a Whoosh segment from ready-made tokens, a term at a time.

Whoosh's own writer makes an object for each token, sorts all the postings and looks up a field
length for each. This one keeps an array for each term. The schema names only Whoosh's own classes,
because it is pickled into the index, which must open where this package is not installed.
"""

import warnings
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cache, partial
from itertools import accumulate
from typing import Any

from search.documents import COLUMNS, Entry
from search.engines.whoosh.internals import write_term
from search.engines.whoosh.reading import ROW, Segment
from search.tokens import DERIVED, EXACT, WORD
from search.tree import TEXT_FIELDS, Field

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # Its string escapes draw warnings from Python 3.12 on.
    from whoosh import analysis, columns, fields, index, reading, writing
    from whoosh.filedb.filestore import FileStorage

FAULT = index.IndexError
_SMALL_BYTES = 1_000_000
_MOST_SMALL_SEGMENTS = 6


def create(path: str) -> None:
    # Entries arrive as tokens, so the analyzers serve only those who query with Whoosh's own parser.
    words = analysis.RegexTokenizer(rf"[{DERIVED}{EXACT}]\S+|{WORD.pattern}") | analysis.LowercaseFilter()
    schema = fields.Schema(
        # Whoosh leaves out a value that equals the default, so this is one that no row can have.
        row=fields.COLUMN(columns.FixedBytesColumn(ROW.size, default=b"\xff" * ROW.size)),
        # These are in `row` too, but here a hit of Whoosh's own searcher can tell them.
        key=fields.COLUMN(columns.NumericColumn("q")),
        conversation=fields.COLUMN(columns.NumericColumn("q")),
        tags=fields.ID(analyzer=analysis.SpaceSeparatedTokenizer()),
        **{str(field): fields.TEXT(analyzer=words, multitoken_query="phrase") for field in TEXT_FIELDS},
    )
    index.create_in(path, schema)


def open_index(path: str) -> Any:
    try:
        # Whoosh copies all of a mapped file into memory.
        return FileStorage(path, supports_mmap=False).open_index()
    except TypeError as error:
        raise FAULT("its table of contents is cut short") from error


def stored_segments(opened: Any) -> list[Any]:
    return list(index.TOC.read(opened.storage, opened.indexname).segments)


def open_segment(opened: Any, segment: Any) -> Segment:
    return Segment(reading.SegmentReader(opened.storage, opened.schema, segment))


class Writer(writing.SegmentWriter):  # type: ignore[misc]
    """Text is indexed by `add_entry`; the postings that `add_document` would make are not written."""

    fieldwriter: Any

    def __init__(self, path: str) -> None:
        super().__init__(open_index(path))
        # For each field and token: a document's number and a position in it, for each time that it occurs.
        self._inverted: dict[Field, dict[bytes, array[int]]] = {
            field: defaultdict(partial(array, "I")) for field in Field
        }
        self._tokens = 0
        self.fieldwriter = _FieldWriter(self.fieldwriter, self._inverted)

    @property
    def bytes_held(self) -> int:
        """Roughly: a term costs its text, an array and their places in a dictionary."""
        return 9 * self._tokens + 250 * sum(map(len, self._inverted.values()))

    def add_entry(self, entry: Entry) -> None:
        number, lengths = self.docnum, {}
        for field, places in self._inverted.items():
            tokens = getattr(entry, field).encode().split()
            lengths[field] = len(tokens)
            for position, token in enumerate(tokens):
                occurrences = places[token]
                occurrences.append(number)
                occurrences.append(position)
        self._tokens += sum(lengths.values())
        row = ROW.pack(*entry[: len(COLUMNS)], *map(lengths.get, TEXT_FIELDS))
        self.add_document(row=row, key=entry.key, conversation=entry.conversation)
        # Whoosh's own scoring needs the lengths. They go to the document that was added last.
        for field in TEXT_FIELDS:
            self.perdocwriter.add_field(str(field), self.schema[str(field)], None, lengths[field])

    def finish(self) -> None:
        self.commit(mergetype=Writer._merge_small_segments)

    def add_postings_to_pool(self, reader: Any, startdoc: int, docmap: dict[int, int] | None) -> None:
        segment = Segment(reader)
        renumbered = docmap or {number: startdoc + number for number in range(segment.size)}
        for field, places in self._inverted.items():
            for token in list(segment.tokens(field)):
                postings = segment.occurrences(field, token)
                for number, positions in postings.positions(renumbered.keys()).items():
                    for position in positions or (0,):
                        places[token].extend((renumbered[number], position))

    def _merge_small_segments(self, segments: list[Any]) -> list[Any]:
        """A merge is done in memory, so only the small segments that small imports leave are merged."""
        segments = [segment for segment in segments if segment.doc_count()]
        small = sorted((segment for segment in segments if self._bytes_of(segment) < _SMALL_BYTES), key=self._bytes_of)
        if len(small) <= _MOST_SMALL_SEGMENTS:
            return segments
        # The largest is left alone, or it would be rewritten for every few mails that arrive.
        if self._bytes_of(small[-1]) > 2 * sum(map(self._bytes_of, small[:-1])):
            small.pop()
        for segment in small:
            with reading.SegmentReader(self.storage, self.schema, segment) as reader:
                self.add_reader(reader)
        return [segment for segment in segments if segment not in small]

    def _bytes_of(self, segment: Any) -> int:
        return int(self.storage.file_length(segment.make_filename(segment.COMPOUND_EXT)))


class _FieldWriter:
    """Stands in for Whoosh's field writer, so that a commit writes the terms that `Writer` has inverted."""

    def __init__(self, terms: Any, inverted: "dict[Field, dict[bytes, array[int]]]") -> None:
        self._terms, self._inverted = terms, inverted

    def __getattr__(self, name: str) -> Any:
        return getattr(self._terms, name)

    def add_postings(self, schema: Any, lengths: Any, items: Iterable[Any]) -> None:
        for field in sorted(field for field, places in self._inverted.items() if places):
            name = str(field)
            self._terms.start_field(name, schema[name])
            own = [lengths.doc_field_length(number, name) or 0 for number in range(lengths.doc_count_all())]
            self._write_field(self._inverted.pop(field), own, schema[name].format)
            self._terms.finish_field()

    def _write_field(self, places: "dict[bytes, array[int]]", lengths: list[int], form: Any) -> None:
        has_positions = form.supports("positions")
        # Most tokens occur once in a document, so the same few values are needed again and again.
        encode_one = cache(lambda position: form.encode([position]))
        for token in sorted(places):
            occurrences = places.pop(token)
            counted = Counter(occurrences[::2])
            numbers = list(counted)
            if has_positions:
                counts = list(counted.values())
                values = _encoded(occurrences[1::2], counts, encode_one, form.encode)
            else:
                counts, values = [1] * len(numbers), []
            write_term(self._terms, token, numbers, counts, values, list(map(lengths.__getitem__, numbers)))


def _encoded(
    positions: "array[int]",
    counts: list[int],
    encode_one: Callable[[int], bytes],
    encode: Callable[[Iterable[int]], bytes],
) -> list[bytes]:
    """A value for each document, from a term's positions in one document after another."""
    if len(positions) == len(counts):
        return list(map(encode_one, positions))
    return [
        encode_one(positions[end - 1]) if count == 1 else encode(positions[end - count : end])
        for count, end in zip(counts, accumulate(counts), strict=True)
    ]
