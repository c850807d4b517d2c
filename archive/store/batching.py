"""Keeps an import linear when batch after batch has to fold the same items again.

A copy without an anchor is folded with all that have its words, its day or its line, and those may be thousands.
A batch that is as large as what it folds again spends at most half its time on that.
"""

from dataclasses import dataclass, field


@dataclass(slots=True)
class BatchGrowth:
    usual_size: int
    # How many times the usual size the next batch should be.
    factor: int = 1
    _last_folded: set[int] = field(default_factory=set)

    def note(self, folded: set[int]) -> None:
        """`folded` are the items of the batch that was just derived."""
        self.factor = 1 + len(folded & self._last_folded) // self.usual_size
        self._last_folded = folded
