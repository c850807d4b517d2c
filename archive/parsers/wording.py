"""A text reduced to what survives wrapping, rendering and copying, so that its copies can be matched."""

import hashlib
import re

_INVISIBLE = re.compile(
    r"^ {0,8}[0-9]{1,3}\. |(?<![\w:]):[a-z0-9_+-]{1,40}:(?![\w:])"
    r"|<[^<>\n]{1,300}>|\]\([^()\s]{1,2000}\)|^ {0,8}[-*] \[[ xX]\]|^ {0,3}```\w+",
    re.M,
)
# Every archive site obscures addresses in its own way.
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w.-]{1,200}|\[email\sprotected\]")
# GitHub shows a hash as 7 digits, and a thread's address as its number.
_SHORTENED = re.compile(
    r"https://github\.com/[\w.-]{1,40}/[\w.-]{1,100}/(?:pull|issues)/([0-9]+)|\b([0-9a-f]{7})[0-9a-f]{33}\b"
)
_OPENING = 40
_LONGEST = 2_000_000
_WORDS = re.compile(r"[^\W_]+|[+-](?=[0-9])")


def essence(text: str) -> str:
    """Its letters and digits, and the sign of a vote."""
    text = text[:_LONGEST]
    if "<!--" in text:
        first, *others = text.split("<!--")
        text = first + "".join(piece.partition("-->")[2] for piece in others)
    if "@" in text or "[email" in text:
        text = _ADDRESS.sub("", text)
    visible = _SHORTENED.sub(_short_form, _INVISIBLE.sub("", text))
    return "".join(_WORDS.findall(visible)).lower() or "".join(text.split())


def _short_form(found: re.Match[str]) -> str:
    return found[1] or found[2]


def opening_of(text: str) -> str:
    """The start of its essence, which a snippet has too."""
    start = text[: text.find(" ", 2 * _OPENING - 10, 200) + 1]
    # Only markup in brackets reaches across a space, so without any the rest cannot change the start.
    if start.isascii() and "<" not in start and "[" not in start:
        opening = essence(start)[:_OPENING]
        if len(opening) == _OPENING and opening.isalnum():
            return opening
    return essence(text[:600])[:_OPENING]


def short_digest(*parts: object) -> str:
    return hashlib.sha256("\0".join(map(str, parts)).encode()).hexdigest()[:12]
