"""Jira's wiki markup as Markdown, by jira2markdown.

That library tries each of its rules at every character, which takes half a second for a short comment. So one more rule
passes over plain words in a single step, and the rules that are tried are counted.
"""

import logging
import re
from collections.abc import Iterable
from functools import cache
from threading import Lock

from jira2markdown.elements import MarkupElements
from jira2markdown.markup.advanced import Code, Noformat
from jira2markdown.markup.base import AbstractMarkup
from jira2markdown.markup.text_effects import BlockQuote, Monospaced
from pyparsing import Forward, ParserElement, ParseResults, QuotedString, Regex

from archive.text.allowance import Allowance

# Jira's own limit on a text.
_LONGEST = 32_767
# Some rules read the whole text before they fail, so in a long one each try counts for more.
_READ_BY_A_TRY = 4000
# Markdown would read these as markup, and to Jira they are text.
_OF_MARKDOWN = re.compile(r"[<&`#]")


class _TooCostlyError(Exception):
    pass


class _Code(AbstractMarkup):  # type: ignore[misc]
    """The library's own rule goes by characters too, and puts its fence in the middle of a line."""

    @property
    def expr(self) -> ParserElement:
        block = r"(?s)\{(?P<kind>code|noformat)(?::(?P<language>\w+(?=[|}]))?[^}\n]*)?\}(?P<text>.*?)\{(?P=kind)\}"
        return Regex(block).set_parse_action(self._fenced)

    def _fenced(self, found: ParseResults) -> str:
        text = found.text.strip("\n")
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", found.text))])
        return f"\n{fence}{found.language or ''}\n{text}\n{fence}\n"


class _Monospaced(Monospaced):  # type: ignore[misc]
    r"""The library's rules for this and for a quotation read the `\t` of `C:\temp` as a tab. To Jira it is text."""

    @property
    def expr(self) -> ParserElement:
        return QuotedString("{{", end_quote_char="}}", convert_whitespace_escapes=False).set_parse_action(self.action)


class _BlockQuote(BlockQuote):  # type: ignore[misc]
    @property
    def expr(self) -> ParserElement:
        return QuotedString("{quote}", multiline=True, convert_whitespace_escapes=False).set_parse_action(self.action)


class _Words(AbstractMarkup):  # type: ignore[misc]
    """A character at which no other rule applied, and all that follows it up to where one may."""

    @property
    def expr(self) -> ParserElement:
        words = Regex(r"(?i).(?:(?!https?://|ftp://)[^\n*{\[|\\!+?^~-]|(?<=\w)[!+?^~-])*+")
        return words.set_parse_action(lambda found: _OF_MARKDOWN.sub(lambda sign: f"&#{ord(sign[0])};", found[0]))


class _Converter:
    """Building its grammar takes longer than a whole page should, and the grammar has state. So there is one."""

    def __init__(self) -> None:
        self._lock, self._tries, self._cost = Lock(), Allowance(0), 1
        elements = MarkupElements([_Code, *(one for one in MarkupElements() if one not in (Code, Noformat)), _Words])
        elements.replace(Monospaced, _Monospaced)
        elements.replace(BlockQuote, _BlockQuote)
        inline, self._markup = Forward(), Forward()
        inline <<= elements.expr(inline, self._markup, {}, [one for one in elements if one.is_inline_element])
        self._markup <<= elements.expr(inline, self._markup, {}, elements)
        self._markup.parse_with_tabs()
        for rule in _rules_under(self._markup):
            rule.set_fail_action(self._count)

    def convert(self, text: str, tries: Allowance) -> str:
        with self._lock:
            self._tries, self._cost = tries, 1 + len(text) // _READ_BY_A_TRY
            return self._markup.transform_string(text)

    def _count(self, *failure: object) -> None:
        if not self._tries.take(self._cost):
            raise _TooCostlyError


def _rules_under(root: ParserElement) -> Iterable[ParserElement]:
    """pyparsing's `visit_all` leaves out those that a rule skips over, which are the costly ones."""
    found, waiting = {}, [root]
    while waiting:
        if id(rule := waiting.pop()) not in found:
            found[id(rule)] = rule
            parts = (part for value in vars(rule).values() for part in (value if type(value) is list else [value]))
            waiting += (part for part in parts if isinstance(part, ParserElement))
    return found.values()


def to_markdown(text: str, tries: Allowance) -> str | None:
    """None if it is too long, takes more `tries` than are left, or makes the library fail."""
    try:
        return _converter().convert(text, tries) if len(text) <= _LONGEST else None
    except (_TooCostlyError, RecursionError, IndexError):
        return None
    except Exception as error:  # Anyone may write on a ticket, and no text must cost it its page.
        logging.getLogger(__name__).warning("Jira's markup could not be converted: %s", type(error).__name__)
        return None


@cache
def _converter() -> _Converter:
    return _Converter()
