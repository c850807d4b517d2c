"""One result of a search: a conversation, and the items that show why it was found."""

from collections.abc import Sequence
from dataclasses import dataclass

from search.documents import seconds_of
from search.engines.base import Row
from search.matching import Evidence

KEYS_IN_A_GROUP = 3


@dataclass(slots=True)
class Group:
    conversation: int
    # Its best matching items.
    keys: list[int]
    # The words are in different items of it.
    scattered: bool = False
    # It does not have all the words. Those that it `lacks` are as they were typed.
    close: bool = False
    lacks: tuple[str, ...] = ()
    # Its first key is there for its meaning, and need have none of the words.
    by_meaning: bool = False
    # When its first key was written, in seconds since 1970, or 0. A list by date is sorted by this.
    sorted_at: int = 0


def groups_of(conversations: Sequence[int], rows: Sequence[Row], evidence: Evidence | None = None) -> list[Group]:
    """Each gets its first `rows`. Where its words are scattered, it gets the best item for each word instead."""
    scattered = evidence.scattered.intersection(conversations) if evidence else set()
    groups = {conversation: Group(conversation, [], conversation in scattered) for conversation in conversations}
    for _, key, conversation, moment, _, _ in rows:
        if (group := groups.get(conversation)) and len(group.keys) < (1 if group.scattered else KEYS_IN_A_GROUP):
            group.sorted_at = group.sorted_at if group.keys else seconds_of(moment)
            group.keys.append(key)
    for matches in evidence.among(scattered).by_word[1:] if evidence and scattered else ():
        for conversation, key in dict(zip(matches.conversations[::-1], matches.keys[::-1], strict=True)).items():
            if key not in (keys := groups[conversation].keys) and len(keys) < KEYS_IN_A_GROUP:
                keys.append(key)
    return list(groups.values())
