"""The verdicts of reviews, for the exports that have a row for each item.

A verdict and its text are one row. The index has only texts, so the database finds the verdicts that have none.
"""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from urllib.parse import unquote

from django.db.models import Q

from archive.db import bulk
from archive.models import Comment, Event
from archive.models.fields import written_by
from archive.queries import activity, people
from archive.queries.thread_filters import NOTHING
from search.documents import Role
from search.errors import TimeLimitError
from search.planner import IS_HEAD, Plan
from search.session import MOST_MATCHES, SearchSession
from search.tree import All, Among, Between, Boost, Either, Field, Node, Order, Term

_AT_ONCE = 200
_ANYTHING = ~NOTHING


def of_texts(comments: Iterable[Comment]) -> dict[int, str]:
    """The verdict that each review's text came with, by the comment's id."""
    texts = {(row.thread_id, row.key): row.id for row in comments if row.has_verdict and not row.is_withheld}
    events = Event.objects.reviews().filter(thread_id__any={thread for thread, _ in texts})
    return {key: event.kind for event in events if (key := texts.get((event.thread_id, event.review or "")))}


def without_text(condition: Q = _ANYTHING, newest_first: bool = False) -> Iterator[Event]:
    events = Event.objects.reviews().filter(condition).order_by(*(("-at", "-id") if newest_first else ("at", "id")))
    for batch in bulk.batched(events.iterator(_AT_ONCE), _AT_ONCE):
        texts = Comment.objects.without_texts().of_events(activity.with_threads(batch))
        yield from (event for event in batch if event.id not in texts or texts[event.id].is_withheld)


def matching(session: SearchSession, plan: Plan) -> Iterator[Event]:
    """Those without text. They have no words, so only a query of filters alone can match them."""
    if plan.is_empty or plan.wanted:
        return iter(())
    return without_text(_condition(session, plan.node), newest_first=plan.order is not Order.OLDEST)


def _condition(session: SearchSession, node: Node) -> Q:
    match node:
        case All():
            excluded = (~_condition(session, part) for part in node.without)
            return Q(_ANYTHING, *(_condition(session, part) for part in node.of), *excluded)
        case Either():
            return Q(NOTHING, *(_condition(session, part) for part in node.of), _connector=Q.OR)
        case Among():
            return Q(thread_id__any=node.conversations)
        case Between():
            start, end = (datetime.fromtimestamp(seconds, UTC) for seconds in (node.start, node.end))
            return Q(created__gte=start, created__lt=end)
        case Term():
            return _has_tag(session, node)
        case Boost():  # A word to leave out, which may be in the title.
            return _in_threads(session, node)
    return NOTHING


def _has_tag(session: SearchSession, tag: Term) -> Q:
    match unquote(tag.token).partition(":")[::2]:
        case "author", name:
            return written_by(*people.names_of(name)) & Q(author__isnull=False)
        case "role", role:
            return _ANYTHING if role == Role.REVIEW else NOTHING
        case "list", address:
            return Q(lists__icontains=f'"{address}"')
        case "is", "bot":
            return Q(bot=True)
        case "is" | "org" | "repo", _:
            return _in_threads(session, tag)
    return NOTHING


def _in_threads(session: SearchSession, node: Node) -> Q:
    """For what holds of a whole pull request. The index answers that."""
    pulls = session.matches(All((node, IS_HEAD, Term(Field.TAGS, "is:pr"))), Order.NEWEST, MOST_MATCHES)
    if not pulls.complete:
        raise TimeLimitError
    return Q(thread_id__any=pulls.conversations)
