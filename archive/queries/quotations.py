"""What a removal takes away, and where its words would still stand."""

from collections.abc import Iterable, Sequence

from django.db.models import Q

from archive.models import Comment, Commit, Mail, Thread
from archive.queries.addresses import MOST_CANDIDATES, Target

_SHORTEST_QUOTE, _LONGEST_QUOTE = 10, 50
_MOST_QUOTES = 30
_TEXTS = ((Comment, "body"), (Mail, "body"), (Mail, "subject"), (Commit, "message"), (Thread, "title"))


def all_that_goes(items: Sequence[Target]) -> list[Target]:
    """A thread takes its comments with it."""
    return [
        one
        for item in items
        for one in (item, *(item.comments.order_by("at", "id") if isinstance(item, Thread) else ()))
    ]


def still_quoting(items: Sequence[Target]) -> list[Target]:
    """Ask before they are removed."""
    going = set(all_that_goes(items))
    return [item for item in items_quoting(going, besides=len(going)) if item not in going]


def items_quoting(things: Iterable[object], besides: int = 0) -> list[Target]:
    """Mail programs wrap a quotation anew, so the start of each line is looked for."""
    things = list(things)
    # A bot says the same in every thread, and that is no quotation.
    by_people = [thing for thing in things if not getattr(thing, "bot", False)]
    texts = (getattr(thing, name, "") for thing in by_people or things for name in ("body", "message", "subject"))
    lines = (line.strip() for text in texts for line in text.split("\n") if not line.startswith(">"))
    starts = {line[:_LONGEST_QUOTE] for line in lines if len(line) >= _SHORTEST_QUOTE}
    longest = sorted(starts, key=lambda start: (-len(start), start))[:_MOST_QUOTES]
    found: list[Target] = []
    for model, field in _TEXTS if starts else ():
        quoted = Q(*((f"{field}__contains", start) for start in longest), _connector=Q.OR)
        found += model.objects.filter(quoted).order_by("at")[: MOST_CANDIDATES + besides]
    return list(dict.fromkeys(found))
