"""Bytes to text, when the declared charset may be missing, unknown or wrong."""

import codecs
import re
from functools import lru_cache

_SURROGATE = re.compile("[\ud800-\udfff]")
_ASCII = bytes(range(128))
# Mail programs send the larger charset under the smaller one's name.
_SUPERSETS = {
    "ascii": None,
    "iso8859-1": "cp1252",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
}
_NOT_CHARSETS = {"idna", "punycode", "raw-unicode-escape", "unicode-escape", "undefined"}


def decode(data: bytes, declared: str | None = None) -> str:
    """The text of `data`, safe to store: no NUL and no lone surrogate."""
    codec = _codec(declared)
    # Text is almost never valid UTF-8 by accident, so that outranks the declaration, except for
    # the charsets that are written in ASCII bytes.
    ascii_based = codec is not None and codec.startswith(("utf-16", "utf-32", "utf-7", "iso2022", "hz"))
    for candidate in (codec, "utf-8") if ascii_based else ("utf-8", codec):
        if candidate:
            try:
                text = data.decode(candidate)
            except (UnicodeError, LookupError):
                continue
            return text.replace("\0", "\ufffd") if candidate == "utf-8" else storable(text)
    return storable(_guess(data))


def storable(text: str) -> str:
    return _SURROGATE.sub("\ufffd", text.replace("\0", "\ufffd"))


@lru_cache(maxsize=200)
def _codec(declared: str | None) -> str | None:
    try:
        name = codecs.lookup(declared or "ascii").name
    except (LookupError, ValueError):
        return None
    return None if name in _NOT_CHARSETS else _SUPERSETS.get(name, name)


def _guess(data: bytes) -> str:
    mended = data.decode("utf-8", "replace")
    damaged = mended.count("\ufffd")
    if len(mended) - len(mended.encode("ascii", "ignore")) > 2 * damaged:
        return mended  # UTF-8 with a few broken characters.
    # A scattering of high bytes is Western text, which detectors get wrong more often than right.
    if len(data.translate(None, _ASCII)) > max(len(data) // 5, 8):
        from charset_normalizer import from_bytes

        if best := from_bytes(data[:65536]).best():
            return data.decode(best.encoding, "replace")
    return data.decode("cp1252", "replace")
