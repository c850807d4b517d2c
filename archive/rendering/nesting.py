"""Bounds the work of an HTML parser before it starts.

A parser opens a formatting element again in each block until it is closed, attributes and all, and searches the open
elements at each tag. Both take quadratic time, and the first gives quadratic output.
"""

import re
from collections.abc import Container

from archive.rendering.budget import Budget

DEEPEST_NESTING = 200
# So that one text cannot spend all that its page has.
_MOST_TAGS, _MOST_REOPENED = 25_000, 500_000
# An element takes about as long to make as this many characters of an attribute.
_AN_ELEMENT = 20

_VOID = {"br", "hr", "img", "input"}
_FORMATTING = {"a", "b", "code", "em", "i", "s", "strong", "tt"}
_CLOSED_BY_THE_NEXT = {"dd", "dt", "li", "p", "td", "th"}
# A comment or a tag, as the HTML standard's tokenizer reads them. A parser compares all of a tag's attributes with
# each other, so a tag with very many is matched without its end.
_TOKEN = re.compile(
    r"""<(?: !-- (?: -?> | .*?(?:--!?>|\Z) )
           | (?P<slash>/?) (?P<name>[a-z][^\s/>]*+)
             (?: [\s/]++ | [^\s/>][^\s/>=]*+ (?: \s*+=\s*+ (?: "[^"]*+"? | '[^']*+'? | [^\s>]*+ ) )?+ ){0,100}+
             (?P<end>>)?
           | [!?/] [^>]*+ >?
           | )""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE | re.ASCII,
)


class TooCostlyError(Exception):
    pass


def with_only(tags: Container[str], html: str, budget: Budget) -> str:
    """Without comments and other tags, which could hide from the count that an element is still open.

    Raises `TooCostlyError` if the rest is more than the budget has left.
    """
    count = html.count("<")
    if count > _MOST_TAGS or not budget.tags.take(count):
        raise TooCostlyError
    elements = _OpenElements()

    def kept(token: re.Match[str]) -> str:
        name = (token["name"] or "").lower()
        if name not in tags or not token["end"]:
            return "&lt;" if token[0] == "<" else ""
        if token["slash"]:
            elements.close(name)
        else:
            elements.open(name, len(token[0]))
        return token[0]

    html = _TOKEN.sub(kept, html)
    if not budget.html.take(elements.reopened):
        raise TooCostlyError
    return html


class _OpenElements:
    """Never fewer than a parser has: an end tag counts only for the innermost element, since a parser may ignore it."""

    def __init__(self) -> None:
        # Each with the size of the formatting elements up to it.
        self._stack = [("", 0)]
        # At most how many characters the parser adds.
        self.reopened = 0

    def open(self, name: str, size: int) -> None:
        if name in _CLOSED_BY_THE_NEXT and self._stack[-1][0] == name:
            self._stack.pop()
        if name not in _FORMATTING or name == "a":
            self._reopen()
        if name not in _VOID:
            self._stack.append((name, self._stack[-1][1] + (size + _AN_ELEMENT) * (name in _FORMATTING)))
        if len(self._stack) > DEEPEST_NESTING:
            raise TooCostlyError

    def close(self, name: str) -> None:
        if self._stack[-1][0] == name:
            self._stack.pop()
            if name in _FORMATTING:
                return
        self._reopen()

    def _reopen(self) -> None:
        """The tag may end a block, or split an element in two."""
        self.reopened += self._stack[-1][1]
        if self.reopened > _MOST_REOPENED:
            raise TooCostlyError
