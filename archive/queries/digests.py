"""Activity by day and conversation, for those who cannot follow a feed of single items."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from itertools import groupby
from typing import Any

from django.utils import timezone

from archive.models import Item
from archive.queries import paging
from archive.queries.activity import QuerySets

MOST_ITEMS = 3000
_MOST_DAYS = 14
_LARGE_FIELDS = {"body", "hunk", "earlier", "message", "paths", "attached_texts"}


@dataclass(slots=True)
class Day:
    date: date
    # The busiest first, each with its items in order.
    conversations: list[list[Item]]

    @property
    def item_count(self) -> int:
        return sum(map(len, self.conversations))


def days_in(sources: QuerySets) -> list[Day]:
    """The latest days on which anything happened. Today is not over, and an entry that grew would be read only once."""
    midnight = datetime.combine(timezone.now(), time.min, UTC)
    light = [
        rows.defer(*(field.name for field in rows.model._meta.fields if field.name in _LARGE_FIELDS))
        for rows in sources
    ]
    page = paging.newest_first([rows.filter(at__lt=midnight) for rows in light], None, MOST_ITEMS)
    return days_of(page.rows, is_all=page.next_cursor is None)


def days_of(newest_first: list[Any], is_all: bool) -> list[Day]:
    dated = (item for item in newest_first if item.is_placed and item.at.date() < timezone.now().date())
    days = [Day(day, _by_conversation(list(items))) for day, items in groupby(dated, lambda item: item.at.date())]
    # The oldest day may be cut short.
    return (days if is_all else days[:-1] or days)[:_MOST_DAYS]


def _by_conversation(newest_first: list[Item]) -> list[list[Item]]:
    groups: dict[int, list[Item]] = {}
    for item in reversed(newest_first):
        groups.setdefault(item.conversation_id, []).append(item)
    return sorted(groups.values(), key=len, reverse=True)
