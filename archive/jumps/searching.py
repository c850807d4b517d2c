"""A search that first tries its query as a name."""

from django.core.exceptions import ValidationError

from archive.jumps import destinations, lines
from archive.models import Comment, Event, Mail
from archive.queries.hits import Hit, conversation_of, excerpt_of
from archive.queries.notices import Notice
from archive.queries.results import Conversation, Result, Results, search
from archive.text.display import shown_title
from search.errors import QueryError
from search.highlight import Highlighter
from search.pipeline import PAGE_SIZE


def search_or_jump(
    query: str, offset: int = 0, limit: int = PAGE_SIZE, count_all: bool = False, close: bool = False
) -> Results:
    """Return what a number, URL, hash or Message-ID names, or else search. For callers that cannot redirect."""
    try:
        targets = [target for one in destinations.targets_of(query) for target in destinations.items_behind(one)]
    except ValidationError as error:
        raise QueryError(error.message) from error
    if not targets:
        return search_after_jumps(query, offset, limit, count_all, close)
    plain = Highlighter(())
    results: dict[Conversation, Result] = {}
    for target in targets:
        conversation = target.thread if isinstance(target, Event) else conversation_of(target)
        result = results.setdefault(
            conversation, Result(conversation, plain.whole(shown_title(conversation.heading)), [])
        )
        if isinstance(target, Comment | Mail) and not getattr(target, "is_withheld", False):
            result.hits.append(Hit(target, excerpt_of(target)))
    page = list(results.values())[offset : offset + limit]
    return Results(total=len(results), results=page, query=query, has_more=len(results) > offset + limit)


def search_after_jumps(
    query: str, offset: int = 0, limit: int = PAGE_SIZE, count_all: bool = False, close: bool = False
) -> Results:
    """Search for a query that names nothing in the archive. If it looks like a name, add a notice that says so."""
    missing = destinations.missing_target(query)
    found = search(lines.code_in_blame(query), offset, limit, count_all, close and not missing)
    if missing:
        found.notices.insert(0, Notice(f"The archive has no {missing}."))
    return found
