"""What a search's feed holds."""

from typing import Any

from django.utils import timezone

from archive.models import Comment, Event, Item, Thread
from archive.queries import activity
from archive.queries.keys import rows_of
from archive.queries.results import as_query, finder_for
from search import syntax
from search.finder import PAGE_SIZE, Finder
from search.matching import Matcher
from search.news import News, news_of

# A thread comes to match these filters by an event, which the index does not hold.
_EVENTS_OF_STATE = {"merged": ("merged",), "closed": ("closed", "merged"), "landed": ("closed",), "open": ("reopened",)}
_MOST_THREADS_TRIED = 1000


def latest_matches(query: str, limit: int) -> list[Item]:
    """The latest matches. Each conversation on the first page by date is there, however busy the others are."""
    if not (finder := finder_for(query := as_query(query))):
        return []
    found = news_of(finder, finder.plan(query), limit, PAGE_SIZE)
    items = [
        *_as_feeds_tell_them(list(rows_of(set(found.keys)).values()), set(found.keys)),
        *_state_changes(finder, query, found, limit),
    ]
    items = sorted({item.id: item for item in items}.values(), key=lambda item: (item.at, item.id), reverse=True)
    latest_of_each = {
        item.conversation_id: item for item in reversed(items) if item.conversation_id in found.first_page
    }
    kept = set(list(dict.fromkeys([*latest_of_each.values(), *items]))[:limit])
    return [item for item in items if item in kept]


def _as_feeds_tell_them(rows: list[Any], keys: set[int]) -> list[Item]:
    """A thread's opening stands for its title and description. Without one, its first event stands for its title."""
    rows = [row for row in rows if row.id in keys]
    opening = {row.id if isinstance(row, Thread) else row.thread_id for row in rows if _opens(row)}
    events = Event.objects.filter(Event.ACTIVITY, thread_id__any=opening, at__lte=timezone.now())
    first = {
        event.thread_id: event
        for event in sorted(events, key=lambda event: (event.kind != "opened", event.at), reverse=True)
    }
    opened = {key for key, event in first.items() if event.kind == "opened"}
    rest = [row for row in rows if not isinstance(row, Thread) and not (_opens(row) and row.thread_id in opened)]
    untold = first.keys() - {row.conversation_id for row in rest}
    return [*activity.with_threads([first[key] for key in opened | untold]), *rest]


def _opens(row: object) -> bool:
    return isinstance(row, Thread) or (isinstance(row, Comment) and row.kind == Comment.Kind.DESCRIPTION)


def _state_changes(finder: Finder, query: str, found: News, limit: int) -> list[Event]:
    # `merged:2024` is about a state, as `is:merged` is.
    filters = [
        (one.value.lower() if one.name == "is" else one.name, negated) for one, negated in syntax.filters_in(query)
    ]
    kinds = [kind for value, negated in filters if not negated for kind in _EVENTS_OF_STATE.get(value, ())]
    if not kinds:
        return []
    threads = Thread.objects.order_by("-at").values_list("id", flat=True)
    if found.conversations is None:
        plan = finder.plan(query)
        matcher = Matcher(finder, plan.heads_only() if plan.heads_suffice else plan)
        matching = matcher.conversations(threads[:_MOST_THREADS_TRIED]) or set()
    else:
        matching = set(threads.filter(id__any=found.conversations)[:_MOST_THREADS_TRIED])
    events = Event.objects.filter(thread_id__any=matching, kind__in=kinds, at__lte=timezone.now())
    return activity.with_threads(
        list((events.filter(bot=False) if ("bot", True) in filters else events).order_by("-at")[:limit])
    )
