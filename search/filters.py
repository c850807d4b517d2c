"""The filters of the query language, and the values that each takes.

To add a filter on a thread as a whole, such as `milestone:`, add a line to `FILTERS` with `in_database=True`, and a
case to `condition` in `archive/queries/thread_filters.py`. docs/architecture.md has the other kinds.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

from search import ranges
from search.documents import KINDS, Role, encode, tag
from search.errors import QueryError
from search.thread_filters import ThreadFilter
from search.tree import Between, Field, Node, Pattern, Term

# What may follow `is:`. The first two kinds are true of a whole conversation, and the others of single items.
IS_IN_DATABASE = ("reverted", "superseded", "duplicate", "transferred", "not-planned")
_IS_OF_CONVERSATION = (*KINDS, "open", "closed", "merged", "unmerged", "landed", *IS_IN_DATABASE)
_IS_ROLE = (Role.REVIEW.value, Role.TITLE.value)
_IS_VALUES = (*_IS_OF_CONVERSATION, *_IS_ROLE, "bot")
_IS_SYNONYMS = {"pull": "pr", "pull-request": "pr", "email": "mail"}

_MOST_WILDCARDS = 4
_LONGEST_PATH = 300


def choice(name: str, value: str, choices: tuple[str, ...]) -> str:
    """Return the value in lower case. Raises `QueryError`, listing the choices, if it is not one of them."""
    if value.lower() not in choices:
        expected = f"{', '.join(choices[:-1])} or {choices[-1]}"
        raise QueryError(f"{name}:{value} is not known. After {name}: comes {expected}.")
    return value.lower()


def _read_text(name: str, value: str) -> str:
    return value


def _read_name(name: str, value: str) -> str:
    return value.removeprefix("@")


def _read_is(name: str, value: str) -> str:
    return choice(name, _IS_SYNONYMS.get(value.lower(), value), _IS_VALUES)


@dataclass(frozen=True, slots=True)
class Filter:
    # Takes the filter's name and the value as typed. Returns the value to look for, or raises `QueryError`.
    read: Callable[[str, str], str | range] = _read_text
    # The database answers it, through `ThreadFilters`. Otherwise the index does.
    in_database: bool = False
    # It may hold for some of a conversation's items and not for others.
    per_item: bool = False
    # An item has only one such value, so giving the filter twice means either value.
    single_valued: bool = False
    # Its value may be an e-mail address, which has to be masked as pages mask it.
    names_person: bool = False


FILTERS = {
    "repo": Filter(_read_name, single_valued=True),
    "org": Filter(_read_name, single_valued=True),
    "project": Filter(single_valued=True),
    "list": Filter(per_item=True),
    "author": Filter(_read_name, per_item=True, single_valued=True, names_person=True),
    "commenter": Filter(_read_name, names_person=True),
    "mentions": Filter(_read_name, per_item=True),
    "is": Filter(_read_is),
    "path": Filter(per_item=True),
    "created": Filter(ranges.read_dates, per_item=True),
    # These two are options of the search, and the planner reads them itself.
    "in": Filter(per_item=True),
    "sort": Filter(),
    "opener": Filter(_read_name, in_database=True, single_valued=True, names_person=True),
    "opened": Filter(ranges.read_dates, in_database=True),
    "merged": Filter(ranges.read_dates, in_database=True),
    "closed": Filter(ranges.read_dates, in_database=True),
    "updated": Filter(ranges.read_dates, in_database=True),
    "reviewed-by": Filter(_read_name, in_database=True, names_person=True),
    "label": Filter(in_database=True),
    "comments": Filter(ranges.read_numbers, in_database=True),
    "thread": Filter(_read_name, in_database=True, single_valued=True),
}
# The filters that can be asked of the database. It knows a thread's repository and state, as the index does.
THREAD_FILTERS = (*(name for name, spec in FILTERS.items() if spec.in_database), "repo", "is")


def read_value(name: str, typed: str) -> str | range:
    """Raises `QueryError` for a value that the filter does not take."""
    if not typed.strip():
        raise QueryError(f"{name}: needs a value.")
    return FILTERS[name].read(name, typed.strip())


def thread_filter(name: str, typed: str) -> ThreadFilter:
    """Return what to ask of the database."""
    return ThreadFilter(name, read_value(name, typed))


def index_filter(name: str, typed: str) -> Node:
    """Return what to ask of the index. Most filters are a tag of their own name, which `documents` writes."""
    value = read_value(name, typed)
    if isinstance(value, range):
        return Between(value.start, value.stop)
    if name == "path":
        return _path_pattern(value)
    if name == "is" and value in _IS_ROLE:
        return Term(Field.TAGS, tag("role", value))
    return Term(Field.TAGS, tag(name, value))


def is_per_item(name: str, typed: str) -> bool:
    """Whether the filter may hold for some of a conversation's items and not for others."""
    if name == "is":
        return read_value(name, typed) not in _IS_OF_CONVERSATION
    return FILTERS[name].per_item


def path_matcher(value: str) -> tuple[str, Callable[[str], bool]]:
    """Return the longest piece of text that every path which `path:` matches has, and a test for such a path."""
    pattern = re.compile(_path_pattern(value).rest)
    longest = max(re.split(r"\*+/?|\?", value.removeprefix("./").strip("/")), key=len)
    return longest, lambda path: bool(pattern.fullmatch(encode(path)))


def _path_pattern(value: str) -> Pattern:
    """Match whole folder and file names anywhere in a path, or only at its start if the value begins with a slash."""
    pieces = re.split(r"(\*\*+/?|\*|\?)", value.removeprefix("./").strip("/"))
    if len(pieces) // 2 > _MOST_WILDCARDS or len(value) > _LONGEST_PATH:
        raise QueryError(f"path: takes at most {_MOST_WILDCARDS} wildcards and {_LONGEST_PATH} characters.")
    start = "" if value.startswith("/") else "(.*/)?"
    return Pattern(Field.TAGS, "path:", f"{start}{''.join(map(_glob_to_regex, pieces))}(/.*)?")


def _glob_to_regex(piece: str) -> str:
    if piece.startswith("**"):
        return "(.*/)?" if piece.endswith("/") else ".*"
    return {"*": "[^/]*", "?": "[^/]"}.get(piece) or encode(piece).replace(".", "[.]")
