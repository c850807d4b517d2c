"""Syntax colours, within a budget: Pygments is slow, and slowest on text made to hurt it."""

import time
from functools import lru_cache
from html import escape
from pathlib import PurePosixPath
from typing import Any

from django.utils.safestring import SafeString
from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_by_name, get_all_lexers
from pygments.token import Token

from archive.text.display import inert

_SECONDS_FOR_A_PAGE = 0.3
# Loading a lexer takes as long as colouring a thousand lines.
_MOST_LANGUAGES = 12
_LONGEST_TEXT = 20_000
_LONGEST_LINE = 300
_CLASSES = (
    (Token.Comment.Preproc, "k"),
    (Token.Comment, "c"),
    (Token.Keyword, "k"),
    (Token.Literal.String, "s"),
    (Token.Literal.Number, "n"),
    (Token.Name.Function, "f"),
    (Token.Name.Class, "f"),
    (Token.Name.Decorator, "f"),
    (Token.Name.Tag, "k"),
    (Token.Name.Builtin, "n"),
    (Token.Generic.Inserted, "gi"),
    (Token.Generic.Deleted, "gd"),
    (Token.Generic.Subheading, "f"),
)
# Extensions that several lexers claim.
_USUAL = {
    ".h": "cpp",
    ".m": "objective-c",
    ".pl": "perl",
    ".sql": "sql",
    ".xml": "xml",
    ".html": "html",
    ".r": "r",
}


class Colourer:
    """One for each page. Once its processor time is spent, the rest of the code is plain."""

    def __init__(self) -> None:
        self._seconds_left = _SECONDS_FOR_A_PAGE
        self._lexers: dict[str, Lexer] = {}

    def lines(self, lines: list[str], language: str | None) -> list[str]:
        """Each line as HTML."""
        lexer = self._lexer(language.lower()) if language and lines else None
        if lexer and self._seconds_left > 0 and _is_modest(lines):
            started = time.thread_time()
            coloured = _colour(lexer, lines, started + self._seconds_left)
            self._seconds_left -= time.thread_time() - started
            if len(coloured) == len(lines):
                return coloured
        return escape("\n".join(lines), quote=False).split("\n") if lines else []

    def file(self, lines: list[str], path: str) -> list[SafeString]:
        """Each line of a file as HTML."""
        inert_lines = inert("\n".join(lines).replace("\r", "␍")).split("\n") if lines else []
        return list(map(SafeString, self.lines(inert_lines, language_of(path))))

    def _lexer(self, language: str) -> Lexer | None:
        if language not in self._lexers and language in _names() and len(self._lexers) < _MOST_LANGUAGES:
            self._lexers[language] = find_lexer_class_by_name(language)()
        return self._lexers.get(language)


def language_of(path: str) -> str | None:
    file = PurePosixPath(path)
    known = _languages()
    return _USUAL.get(file.suffix.lower()) or known.get(file.name) or known.get(f"*{file.suffix}")


def _is_modest(lines: list[str]) -> bool:
    lengths = list(map(len, lines))
    return sum(lengths) <= _LONGEST_TEXT and max(lengths) <= _LONGEST_LINE


def _colour(lexer: Lexer, lines: list[str], deadline: float) -> list[str]:
    # The thread's own clock is slow to read, and runs no faster than the wall's.
    pieces, soonest = [], time.monotonic() + deadline - time.thread_time()
    for _, kind, text in lexer.get_tokens_unprocessed("\n".join([*lines, ""])):
        if time.monotonic() > soonest and time.thread_time() > deadline:
            return []
        text = escape(text, quote=False)
        if name := _class_of(kind):
            text = "\n".join(f'<span class="{name}">{part}</span>' if part else "" for part in text.split("\n"))
        pieces.append(text)
    return "".join(pieces).split("\n")[:-1]


@lru_cache(maxsize=500)
def _class_of(kind: Any) -> str | None:
    return next((name for family, name in _CLASSES if kind in family), None)


@lru_cache(maxsize=1)
def _names() -> set[str]:
    """Asked for any other, Pygments would search all installed packages for a plugin."""
    return {name for _, names, _, _ in get_all_lexers(plugins=False) for name in names} - {"text", "raw"}


@lru_cache(maxsize=1)
def _languages() -> dict[str, str]:
    """By file name pattern. A lexer named after the extension wins, as `js` does over `js+jinja`."""
    known: dict[str, str] = {}
    for _, names, patterns, _ in get_all_lexers(plugins=False):
        if not names:
            continue
        for pattern in patterns:
            if pattern not in known or pattern.removeprefix("*.") in names:
                known[pattern] = names[0]
    return known
