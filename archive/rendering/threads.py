"""A thread's page, from its title to its side column. The worker renders the newest ahead of their readers."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.safestring import SafeString, mark_safe

from archive.db import versions
from archive.fold import keys
from archive.models import Comment, Event, Item, RenderedThread, Thread
from archive.models.compiled import compiled
from archive.queries import links, outcomes, releases, thread_pages, tickets, timeline
from archive.queries.related import related_threads
from archive.rendering import diffs
from archive.rendering.bodies import Bodies
from archive.rendering.budget import Budget
from archive.rendering.fingerprint import fingerprint
from archive.text import prose
from archive.text.display import is_masking, shown, start_of

_MOST_EDITS_SHOWN = 20
_LONGEST_SUMMARY = 400
# For what has no scope: which threads are related, and which people have a page.
_LONGEST_KEPT = timedelta(days=1)


class Options(NamedTuple):
    """The defaults are those of an anonymous reader's first visit."""

    page: int = 1
    hides_bots: bool = False
    may_remove: bool = False
    shows_related: bool = True


@dataclass(slots=True)
class Post:
    item: Item
    html: SafeString
    # Newest first: the date of each earlier wording, and what the next one changed in it.
    edits: list[tuple[datetime | None, SafeString]]

    @property
    def edits_left_out(self) -> int:
        item = self.item
        return len(item.shown_earlier) - len(self.edits) if isinstance(item, Comment) else 0


@dataclass(slots=True)
class Block:
    """A `timeline.Block` with its texts as HTML."""

    kind: str
    posts: list[Post] = field(default_factory=list)
    hunk: diffs.Hunk | None = None
    verdict: Event | None = None

    @property
    def item(self) -> Item:
        return self.posts[0].item

    @property
    def authors(self) -> list[str | None]:
        return list(dict.fromkeys(post.item.author for post in self.posts))


class ThreadContent:
    def __init__(self, thread: Thread, options: Options, request: HttpRequest) -> None:
        """Of the request, only the query string is used, for the links to the thread's other pages."""
        conversation, page = thread_pages.page_of(thread, options.page)
        description = next((comment for comment in conversation.comments if comment.key == "description"), None)
        bots = {item.id for item in conversation.comments if options.hides_bots and item.bot and item != description}
        # The description's heading says who opened the thread, and when.
        items = [item for item in page.items if item.id not in bots and not (description and item.key == "opened")]
        self._conversation, self._bodies, self._told = conversation, Bodies(items), outcomes.told_of(thread)
        self._linked = tickets.linked_to(thread)
        self._related = related_threads(thread) if options.shows_related else []
        context = {
            "request": request,
            "here": thread.get_absolute_url(),
            "may_remove": options.may_remove,
            "repository": thread.repository,
            "thread": thread,
            "conversation": conversation,
            "blocks": _rendered(timeline.blocks_of(items), self._bodies),
            "commit_urls": {
                commit.sha: commit.get_absolute_url() for commit in (*conversation.landed, *conversation.proposed)
            },
            "has_description": description is not None,
            "page": page,
            "bot_count": conversation.bot_count,
            "hides_bots": options.hides_bots,
            "outcomes": self._told,
            "release": releases.first_release_of(thread),
            "linked": self._linked,
            "related": self._related,
        }
        self.html = mark_safe(render_to_string("archive/parts/thread_content.html", context))
        # For a link's preview.
        self.summary = _start_of(description) if description and not description.is_withheld else ""

    def scopes(self) -> set[int]:
        """Of all that it shows or links to, whether or not the archive has that yet. See `archive.db.versions`."""
        thread = self._conversation.thread
        in_outcomes = [thread, *(step.thread for line in self._told.lines for step in line if step.thread)]
        theirs = (outcome for one in in_outcomes for outcome in one.shown_outcomes)
        ids = [
            *(keys.thread_id(name, thread.number) for name in thread.repository.all_names()),
            *(other.id for other in (*self._linked, *self._related, *in_outcomes)),
            *(keys.thread_id(one.repo, one.number) for one in theirs if one.repo and one.number),
            *links.ids_named_by(self._bodies.references),
        ]
        return {
            versions.EVERYTHING,
            versions.of_releases(thread.repository_id),
            *map(versions.of_thread, ids),
            *map(versions.of_item, (*self._conversation.mentions, *self._conversation.naming)),
        }


def stored_content(thread: Thread, options: Options) -> RenderedThread | None:
    """What the worker has rendered, if that is what this reader would get now."""
    if options != Options() or not is_masking():
        return None
    return next(iter(still_current(_stored(thread.id))), None)


@compiled
def _stored(thread_id: int) -> Iterable[RenderedThread]:
    return RenderedThread.objects.filter(id=thread_id)


def still_current(rows: list[RenderedThread]) -> list[RenderedThread]:
    long_ago = timezone.now() - _LONGEST_KEPT
    rows = [row for row in rows if row.created > long_ago and row.fingerprint == fingerprint()]
    changed = versions.seconds_of({scope for row in rows for scope in row.scopes})
    return [row for row in rows if all(changed.get(scope, 0) <= row.as_of for scope in row.scopes)]


def _start_of(description: Comment) -> str:
    own_words = prose.without_markup(prose.split_markdown(description.body, True)[0])
    return start_of(shown(own_words.strip()), _LONGEST_SUMMARY)


def _rendered(found: list[timeline.Block], bodies: Bodies) -> list[Block]:
    def hunk_of(item: Item) -> diffs.Hunk | None:
        if isinstance(item, Comment) and item.path and item.hunk:
            return diffs.render_hunk(item.hunk, item.path, bodies.budget)
        return None

    return [
        Block(
            one.kind,
            [Post(item, bodies.html(item), _edits(item, bodies.budget)) for item in one.items],
            hunk_of(one.item),
            one.verdict,
        )
        for one in found
    ]


def _edits(item: Item, budget: Budget) -> list[tuple[datetime | None, SafeString]]:
    """The latest, as far as the page has room."""
    if not isinstance(item, Comment):
        return []
    edits = []
    for new, old in pairwise(reversed([*item.shown_earlier[-_MOST_EDITS_SHOWN:], {"body": item.body}])):
        if (difference := diffs.render_difference(old["body"], new["body"], budget)) is None:
            break
        edits.append((datetime.fromisoformat(old["at"]) if old["at"] else None, difference))
    return edits
