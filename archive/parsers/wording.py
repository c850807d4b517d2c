"""A text reduced to what survives wrapping, rendering and copying, so that its copies can be matched."""

import hashlib
import re

_INVISIBLE = re.compile(r"<[^<>\n]{1,300}>|\]\([^()\s]{1,2000}\)|^ {0,8}[-*] \[[ xX]\]|^ {0,3}```\w+", re.M)
# Every archive site obscures addresses in its own way.
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w.-]{1,200}|\[email\sprotected\]")
_WORDS = re.compile(r"[^\W_]+|[+-](?=[0-9])")


def essence(text: str) -> str:
    """Its letters and digits, and the sign of a vote."""
    if "<!--" in text:
        first, *others = text.split("<!--")
        text = first + "".join(piece.partition("-->")[2] for piece in others)
    if "@" in text or "[email" in text:
        text = _ADDRESS.sub("", text)
    return "".join(_WORDS.findall(_INVISIBLE.sub("", text))).lower() or "".join(text.split())


def short_digest(*parts: object) -> str:
    return hashlib.sha256("\0".join(map(str, parts)).encode()).hexdigest()[:12]
