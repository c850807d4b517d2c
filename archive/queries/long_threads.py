"""A thread with too many comments for one page. Only those of the page that is wanted are loaded whole."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass, field

from archive.models import Comment, Item, Thread
from archive.models.fields import IsIn
from archive.queries.conversation import Conversation, gather

MOST_ON_ONE_PAGE, PAGE_SIZE = 1000, 200
_OUTLINE = ("id", "key", "known_as", "at", "review_thread", "kind", "author", "bot", "path")


@dataclass(slots=True)
class ThreadPage:
    conversation: Conversation
    items: list[Item]
    number: int = 1
    count: int = 1
    # For each other page: the keys of its items, so that a link to one of them can be led there.
    elsewhere: dict[int, list[str]] = field(default_factory=dict)


def page_of(thread: Thread, number: int) -> ThreadPage:
    """A number past the end gives the last page."""
    if thread.comment_count <= MOST_ON_ONE_PAGE:
        return ThreadPage(conversation := gather(thread), conversation.items)
    outline = list(thread.comments.values_list(*_OUTLINE, named=True))
    outline.sort(key=lambda row: (row.kind != "description", row.at, len(row.key), row.key))
    starts = [row.at for row in outline[PAGE_SIZE::PAGE_SIZE]]
    number = min(number, len(starts) + 1)
    pages: dict[str, int] = {}
    for place, row in enumerate(outline):
        # A reply stays with its review thread.
        pages[row.key] = pages.get(row.review_thread or "", place // PAGE_SIZE + 1)
    comments = list(Comment.objects.filter(IsIn("id", [row.id for row in outline if pages[row.key] == number])))
    for comment in comments:
        comment.thread = thread
    conversation = gather(thread, comments)
    conversation.outline = outline
    items = []
    elsewhere = defaultdict[int, list[str]](list)
    for row in outline:
        elsewhere[pages[row.key]] += row.known_as or [row.key]
    for item in conversation.items:
        page = pages.get(item.key) or (1 if item.key == "opened" else bisect_right(starts, item.at) + 1)
        if page == number:
            items.append(item)
        elif item.key not in pages:
            elsewhere[page].append(item.key)
    elsewhere.pop(number, None)
    return ThreadPage(conversation, items, number, len(starts) + 1, dict(elsewhere))
