"""Where a path leads that has no page of its own: a moved ticket's old key, or a mail that became part of a ticket."""

from django.db.models import Q

from archive.models import Comment, Event, Item, ParseRecord, Thread
from archive.parsers.jira_names import is_jira, key_of
from archive.queries import tickets
from archive.rendering.filters import original_url
from archive.web.routing import route_of

_OF_A_MAIL = ("mail", "mail-markdown", "mail-feed", "mail-mbox")
_OF_AN_ORIGINAL = ("original", "original-download", "text")


def new_path_of(path: str) -> str | None:
    route = route_of(path)
    if is_jira(route.kwargs.get("repo")) and "number" in route.kwargs:
        key = key_of(route.kwargs["repo"], route.kwargs["number"])
        ticket = tickets.by_key([key]).get(key)
        return ticket.get_absolute_url() + path.partition(key)[2] if ticket and ticket.key != key else None
    if route.name not in (*_OF_A_MAIL, *_OF_AN_ORIGINAL):
        return None
    hex_id = route.kwargs["hex_id"]
    mails = ParseRecord.objects.filter(Q(message=int(hex_id, 16)) | Q(root=int(hex_id, 16)))
    if not (ticket := Thread.objects.filter(id__in=mails.values("thread"), kind=Thread.Kind.TICKET).first()):
        return None
    ending = path.partition(hex_id)[2]
    if route.name in _OF_A_MAIL:
        return ticket.get_absolute_url() + ending
    item = _item_for(ticket, f"mail-{hex_id}")
    return original_url(item) + ending if item else None


def _item_for(ticket: Thread, anchor: str) -> Item | None:
    tables = (Comment.objects, Event.objects)
    return next((row for table in tables for row in table.filter(thread=ticket, known_as__icontains=anchor)), None)
