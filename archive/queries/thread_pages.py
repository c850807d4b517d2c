"""One page of a conversation. Most have only one; of a long one, only the page that is wanted is loaded whole."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from archive.models import Comment, Event, Item, Mail, MailThread, Thread
from archive.models.compiled import compiled
from archive.queries import texts
from archive.queries.conversation import ThreadContents, gather, replies_to

MOST_ON_ONE_PAGE, PAGE_SIZE = 1000, 200
MOST_TEXT_ON_A_PAGE = 400_000
_OUTLINE = ("id", "key", "known_as", "at", "review_thread", "review", "kind", "author", "bot", "path", "size")


@dataclass(slots=True)
class Page:
    items: list[Any]
    number: int
    count: int
    # For each other page: the anchors of its items, so that a link to one of them can be led there.
    elsewhere: dict[int, list[str]] = field(default_factory=dict)
    # By a comment's key: the anchor of the review that it stands for.
    review_anchors: dict[str, str] = field(default_factory=dict)


def page_of(thread: Thread, number: int) -> tuple[ThreadContents, Page]:
    """A number past the end gives the last page."""
    outline = _outline(thread.id)
    replies = replies_to(thread)
    rows = sorted([*outline, *replies], key=lambda row: (row.key != "description", row.at, len(row.key), row.key))
    pages, starts = _pages_of(rows)
    page = Page([], min(number, len(starts) + 1), len(starts) + 1)
    own = [row.id for row in outline if pages[row.key] == page.number]
    conversation = gather(thread, _comments(own), replies)
    if starts:
        conversation.outline = outline
    elsewhere = defaultdict[int, list[str]](list)
    events = [item for item in conversation.items if isinstance(item, Event)]
    page.review_anchors = _review_anchors(outline, events)
    for row in outline:
        elsewhere[pages[row.key]] += row.known_as or [row.key]
    for key, anchor in page.review_anchors.items():
        elsewhere[pages[key]].append(anchor)
    for item in conversation.items:
        # A verdict stays with its text.
        key = item.review if isinstance(item, Event) and item.review else item.key
        place = pages.get(key) or (1 if item.key == "opened" else bisect_right(starts, item.at) + 1)
        if place == page.number:
            page.items.append(item)
        elif not isinstance(item, Comment):
            elsewhere[place] += (anchor for anchor in _anchors_of(item) if anchor not in pages)
    page.elsewhere = {place: anchors for place, anchors in elsewhere.items() if place != page.number}
    texts.load_texts(page.items, MOST_TEXT_ON_A_PAGE)
    return conversation, page


def page_of_mail(thread: MailThread, number: int | None, mail_id: int) -> tuple[list[Mail], Page]:
    """All its mails, and a page of them. With no number, the one that has this mail."""
    mails = thread.mails.with_sizes().in_reading_order()
    pages, starts = _pages_of(mails)
    number = number or next((pages[mail.key] for mail in mails if mail.id == mail_id), 1)
    page = Page([], min(number, len(starts) + 1), len(starts) + 1)
    for mail in mails:
        if pages[mail.key] == page.number:
            page.items.append(mail)
        else:
            page.elsewhere.setdefault(pages[mail.key], []).append(mail.anchor)
    texts.load_texts(page.items, MOST_TEXT_ON_A_PAGE)
    return mails, page


@compiled
def _outline(thread_id: int) -> Iterable[Any]:
    return Comment.objects.filter(thread_id=thread_id).with_sizes().values_list(*_OUTLINE, named=True)


@compiled
def _comments(ids: Iterable[int]) -> Iterable[Comment]:
    return Comment.objects.filter(id__any=ids).without_texts()


def _pages_of(rows: Sequence[Any]) -> tuple[dict[str, int], list[datetime]]:
    """Each row's page by its key, and when each page after the first starts."""
    most = MOST_ON_ONE_PAGE if len(rows) <= MOST_ON_ONE_PAGE else PAGE_SIZE
    pages: dict[str, int] = {}
    starts: list[datetime] = []
    counts, sizes = Counter[int](), Counter[int]()

    def has_room(page: int, size: int, most_rows: int) -> bool:
        return not counts[page] or (counts[page] < most_rows and sizes[page] + size <= MOST_TEXT_ON_A_PAGE)

    for row in rows:
        # A reply stays with its review thread.
        page = pages.get(getattr(row, "review_thread", None) or "")
        if not page or not has_room(page, row.size, MOST_ON_ONE_PAGE):
            if not has_room(len(starts) + 1, row.size, most):
                starts.append(row.at)
            page = len(starts) + 1
        pages[row.key] = page
        counts[page] += 1
        sizes[page] += row.size
    return pages, starts


def _review_anchors(comments: Sequence[Any], events: Sequence[Event]) -> dict[str, str]:
    """A review with no text and no verdict is shown only as its comments on code. The first gets its anchor."""
    taken = {key for row in (*comments, *events) for key in row.known_as or [row.key]}
    last_first = sorted(comments, key=lambda row: (row.at, row.key), reverse=True)
    first = {row.review: row.key for row in last_first if row.review and row.review not in taken}
    return {key: anchor for anchor, key in first.items()}


def _anchors_of(item: Item) -> list[str]:
    if isinstance(item, Mail):
        return [item.anchor]
    return [item.key, *item.other_keys] if isinstance(item, Event) else [item.key]
