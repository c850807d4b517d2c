"""What each filter asks for, and what to say about a wrong value."""

import re
from datetime import UTC, datetime, timedelta

from search.documents import KINDS, Role, encode, tag
from search.errors import QueryError
from search.syntax import Qualifier
from search.tree import Between, Field, Node, Pattern, Term

_OF_CONVERSATION = (*KINDS, "open", "closed", "merged", "unmerged")
_IS = (*_OF_CONVERSATION, "review", "bot")
_SYNONYMS = {"pull": "pr", "pull-request": "pr", "email": "mail"}
_DATE = re.compile(r"([0-9]{4})(?:-([0-9]{1,2})(?:-([0-9]{1,2})(T[0-9:]{5,8}(?:Z|[+-][0-9:]{5})?)?)?)?")
_COMPARISON = re.compile(r"([<>]=?)?(.*)", re.DOTALL)
_FIRST_SECOND, _LAST_SECOND = 1, 2**33
_MOST_WILDCARDS = 4


def node_for(qualifier: Qualifier) -> Node:
    name, value = qualifier.name, qualifier.value.strip()
    if not value:
        raise QueryError(f"{name}: needs a value.")
    if name == "is":
        value = choice(qualifier, _SYNONYMS.get(value.lower(), value), _IS)
        return Term(Field.TAGS, f"role:{Role.REVIEW}" if value == "review" else f"is:{value}")
    if name == "created":
        return _dates(value)
    if name == "path":
        return _path(value)
    return Term(Field.TAGS, tag(name, value if name == "list" else value.removeprefix("@")))


def choice(qualifier: Qualifier, value: str, choices: tuple[str, ...]) -> str:
    if value.lower() not in choices:
        expected = f"{', '.join(choices[:-1])} or {choices[-1]}"
        raise QueryError(f"{qualifier.name}:{qualifier.value} is not known. After {qualifier.name}: comes {expected}.")
    return value.lower()


def is_about_conversation(qualifier: Qualifier) -> bool:
    """Whether it holds for all of a conversation's items or for none."""
    value = qualifier.value.lower()
    return qualifier.name in ("repo", "commenter", "sort") or (
        qualifier.name == "is" and _SYNONYMS.get(value, value) in _OF_CONVERSATION
    )


def _dates(value: str) -> Between:
    try:
        if ".." in value:
            first, _, last = value.partition("..")
            start = _FIRST_SECOND if first in ("", "*") and last.strip("*") else _period(first)[0]
            end = _LAST_SECOND if last in ("", "*") else _period(last)[1]
            if start >= end:
                raise QueryError(f"created:{value} ends before it starts.")
        else:
            found = _COMPARISON.fullmatch(value)
            sign, date = found.groups() if found else (None, value)
            start, end = _period(date)
            start, end = {
                ">": (end, _LAST_SECOND),
                ">=": (start, _LAST_SECOND),
                "<": (_FIRST_SECOND, start),
                "<=": (_FIRST_SECOND, end),
            }.get(sign or "", (start, end))
    except (ValueError, OverflowError) as error:
        raise QueryError(
            f"created:{value} is not a date. Expected a year, month or day such as 2019, 2019-03 or 2019-03-31, "
            "with >, >=, < or <= before it, or two of them joined by two dots."
        ) from error
    start, end = (min(max(bound, _FIRST_SECOND), _LAST_SECOND) for bound in (start, end))
    return Between(start, end)


def _period(text: str) -> tuple[int, int]:
    """The first second of a year, month, day or time, and the first second after it."""
    found = _DATE.fullmatch(text.upper())
    if not found:
        raise ValueError(text)
    year, month, day = (int(number or 1) for number in found.groups()[:3])
    start = datetime(year, month, day, tzinfo=UTC)
    if found[4]:
        start = datetime.fromisoformat(f"{start.date()}{found[4]}")
        start = start.replace(tzinfo=start.tzinfo or UTC)
        end = start + timedelta(seconds=1)
    elif found[3]:
        end = start + timedelta(days=1)
    elif found[2]:
        end = (start + timedelta(days=31)).replace(day=1)
    else:
        end = start.replace(year=year + 1)
    return int(start.timestamp()), int(end.timestamp())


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
