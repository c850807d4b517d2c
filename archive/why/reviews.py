"""The review threads about some lines, from any pull request."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

from django.db.models import Q
from django.db.models.functions import Right

from archive.db import bulk
from archive.models import Comment, FileActivity, Repository
from archive.queries import texts, timeline
from archive.text.allowance import Allowance, fair_share
from archive.why.matching import LineFinder, Match, ReviewedCode
from archive.why.question import Function, digest_of

LONGEST_COMMENT = 4000
END_OF_A_HUNK = 3000
_MOST_READ, _MOST_CHARACTERS = 10_000, 20_000_000
# Being in a pull request that wrote the lines counts as much as being so many lines nearer.
_FOR_OWN_PULL = 10


@dataclass(slots=True)
class Review:
    comments: list[Comment]
    # The line as it read under review.
    code: str
    # Whether the wanted line still reads so, is much like it, or is only in the same function.
    match: Literal["same", "similar", "function"]
    # Of the wanted line, among those that were asked about.
    position: int = 0


class Reviewed(NamedTuple):
    """Some comments on the same code."""

    comment_ids: list[int]
    pull: int
    path: str
    code: ReviewedCode


class ReviewsOfFile:
    """The review comments under any of a file's names, and all those of the `also_in` pull requests."""

    def __init__(
        self,
        repository: Repository,
        paths: list[str],
        also_in: Collection[int] = (),
        allowance: Allowance | None = None,
    ) -> None:
        self._repository, self._paths, self._also_in = repository, paths, also_in
        self._allowance = allowance or new_allowance()
        # There were more than one question may read or compare.
        self.is_partial = False

    def load(self) -> None:
        """Now, and not when they are first needed."""
        self._reviewed  # noqa: B018

    def on_lines(self, finder: LineFinder, most: int | None = None) -> list[Review]:
        """The best first."""
        found = ((one, finder.find(one.code, one.pull, one.path in self._paths)) for one in self._reviewed)
        matches = {key: match for one, match in found if match for key in one.comment_ids}
        self.is_partial |= finder.is_spent
        threads = _threads_of(matches, most)
        return [Review(own, m.code, "same" if m.is_same else "similar", m.position) for own, m in threads]

    def in_function(self, function: Function, line: int, most: int) -> list[Review]:
        """Those nearest to a line first. A review was there if it, or the code above it, is there today."""
        numbers = {digest: function.first_line + at for at, digest in enumerate(function.lines) if digest}
        end, matches = function.first_line + len(function.lines), dict[int, Match]()
        for one in (one for one in self._reviewed if one.path in self._paths):
            above = ((numbers.get(digest_of(text)), steps) for steps, text in enumerate(reversed(one.code.lines)))
            if (number := next((known + steps for known, steps in above if known), end)) < end:
                nearness = _FOR_OWN_PULL * (one.pull in self._also_in) - abs(number - line)
                matches |= dict.fromkeys(one.comment_ids, Match(False, False, nearness, False, one.code.lines[-1], 0))
        return [Review(own, match.code, "function") for own, match in _threads_of(matches, most)]

    @cached_property
    def _reviewed(self) -> list[Reviewed]:
        """Those of the `also_in` pull requests first, and then the latest."""
        touches = FileActivity.objects.filter(repository=self._repository, path__in=self._paths).values("comment_id")
        comments = Comment.objects.filter(Q(id__in=touches) | Q(thread_id__any=self._also_in, path__isnull=False))
        found = comments.order_by("-at").values_list("id", "thread_id")[: 10 * _MOST_READ]
        ids = [key for key, thread in sorted(found, key=lambda row: row[1] not in self._also_in)]
        self.is_partial |= len(ids) > _MOST_READ
        reviewed: dict[tuple[object, ...], Reviewed] = {}
        for key, pull, path, first, last, hunk in _rows(ids[:_MOST_READ]):
            if hunk and (place := (pull, path, first, last, hunk)) not in reviewed:  # A reply has the same.
                if not self._allowance.take_for(hunk):
                    self.is_partial = True
                    break
                reviewed[place] = Reviewed([], pull, path, ReviewedCode.of(hunk, first, last))
            if hunk:
                reviewed[place].comment_ids.append(key)
        return list(reviewed.values())


def new_allowance() -> Allowance:
    """For the hunks that one question reads."""
    return Allowance(_MOST_CHARACTERS)


def with_texts(reviews: list[Review], most_comments: int) -> tuple[list[Review], bool]:
    """Loads the comments' texts. Also returns whether the longest threads had to be cut to stay within the number."""
    sizes = [len(review.comments) for review in reviews]
    if is_cut := sum(sizes) > most_comments:
        most = max(fair_share(sizes, most_comments), 1)
        reviews = [replace(review, comments=review.comments[:most]) for review in reviews[:most_comments]]
    texts.load_texts((comment for review in reviews for comment in review.comments), LONGEST_COMMENT)
    return reviews, is_cut


def _rows(ids: list[int]) -> Iterator[tuple[int, int, str, int | None, int | None, str | None]]:
    for batch in bulk.batched(ids, 500):
        rows: Iterable[Any] = (
            Comment.objects.filter(id__any=batch)
            .order_by("-at")
            .values_list("id", "thread_id", "path", "start_line", "line", Right("hunk", END_OF_A_HUNK))
        )
        yield from rows


def _threads_of(matches: dict[int, Match], most: int | None) -> list[tuple[list[Comment], Match]]:
    """With the replies, which a mail may have sent with another hunk. The best first, and of equals the latest."""
    best = sorted(matches, key=lambda key: matches[key][:4], reverse=True)[: most and 10 * most]
    found = []
    for block in timeline.review_threads_around(best, with_texts=False):
        shown = [item for item in block.items if isinstance(item, Comment) and not item.is_withheld]
        if shown and (match := max((matches[item.id] for item in block.items if item.id in matches), default=None)):
            found.append((shown, match))
    return sorted(found, key=lambda pair: (*pair[1][:4], pair[0][0].at, pair[0][0].key), reverse=True)[:most]
