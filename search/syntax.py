"""Step 1, parse: reads a query as it was typed, and rewrites queries for links.

Whatever only looks like syntax is read as text, so a query is refused only when it is over a limit.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from search.errors import QueryError
from search.filters import FILTERS
from search.tokens import words_of

LONGEST_QUERY = 1000
MOST_TERMS = 64
MOST_WORDS = 200
DEEPEST_NESTING = 16

_QUOTATION_MARKS = '"\u201c\u201d\u201e'
_QUOTED = '["\u201c\u201e]([^"\u201c\u201d]*)["\u201c\u201d]'
_TOKEN = re.compile(
    rf"(?P<minus>-(?![-\s]|[0-9.]+(?:\s|$)))?(?:(?P<open>\()|(?P<close>\))"
    rf"|(?P<name>{'|'.join(FILTERS)}):(?:{_QUOTED}|(?![:/]/|:)(?P<value>[^\s)]\S*))"
    # A quotation that starts inside a word, as in `FLAGS="-a -b"`, is part of that word.
    rf'|{_QUOTED}|(?P<word>[^\s"()]+="[^"]*"\S*|\S+))',
    re.IGNORECASE,
)


class Span(NamedTuple):
    """A stretch of a text, by the positions of its characters."""

    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Text:
    """A word, or a phrase in quotation marks."""

    text: str
    quoted: bool = False
    # Where it stands in the query, with its minus sign.
    span: Span = Span(0, 0)  # noqa: RUF009 (A named tuple cannot be changed.)
    # It is a word with a minus sign right before it.
    has_dash: bool = False


@dataclass(frozen=True, slots=True)
class Qualifier:
    """A filter as it was typed: `name:value`."""

    name: str
    value: str
    # Where it stands in the query, with its minus sign.
    span: Span


@dataclass(frozen=True, slots=True)
class Not:
    clause: Clause


@dataclass(frozen=True, slots=True)
class And:
    clauses: tuple[Clause, ...]


@dataclass(frozen=True, slots=True)
class Or:
    clauses: tuple[Clause, ...]


Clause = Text | Qualifier | Not | And | Or
_Token = Text | Qualifier | str


class Leaf(NamedTuple):
    clause: Text | Qualifier
    negated: bool


def parse(query: str) -> And:
    if len(query) > LONGEST_QUERY:
        raise QueryError(f"The query is longer than the limit of {LONGEST_QUERY} characters.")
    stray = _stray_brackets(query)
    tokens = [token for position, token in _tokens(query) if position not in stray]
    if sum(not isinstance(token, str) for token in tokens) > MOST_TERMS:
        raise QueryError(f"The query has more than the limit of {MOST_TERMS} words and filters.")
    # One term can hold many words, as `a.b,c.d` does.
    if sum(len(words_of(token.text)) for token in tokens if isinstance(token, Text)) > MOST_WORDS:
        raise QueryError(f"The query has more than the limit of {MOST_WORDS} words in all.")
    clause = _Parser(tokens).either(depth=0)
    return clause if isinstance(clause, And) else And((clause,))


def leaves(clause: Clause, negated: bool = False) -> Iterator[Leaf]:
    """Yield each word and filter, however deeply it is nested."""
    match clause:
        case Not():
            yield from leaves(clause.clause, not negated)
        case And() | Or():
            for inner in clause.clauses:
                yield from leaves(inner, negated)
        case _:
            yield Leaf(clause, negated)


def reworded(query: And, change: Callable[[str], str], change_value: Callable[[str], str] = str) -> And:
    """Apply `change` to each word, and `change_value` to the value of each filter that names a person."""

    def inner(clause: Clause) -> Clause:
        match clause:
            case Text():
                return replace(clause, text=change(clause.text))
            case Qualifier() if FILTERS[clause.name].names_person:
                return replace(clause, value=change_value(clause.value))
            case Not():
                return Not(inner(clause.clause))
            case And() | Or():
                return type(clause)(tuple(map(inner, clause.clauses)))
        return clause

    return And(tuple(map(inner, query.clauses)))


def with_words_wanted(query: And, excluded: Collection[Text]) -> And:
    """Return the query with these words searched for, and not left out."""

    def inner(clause: Clause) -> Clause:
        match clause:
            case Not():
                return clause.clause if clause.clause in excluded else clause
            case And() | Or():
                return type(clause)(tuple(map(inner, clause.clauses)))
        return clause

    return And(tuple(map(inner, query.clauses)))


def without(query: str, span: Span) -> str:
    """Return the query without this word or filter, and without any operator before it."""
    before = re.sub(r"\b(?:NOT|AND)\s+$", "", query[: span.start])
    return f"{before.rstrip()} {query[span.end :].lstrip()}".strip()


def renamed(query: str, qualifier: Qualifier, name: str) -> str:
    """Return the query with another filter in this one's place, and the same value."""
    start = query.index(":", qualifier.span.start)
    return query[: start - len(qualifier.name)] + name + query[start:]


def narrowed(query: str, qualifier: str) -> str:
    """Return the query with one more filter, which applies to the whole of it."""
    clauses = parse(query).clauses
    if [type(clause) for clause in clauses] == [Or]:
        stray = _stray_brackets(query)
        query = "".join(" " if position in stray else character for position, character in enumerate(query))
        # A last word such as `assert(` would take the closing bracket for its own.
        last = query.rpartition(" ")[2]
        query = f"({query} )" if last.count("(") > last.count(")") else f"({query})"
    # After a last word such as NOT, or an unclosed quotation mark, the filter would be read as something else.
    dangles = query.rpartition(" ")[2] in ("OR", "AND", "NOT") or sum(map(query.count, _QUOTATION_MARKS)) % 2
    return (f"{qualifier} {query}" if dangles else f"{query} {qualifier}").strip()


def filters_in(query: str) -> list[tuple[Qualifier, bool]]:
    """Return the filters that apply to the whole query, and whether each is negated."""
    clauses = ((clause.clause, True) if isinstance(clause, Not) else (clause, False) for clause in parse(query).clauses)
    return [(clause, negated) for clause, negated in clauses if isinstance(clause, Qualifier)]


def _tokens(query: str) -> Iterator[tuple[int, _Token]]:
    """Yield each token with the position of its last character."""
    position = 0
    while found := _TOKEN.search(query, position):
        position = found.end()
        if bare := found["value"] or found["word"]:
            # A closing bracket belongs to the word only if the word opened it, as in `f(x)`.
            extra = min(len(bare) - len(bare.rstrip(")")), max(bare.count(")") - bare.count("("), 0))
            position -= extra
            bare = bare[: len(bare) - extra]
        span = Span(found.start(), position)
        if found["minus"] and not found["close"]:
            yield span.start, "-"
        if found["open"] or found["close"]:
            yield position - 1, found["open"] or found["close"]
        elif found["name"]:
            yield position - 1, Qualifier(found["name"].lower(), bare or found[5], span)
        else:
            yield (
                position - 1,
                Text(bare or found[7], quoted=not bare, span=span, has_dash=bool(bare and found["minus"])),
            )


def _stray_brackets(query: str) -> set[int]:
    opened, stray = [], []
    for position, token in _tokens(query):
        if token == "(":
            opened.append(position)
        elif token == ")" and opened:
            opened.pop()
        elif token == ")":
            stray.append(position)
    return {*opened, *stray}


class _Parser:
    """OR binds more loosely than the space between words, as on GitHub."""

    def __init__(self, tokens: list[_Token]) -> None:
        self._tokens = tokens[::-1]

    def either(self, depth: int) -> Clause:
        if depth > DEEPEST_NESTING:
            raise QueryError(f"Brackets are nested deeper than the limit of {DEEPEST_NESTING}.")
        options: list[list[Clause]] = [[]]
        while self._tokens and self._tokens[-1] != ")":
            if options[-1] and self._operator("OR"):
                options.append([])
            elif not (options[-1] and self._operator("AND")):
                clause = self._single(depth)
                options[-1] += clause.clauses if isinstance(clause, And) else [clause]
        clauses = tuple(option[0] if len(option) == 1 else And(tuple(option)) for option in options)
        return clauses[0] if len(clauses) == 1 else Or(clauses)

    def _single(self, depth: int) -> Clause:
        negated = False
        while self._operator("NOT") or self._take("-"):
            negated = not negated
        clause: Clause = And(())
        if self._take("("):
            clause = self.either(depth + 1)
            self._take(")")
        elif self._tokens and not isinstance(token := self._tokens[-1], str):
            clause = token
            self._tokens.pop()
        return Not(clause) if negated else clause

    def _take(self, symbol: str) -> bool:
        if not self._tokens or self._tokens[-1] != symbol:
            return False
        self._tokens.pop()
        return True

    def _operator(self, word: str) -> bool:
        """Take the operator, unless nothing follows it: then it is a word."""
        if len(self._tokens) < 2 or self._tokens[-2] == ")":
            return False
        token = self._tokens[-1]
        if not isinstance(token, Text) or token.quoted or token.text != word:
            return False
        self._tokens.pop()
        return True
