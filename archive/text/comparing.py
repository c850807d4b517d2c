"""difflib within an allowance. By itself it takes cubic time over texts that repeat their words."""

from collections.abc import Sequence
from difflib import Match, SequenceMatcher

from archive.text.allowance import Allowance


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
