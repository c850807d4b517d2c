"""The query tree that every engine answers. It names tokens, never words as they were typed."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum


class Field(StrEnum):
    TITLE = "title"
    BODY = "body"
    # Quotations, template text, earlier wordings and whatever bots write.
    ASIDE = "aside"
    # Paths, hunks, diffs and attached files.
    DIFF = "diff"
    # Filters. They never add to a score.
    TAGS = "tags"


TEXT_FIELDS = (Field.TITLE, Field.BODY, Field.ASIDE, Field.DIFF)


class Order(StrEnum):
    RELEVANCE = "relevance"
    NEWEST = "newest"
    OLDEST = "oldest"
    # By each conversation's last activity. The database knows that, so no engine is asked for this order.
    UPDATED = "updated"


@dataclass(frozen=True, slots=True)
class Term:
    field: Field
    token: str


@dataclass(frozen=True, slots=True)
class Phrase:
    field: Field
    tokens: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Pattern:
    """Any token that is `prefix` and then a match of `rest`, a regular expression all engines read alike."""

    field: Field
    prefix: str
    rest: str = ".*"


@dataclass(frozen=True, slots=True)
class Between:
    """Dated from `start` up to but not including `end`, in seconds since 1970."""

    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Among:
    conversations: frozenset[int]


@dataclass(frozen=True, slots=True)
class All:
    """Matches all of `of` and none of `without`; `bonus` only adds to the score. Empty, it matches all."""

    of: tuple[Node, ...] = ()
    without: tuple[Node, ...] = ()
    bonus: tuple[Node, ...] = ()


@dataclass(frozen=True, slots=True)
class Either:
    """Scores add up. Empty, it matches nothing."""

    of: tuple[Node, ...] = ()


@dataclass(frozen=True, slots=True)
class Best:
    """Like `Either`, but only the best score counts."""

    of: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Boost:
    node: Node
    factor: float


Node = Term | Phrase | Pattern | Between | Among | All | Either | Best | Boost

# OpenSearch refuses a query of over 1,024 clauses, and every engine has to accept the same queries. The difference
# leaves room for what a search adds to its plan, such as the conversations to look in, or pairs of words.
MOST_CLAUSES = 900


def count_clauses(node: Node) -> int:
    """Count at least as many clauses as Lucene would."""
    match node:
        case Boost():
            return count_clauses(node.node)
        case All():
            return (not node.of) + sum(map(count_clauses, (*node.of, *node.without, *node.bonus)))
        case Either() if tags_of(node):
            return 1
        case Either() | Best():
            return sum(map(count_clauses, node.of)) or 1
        case Among() | Between():  # Lucene prepares several ways to filter on a column, and runs the cheapest.
            return 3
    return 1


def only_in(field: Field, node: Node) -> Node:
    """Return the tree with its words looked for in this one field."""
    match node:
        case Term() | Phrase() | Pattern() if node.field not in (field, Field.TAGS):
            return Either()
        case Boost():
            inner = only_in(field, node.node)
            return inner if inner == Either() else Boost(inner, node.factor)
        case All():
            parts = tuple(only_in(field, part) for part in node.of)
            return Either() if Either() in parts else All(parts, node.without)
        case Either() | Best():
            options = tuple(option for part in node.of if (option := only_in(field, part)) != Either())
            return type(node)(options) if options else Either()
    return node


def tags_of(choice: Either) -> list[str]:
    """Return the tags of a choice that has nothing else, or an empty list. Such a choice is a single clause."""
    tags = [node.token for node in choice.of if isinstance(node, Term) and node.field is Field.TAGS]
    if len(tags) < len(choice.of):
        return []
    return tags
