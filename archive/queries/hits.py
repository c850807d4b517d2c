"""Loads the items that a search found, and cuts the snippets that show why.

The index gives only keys and holds no text, so one that lags behind shows nothing that has been hidden since.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from archive.models import Comment, Commit, Item, Mail, Thread
from archive.models.compiled import compiled
from archive.models.threads import threads_with_ids
from archive.text import prose
from archive.text.allowance import Allowance
from archive.text.display import shown, start_of
from search.documents import LONGEST_TEXT
from search.highlight import Fragment, Highlighter, opening
from search.planner import Plan

Indexed = Comment | Commit | Mail

_DIFF = "the diff"
_MOST_FILES = 50
READ_FOR_AN_EXCERPT = 6000
# One page of results looks for its snippets in this many characters. After that, each item still gets a few.
READ_FOR_A_PAGE = 500_000
_READ_OF_ANY_ITEM = 1000


@dataclass(slots=True)
class Hit:
    item: Indexed
    snippet: list[Fragment]
    # Where the words are, if not in the text itself: "a quotation", "an earlier wording", "the diff", a file.
    place: str = ""

    @property
    def text(self) -> str:
        return "".join(fragment.text for fragment in self.snippet)


class _Part(NamedTuple):
    """One of an item's texts in which the words may be."""

    place: str
    text: str
    without_markup: Callable[[str], str] = str
    is_attached: bool = False

    @property
    def is_indexed_as_diff(self) -> bool:
        return self.is_attached or self.place == _DIFF


def rows_of(keys: set[int]) -> dict[int, Any]:
    """Load the comments, threads, commits and mails that have these keys, and the comments' threads too.

    A mail thread has the same id as its first mail, so it is reached through that mail.
    """
    comments = {comment.id: comment for comment in _comments(keys)}
    # One query loads both the threads that were found and those of the comments, so each is built only once.
    thread_ids = (keys - comments.keys()) | {comment.thread_id for comment in comments.values()}
    rows: dict[int, Any] = {thread.id: thread for thread in threads_with_ids(thread_ids)}
    for comment in comments.values():
        if comment.thread_id in rows and not comment.is_withheld:
            comment.thread = rows[comment.thread_id]
            rows[comment.id] = comment
    for load in (_commits, _mails):
        rows.update((row.id, row) for row in load(keys - rows.keys() - comments.keys()))
    return rows


@compiled
def _comments(ids: Iterable[int]) -> Iterable[Comment]:
    return Comment.objects.filter(id__any=ids)


@compiled
def _commits(ids: Iterable[int]) -> Iterable[Item]:
    return Commit.objects.filter(id__any=ids).select_related("repository")


@compiled
def _mails(ids: Iterable[int]) -> Iterable[Item]:
    return Mail.objects.filter(id__any=ids).select_related("thread")


def conversation_of(row: Item | Thread) -> Any:
    return row.thread if isinstance(row, Comment | Mail) else row


def marked_hits(items: list[Indexed], highlighter: Highlighter, plan: Plan, allowance: Allowance) -> list[Hit]:
    """Return a hit for each item in which some of the query's words can be marked."""
    return [hit for item in items if (hit := _marked_hit(item, highlighter, plan, allowance))]


def opening_hit(items: list[Indexed]) -> list[Hit]:
    """Return at most one hit: the start of the first item that has any text."""
    for item in items:
        if excerpt := excerpt_of(item):
            return [Hit(item, excerpt)]
    return []


def excerpt_of(item: Item) -> list[Fragment]:
    """Return the start of what the item's author wrote, or else of what they quoted."""
    if not isinstance(item, Indexed) or getattr(item, "is_withheld", False):
        return []
    parts = (part for part in islice(_parts_of(item, READ_FOR_AN_EXCERPT), 2) if part.place != _DIFF)
    texts = (part.without_markup(start_of(part.text, READ_FOR_AN_EXCERPT)) for part in parts)
    text = next(filter(str.strip, texts), "")
    return opening(shown(start_of(text, READ_FOR_AN_EXCERPT)))


def _marked_hit(item: Indexed, highlighter: Highlighter, plan: Plan, allowance: Allowance) -> Hit | None:
    if not plan.texts:
        return None
    in_text, in_diff = not plan.scopes.isdisjoint({"body", "comments"}), "diff" in plan.scopes
    # An item gets half of what is left, so that a long one does not take the snippets of all that follow.
    left = min(max(allowance.left // 2, _READ_OF_ANY_ITEM), LONGEST_TEXT)
    if not isinstance(item, Commit):  # Telling its author's words from the rest costs as much as searching them.
        allowance.take_at_most(min(len(item.body), left))
    for part in _parts_of(item, left):
        if left <= 0 or not part.text or not (in_diff if part.is_indexed_as_diff else in_text):
            continue
        source = start_of(part.text, left)
        text = start_of(part.without_markup(source), left)  # Markdown may come out longer than it went in.
        read = max(len(source), len(text))
        left -= read
        allowance.take_at_most(read)
        if snippet := highlighter.snippet(shown(text)):
            return Hit(item, snippet, part.place)
    return None


def _parts_of(item: Indexed, longest: int) -> Iterator[_Part]:
    """Yield the likeliest place for the words first."""
    if isinstance(item, Commit):
        yield _Part("", item.description)
        yield _Part(_DIFF, " ".join(item.paths))
        for file in item.files[:_MOST_FILES]:
            yield _Part(_DIFF, file["diff"], prose.without_diff_markup)
    elif isinstance(item, Mail):
        own, aside = prose.split_mail(start_of(item.body, longest))
        yield _Part("", own)
        yield _Part("a quotation or signature", aside, prose.without_markup)
        for file, text in zip(item.attachments, item.attached_texts, strict=False):
            yield _Part(shown(file["name"]), text, prose.without_diff_markup, is_attached=True)
    else:
        own, aside = prose.split_markdown(start_of(item.body, longest), item.kind == Comment.Kind.DESCRIPTION)
        yield _Part("", own, prose.without_markup)
        yield _Part("a quotation or template", aside, prose.without_markup)
        for earlier in reversed(item.shown_earlier):
            yield _Part("an earlier wording", earlier["body"], prose.without_markup)
        yield _Part(_DIFF, item.hunk or "", prose.without_diff_markup)
        yield _Part(_DIFF, item.path or "")
