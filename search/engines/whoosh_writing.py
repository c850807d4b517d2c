"""Writes a Whoosh segment from ready-made tokens, a term at a time.

Whoosh's own writer makes an object for each token, sorts all the postings and looks up a field
length for each. This one keeps an array for each term, and writes it as one block whose one value is
all the positions. It leans on the insides of Whoosh 2.7.4, the last release, so that version is pinned.
"""

import warnings
from array import array
from collections import Counter, defaultdict
from functools import partial
from typing import Any

from search.documents import COLUMNS, Entry
from search.engines.whoosh_reading import ROW, Segment
from search.tree import TEXT_FIELDS, Field

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # Its string escapes draw warnings from Python 3.12 on.
    from whoosh import columns, fields, formats, index, reading, writing
    from whoosh.codec import whoosh3  # noqa: F401 (Whoosh would load it later, with the warnings on.)
    from whoosh.filedb.filestore import FileStorage

FAULT = index.IndexError
_SMALL_BYTES = 1_000_000
_MOST_SMALL_SEGMENTS = 6


def create(path: str) -> None:
    schema = fields.Schema(
        row=fields.COLUMN(columns.FixedBytesColumn(ROW.size)),
        tags=fields.FieldType(formats.Existence(), analyzer=None),
        **{str(field): fields.FieldType(formats.Positions(), analyzer=None) for field in TEXT_FIELDS},
    )
    index.create_in(path, schema)


def open_index(path: str) -> Any:
    # Whoosh copies all of a mapped file into memory.
    return FileStorage(path, supports_mmap=False).open_index()


def open_segment(opened: Any, segment: Any) -> Segment:
    return Segment(reading.SegmentReader(opened.storage, opened.schema, segment))


class Writer(writing.SegmentWriter):  # type: ignore[misc]
    def __init__(self, path: str) -> None:
        super().__init__(open_index(path))
        # For each field and token: a document's number and a position in it, for each time that it occurs.
        self._inverted: dict[Field, dict[bytes, array[int]]] = {
            field: defaultdict(partial(array, "I")) for field in Field
        }
        self._tokens = 0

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
        self.add_document(row=ROW.pack(*entry[: len(COLUMNS)], *map(lengths.get, TEXT_FIELDS)))

    def finish(self) -> None:
        self.commit(mergetype=Writer._merge_small_segments)

    def add_postings_to_pool(self, reader: Any, startdoc: int, docmap: dict[int, int] | None) -> None:
        segment = Segment(reader)
        renumbered = docmap or {number: startdoc + number for number in range(segment.size)}
        for field, places in self._inverted.items():
            for token in list(segment.tokens(field)):
                postings = segment.postings(field, token)
                for number, positions in postings.positions(renumbered.keys()).items():
                    for position in positions or (0,):
                        places[token].extend((renumbered[number], position))

    def _flush_segment(self) -> None:
        self.perdocwriter.close()
        terms = self.fieldwriter
        for field in sorted(field for field, places in self._inverted.items() if places):
            terms.start_field(str(field), self.schema[str(field)])
            block, places = terms._postwriter, self._inverted.pop(field)
            for token in sorted(places):
                occurrences = places.pop(token)
                counts = Counter(occurrences[::2])
                terms.start_term(token)
                block._ids, block._weights = list(counts), list(counts.values())
                block._values = [occurrences[1::2].tobytes()]
                terms.finish_term()
            terms.finish_field()
        terms.close()

    def _merge_small_segments(self, segments: list[Any]) -> list[Any]:
        """A merge is done in memory, so only the crumbs that small imports leave are merged."""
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
