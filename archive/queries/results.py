"""A search as pages, feeds, the API and the terminal show it.

The index gives only keys. Every text comes from the database, so a lagging index never shows
something that has since been hidden.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from django.conf import settings

from archive.indexing import live
from archive.models import Comment, Commit, Event, Item, Mail, MailThread, Outbox, Push, Source, Thread
from archive.models.fields import IsIn
from archive.queries import activity, addresses, states
from archive.queries.hits import Hit, best_hits, excerpt_of
from archive.text.display import shown
from search import planner, related, suggestions, syntax
from search.errors import SearchError
from search.finder import PAGE_SIZE, Finder, Found
from search.highlight import Fragment, Highlighter
from search.suggestions import Suggestion

Conversation = Thread | Commit | MailThread

_RELATED_SECONDS = 0.5
_RELATED = 5


@dataclass(slots=True)
class Result:
    conversation: Conversation
    title: list[Fragment]
    hits: list[Hit]
    scattered: bool = False


@dataclass(slots=True)
class Results:
    found: Found | None = None
    total: int = 0
    results: list[Result] = field(default_factory=list)
    # For each facet, its values and their counts.
    facets: dict[str, list[tuple[str, int]]] = field(default_factory=dict)
    suggestions: list[Suggestion] = field(default_factory=list)

    @property
    def exact(self) -> bool:
        return self.found is None or self.found.exact


def search(query: str, offset: int = 0, limit: int = PAGE_SIZE, count_all: bool = False) -> Results:
    """Raises `SearchError`, with a message for the person who searched."""
    finder = _finder(query)
    if finder is None:
        return Results()
    found = finder.find(query, offset, limit, count_all)
    examples = [value.example for values in found.facets.values() for value in values if value.example]
    rows = _load({*examples, *(key for group in found.groups for key in group.keys)})
    highlighter = Highlighter(found.plan.texts)
    results = []
    for group in found.groups:
        items = [rows[key] for key in group.keys if key in rows]
        conversation = next((_conversation_of(item) for item in items), None)
        if conversation:
            hits = best_hits([item for item in items if not isinstance(item, Thread)], highlighter, found.plan)
            results.append(Result(conversation, highlighter.whole(shown(conversation.heading)), hits, group.scattered))
    _add_descriptions(results, highlighter, found)
    states.mark_landed([result.conversation for result in results])
    total = found.total - (len(found.groups) - len(results))
    advice = suggestions.suggest(finder, query) if not found.total and not found.plan.is_empty else []
    return Results(found, total, results, _facets(found, rows), advice)


def search_or_jump(query: str, offset: int = 0, limit: int = PAGE_SIZE, count_all: bool = False) -> Results:
    """For callers that cannot redirect: a number, URL, hash or Message-ID gives what it names."""
    targets = [target for target in addresses.resolve(query) if not isinstance(target, Push)]
    if not targets:
        return search(query, offset, limit, count_all)
    plain = Highlighter(())
    results: dict[Conversation, Result] = {}
    for target in targets:
        conversation = target.thread if isinstance(target, Event) else _conversation_of(target)
        result = results.setdefault(conversation, Result(conversation, plain.whole(shown(conversation.heading)), []))
        if isinstance(target, Comment | Mail) and not getattr(target, "is_withheld", False):
            result.hits.append(Hit(target, excerpt_of(target)))
    states.mark_landed(list(results))
    return Results(total=len(results), results=list(results.values())[offset : offset + limit])


def newest_items(query: str, limit: int) -> list[Any]:
    finder = _finder(query)
    keys = finder.newest(query, limit) if finder else []
    rows = _load(set(keys))
    return [rows[key] for key in keys if key in rows]


def news(query: str, limit: int) -> list[Item]:
    """The latest matches, for a feed. As in every feed, a thread's opening stands for its title and description."""
    found = newest_items(query, limit)
    openers = {row.id if isinstance(row, Thread) else row.thread_id for row in found if _opens(row)}
    openings = activity.with_threads(list(Event.objects.filter(IsIn("thread_id", openers), kind="opened")))
    told = {event.thread_id for event in openings}
    rest = [row for row in found if not isinstance(row, Thread) and not (_opens(row) and row.thread_id in told)]
    return sorted([*openings, *rest], key=lambda item: (item.at, item.id), reverse=True)


def _opens(row: object) -> bool:
    return isinstance(row, Thread) or (isinstance(row, Comment) and row.kind == Comment.Kind.DESCRIPTION)


def related_threads(thread: Thread) -> list[Thread]:
    """Empty when the index is away: a thread's page does not depend on it."""
    try:
        finder = Finder(live.engine(), _RELATED_SECONDS)
        keys = related.related(finder, thread.title or "", thread.id, thread.repository.name, _RELATED)
    except SearchError:
        return []
    found = Thread.objects.select_related("repository").in_bulk(keys) if keys else {}
    return [found[key] for key in keys if key in found]


def _finder(query: str) -> Finder | None:
    """None for an archive into which nothing has been imported yet."""
    try:
        return Finder(live.engine(), settings.ARCHIVE_SEARCH_SECONDS)
    except SearchError:
        if Source.objects.exists() or Outbox.objects.exists():
            raise
        planner.plan(syntax.parse(query), lambda node: frozenset())  # A wrong query is still told so.
        return None


def _load(keys: set[int]) -> dict[int, Any]:
    """A mail's thread shares its id with its first mail, so it is reached through the mail."""
    others: tuple[Any, ...] = (
        Commit.objects.select_related("repository"),
        Mail.objects.select_related("thread"),
    )
    rows = {comment.id: comment for comment in Comment.objects.filter(IsIn("id", keys))}
    # With the conversations themselves, so that each thread is built once.
    threads = Thread.objects.filter(IsIn("id", (keys - rows.keys()) | {row.thread_id for row in rows.values()}))
    found: dict[int, Any] = {thread.id: thread for thread in threads.select_related("repository")}
    for comment in rows.values():
        if comment.thread_id in found and not comment.is_withheld:
            comment.thread = found[comment.thread_id]
            found[comment.id] = comment
    for table in others:
        if missing := keys - found.keys() - rows.keys():
            found.update((row.id, row) for row in table.filter(IsIn("id", missing)))
    return found


def _conversation_of(row: Item | Thread) -> Any:
    return row.thread if isinstance(row, Comment | Mail) else row


def _add_descriptions(results: list[Result], highlighter: Highlighter, found: Found) -> None:
    """A thread found by its title alone is shown with the start of its description."""
    bare = {result.conversation: result for result in results if not result.hits}
    for comment in activity.descriptions_of([row for row in bare if isinstance(row, Thread)]).values():
        if not comment.deleted and not (comment.bot and found.hides_bots):
            bare[comment.thread].hits = best_hits([comment], highlighter, found.plan)


def _facets(found: Found, rows: dict[int, Any]) -> dict[str, list[tuple[str, int]]]:
    def named(facet: str, values: Iterable[Any]) -> Iterator[tuple[str, int]]:
        for value in values:
            if value.example is None:
                yield value.value, value.count
            elif row := rows.get(value.example):
                yield (
                    (row.author or "") if facet == "author" else _conversation_of(row).repository.name,
                    value.count,
                )

    return {facet: list(named(facet, values)) for facet, values in found.facets.items()}
