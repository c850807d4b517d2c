from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.safestring import SafeString

from archive.models import Comment, Event, Item, Repository
from archive.queries import outcomes, releases, thread_pages, tickets, timeline
from archive.queries.related import related_threads
from archive.queries.timeline import blocks_of
from archive.rendering import diffs
from archive.rendering.bodies import Bodies
from archive.rendering.budget import Budget
from archive.text import prose
from archive.web.exporting import is_static
from archive.web.forms import ThreadForm
from archive.web.lookups import in_repository, tab_counts, thread_in

_MOST_EDITS_SHOWN = 20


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


@in_repository
def thread(request: HttpRequest, repository: Repository, segment: str, number: int, tab: str = "") -> HttpResponse:
    """The URL of one of GitHub's other tabs, or of the wrong kind of thread, redirects."""
    thread = thread_in(repository, number)
    if request.path != thread.get_absolute_url():
        # Not permanent: a later mail may show that an issue is a pull request.
        return redirect(thread.get_absolute_url() + (f"?{request.GET.urlencode()}" if request.GET else ""))
    asked = ThreadForm.read(request.GET)
    conversation, page = thread_pages.page_of(thread, asked["page"])
    hide = asked["bots"]
    by_bots = {item.id for item in conversation.comments if item.bot and item.kind != Comment.Kind.DESCRIPTION}
    description = next((comment for comment in conversation.comments if comment.key == "description"), None)
    # The description's heading says who opened the thread, and when.
    items = [
        item for item in page.items if not (hide and item.id in by_bots) and not (description and item.key == "opened")
    ]
    context = {
        "repository": repository,
        "counts": tab_counts(repository),
        "tab": f"{thread.kind}s",
        "thread": thread,
        "conversation": conversation,
        "summary": prose.without_markup(prose.split_markdown(description.body, True)[0]).strip()
        if description and not description.is_withheld
        else "",
        "blocks": _rendered(blocks_of(items), Bodies(items)),
        "commit_urls": {
            commit.sha: commit.get_absolute_url() for commit in (*conversation.landed, *conversation.proposed)
        },
        "has_description": description is not None,
        "page": page,
        "bot_count": conversation.bot_count,
        "hides_bots": hide,
        "was_typed": asked["typed"] == str(thread.number),
        "outcomes": outcomes.told_of(thread),
        "release": releases.first_release_of(thread),
        "linked": tickets.linked_to(thread),
        # These come from the search index, and shift with every import.
        "related": [] if is_static() else related_threads(thread),
    }
    return render(request, "archive/thread.html", context)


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
