"""The threads that are like a given one."""

from archive.indexing import live, meaning
from archive.models import Thread
from archive.models.threads import threads_with_ids
from search.errors import SearchError
from search.related import related_by_title
from search.session import SearchSession

_MOST = 5
_SECONDS = 0.5
_ITEMS_BY_MEANING = 60
_LEAST_SIMILARITY = 0.6


def related_threads(thread: Thread) -> list[Thread]:
    """Return threads of the same repository: those near in meaning, then those whose titles share its rare words."""
    near = meaning.nearest_to(thread.id, _ITEMS_BY_MEANING)
    keys = [
        item.key for item in near if item.key == item.conversation != thread.id and item.similarity >= _LEAST_SIMILARITY
    ]
    keys = list(dict.fromkeys([*keys, *_by_words(thread)]))
    found = {other.id: other for other in threads_with_ids(keys) if other.repository_id == thread.repository_id}
    return [found[key] for key in keys if key in found][:_MOST]


def _by_words(thread: Thread) -> list[int]:
    """Return nothing if the index is unavailable or slow, since a thread's page must not depend on it."""
    try:
        session = SearchSession(live.engine(), _SECONDS)
        return related_by_title(session, thread.title or "", thread.id, thread.repository.name, _MOST)
    except SearchError:
        return []
