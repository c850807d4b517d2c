"""What a search's feed holds."""

from archive.models import Comment, Event, Item, Thread
from archive.queries import activity
from archive.queries.hits import rows_of
from archive.queries.results import as_query, open_session
from search import syntax
from search.items import FeedItems, feed_items
from search.pipeline import PAGE_SIZE
from search.retrieval import Retriever
from search.session import SearchSession

# A thread comes to match these filters by an event, which the index does not hold.
_EVENTS_OF_STATE = {"merged": ("merged",), "closed": ("closed", "merged"), "landed": ("closed",), "open": ("reopened",)}
_MOST_THREADS_TRIED = 1000


def latest_matches(query: str, limit: int) -> list[Item]:
    """Return the latest matches. Each conversation on the first page by date is there, however busy the others are."""
    query = as_query(query)
    session = open_session(query)
    if session is None:
        return []
    found = feed_items(session, session.plan(query), limit, PAGE_SIZE)
    items = [*_load_entries(set(found.keys)), *_state_changes(session, query, found, limit)]
    items = sorted({item.id: item for item in items}.values(), key=lambda item: (item.at, item.id), reverse=True)
    latest_of_each = {
        item.conversation_id: item for item in reversed(items) if item.conversation_id in found.first_page
    }
    kept = set(list(dict.fromkeys([*latest_of_each.values(), *items]))[:limit])
    return [item for item in items if item in kept]


def _load_entries(keys: set[int]) -> list[Item]:
    """Load the items, with a thread's "opened" event in place of its title and description, as in the other feeds.

    If the archive lacks that event, the description stays. A title alone is then told by the thread's first event.
    """
    rows = [row for key, row in rows_of(keys).items() if key in keys]
    thread_ids = {row.id if isinstance(row, Thread) else row.thread_id for row in rows if _opens(row)}
    events = Event.objects.activity().until_now().filter(thread_id__any=thread_ids)
    first_events = {
        event.thread_id: event
        for event in sorted(events, key=lambda event: (event.kind != "opened", event.at), reverse=True)
    }
    opened = {key for key, event in first_events.items() if event.kind == "opened"}
    others = [row for row in rows if not isinstance(row, Thread) and not (_opens(row) and row.thread_id in opened)]
    without_entry = first_events.keys() - {row.conversation_id for row in others}
    return [*activity.with_threads([first_events[key] for key in opened | without_entry]), *others]


def _opens(row: object) -> bool:
    return isinstance(row, Thread) or (isinstance(row, Comment) and row.kind == Comment.Kind.DESCRIPTION)


def _state_changes(session: SearchSession, query: str, found: FeedItems, limit: int) -> list[Event]:
    """Return the events by which threads came to match a filter on their state."""
    # `merged:2024` is about a state, as `is:merged` is.
    filters = [
        (one.value.lower() if one.name == "is" else one.name, negated) for one, negated in syntax.filters_in(query)
    ]
    kinds = [kind for value, negated in filters if not negated for kind in _EVENTS_OF_STATE.get(value, ())]
    if not kinds:
        return []
    threads = Thread.objects.order_by("-at").values_list("id", flat=True)
    if found.conversations is None:
        plan = session.plan(query)
        retriever = Retriever(session, plan.heads_only() if plan.heads_suffice else plan)
        matching = retriever.conversations(threads[:_MOST_THREADS_TRIED]) or set()
    else:
        matching = set(threads.filter(id__any=found.conversations)[:_MOST_THREADS_TRIED])
    events = Event.objects.until_now().filter(thread_id__any=matching, kind__in=kinds)
    if ("bot", True) in filters:
        events = events.without_bots()
    return activity.with_threads(list(events.order_by("-at")[:limit]))
