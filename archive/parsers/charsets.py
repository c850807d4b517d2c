"""Bytes to text. A declared charset is believed, and a byte that does not fit it costs one character."""

import codecs
import re
from functools import lru_cache

import webencodings

_SURROGATE = re.compile("[\ud800-\udfff]")
_MIN_CONFIDENCE = 0.1


def decode(data: bytes, declared: str | None = None) -> str:
    """The text of `data`, safe to store."""
    return storable(_decode(data, codec_named(declared)).removeprefix("\ufeff"))


def file_name(data: bytes) -> str:
    """A name is too short to guess its charset by, and has to read the same wherever it is met."""
    return decode(data, "cp1252")


def _decode(data: bytes, codec: str | None) -> str:
    if codec == "utf-8" or data.isascii():
        return data.decode(codec or "ascii", "replace")  # UTF-7 and ISO-2022 write all their text in ASCII.
    # A mailbox that was saved again as UTF-8 keeps its old labels. Other text is seldom valid UTF-8 by chance.
    if _is_utf_8(data):
        return data.decode("utf-8", "replace")
    return data.decode(codec or _guess_codec(data), "replace")


def _is_utf_8(data: bytes) -> bool:
    """Whether it has UTF-8 characters and nothing else, though its last one may be cut short."""
    try:
        return not codecs.getincrementaldecoder("utf-8")().decode(data).isascii()
    except UnicodeDecodeError:
        return False


@lru_cache(maxsize=100)
def codec_named(label: str | None) -> str | None:
    """Python's codec for a label. As in browsers, `gb2312` and `iso-8859-1` mean the larger charsets sent under them.

    `webencodings.decode` is not enough for mail: it has no UTF-7, ISO-2022-KR or DOS charsets, and takes the smaller
    codec for Chinese and Japanese. chardet's table of names fills those gaps.
    """
    if not label or label in ("us-ascii", "ascii"):
        return None  # Programs put "us-ascii" on anything, and it says nothing of the other bytes.
    if label in ("utf-8", "utf-16"):
        return label
    from chardet.registry import lookup_encoding  # chardet is slow to load, and most mail is UTF-8.

    encoding = webencodings.lookup(label)
    return lookup_encoding(encoding.codec_info.name if encoding else label) or lookup_encoding(label)


def _guess_codec(data: bytes) -> str:
    import chardet

    guess = chardet.detect(data, max_bytes=len(data), no_match_encoding=None, prefer_superset=True, compat_names=False)
    if guess["encoding"] and guess["confidence"] > _MIN_CONFIDENCE:
        return guess["encoding"]
    return "cp1252"  # A few accented letters are too little to go by, and are nearly always Western.


def storable(text: str) -> str:
    """Without NULs and lone surrogates, which a database refuses."""
    text = text.replace("\0", "\ufffd")
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)
