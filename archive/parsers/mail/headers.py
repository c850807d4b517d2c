"""The values of mail headers: encoded words, addresses, message IDs and list names."""

import re
from collections.abc import Container, Mapping
from email.errors import HeaderParseError
from email.header import decode_header
from functools import lru_cache

from archive.parsers.charsets import codec_named, decode

_ENCODED_WORD = r"=\?[^?\s]{1,60}\?[qQbB]\?[^?]{0,2000}\?="
_ENCODED_WORDS = re.compile(rf"{_ENCODED_WORD}(?: ?{_ENCODED_WORD})*")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_BRACKETED = re.compile(r"<([^<>]{1,500})>")
# Pipermail writes " at " in the list's own language.
_OBSCURED = re.compile(r"(\S+) (?:at (\S+)|(?!via )\S{1,12}(?: \w{1,4})? ([\w-]+(?:\.[\w-]+)+))")
_NAME_IN_COMMENT = re.compile(r"(\S+(?: \S{1,12}(?: \w{1,4})? \S+)??) \((.*)\)")
_VIA = re.compile(r"(?:^| )\(?via [^()]{1,100}\)?$", re.IGNORECASE)
_NOT_AN_ID = re.compile(r'(<[^<>]{1,500}>)|\([^()]{0,500}\)|"[^"]{0,500}"|\bfrom [^<>\d]{0,200}<[^<>]{1,500}>', re.I)
_LIST = r"[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,6}"
LIST_ADDRESS = re.compile(_LIST, re.ASCII)
_NO_IDS = ("null", "none", "0", "@")
_LONGEST_VALUE = 8000
_MOST_REFERENCES = 50


def text_of(value: str, charset: str | None = None) -> str:
    """A header as one line of text. Raw 8-bit bytes are UTF-8, or in the body's `charset` if that is another."""
    value = value[:_LONGEST_VALUE]
    if not value.isascii() or "\0" in value:
        value = decode(value.encode("utf-8", "surrogateescape"), None if codec_named(charset) == "utf-8" else charset)
    if "=?" in value:
        value = _ENCODED_WORDS.sub(_decode_words, " ".join(value.split()))
    return " ".join(value.split())


def _decode_words(words: re.Match[str]) -> str:
    """`decode_header` is given only the encoded words, and only ASCII, because it garbles any other character."""
    escaped = _NOT_ASCII.sub(lambda raw: "=" + raw[0].encode().hex("="), words[0])
    try:
        pieces = decode_header(escaped)
    except HeaderParseError:
        return words[0]
    # A language may follow the charset, as in `utf-8*en`.
    return "".join(decode(data, (charset or "").partition("*")[0]) for data, charset in pieces)


@lru_cache(maxsize=1000)
def split_sender(text: str) -> tuple[str, str]:
    """The name and address in `Name <a@b>`, `a@b (Name)` or pipermail's `a at b (Name)`.

    `email.utils.parseaddr` gives up on names like `dependabot[bot]` and on obscured addresses.
    """
    text = text[:500].strip()
    if "<" in text and ">" in text[text.rindex("<") :]:
        name, _, rest = text.rpartition("<")
        address = rest.partition(">")[0]
    elif (found := _NAME_IN_COMMENT.fullmatch(text)) and ("@" in found[1] or _OBSCURED.fullmatch(found[1])):
        address, name = found.groups()
    elif "@" in text or ((found := _OBSCURED.fullmatch(text)) and found[1].islower()):
        name, address = "", text
    else:
        name, address = text, ""
    if found := _OBSCURED.fullmatch(address.strip()):
        address = f"{found[1]}@{found[2] or found[3]}"
    return name.strip().strip("\"'").replace('\\"', '"').strip(), address.strip()


def whole_address(address: str) -> str | None:
    """None for one that a page has masked. A list may have added `.invalid`, so that nobody replies to it."""
    address = address.lower().removesuffix(".invalid")
    return address if re.fullmatch(r"[^\s@]{1,64}@[^\s@]{1,180}", address) and "...@" not in address else None


def writer_behind_list(name: str, address: str, lists: Container[str], headers: Mapping[str, str]) -> str:
    """Who wrote a mail whose `From` a list has made `Mira Stone via dev <dev@...>`. Empty for any other mail."""
    via = _VIA.search(name)
    if not via or address.lower() not in lists:
        return ""
    name = name[: via.start()].strip("\"' ")
    # For a sender with no name, Mailman 3 writes `tomas---`, Mailman 2 the address, and ezmlm nothing.
    if not name:
        name, address = split_sender(text_of(headers.get("x-original-from") or headers.get("reply-to", "")))
        name = name or address
    return name.removesuffix("---").partition("@")[0]


def parents_of(headers: Mapping[str, str]) -> tuple[str, ...]:
    """The mails that this one replies to. Old programs also name their writers, whose addresses look like IDs."""
    people = " ".join(headers.get(name, "")[:_LONGEST_VALUE] for name in ("from", "to", "cc")).lower()
    values = (_NOT_AN_ID.sub(r"\1", headers.get(name, "")).strip() for name in ("references", "in-reply-to"))
    named = " ".join(value if "<" in value else f"<{value}>" for value in values if "<" in value or _is_bare_id(value))
    return tuple(one for one in message_ids(named) if one.lower() not in _NO_IDS and f"<{one.lower()}>" not in people)


def _is_bare_id(value: str) -> bool:
    return "@" in value and len(value.split()) == 1


def message_ids(value: str) -> tuple[str, ...]:
    """The IDs in a header, without brackets. A very long list keeps its root and its end."""
    if not value.isascii() or "\0" in value:
        value = decode(value.encode("utf-8", "surrogateescape"))
    found = ["".join(inner.split()) for inner in _BRACKETED.findall(value)]
    if not found and len(words := value.split()) == 1 and "<" not in value:
        found = [words[0][:500]]
    found = [identifier for identifier in dict.fromkeys(found) if identifier]
    return tuple(found if len(found) <= _MOST_REFERENCES else found[:1] + found[1 - _MOST_REFERENCES :])


def list_from_id(list_id: str) -> str | None:
    """`<dev.ant.apache.org>` is dev@ant.apache.org."""
    name = (_BRACKETED.findall(list_id[:500]) or [list_id.strip()])[-1].lower()
    address = name if "@" in name else name.replace(".", "@", 1)
    return address if LIST_ADDRESS.fullmatch(address) else None
