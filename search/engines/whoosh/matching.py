"""Answers a query tree from Whoosh's postings, with sets and BM25.

Whoosh 2.7.4 miscounts `(a OR b) AND range`, returns excluded documents from `AndNot` and deleted
ones from a bare `Not`, and ignores `collapse` beside `filter`. Its postings for a single term are
sound, so nothing else of its searching is used. Dates and conversations are read from arrays.
"""

import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, compress

from search import tree
from search.documents import COLUMNS, moment_of
from search.engines.base import Deadline, Matches
from search.engines.whoosh.reading import Segment
from search.tree import Field, Node, Order

_K1, _B = 1.2, 0.75
_FIRST_DATE, _UNDATED_LAST = moment_of(1), 2**63
_COST: dict[type, int] = {tree.Among: 0, tree.Term: 1, tree.Between: 3}

Scores = dict[int, float]


class PostingsMatcher:
    def __init__(self, segments: list[Segment], deadline: Deadline) -> None:
        self._segments, self._deadline = segments, deadline
        self._size = sum(segment.size for segment in segments)
        self._rarities: dict[tuple[Field, str], float] = {}

    def first(self, query: Node, order: Order, limit: int) -> Matches:
        """Finds how high a match must rank to be among the first, and reads the columns of only those."""
        found = [(segment, self._live(query, segment)) for segment in self._segments]
        count = sum(len(scores) for _, scores in found)
        if not count or not limit:
            return Matches(count)
        ranks = [_ranks(scores, segment, order) for segment, scores in found]
        lowest = sorted(chain.from_iterable(ranks))[-min(limit, count)]
        # There may be tens of thousands, so they stay in columns and only their positions are sorted.
        chosen_ranks: list[float] = []
        chosen_scores: list[float] = []
        columns: dict[str, list[int]] = {name: [] for name in COLUMNS}
        for (segment, scores), own in zip(found, ranks, strict=True):
            is_high_enough = list(map(lowest.__le__, own))
            numbers = list(compress(scores, is_high_enough))
            chosen_ranks += compress(own, is_high_enough)
            chosen_scores += map(scores.__getitem__, numbers)
            for name, column in columns.items():
                column += map(segment.columns[name].__getitem__, numbers)
        positions = list(range(len(chosen_ranks)))
        if order is Order.RELEVANCE:  # Sorting is stable, so equal scores stay newest first.
            positions.sort(key=columns["moment"].__getitem__, reverse=True)
        positions = sorted(positions, key=chosen_ranks.__getitem__, reverse=True)[:limit]
        sorted_columns = (list(map(column.__getitem__, positions)) for column in columns.values())
        return Matches(count, list(map(chosen_scores.__getitem__, positions)), *sorted_columns)

    def conversations(self, query: Node) -> set[int]:
        own = (map(each.columns["conversation"].__getitem__, self._live(query, each)) for each in self._segments)
        return set(chain.from_iterable(own))

    def _live(self, query: Node, segment: Segment) -> Scores:
        scores = self._match(query, segment, None)
        for number in segment.deleted & scores.keys():
            del scores[number]
        return scores

    def _match(self, node: Node, segment: Segment, within: Scores | None) -> Scores:
        """The node's matches among `within`, if that is given."""
        self._deadline.remaining()
        candidates = range(segment.size) if within is None else within
        match node:
            case tree.Term(field=Field.TAGS):
                return _constant(segment.counts(node.field, node.token)[0], within, 0.0)
            case tree.Term():
                numbers, times = segment.counts(node.field, node.token)
                pairs = zip(numbers, times, strict=True)
                counts = dict(pairs if within is None else compress(pairs, map(within.__contains__, numbers)))
                return self._scored(counts, segment, node.field, (node.token,))
            case tree.Phrase():
                return self._scored(self._phrase(node, segment, within), segment, node.field, node.tokens)
            case tree.Pattern():
                return _constant(self._pattern(node, segment), within, float(node.field is not Field.TAGS))
            case tree.Between():
                start, end, moments = moment_of(node.start), moment_of(node.end), segment.columns["moment"]
                return {n: 0.0 for n in candidates if start <= moments[n] < end}
            case tree.Among():
                own = (segment.by_conversation.get(conversation, ()) for conversation in node.conversations)
                return _constant(chain.from_iterable(own), within, 0.0)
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
        # Conversations and tags are cheap and narrow the rest; a range costs a step for each candidate.
        for inner in sorted(node.of, key=lambda inner: _COST.get(type(inner), 2)):
            found = self._match(inner, segment, scores)
            scores = found if scores is None else {n: score + scores[n] for n, score in found.items()}
            if not scores:
                return {}
        if scores is None:
            scores = dict.fromkeys(range(segment.size), 0.0)
        for inner in node.without:
            for n in self._match(inner, segment, scores):
                del scores[n]
        for inner in node.bonus:
            for n, score in self._match(inner, segment, scores).items():
                scores[n] += score
        return scores

    def _phrase(self, node: tree.Phrase, segment: Segment, within: Scores | None) -> dict[int, int]:
        shared = None if within is None else set(within)
        for numbers in sorted((segment.counts(node.field, token)[0] for token in node.tokens), key=len):
            if not (shared := set(numbers) if shared is None else shared.intersection(numbers)):
                return {}
        postings = {token: segment.occurrences(node.field, token.encode()) for token in set(node.tokens)}
        first, *others = node.tokens
        starts: Mapping[int, Collection[int]] = postings[first].positions(shared or set())
        for offset, token in enumerate(others, 1):
            self._deadline.remaining()
            following = postings[token].positions(starts.keys(), offset)
            starts = {n: found for n, places in following.items() if (found := set(places).intersection(starts[n]))}
        return {n: len(found) for n, found in starts.items()}

    def _pattern(self, node: tree.Pattern, segment: Segment) -> Iterator[int]:
        prefix, rest = node.prefix.encode(), re.compile(node.rest.encode())
        for token in segment.tokens(node.field, prefix):
            self._deadline.remaining()
            if rest.fullmatch(token, len(prefix)):
                yield from segment.occurrences(node.field, token).numbers

    def _scored(self, counts: dict[int, int], segment: Segment, field: Field, tokens: tuple[str, ...]) -> Scores:
        if not counts:
            return {}
        weight = sum(self._rarity(field, token) for token in tokens) * (_K1 + 1)
        average = sum(other.total_lengths[field] for other in self._segments) / self._size
        base, slope, lengths = _K1 * (1 - _B), _K1 * _B / average, segment.columns[field]
        return {n: weight * count / (count + base + slope * lengths[n]) for n, count in counts.items()}

    def _rarity(self, field: Field, token: str) -> float:
        if (field, token) not in self._rarities:
            having = sum(segment.frequency(field, token) for segment in self._segments)
            self._rarities[field, token] = math.log(1 + (self._size - having + 0.5) / (having + 0.5))
        return self._rarities[field, token]


def _constant(numbers: Iterable[int], within: Scores | None, score: float) -> Scores:
    return dict.fromkeys(numbers if within is None else filter(within.__contains__, numbers), score)


def _ranks(scores: Scores, segment: Segment, order: Order) -> Sequence[float]:
    """The higher, the sooner a match comes."""
    if order is Order.RELEVANCE:
        return list(scores.values())
    moments = map(segment.columns["moment"].__getitem__, scores)
    if order is Order.NEWEST:
        return list(moments)
    return [-moment if moment >= _FIRST_DATE else -moment - _UNDATED_LAST for moment in moments]
