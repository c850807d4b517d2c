"""The review threads about some lines. They are found by the lines' text, since numbers drift."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from django.db.models import Q
from django.db.models.functions import Right

from archive.db import bulk
from archive.models import Comment, FileActivity, Repository
from archive.queries import timeline
from archive.text.allowance import Allowance
from archive.text.comparing import SimilarLines
from archive.text.display import masked
from archive.why.question import LINES_READ_ABOVE, Line, bare, digests_above

_MOST_READ, _MOST_THREADS = 10_000, 20
_END_OF_A_HUNK, _LONGEST_RANGE = 3000, 30
# A line with fewer letters, such as `return 0;`, could be anywhere.
_SHORTEST_TELLING = 12
# For one question. Comparing a line by those above it costs about as much as ten comparisons of letters.
_MOST_CHARACTERS, _MOST_COMPARISONS, _COST_OF_A_LINE = 8_000_000, 3_000_000, 10


@dataclass(slots=True)
class Review:
    comments: list[Comment]
    # The line as it read under review, and whether it still does.
    code: str
    is_same: bool


class _Match(NamedTuple):
    is_same: bool
    is_last_line: bool
    lines_above: int
    in_own_pull: bool
    code: str


def reviews_of(
    repository: Repository, paths: list[str], lines: list[Line], own_pulls: Collection[int]
) -> tuple[list[Review], bool]:
    """From any pull request, the best first; and whether some were not compared with the lines.

    In `own_pulls` the file and the line may have had other forms.
    """
    touches = FileActivity.objects.filter(repository=repository, path__in=paths).values("comment_id")
    comments = Comment.objects.filter(Q(id__in=touches) | Q(thread_id__any=own_pulls, path__isnull=False))
    found = comments.order_by("-at").values_list("id", "thread_id")[: 10 * _MOST_READ]
    ids = [key for key, thread in sorted(found, key=lambda row: row[1] not in own_pulls)]
    wanted, matches, is_partial = _Wanted(lines), {}, len(ids) > _MOST_READ
    for key, thread, path, last, first, hunk in _rows(ids[:_MOST_READ]):
        count = min(last - first + 1, _LONGEST_RANGE) if last and first and first < last else 1
        code = _one_side(hunk or "")[-count - LINES_READ_ABOVE :]
        if not wanted.allowance.take_for(text := "\n".join(code)):
            is_partial = True
            break
        # As the reader sees it, or asking for one line after another would spell out a masked address.
        if (
            hunk
            and code
            and (match := wanted.match(masked(text).split("\n"), count, thread in own_pulls, path in paths))
        ):
            matches[key] = match
    return _as_threads(matches), is_partial or not wanted.comparisons.left


def _rows(ids: list[int]) -> Iterator[tuple[Any, ...]]:
    for batch in bulk.batched(ids, 500):
        rows = Comment.objects.filter(id__any=batch).order_by("-at")
        yield from rows.values_list("id", "thread_id", "path", "line", "start_line", Right("hunk", _END_OF_A_HUNK))


def _one_side(hunk: str) -> list[str]:
    """The file as it was on the side of the diff that the comment is on."""
    lines = [line for line in hunk.split("\n") if line[:1] not in ("\\", "@")]
    other_side = "+" if lines and lines[-1].startswith("-") else "-"
    return [line[1:] for line in lines if line[:1] != other_side]


class _Wanted:
    """The lines that were asked about, and the work that may be spent on looking for them."""

    def __init__(self, lines: list[Line]) -> None:
        self.allowance, self.comparisons = Allowance(_MOST_CHARACTERS), Allowance(_MOST_COMPARISONS)
        self._by_text: dict[str, list[Line]] = {}
        for line in lines:
            self._by_text.setdefault(bare(line.text), []).append(line)
        similar = SimilarLines((text for text in self._by_text if len(text) >= _SHORTEST_TELLING), self.comparisons)
        self._is_alike = cache(similar.has_one_like)

    def match(self, code: list[str], count: int, in_own_pull: bool, same_file: bool) -> _Match | None:
        for index in range(len(code) - 1, max(len(code) - count, 0) - 1, -1):
            lines = self._by_text.get(text := bare(code[index]), ())
            if not lines or not self.comparisons.take_at_most(_COST_OF_A_LINE * (len(lines) + LINES_READ_ABOVE)):
                continue
            above, is_telling = digests_above(code, index), len(text) >= _SHORTEST_TELLING
            for line in lines:
                shared = sum(ours == theirs for ours, theirs in zip(line.above, above, strict=False))
                needed = 0 if line.is_unique and text and (is_telling or same_file) else 1 if is_telling else 2
                if same_file:  # The file may have no more lines above it. A hunk with none excuses only a telling line.
                    needed = min(needed, len(line.above), len(above) if is_telling else needed)
                if shared >= needed:
                    return _Match(True, index == len(code) - 1, shared, in_own_pull, code[index])
        # The review that asked for a change is on the line as it was before.
        if in_own_pull and same_file and self._is_alike(bare(code[-1])):
            return _Match(False, True, 0, True, code[-1])
        return None


def _as_threads(matches: dict[int, _Match]) -> list[Review]:
    """With the replies, which a mail may have sent with another hunk."""
    best = sorted(matches, key=lambda key: matches[key][:4], reverse=True)[: 10 * _MOST_THREADS]
    ranked = []
    for block in timeline.review_threads_around(best, with_texts=False):
        shown = [item for item in block.items if isinstance(item, Comment) and not item.is_withheld]
        if shown and (match := max((matches[item.id] for item in block.items if item.id in matches), default=None)):
            ranked.append(((*match[:4], shown[0].at), Review(shown, match.code, match.is_same)))
    return [review for _, review in sorted(ranked, key=lambda pair: pair[0], reverse=True)][:_MOST_THREADS]
