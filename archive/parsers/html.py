"""Reading HTML: a soup of bounded depth, and its text as a browser would lay it out."""

import re
from html import unescape

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString, PreformattedString

from archive import limits
from archive.originals import UnreadableError

_SILENT = {"head", "script", "style", "template", "title"}
_PARAGRAPHS = {"blockquote", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "ol", "p", "pre", "table", "ul"}
_LINES = {"dd", "div", "dt", "li", "tr"}
_WHITESPACE = re.compile(r"[ \t\r\n]+")
_UNSEEN = re.compile(r"<(script|style|title)\b[^<>]*>[^<]*+|<!--(?:[^-]++|-(?!->))*+(?:-->)?", re.IGNORECASE)
_LINE_BREAK = re.compile(rf" ?</?(?:br|{'|'.join(sorted(_PARAGRAPHS | _LINES))})\b[^<>]*> ?", re.IGNORECASE)
_CELL = re.compile(r"</t[dh]>", re.IGNORECASE)
_TAG = re.compile(r"<[/!?]?[A-Za-z][^<>]*>")
_BLANK_LINES = re.compile(r"\n{3,}")


class _BoundedSoup(BeautifulSoup):
    def pushTag(self, tag: Tag) -> None:
        if len(self.tagStack) > limits.HTML_DEPTH:
            raise UnreadableError(f"HTML is nested deeper than the limit of {limits.HTML_DEPTH}")
        super().pushTag(tag)


def soup_of(markup: str) -> BeautifulSoup:
    # The doctype stops BeautifulSoup from warning that the text looks like XML or a file name.
    return _BoundedSoup(f"<!DOCTYPE html>{markup}", "lxml")


def line_of(tag: Tag | None) -> str:
    return " ".join(tag.get_text().split()) if tag else ""


def attribute(tag: Tag | None, name: str) -> str:
    value = tag.get(name) if tag else None
    return value if isinstance(value, str) else ""


def text_of_mail(markup: str) -> str:
    """A tree takes 150 times the memory of its markup, so a large mail only has its tags taken out."""
    if len(markup) <= limits.HTML_WITH_LAYOUT:
        return plain_text(soup_of(markup))
    lines = _LINE_BREAK.sub("\n", _WHITESPACE.sub(" ", _UNSEEN.sub("", markup)))
    return _BLANK_LINES.sub("\n\n", unescape(_TAG.sub("", _CELL.sub(" ", lines)))).strip()


def plain_text(root: Tag) -> str:
    """Paragraphs, `>` for quotations, and the address after a link that hides it.

    markdownify does not suit mail, which is often laid out in a table: it puts a cell on one line, without its `>`.
    """
    pieces: list[str] = []
    _write(root, pieces, preformatted=False)
    lines = (line.rstrip() for line in "".join(pieces).replace("\xa0", " ").split("\n"))
    return _BLANK_LINES.sub("\n\n", "\n".join(lines)).strip("\n")


def _write(tag: Tag, pieces: list[str], preformatted: bool) -> None:
    for child in tag.children:
        if isinstance(child, Tag):
            if child.name not in _SILENT:
                _write_element(child, pieces, preformatted or child.name == "pre")
        elif isinstance(child, NavigableString) and not isinstance(child, PreformattedString):
            text = str(child) if preformatted else _WHITESPACE.sub(" ", child)
            if not preformatted and _at_line_start(pieces):
                text = text.lstrip(" ")
            if text:
                pieces.append(text)


def _write_element(tag: Tag, pieces: list[str], preformatted: bool) -> None:
    if tag.name == "br":
        pieces.append("\n")
        return
    _break_around(tag, pieces)
    if tag.name == "blockquote":
        pieces.append("\n".join(f"> {line}" for line in plain_text(tag).split("\n")))
    else:
        if tag.name == "li":
            pieces.append("* ")
        _write(tag, pieces, preformatted)
    address = attribute(tag, "href")
    if tag.name == "a" and address.startswith("http") and line_of(tag).rstrip("/") not in address:
        pieces.append(f" <{address}>")
    elif tag.name in ("td", "th"):
        pieces.append(" ")
    _break_around(tag, pieces)


def _break_around(tag: Tag, pieces: list[str]) -> None:
    if tag.name in _PARAGRAPHS:
        pieces.append("\n\n")
    elif tag.name in _LINES and not _at_line_start(pieces):
        pieces.append("\n")


def _at_line_start(pieces: list[str]) -> bool:
    return not pieces or pieces[-1].endswith("\n")
