"""The review threads about some lines. They are found by the lines' text, since numbers drift."""

from collections.abc import Collection
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import NamedTuple

from django.db.models import Q
from django.db.models.functions import Right

from archive.checkout.question import Line, bare, digests_above
from archive.models import Comment, FileActivity, Repository
from archive.models.fields import IsIn
from archive.queries import blocks
from archive.text.display import masked

_MOST_READ, _MOST_THREADS = 20_000, 20
_END_OF_A_HUNK, _LONGEST_RANGE = 3000, 30
# A line with fewer letters, such as `return 0;`, could be anywhere.
_SHORTEST_TELLING = 12
_LEAST_ALIKE = 0.8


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


def reviews_of(repository: Repository, paths: list[str], lines: list[Line], own_pulls: Collection[int]) -> list[Review]:
    """From any pull request, the best first. In `own_pulls` the file and the line may have had other forms."""
    touches = FileActivity.objects.filter(repository=repository, path__in=paths).values("comment_id")
    comments = Comment.objects.filter(Q(id__in=touches) | Q(IsIn("thread_id", own_pulls), path__isnull=False))
    rows = comments.order_by("-at").values_list(
        "id", "thread_id", "path", "line", "start_line", Right("hunk", _END_OF_A_HUNK)
    )
    by_text: dict[str, list[Line]] = {}
    for line in lines:
        by_text.setdefault(bare(line.text), []).append(line)
    matches: dict[int, _Match] = {}
    for key, thread, path, last, first, hunk in rows[:_MOST_READ]:
        count = min(last - first + 1, _LONGEST_RANGE) if last and first and first < last else 1
        # As the reader sees it, or asking for one line after another would spell out a masked address.
        if hunk and (match := _match(_one_side(masked(hunk)), count, by_text, thread in own_pulls, path in paths)):
            matches[key] = match
    return _as_threads(matches)[:_MOST_THREADS]


def _one_side(hunk: str) -> list[str]:
    """The file as it was on the side of the diff that the comment is on."""
    lines = [line for line in hunk.split("\n") if line[:1] not in ("\\", "@")]
    other_side = "+" if lines and lines[-1].startswith("-") else "-"
    return [line[1:] for line in lines if line[:1] != other_side]


def _match(
    code: list[str], count: int, wanted: dict[str, list[Line]], in_own_pull: bool, same_file: bool
) -> _Match | None:
    for index in range(len(code) - 1, max(len(code) - count, 0) - 1, -1):
        for line in wanted.get(text := bare(code[index]), ()):
            above = digests_above(code, index)
            shared = sum(ours == theirs for ours, theirs in zip(line.above, above, strict=False))
            is_telling = len(text) >= _SHORTEST_TELLING
            needed = 0 if line.is_unique and text and (is_telling or same_file) else 1 if is_telling else 2
            if same_file:  # The file may have no more lines above it. That a hunk has none excuses only a telling line.
                needed = min(needed, len(line.above), len(above) if is_telling else needed)
            if shared >= needed:
                return _Match(True, index == len(code) - 1, shared, in_own_pull, code[index])
    # The review that asked for a change is on the line as it was before.
    if in_own_pull and same_file and code and any(_is_alike(bare(code[-1]), text) for text in wanted):
        return _Match(False, True, 0, True, code[-1])
    return None


def _is_alike(one: str, other: str) -> bool:
    matcher = SequenceMatcher(None, one[:200], other[:200], autojunk=False)
    is_possible = one != other and len(other) >= _SHORTEST_TELLING and matcher.quick_ratio() >= _LEAST_ALIKE
    return is_possible and matcher.ratio() >= _LEAST_ALIKE


def _as_threads(matches: dict[int, _Match]) -> list[Review]:
    """With the replies, which a mail may have sent with another hunk."""
    best = sorted(matches, key=lambda key: matches[key][:4], reverse=True)[: 10 * _MOST_THREADS]
    ranked = []
    for block in blocks.review_threads_around(best):
        shown = [item for item in block.items if isinstance(item, Comment) and not item.is_withheld]
        if shown and (match := max((matches[item.id] for item in block.items if item.id in matches), default=None)):
            ranked.append(((*match[:4], shown[0].at), Review(shown, match.code, match.is_same)))
    return [review for _, review in sorted(ranked, key=lambda pair: pair[0], reverse=True)]
