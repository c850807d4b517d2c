"""Bytes to text. A declared charset is believed, and a byte that does not fit it costs one character."""

import re

import chardet
import webencodings
from chardet.registry import lookup_encoding

_SURROGATE = re.compile("[\ud800-\udfff]")
_SURE_ENOUGH = 0.1


def decode(data: bytes, declared: str | None = None) -> str:
    """The text of `data`, safe to store.

    A mailbox that was saved again as UTF-8 keeps its old labels, so chardet may choose UTF-8 over the declared one.
    """
    codec = codec_named(declared)
    if codec != "utf-8" and not data.isascii():
        found = chardet.detect(
            data,
            max_bytes=len(data),
            include_encodings=(codec, "utf-8") if codec else None,
            no_match_encoding=None,
            empty_input_encoding=None,
            prefer_superset=True,
            compat_names=False,
        )
        # A few accented letters are too little to go by, and are nearly always Western.
        codec = found["encoding"] if found["encoding"] and found["confidence"] > _SURE_ENOUGH else codec
    return storable(data.decode(codec or "cp1252", "replace").removeprefix("\ufeff"))


def codec_named(label: str | None) -> str | None:
    """As browsers read the label: `gb2312` and `iso-8859-1` mean the larger charsets that are sent under them."""
    if label in ("us-ascii", "ascii"):
        return None  # Programs put this on anything, and it says nothing of the other bytes.
    web = webencodings.lookup(label or "")
    return (lookup_encoding(web.codec_info.name) if web else None) or lookup_encoding(label or "")


def storable(text: str) -> str:
    """Without NULs and lone surrogates, which a database refuses."""
    text = text.replace("\0", "\ufffd")
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)
