"""Every item that a query matches, as rows. The API pages through them, and the export writes them all."""

from collections.abc import Iterator, Sequence

from archive.db import bulk
from archive.models import Comment, Commit, Mail, Thread
from archive.queries.keys import rows_of
from archive.queries.results import as_query, finder_for
from search.errors import QueryError
from search.items import Items, items_of
from search.matching import MOST_MATCHES

Row = Thread | Comment | Commit | Mail

_AT_ONCE = 200


def first_matches(query: str, limit: int) -> Items:
    finder = finder_for(query := as_query(query))
    return items_of(finder, finder.plan(query), limit) if finder else Items([], 0)


def all_matches(query: str) -> Sequence[int]:
    """Their keys. Raises `SearchError`."""
    found = first_matches(query, MOST_MATCHES)
    if found.total > MOST_MATCHES or not found.exact:
        raise QueryError(f"The query matches more than the limit of {MOST_MATCHES:,} items. Narrow it, as by created:.")
    return found.keys


def rows(keys: Sequence[int]) -> Iterator[Row]:
    """A thread stands for its title. What was removed since it was indexed is left out."""
    for batch in bulk.batched(keys, _AT_ONCE):
        found = rows_of(set(batch))
        yield from (found[key] for key in batch if key in found)
