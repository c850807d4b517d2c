"""What is indexed. A `Document` is an item as the caller knows it; an `Entry` is what an engine stores."""

import re
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import lru_cache, partial
from hashlib import blake2b
from typing import NamedTuple
from urllib.parse import quote

from search.tokens import analyse

# Raise this when tokens, tags, columns or an engine's files change: an index of another version is not searched.
SCHEMA_VERSION = 4

KINDS = ("pr", "issue", "discussion", "commit", "mail", "ticket")
STATES = ("unknown", "open", "closed", "merged", "landed")
LONGEST_TEXT = 300_000
HEAD = "head"
# The tag of an item in which its author asks something.
ASKS = "asks"

_QUESTION_MARK = re.compile(r"\?(?<=\S\?)(?!\S)|\uff1f")
_TIE_BITS = 28
_LONGEST_TAG = 1000


class Role(StrEnum):
    TITLE = "title"
    BODY = "body"
    COMMENT = "comment"
    REVIEW = "review"


@dataclass(slots=True, kw_only=True)
class Document:
    key: int
    conversation: int
    role: Role
    # Each conversation has exactly one head, which stands for it in queries about whole conversations.
    head: bool = False
    kind: str
    state: str = "unknown"
    # The current name first, then any earlier ones.
    repos: tuple[str, ...] = ()
    author: str | None = None
    bot: bool = False
    created: datetime | None = None
    title: str = ""
    body: str = ""
    aside: str = ""
    diff: str = ""
    lists: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    # Those of a pull request's commits. `path:` finds it by these too, but they are not among its words.
    paths_changed: tuple[str, ...] = ()
    mentions: tuple[str, ...] = ()
    # Whatever else `author:` finds it by. If there are any, the first stands for its author in facets.
    identities: tuple[str, ...] = ()


class Entry(NamedTuple):
    key: int
    conversation: int
    # The date in the high bits and part of the key in the low ones, so that all engines order ties alike.
    moment: int
    # For facets: the repository, kind and state, packed into one number.
    place: int
    # For facets: a hash of the author, and in the lowest bit whether that is a bot.
    writer: int
    title: str
    body: str
    aside: str
    diff: str
    tags: str


COLUMNS = Entry._fields[:5]


class Place(NamedTuple):
    """An entry's `place`, unpacked."""

    # A hash of the repository's name, or 0 if there is none.
    repo: int
    kind: str
    state: str


def entry_of(document: Document) -> Entry:
    seconds = int(document.created.timestamp()) if document.created else 0
    repo = _number(document.repos[0]) if document.repos else 0
    body, aside = document.body[:LONGEST_TEXT], document.aside[:LONGEST_TEXT]
    writer = document.identities[0] if document.identities else document.author
    if document.bot:
        body, aside = "", f"{body} {aside}"
    return Entry(
        key=document.key,
        conversation=document.conversation,
        moment=moment_of(seconds) | document.key & ((1 << _TIE_BITS) - 1),
        place=repo << 8 | KINDS.index(document.kind) << 4 | STATES.index(document.state),
        writer=(_number(writer) if writer else 0) << 1 | document.bot,
        title=_analyse_title(document.title),
        body=analyse(body),
        aside=analyse(aside),
        diff=_analyse_diff(" ".join((*document.paths, document.diff))[:LONGEST_TEXT]),
        tags=" ".join(_tags(document)),
    )


def moment_of(seconds: int) -> int:
    return seconds << _TIE_BITS


def seconds_of(moment: int) -> int:
    return moment >> _TIE_BITS


def read_place(place: int) -> Place:
    return Place(place >> 8, KINDS[place >> 4 & 15], STATES[place & 15])


@lru_cache(maxsize=50_000)
def tag(name: str, value: str) -> str:
    return f"{name}:{encode(value)}"[:_LONGEST_TAG]


def encode(value: str) -> str:
    """Leave only characters that are safe in a token and in every engine's regular expressions."""
    return quote(value.casefold(), safe="/", errors="replace").replace("~", "%7E")


_analyse_title = lru_cache(maxsize=1000)(analyse)
# Every reply to a review comment repeats its hunk.
_analyse_diff = lru_cache(maxsize=64)(partial(analyse, repeats=False))


@lru_cache(maxsize=50_000)
def _number(name: str) -> int:
    return int.from_bytes(blake2b(name.casefold().encode(), digest_size=6).digest()) or 1


def _tags(document: Document) -> list[str]:
    tags = [*_shared_tags(document.repos, document.kind, document.state), f"role:{document.role}"]
    if document.head:
        tags.append(HEAD)
    if document.bot:
        tags.append("is:bot")
    elif _QUESTION_MARK.search(document.body, 0, LONGEST_TEXT):
        tags.append(ASKS)
    if document.author:
        tags.append(tag("author", document.author))
    tags += [tag("author", identity) for identity in document.identities]
    paths = (*document.paths, *document.paths_changed)
    for name, values in (("list", document.lists), ("path", paths), ("mentions", document.mentions)):
        tags += [tag(name, value) for value in values]
    return tags


@lru_cache(maxsize=10_000)
def _shared_tags(repos: tuple[str, ...], kind: str, state: str) -> tuple[str, ...]:
    # `repo:hadoop` means the code, and not the project of that name in Jira.
    names = [repo.partition("/")[2] for repo in repos if kind != "ticket"]
    tags = [tag("repo", name) for name in (*repos, *names, *(n.removeprefix("incubator-") for n in names))]
    tags += [tag("org", repo.partition("/")[0]) for repo in repos]
    tags.append(f"is:{kind}")
    if state != "unknown":
        tags.append(f"is:{state}")
    if state in ("merged", "landed"):
        tags.append("is:closed")
    if kind == "pr" and state != "merged":
        tags.append("is:unmerged")
    return tuple(dict.fromkeys(tags))
