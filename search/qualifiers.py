"""What each filter asks for, and what to say about a wrong value."""

import re

from search import ranges
from search.catalogue import Fact
from search.documents import KINDS, Role, encode, tag
from search.errors import QueryError
from search.syntax import FACTS, Qualifier
from search.tree import Between, Field, Node, Pattern, Term

_OF_CONVERSATION = (*KINDS, "open", "closed", "merged", "unmerged", "landed")
_ROLES = (Role.REVIEW.value, Role.TITLE.value)
_IS = (*_OF_CONVERSATION, *_ROLES, "bot")
_SYNONYMS = {"pull": "pr", "pull-request": "pr", "email": "mail"}
_DATED_FACTS = ("opened", "merged", "closed", "updated")
_MOST_WILDCARDS = 4


def node_for(qualifier: Qualifier) -> Node:
    name, value = qualifier.name, qualifier.value.strip()
    if not value:
        raise QueryError(f"{name}: needs a value.")
    if name == "is":
        value = choice(qualifier, _SYNONYMS.get(value.lower(), value), _IS)
        return Term(Field.TAGS, f"role:{value}" if value in _ROLES else f"is:{value}")
    if name == "created":
        dates = ranges.seconds(qualifier)
        return Between(dates.start, dates.stop)
    if name == "path":
        return _path(value)
    return Term(Field.TAGS, tag(name, value if name == "list" else value.removeprefix("@")))


def fact_for(qualifier: Qualifier) -> Fact:
    name, value = qualifier.name, qualifier.value.strip()
    if not value:
        raise QueryError(f"{name}: needs a value.")
    if name in _DATED_FACTS:
        return Fact(name, ranges.seconds(qualifier))
    if name == "comments":
        return Fact(name, ranges.counts(qualifier))
    if name == "is":
        return Fact(name, choice(qualifier, _SYNONYMS.get(value.lower(), value), _IS))
    return Fact(name, value if name == "label" else value.removeprefix("@"))


def choice(qualifier: Qualifier, value: str, choices: tuple[str, ...]) -> str:
    if value.lower() not in choices:
        expected = f"{', '.join(choices[:-1])} or {choices[-1]}"
        raise QueryError(f"{qualifier.name}:{qualifier.value} is not known. After {qualifier.name}: comes {expected}.")
    return value.lower()


def is_about_conversation(qualifier: Qualifier) -> bool:
    """Whether it holds for all of a conversation's items or for none."""
    value = qualifier.value.lower()
    return qualifier.name in ("repo", "org", "project", "commenter", "sort", *FACTS) or (
        qualifier.name == "is" and _SYNONYMS.get(value, value) in _OF_CONVERSATION
    )


def _path(value: str) -> Pattern:
    """Whole folder and file names anywhere in a path, or at its start after a leading slash."""
    pieces = re.split(r"(\*\*+/?|\*|\?)", value.removeprefix("./").strip("/"))
    if len(pieces) // 2 > _MOST_WILDCARDS or len(value) > 300:
        raise QueryError(f"path: takes at most {_MOST_WILDCARDS} wildcards and 300 characters.")
    wildcards = {"*": "[^/]*", "?": "[^/]"}
    pattern = "".join(
        wildcards.get(piece, "(.*/)?" if piece.endswith("/") else ".*")
        if index % 2
        else encode(piece).replace(".", "[.]")
        for index, piece in enumerate(pieces)
    )
    return Pattern(Field.TAGS, "path:", f"{'' if value.startswith('/') else '(.*/)?'}{pattern}(/.*)?")
