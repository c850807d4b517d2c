"""difflib within an allowance. By itself it takes cubic time over texts that repeat their words."""

from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import Match, SequenceMatcher

from archive.text.allowance import Allowance

_LETTERS_COMPARED, _LEAST_ALIKE = 200, 0.8


class BoundedMatcher(SequenceMatcher[str]):
    """What it cannot afford to compare counts as different."""

    a: Sequence[str]
    b2j: dict[str, list[int]]

    def __init__(self, a: Sequence[str], b: Sequence[str], comparisons: Allowance, autojunk: bool = True) -> None:
        super().__init__(None, a, b, autojunk)
        self._comparisons = comparisons

    def find_longest_match(self, alo: int = 0, ahi: int | None = None, blo: int = 0, bhi: int | None = None) -> Match:
        # It looks at each element of `a`, and at each place where `b` has the same.
        cost = sum(3 + len(self.b2j.get(element, ())) for element in self.a[alo:ahi])
        is_paid = self._comparisons.take_at_most(cost) == cost
        return super().find_longest_match(alo, ahi, blo, bhi) if is_paid else Match(alo, blo, 0)


class SimilarLines:
    """Tells which of these lines another is, but for a small change."""

    def __init__(self, lines: Iterable[str], comparisons: Allowance) -> None:
        self._comparisons = comparisons
        self._bits: dict[tuple[str, int], int] = {}
        self._lines = [(line, self._letters(line[:_LETTERS_COMPARED])) for line in lines]

    def most_like(self, line: str) -> str | None:
        start = line[:_LETTERS_COMPARED]
        if not self._comparisons.take_at_most(3 * (len(start) + len(self._lines))):
            return None
        letters = self._letters(start, only_known=True)
        # This is difflib's `quick_ratio`, at a hundredth of its cost.
        likely = (
            (2 * (letters & others).bit_count() / (len(start) + min(len(other), _LETTERS_COMPARED)), other)
            for other, others in self._lines
            if other != line
        )
        best_first = sorted((pair for pair in likely if pair[0] >= _LEAST_ALIKE), reverse=True)
        return next((one for _, one in best_first if self._ratio(start, one[:_LETTERS_COMPARED]) >= _LEAST_ALIKE), None)

    def _ratio(self, one: str, other: str) -> float:
        return BoundedMatcher(one, other, self._comparisons, autojunk=False).ratio() if self._comparisons.left else 0

    def _letters(self, text: str, only_known: bool = False) -> int:
        """A bit for each letter's first, second and further occurrence."""
        occurrences = [(letter, n) for letter, count in Counter(text).items() for n in range(count)]
        for occurrence in () if only_known else occurrences:
            self._bits.setdefault(occurrence, len(self._bits))
        return sum(1 << self._bits[occurrence] for occurrence in occurrences if occurrence in self._bits)
