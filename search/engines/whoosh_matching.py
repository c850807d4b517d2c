"""Answers a query tree from Whoosh's postings, with sets and BM25.

Whoosh 2.7.4 miscounts `(a OR b) AND range`, returns excluded documents from `AndNot` and deleted
ones from a bare `Not`, and ignores `collapse` beside `filter`. Its postings for a single term are
sound, so nothing else of its searching is used. Dates and conversations are read from arrays.
"""

import math
import re
import struct
from array import array
from collections.abc import Iterator, Mapping, Set
from itertools import chain
from typing import Any

from search import tree
from search.documents import COLUMNS, moment_of
from search.engines.base import Deadline, Row
from search.tree import TEXT_FIELDS, Field, Node

# The entry's columns, then the length of each text field.
ROW = struct.Struct(f"<{len(COLUMNS)}q{len(TEXT_FIELDS)}I")
_K1, _B = 1.2, 0.75

Scores = dict[int, float]


class Segment:
    """A segment's reader and its columns, which never change and so are read once."""

    def __init__(self, reader: Any, start: int, known: Mapping[str, "Segment"]) -> None:
        self.reader, self.start, self.name = reader, start, reader.segment().segment_id()
        self.deleted: Set[int] = frozenset(reader.segment().deleted_docs())
        self.columns: list[array[int]]
        if self.name in known:
            self.columns = known[self.name].columns
        else:
            rows = ROW.iter_unpack(b"".join(reader.column_reader("row", translate=False)))
            self.columns = [array("q", column) for column in zip(*rows, strict=True)]
        self.keys, self.conversations, self.moments = self.columns[:3]
        self.lengths = dict(zip(TEXT_FIELDS, self.columns[len(COLUMNS) :], strict=True))
        self.total_lengths = {field: sum(lengths) for field, lengths in self.lengths.items()}

    def numbers_of(self, keys: Set[int]) -> list[int]:
        if keys.isdisjoint(self.keys):
            return []
        return [self.start + n for n, key in enumerate(self.keys) if key in keys and n not in self.deleted]

    def frequency(self, field: Field, token: str) -> int:
        return int(self.reader.doc_frequency(str(field), token.encode()))

    def postings(self, field: Field, token: bytes) -> Any:
        """Whoosh's matcher for one term, deleted documents included, or None."""
        terms = self.reader._terms
        if (str(field), token) not in terms:
            return None
        return terms.matcher(str(field), token, self.reader.schema[str(field)].format)


class Matcher:
    def __init__(self, segments: list[Segment], deadline: Deadline) -> None:
        self._segments, self._deadline = segments, deadline
        self._size = sum(len(segment.keys) for segment in segments)
        self._rarities: dict[tuple[Field, str], float] = {}

    def rows(self, query: Node) -> list[Row]:
        """The score and the columns of each match."""
        rows: list[Row] = []
        for segment in self._segments:
            scores = self._match(query, segment, None)
            numbers = scores.keys() - segment.deleted
            columns: tuple[Any, ...] = (scores, *segment.columns[: len(COLUMNS)])
            rows += zip(*(map(column.__getitem__, numbers) for column in columns), strict=True)
        return rows

    def _match(self, node: Node, segment: Segment, within: Scores | None) -> Scores:
        """The node's matches among `within`, if that is given."""
        self._deadline.remaining()
        candidates = range(len(segment.keys)) if within is None else within
        match node:
            case tree.Term(field=Field.TAGS):
                return _constant(_numbers(segment.postings(node.field, node.token.encode())), within, 0.0)
            case tree.Term():
                counts = _counts(segment.postings(node.field, node.token.encode()), within)
                return self._scored(counts, segment, node.field, (node.token,))
            case tree.Phrase():
                return self._scored(self._phrase(node, segment, within), segment, node.field, node.tokens)
            case tree.Pattern():
                return _constant(self._pattern(node, segment), within, float(node.field is not Field.TAGS))
            case tree.Between():
                start, end, moments = moment_of(node.start), moment_of(node.end), segment.moments
                return {n: 0.0 for n in candidates if start <= moments[n] < end}
            case tree.Among():
                return {n: 0.0 for n in candidates if segment.conversations[n] in node.conversations}
            case tree.All():
                return self._all(node, segment, within)
            case tree.Either() | tree.Best():
                merged: Scores = {}
                for scores in (self._match(inner, segment, within) for inner in node.of):
                    for n in scores.keys() & merged.keys():
                        scores[n] = max(scores[n], merged[n]) if isinstance(node, tree.Best) else scores[n] + merged[n]
                    merged.update(scores)
                return merged
            case tree.Boost():
                return {n: score * node.factor for n, score in self._match(node.node, segment, within).items()}

    def _all(self, node: tree.All, segment: Segment, within: Scores | None) -> Scores:
        scores = None if within is None else dict.fromkeys(within, 0.0)
        # Tags are cheap and narrow the rest; ranges cost a step for each candidate, so they come last.
        for inner in sorted(
            node.of, key=lambda n: (isinstance(n, tree.Between | tree.Among), not isinstance(n, tree.Term))
        ):
            found = self._match(inner, segment, scores)
            scores = found if scores is None else {n: score + scores[n] for n, score in found.items()}
            if not scores:
                return {}
        if scores is None:
            scores = dict.fromkeys(range(len(segment.keys)), 0.0)
        for inner in node.without:
            for n in self._match(inner, segment, scores):
                del scores[n]
        for inner in node.bonus:
            for n, score in self._match(inner, segment, scores).items():
                scores[n] += score
        return scores

    def _phrase(self, node: tree.Phrase, segment: Segment, within: Scores | None) -> Scores:
        tokens = [token.encode() for token in node.tokens]
        for token in set(tokens):
            if not (within := _constant(_numbers(segment.postings(node.field, token)), within, 0.0)):
                return {}
        starts: dict[int, Set[int]] = {}
        for offset, token in enumerate(tokens):
            self._deadline.remaining()
            places = _positions(segment.postings(node.field, token))
            if not offset:
                starts = {n: set(places[n]) for n in within or ()}
                continue
            following = ((n, found & {place - offset for place in places[n]}) for n, found in starts.items())
            starts = {n: found for n, found in following if found}
        return {n: len(found) for n, found in starts.items()}

    def _pattern(self, node: tree.Pattern, segment: Segment) -> Iterator[int]:
        prefix, rest = node.prefix.encode(), re.compile(node.rest.encode())
        if str(node.field) not in segment.reader.indexed_field_names():
            return
        for token in segment.reader.expand_prefix(str(node.field), prefix):
            self._deadline.remaining()
            if rest.fullmatch(token, len(prefix)):
                yield from _numbers(segment.postings(node.field, token))

    def _scored(self, counts: Scores, segment: Segment, field: Field, tokens: tuple[str, ...]) -> Scores:
        if not counts:
            return {}
        weight = sum(self._rarity(field, token) for token in tokens) * (_K1 + 1)
        average = sum(other.total_lengths[field] for other in self._segments) / self._size
        base, slope, lengths = _K1 * (1 - _B), _K1 * _B / average, segment.lengths[field]
        return {n: weight * count / (count + base + slope * lengths[n]) for n, count in counts.items()}

    def _rarity(self, field: Field, token: str) -> float:
        if (field, token) not in self._rarities:
            having = sum(segment.frequency(field, token) for segment in self._segments)
            self._rarities[field, token] = math.log(1 + (self._size - having + 0.5) / (having + 0.5))
        return self._rarities[field, token]


def _blocks(postings: Any) -> Iterator[Any]:
    """The matcher at each of its blocks, with the ids read. Stepping through postings one by one is slow."""
    while postings and postings.is_active():
        postings.id()
        yield postings
        postings._next_block()


def _numbers(postings: Any) -> Iterator[int]:
    return chain.from_iterable(block._ids for block in _blocks(postings))


def _constant(numbers: Iterator[int], within: Scores | None, score: float) -> Scores:
    return dict.fromkeys(numbers if within is None else filter(within.__contains__, numbers), score)


def _counts(postings: Any, within: Scores | None) -> Scores:
    counts: Scores = {}
    for block in _blocks(postings):
        block.weight()
        counts.update(zip(block._ids, block._weights, strict=True))
    return counts if within is None else {n: counts[n] for n in counts.keys() & within.keys()}


def _positions(postings: Any) -> dict[int, tuple[int, ...]]:
    places: dict[int, tuple[int, ...]] = {}
    for block in _blocks(postings):
        block.value()
        places.update(zip(block._ids, block._values, strict=True))
    return places
