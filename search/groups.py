"""Search results, grouped by conversation: each has the keys of the items that show why it was found."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from search.documents import seconds_of
from search.engines.base import Row
from search.retrieval import MatchSet

KEYS_IN_A_GROUP = 3


@dataclass(slots=True)
class Group:
    conversation: int
    # Its best matching items.
    keys: list[int] = field(default_factory=list)
    # No single item has all the words.
    scattered: bool = False
    # It is a close match, and these are the words that it lacks, as they were typed.
    close: bool = False
    lacks: tuple[str, ...] = ()
    # Its first item was chosen for its meaning, and may have none of the words.
    by_meaning: bool = False
    # When its first item was written, in seconds since 1970, or 0. A list by date is sorted by this.
    sorted_at: int = 0


@dataclass(frozen=True, slots=True)
class Page:
    groups: list[Group]
    has_more: bool
    # How many close matches there are on all the pages together.
    close_count: int = 0
    # What else was looked for, in place of words that few or no items have.
    corrections: tuple[str, ...] = ()


def groups_of(conversations: Sequence[int], rows: Sequence[Row], matches: MatchSet) -> list[Group]:
    """Give each conversation its first few `rows`. If its words are scattered, give it an item for each word."""
    scattered = matches.scattered.intersection(conversations)
    groups = {conversation: Group(conversation, scattered=conversation in scattered) for conversation in conversations}
    for row in rows:
        if (group := groups.get(row.conversation)) is None:
            continue
        if not group.keys:
            group.keys.append(row.key)
            group.sorted_at = seconds_of(row.moment)
        elif not group.scattered and len(group.keys) < KEYS_IN_A_GROUP:
            group.keys.append(row.key)
    if scattered:
        for items in matches.by_word[1:]:
            for conversation, key in items.first_of_each_conversation(items.keys).items():
                if conversation in scattered:
                    _add_key(groups[conversation], key)
    return list(groups.values())


def _add_key(group: Group, key: int) -> None:
    if key not in group.keys and len(group.keys) < KEYS_IN_A_GROUP:
        group.keys.append(key)
