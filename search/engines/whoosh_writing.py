"""Writes a Whoosh segment from ready-made tokens, a term at a time.

Whoosh's own writer makes an object for each token, sorts all the postings and looks up a field
length for each. This one writes the same files several times as fast. It leans on the insides of
Whoosh 2.7.4, the last release, which is why that version is pinned.
"""

import warnings
from array import array
from collections import defaultdict
from typing import Any

from search.documents import COLUMNS, Entry
from search.engines.whoosh_matching import ROW
from search.tree import TEXT_FIELDS, Field

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # Its string escapes draw warnings from Python 3.12 on.
    from whoosh import columns, fields, formats, index, reading, writing
    from whoosh.codec import whoosh3  # noqa: F401 (Whoosh would load it later, with the warnings on.)

FAULT = index.IndexError
_SMALL_SEGMENT = 1000
_MOST_SMALL_SEGMENTS = 6


def create(path: str) -> None:
    schema = fields.Schema(
        row=fields.COLUMN(columns.FixedBytesColumn(ROW.size)),
        tags=fields.FieldType(formats.Existence(), analyzer=None),
        **{str(field): fields.FieldType(formats.Positions(), analyzer=None) for field in TEXT_FIELDS},
    )
    index.create_in(path, schema)


def open_index(path: str) -> Any:
    return index.open_dir(path)


class Writer(writing.SegmentWriter):  # type: ignore[misc]
    def __init__(self, path: str) -> None:
        super().__init__(open_index(path))
        # For each field and token: the documents that have it, and its positions in each.
        self._inverted: dict[str, dict[bytes, list[tuple[int, Any]]]] = defaultdict(lambda: defaultdict(list))
        self.tokens = 0

    def add_entry(self, entry: Entry) -> None:
        number, lengths = self.docnum, []
        for field in TEXT_FIELDS:
            tokens = getattr(entry, field).encode().split()
            lengths.append(len(tokens))
            places: dict[bytes, list[int]] = defaultdict(list)
            for position, token in enumerate(tokens):
                places[token].append(position)
            postings = self._inverted[field.value]
            for token, positions in places.items():
                postings[token].append((number, tuple(positions)))
        tags, present = self._inverted[Field.TAGS.value], (number, (0,))
        for token in set(entry.tags.encode().split()):
            tags[token].append(present)
        self.tokens += sum(lengths)
        self.add_document(row=ROW.pack(*entry[: len(COLUMNS)], *lengths))

    def finish(self) -> None:
        self.commit(mergetype=Writer._merge_small_segments)

    def add_postings_to_pool(self, reader: Any, startdoc: int, docmap: dict[int, int] | None) -> None:
        for field, token, number, _, positions in self._process_posts(reader.iter_postings(), startdoc, docmap):
            self._inverted[field][token].append((number, positions or (0,)))

    def _flush_segment(self) -> None:
        self.perdocwriter.close()
        terms = self.fieldwriter
        for field in sorted(field for field, postings in self._inverted.items() if postings):
            terms.start_field(field, self.schema[field])
            block = terms._postwriter
            for token in sorted(postings := self._inverted[field]):
                numbers, positions = zip(*postings.pop(token), strict=True)
                terms.start_term(token)
                block._ids, block._weights, block._values = (
                    numbers,
                    array("f", map(len, positions)),
                    positions,
                )
                terms.finish_term()
            terms.finish_field()
        terms.close()

    def _merge_small_segments(self, segments: list[Any]) -> list[Any]:
        """Merging costs more than indexing did, so only the crumbs left by small imports are merged."""
        segments = [segment for segment in segments if segment.doc_count()]
        small = [segment for segment in segments if segment.doc_count() < _SMALL_SEGMENT]
        if len(small) <= _MOST_SMALL_SEGMENTS:
            return segments
        # The largest is left alone, or it would be rewritten for every few mails that arrive.
        small.sort(key=lambda segment: segment.doc_count())
        if small[-1].doc_count() > 2 * sum(segment.doc_count() for segment in small[:-1]):
            small.pop()
        for segment in small:
            with reading.SegmentReader(self.storage, self.schema, segment) as reader:
                self.add_reader(reader)
        return [segment for segment in segments if segment not in small]
