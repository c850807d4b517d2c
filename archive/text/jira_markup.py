"""Jira's wiki markup as Markdown, by jira2markdown.

That library tries each of its rules at every character, which takes half a second for a short comment. So one more rule
passes over plain words in a single step, and the rules that are tried are counted.
"""

import re
from functools import cache
from threading import Lock

from jira2markdown.elements import MarkupElements
from jira2markdown.markup.base import AbstractMarkup
from pyparsing import Forward, ParserElement, Regex

from archive.text.allowance import Allowance

# Jira's own limit on a text.
_LONGEST = 32_767
# Markdown would read these as markup, and to Jira they are text.
_OF_MARKDOWN = re.compile(r"[<&`#]")


class _TooCostlyError(Exception):
    pass


class _Words(AbstractMarkup):  # type: ignore[misc]
    """A character at which no other rule applied, and all that follows it up to where one may."""

    @property
    def expr(self) -> ParserElement:
        words = Regex(r"(?i).(?:(?!https?://|ftp://)[^\n*{\[|\\!+?^~-]|(?<=\w)[!+?^~-])*+")
        return words.set_parse_action(lambda found: _OF_MARKDOWN.sub(lambda sign: f"&#{ord(sign[0])};", found[0]))


class _Converter:
    """Building its grammar takes longer than a whole page should, and the grammar has state. So there is one."""

    def __init__(self) -> None:
        self._lock, self._tries = Lock(), Allowance(0)
        elements, inline, self._markup = MarkupElements([*MarkupElements(), _Words]), Forward(), Forward()
        inline <<= elements.expr(inline, self._markup, {}, [one for one in elements if one.is_inline_element])
        self._markup <<= elements.expr(inline, self._markup, {}, elements)
        self._markup.parse_with_tabs()
        for rule in (*self._markup.visit_all(), *inline.visit_all()):  # type: ignore[no-untyped-call]
            rule.set_fail_action(self._count)

    def convert(self, text: str, tries: Allowance) -> str:
        with self._lock:
            self._tries = tries
            return self._markup.transform_string(text)

    def _count(self, *failure: object) -> None:
        if not self._tries.take(1):
            raise _TooCostlyError


def to_markdown(text: str, tries: Allowance) -> str | None:
    """None if it is too long, or takes more `tries` than are left."""
    try:
        return _converter().convert(text, tries) if len(text) <= _LONGEST else None
    except (_TooCostlyError, RecursionError, IndexError):
        return None


@cache
def _converter() -> _Converter:
    return _Converter()
