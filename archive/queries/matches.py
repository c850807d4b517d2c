"""Every item that a query matches, as rows. The API pages through them, and the export writes them all."""

from collections.abc import Iterator, Sequence
from itertools import islice

from archive.db import bulk
from archive.models import Comment, Commit, Event, Mail, Thread
from archive.queries import activity, verdicts
from archive.queries.hits import rows_of
from archive.queries.results import as_query, open_session
from search.errors import QueryError
from search.items import Items, matching_items
from search.session import MOST_MATCHES

Row = Thread | Comment | Event | Commit | Mail

_BATCH_SIZE = 200


def first_matches(query: str, limit: int) -> Items:
    query = as_query(query)
    session = open_session(query)
    if session is None:
        return Items([], 0)
    return matching_items(session, session.plan(query), limit)


def all_matches(query: str) -> Sequence[int]:
    """Return the keys of all the matching items, and then of the verdicts without text. Raises `SearchError`."""
    query = as_query(query)
    if (session := open_session(query)) is None:
        return []
    found = matching_items(session, plan := session.plan(query), MOST_MATCHES)
    keys = [*found.keys, *(event.id for event in islice(verdicts.matching(session, plan), MOST_MATCHES))]
    if max(found.total, len(keys)) > MOST_MATCHES or not found.exact:
        raise QueryError(f"The query matches more than the limit of {MOST_MATCHES:,} items. Narrow it, as by created:.")
    return keys


def rows(keys: Sequence[int]) -> Iterator[Row]:
    """Load the rows in order. A match in a title gives its thread. What has been removed since is left out."""
    for batch in bulk.batched(keys, _BATCH_SIZE):
        found = rows_of(set(batch))
        events = Event.objects.reviews().filter(id__any=set(batch) - found.keys())
        found |= {event.id: event for event in activity.with_threads(list(events))}
        yield from (found[key] for key in batch if key in found)
