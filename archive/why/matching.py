"""Finds the line that a review comment is about. It goes by the lines' text, since numbers drift."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

from rapidfuzz import fuzz, process

from archive.text.allowance import Allowance
from archive.text.display import masked
from archive.why.question import LINES_ABOVE, LINES_READ_ABOVE, SHORTEST_TELLING, bare, digests_above

_LONGEST_RANGE = 30
# In percent.
_LETTERS_COMPARED, _LEAST_ALIKE = 200, 80
# For one question. Comparing a line by those above it costs about as much as ten comparisons of two lines.
_MOST_COMPARISONS, _COST_OF_A_LINE = 3_000_000, 10


class WantedLine(Protocol):
    """See `archive.why.question.Line`."""

    @property
    def text(self) -> str: ...
    @property
    def number(self) -> int | None: ...
    @property
    def above(self) -> list[str]: ...
    @property
    def is_unique(self) -> bool: ...


@dataclass
class LineOfFile:
    """It works out what is above it only if a review has its text."""

    file: list[str]
    index: int
    text: str
    number: int | None
    is_unique: bool

    @classmethod
    def all_in(cls, file: list[str], numbers: Sequence[int | None] = ()) -> list["LineOfFile"]:
        counts, numbers = Counter(map(bare, file)), numbers or range(1, len(file) + 1)
        return [cls(file, at, text, numbers[at], counts[bare(text)] == 1) for at, text in enumerate(file)]

    @cached_property
    def above(self) -> list[str]:
        return digests_above(self.file, self.index)


class ReviewedCode(NamedTuple):
    """The end of a review comment's hunk: the file as it was on the side of the diff that the comment is on."""

    lines: list[str]
    # How many of the last lines the comment is about.
    length: int
    # That of the last, at the time.
    number: int | None

    @classmethod
    def of(cls, hunk: str, first: int | None, last: int | None) -> "ReviewedCode":
        count = min(last - first + 1, _LONGEST_RANGE) if last and first and first < last else 1
        lines = [line for line in hunk.split("\n") if line[:1] not in ("\\", "@")]
        other_side = "+" if lines and lines[-1].startswith("-") else "-"
        own = [line[1:] for line in lines if line[:1] != other_side][-count - LINES_READ_ABOVE :]
        # As the reader sees it, or asking for one line after another would spell out a masked address.
        return cls(masked("\n".join(own)).split("\n"), count, last)


class Match(NamedTuple):
    """A better one is greater."""

    is_same: bool
    is_last_line: bool
    lines_above: int
    in_own_pull: bool
    # The line as it read under review, and the position of the wanted line.
    code: str
    position: int


class LineFinder:
    def __init__(self, lines: Sequence[WantedLine], pulls: Sequence[Collection[int]]) -> None:
        """`pulls` has, for each line, the ids of the pull requests that wrote it."""
        self._lines, self._pulls, self._comparisons = lines, pulls, Allowance(_MOST_COMPARISONS)
        self._by_text: dict[str, list[int]] = {}
        self._by_pull: dict[int, dict[str, int]] = {}
        for position, line in enumerate(lines):
            self._by_text.setdefault(text := bare(line.text), []).append(position)
            for pull in pulls[position] if len(text) >= SHORTEST_TELLING else ():
                self._by_pull.setdefault(pull, {}).setdefault(text[:_LETTERS_COMPARED], position)

    @property
    def is_spent(self) -> bool:
        """It has done all the work that one question may cost, and may have missed some lines."""
        return not self._comparisons.left

    def find(self, code: ReviewedCode, pull: int, same_file: bool = True) -> Match | None:
        last = len(code.lines) - 1
        for index in range(last, max(last - code.length, -1), -1):
            if found := self._same(code, index, pull, same_file):
                return found
        # The review that asked for a change is on the line as it was before.
        own, text = self._by_pull.get(pull), bare(code.lines[last])
        if not (same_file and own) or text in self._by_text or not self._comparisons.take_at_most(len(own)):
            return None
        alike = process.extractOne(text[:_LETTERS_COMPARED], own.keys(), scorer=fuzz.ratio, score_cutoff=_LEAST_ALIKE)
        return alike and Match(False, True, 0, True, code.lines[last], own[alike[0]])

    def _same(self, code: ReviewedCode, index: int, pull: int, same_file: bool) -> Match | None:
        positions = self._by_text.get(text := bare(code.lines[index]), ())
        if not positions or not self._comparisons.take_at_most(_COST_OF_A_LINE * (len(positions) + LINES_ABOVE)):
            return None
        above, is_telling, fitting = digests_above(code.lines, index), len(text) >= SHORTEST_TELLING, []
        for position in positions:
            line = self._lines[position]
            shared = sum(ours == theirs for ours, theirs in zip(line.above, above, strict=False))
            needed = 0 if line.is_unique and text and (is_telling or same_file) else 1 if is_telling else 2
            if same_file:  # The file may have no more lines above it. A hunk with none excuses only a telling line.
                needed = min(needed, len(line.above), len(above) if is_telling else needed)
            if shared >= needed:
                distance = abs((line.number or 0) - (code.number or 0))
                fitting.append((shared, pull in self._pulls[position], -distance, position))
        if not fitting:
            return None
        shared, in_own_pull, _, position = max(fitting)
        return Match(True, index == len(code.lines) - 1, shared, in_own_pull, code.lines[index], position)
