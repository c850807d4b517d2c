"""The text of attached patches, logs and the like, for searching."""

import codecs
import zlib
from contextlib import suppress

from archive.parsers.charsets import decode
from archive.text.display import inert, start_of

_GZIP = b"\x1f\x8b"
_NOT_FOR_READING = (b"%PDF", b"%!PS", b"{\\rtf", b"-----BEGIN ", b"BEGIN:V")
_UTF_16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def text_in(content: bytes, charset: str | None, longest: int) -> str:
    """The start of a file's text, or nothing if it is binary. A patch may be sent under any media type."""
    most_bytes = 4 * (longest + 1)  # A character takes up to four.
    if content.startswith(_GZIP):
        with suppress(zlib.error):
            content = zlib.decompressobj(wbits=31).decompress(content, most_bytes)
    if content.startswith(_UTF_16):
        charset = "utf-16"
    is_binary = b"\0" in content[:most_bytes] and not (charset or "").startswith("utf-16")
    if is_binary or content.startswith(_NOT_FOR_READING):
        return ""
    return start_of(inert(decode(content[:most_bytes], charset)), longest)  # A log's colour codes would join its words.
