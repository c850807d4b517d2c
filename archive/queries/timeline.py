"""The order in which a thread is read: by time, with each review thread together and each run of bots as one."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from typing import TypeVar

from archive.fold.copies import LONG_AGO, NEVER
from archive.models import Comment, Commit, Event, Item
from archive.queries import activity

I = TypeVar("I", bound=Item)  # noqa: E741

_ID = re.compile(r"([a-z_]+?)[-_]r?([0-9]+)(?:-([0-9]+)-[0-9a-f]{4})?")
_ENDINGS = ("closed", "merged")


def in_order(items: Iterable[I]) -> list[I]:
    """GitHub's ids rise with time, so an undated comment goes after the dated one with the next lower id."""
    items = list(items)
    ids = {id(item): _github_id(item) for item in items}
    dated: dict[str, list[tuple[tuple[int, int], datetime]]] = {}
    for item in items:
        family, number = ids[id(item)]
        if family and item.is_placed:
            dated.setdefault(family, []).append((number, item.at))
    for known in dated.values():
        known.sort()
    talk = [item.at for item in items if item.is_placed and not _is_ending(item)]
    # With nothing to go by, a comment comes after the other talk and before the thread's end.
    fallback = max(talk, default=LONG_AGO)

    def position(item: Item) -> tuple[object, ...]:
        family, number = ids[id(item)]
        at = item.at
        if not item.is_placed:
            at = NEVER if _is_ending(item) else fallback
            if known := dated.get(family):
                before = bisect_left(known, (number,))
                at = known[before - 1][1] if before else known[0][1]
        opening = item.key in ("opened", "description")
        rank = 1 if isinstance(item, Comment) else 0 if item.key == "opened" else 2
        return not opening, LONG_AGO if opening else at, rank, family, number, item.key

    return sorted(items, key=position)


def _is_ending(item: Item) -> bool:
    return isinstance(item, Event) and item.kind in _ENDINGS


def _github_id(item: Item) -> tuple[str, tuple[int, int]]:
    found = _ID.fullmatch(item.key) if isinstance(item, Comment) and not item.key.startswith("comment-") else None
    return (found[1], (int(found[2]), int(found[3] or 0))) if found else ("", (0, 0))


@dataclass(slots=True)
class Block:
    """One stop on the timeline. `kind` is a model's name, "review" or "bots"."""

    kind: str
    items: list[Item]
    # What a review's text came with.
    verdict: Event | None = None

    @property
    def item(self) -> Item:
        return self.items[0]

    @property
    def authors(self) -> list[str | None]:
        return list(dict.fromkeys(item.author for item in self.items))


def blocks_of(items: Sequence[Item]) -> list[Block]:
    return list(_with_bots_folded(_with_reviews_together(items)))


def review_threads_around(comment_ids: Collection[int], with_texts: bool = True) -> list[Block]:
    """Those that the comments are in, and others on the same files of their pull requests."""
    if not comment_ids:
        return []
    found = Comment.objects.filter(id__any=comment_ids)
    around = Comment.objects.filter(thread_id__in=found.values("thread_id"), path__in=found.values("path"))
    around = around if with_texts else around.defer("body", "earlier")
    by_pull: dict[int, list[Comment]] = {}
    for comment in activity.with_threads(list(around.order_by("at", "key"))):
        by_pull.setdefault(comment.thread_id, []).append(comment)
    return [block for own in by_pull.values() for block in blocks_of(own)]


def _with_reviews_together(items: Sequence[Item]) -> list[Block]:
    """A review thread is placed where its first comment is. Mail tells of no replies, so there the hunk decides."""
    keys = {item.key for item in items if isinstance(item, Comment)}
    verdicts = {key: item for item in items if isinstance(item, Event) for key in item.known_as if key in keys}
    told = {item.detail for item in items if isinstance(item, Event) and item.detail}
    blocks: list[Block] = []
    reviews: dict[object, Block] = {}
    for item in items:
        if isinstance(item, Comment) and item.path:
            place = item.path, (item.hunk or "").replace("\xa0", "").encode().translate(None, b" \t\r\n")
            if not (block := reviews.get(item.review_thread or place)):
                blocks.append(block := Block("review", []))
            block.items.append(item)
            reviews[place] = reviews[item.review_thread or item.key] = block
        elif isinstance(item, Event) and not keys.isdisjoint(item.known_as):
            continue  # The heading of its text says it.
        elif isinstance(item, Commit) and not item.subject and item.sha in told:
            continue  # The merge names it, and nothing more is known.
        else:
            blocks.append(Block(str(item._meta.model_name), [item], verdicts.get(item.key)))
    return blocks


def _with_bots_folded(blocks: Iterable[Block]) -> Iterator[Block]:
    def is_noise(block: Block) -> bool:
        return block.kind == "comment" and block.item.bot and block.item.key != "description" and not block.verdict

    for noise, group in groupby(blocks, is_noise):
        run = list(group)
        yield from [Block("bots", [block.item for block in run])] if noise and len(run) > 1 else run
