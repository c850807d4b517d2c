"""From a mail's bytes to a `Letter`."""

import re
from collections.abc import Iterator
from email.errors import HeaderParseError
from email.message import Message
from email.parser import BytesParser
from typing import Any, NamedTuple

from archive import limits
from archive.originals import Hints, UnreadableError, with_unix_newlines
from archive.parsers import authentication, headers, lists, senders, text
from archive.parsers.charsets import decode
from archive.parsers.dates import sending_time
from archive.parsers.footers import without_footers
from archive.parsers.letter import Letter
from archive.parsers.observations import Attachment, Moment
from archive.text.tokens import without_tokens

_SIGNATURES = {"application/pgp-signature", "application/pkcs7-signature", "application/x-pkcs7-signature"}
_TEXT_FOR_PROGRAMS = {"calendar", "rfc822-headers", "rtf", "vcard", "watch-html", "x-amp-html", "x-vcard"}
_ENRICHED_MARKUP = re.compile(r"<param>[^<]{0,200}</param>|<(<)|</?[A-Za-z][\w-]{0,60}>")
_BOUNDARY_LINE = re.compile(rb"^--(\S[^\n]{0,200})\nContent-", re.MULTILINE | re.IGNORECASE)
_FIELD = re.compile(r"^([!-9;-~]+):[ \t]*(.*(?:\n[ \t].*)*)", re.MULTILINE)
_PLAIN_TEXT = re.compile(r'text/plain(?:; ?charset="?([A-Za-z0-9-]{1,30})"?)?', re.IGNORECASE)
_SIMPLE_HEADER_BYTES = 50_000
_MEDIA_TYPE = re.compile(r"[\w.+-]{1,60}/[\w.+-]{1,100}", re.ASCII)


class Contents(NamedTuple):
    headers: list[tuple[str, str]]
    charset: str | None
    body: str
    attachments: tuple[Attachment, ...]
    is_cut: bool = False


class Part(Message):
    """A `Message` that stops the parser at the MIME limits."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.depth = 0
        self.family = [self]

    def attach(self, payload: Any) -> None:
        payload.depth, payload.family = self.depth + 1, self.family
        self.family.append(payload)
        if payload.depth > limits.MIME_DEPTH:
            raise UnreadableError(f"MIME parts are nested deeper than the limit of {limits.MIME_DEPTH}")
        if len(self.family) > limits.MIME_PARTS:
            raise UnreadableError(f"it has more MIME parts than the limit of {limits.MIME_PARTS}")
        super().attach(payload)

    def get_boundary(self, failobj: Any = None) -> Any:
        # The standard library takes angle brackets off too, though they are part of a quoted boundary.
        value = self.get_param("boundary")
        return value.rstrip() if isinstance(value, str) else super().get_boundary(failobj)

    def set_raw(self, name: str, value: str) -> None:
        # The standard library splits parameters in quadratic time, and does not know "base64 " for base64.
        super().set_raw(name, value[:4000].rstrip() if name.lower().startswith("content-") else value)


def parse_message(data: bytes) -> Message:
    data = limits.first_lines(with_unix_newlines(data).lstrip(b"\n"))
    if len(data) > limits.HEADER_BYTES and data.find(b"\n\n", 0, limits.HEADER_BYTES) < 0:
        raise UnreadableError(f"its headers are larger than the limit of {limits.in_mib(limits.HEADER_BYTES)}")
    parser = BytesParser(Part)
    message: Message = parser.parsebytes(data)
    # A multipart whose declared boundary never occurs is split at the one that does.
    unsplit = message.get_content_maintype() == "multipart" and not message.is_multipart()
    if unsplit and (found := _BOUNDARY_LINE.search(data)):
        subtype = message.get_content_subtype().encode("ascii", "ignore")
        head = b'Content-Type: multipart/%s; boundary="%s"\n' % (subtype, found[1].strip())
        mended: Message = parser.parsebytes(head + data)
        return mended if mended.is_multipart() else message
    return message


def read_letter(data: bytes, hints: Hints) -> Letter:
    pairs, charset, body, attachments, is_cut = read_simply(data) or read_fully(data)
    fields: dict[str, str] = {}
    stamps, froms, reports, addressing = [], [], [], []
    for name, value in pairs:
        name = name.lower()
        fields.setdefault(name, value)
        if name == "received":
            stamps.append(value.rpartition(";")[2])
        elif name in lists.HEADERS:
            addressing.append((name, value))
        elif name == "from":
            froms.append(value)
        elif name in authentication.HEADERS:
            reports.append((name, value))
    sender_name, sender_address = headers.split_sender(headers.text_of(fields.get("from", ""), charset))
    # The oldest stamp comes last. It is nearest to the sending, and the same in every archive's copy.
    stamps = [*reversed(stamps), fields.get("archived-at", "")]
    sent = sending_time(fields.get("date", ""), stamps, hints.arrived)
    own_lists = lists.lists_of(addressing)
    letter = Letter(
        body=without_tokens(body.encode(), data).decode(),
        subject=headers.text_of(fields.get("subject", ""), charset),
        sender_name=sender_name,
        sender_address=sender_address,
        when=Moment(sent) if sent else None,
        message_id=next(iter(headers.message_ids(fields.get("message-id", ""))), None),
        references=headers.parents_of(fields),
        lists=tuple(sorted(own_lists | {hints.mailing_list} - {""})),
        names_a_list=bool(own_lists),
        attachments=attachments,
        automatic=fields.get("auto-submitted", "no").strip().lower() != "no",
        snippet=is_cut,
        has_git_headers=any(name.startswith("x-git-") for name in fields),
        mailer=fields.get("x-mailer", ""),
        failed_authentication=authentication.names_another(froms, sender_address)
        or authentication.has_failed(reports, sender_address),
        written_by=headers.writer_behind_list(sender_name, sender_address, own_lists, fields),
    )
    if letter.written_by:
        original_sender = fields.get("x-original-from") or fields.get("x-original-sender", "")
        letter.written_from = headers.split_sender(headers.text_of(original_sender))[1]
    if senders.claims_github(letter) or senders.may_speak_for_github(letter):
        named = ((name.partition("x-github-")[2], value) for name, value in fields.items())
        letter.github = {name: headers.text_of(value) for name, value in named if name}
        letter.html = _html_of(parse_message(data))
    return letter


def _html_of(message: Message) -> str:
    part = next((part for part in message.walk() if part.get_content_type() == "text/html"), None)
    return decode(with_unix_newlines(content_of(part)), charset_of(part)) if part else ""


def read_fully(data: bytes) -> Contents:
    message = parse_message(data)
    attachments = tuple(describe(part, position) for position, part in enumerate(split_parts(message)[1], 1))
    is_cut = data.count(b"\n") > limits.LINES
    return Contents(list(message.raw_items()), charset_of(message), body_of(message), attachments, is_cut)


def body_of(message: Message) -> str:
    """Its text parts, and the mail and other text in it that is meant to be read in place, as in a digest."""
    texts, files = split_parts(message)
    own = {id(part): text_of(part) for part in texts}
    has_text = any(without_footers(f"\n{one}").strip() for one in own.values())
    is_wrapped = len(files) == 1 and not has_text and _is_rewritten_by_list(message)
    choices = (part for part in message.walk() if part.get_content_type() == "multipart/alternative")
    alternatives = {id(child) for part in choices for child in _children(part)}
    for part in files:
        in_place = part.get_content_disposition() != "attachment" and not _filename(part)
        if part.get_content_type() == "message/rfc822" and (in_place or not has_text):
            own[id(part)] = "\n\n".join(_enclosed(inner, is_wrapped) for inner in _children(part))
        elif _is_other_text(part) and ((in_place and id(part) not in alternatives) or not has_text):
            own[id(part)] = text_of(part)
    return "\n\n".join(own[id(part)] for part in _leaves(message) if id(part) in own)


def _is_rewritten_by_list(message: Message) -> bool:
    pairs = [(name.lower(), value) for name, value in message.raw_items()]
    name, address = headers.split_sender(headers.text_of((fields := dict(pairs)).get("from", "")))
    return bool(headers.writer_behind_list(name, address, lists.lists_of(pairs), fields))


def _enclosed(inner: Message, is_wrapped: bool) -> str:
    """It says whose words these are, unless a list has only wrapped the sender's own mail."""
    fields = {name.title(): headers.text_of(value) for name, value in inner.raw_items()}
    heading = "".join(f"{name}: {fields[name]}\n" for name in ("From", "Date", "Subject") if name in fields)
    return body_of(inner) if is_wrapped else f"{heading}\n{body_of(inner)}"


def read_simply(data: bytes) -> Contents | None:
    """What `read_fully` gives, seven times as fast, for unencoded plain text: that is, any notification.

    With `read_fully` alone, an import takes a quarter longer. fast-mail-parser is as quick as this, but it decodes
    headers itself and damages some: raw KOI8-R, or a character that is split between two encoded words.
    """
    head, blank, body = with_unix_newlines(data).partition(b"\n\n")
    if not blank or len(head) > _SIMPLE_HEADER_BYTES or b"\r" in head or b"\r" in body:
        return None
    fields = _FIELD.findall(head.decode("ascii", "surrogateescape"))
    unfolded_lines = 1 + head.count(b"\n") - head.count(b"\n ") - head.count(b"\n\t")
    content = {name.lower(): value for name, value in reversed(fields) if name[:8].lower() == "content-"}
    plain = _PLAIN_TEXT.fullmatch(content.pop("content-type", "text/plain"))
    encoding = content.pop("content-transfer-encoding", "8bit").lower()
    if len(fields) < unfolded_lines or content or not plain or encoding not in ("7bit", "8bit"):
        return None
    charset = plain[1].lower() if plain[1] else None
    written = decode(body, charset)
    return None if "\r" in written else Contents(fields, charset, written, ())


def split_parts(message: Message) -> tuple[list[Message], list[Message]]:
    """The parts that make the text, and the attachments."""
    texts: list[Message] = []
    files: list[Message] = []
    for part in _leaves(message):
        if _is_text(part) or (part is message and part.get_content_maintype() == "multipart"):
            texts.append(part)
        elif part.get_content_type() not in _SIGNATURES:
            files.append(part)
    return texts, files


def describe(part: Message, position: int) -> Attachment:
    kind = part.get_content_type()
    fallback = f"attachment-{position}{'.eml' if kind == 'message/rfc822' else ''}"
    name = headers.text_of(_filename(part)).replace("\\", "/").rpartition("/")[2][:200]
    return Attachment(
        name or fallback,
        kind if _MEDIA_TYPE.fullmatch(kind) else "application/octet-stream",
        len(content_of(part)),
    )


def content_of(part: Message) -> bytes:
    if part.is_multipart():
        return b"\n".join(map(_flattened, _children(part)))
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def charset_of(part: Message) -> str | None:
    try:
        return part.get_content_charset()
    except (ValueError, TypeError):
        return None


def text_of(part: Message) -> str:
    written = decode(content_of(part), charset_of(part))
    if "\r" in written:
        written = with_unix_newlines(written.encode()).decode()
    match part.get_content_subtype():
        case "html":
            from archive.parsers import html  # BeautifulSoup is slow to load, and seldom needed.

            return html.text_of_mail(written)
        case "enriched":
            return _ENRICHED_MARKUP.sub(r"\1", written)
        case "plain" if _parameter(part, "format") == "flowed" and written.count("\n") <= limits.LINES:
            return text.unflowed(written, delete_space=_parameter(part, "delsp") == "yes")
    return written


def _parameter(part: Message, name: str) -> str:
    return str(part.get_param(name, "")).lower()


def _flattened(message: Message) -> bytes:
    try:
        return message.as_bytes()
    except (UnicodeError, HeaderParseError, ValueError, TypeError):
        return "\n\n".join(map(text_of, split_parts(message)[0])).encode()


def _children(part: Message) -> list[Message]:
    payload = part.get_payload()
    return [child for child in payload if isinstance(child, Message)] if isinstance(payload, list) else []


def _leaves(part: Message) -> Iterator[Message]:
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
    elif part.get_content_subtype() == "alternative" and (children := _children(part)):
        choices = [list(_leaves(child)) for child in children]
        best = max(choices, key=_readability)
        yield from best
        # Some programs hang the attachments on the HTML alternative.
        yield from (leaf for leaves in choices if leaves is not best for leaf in leaves if not _is_text(leaf))
    else:
        for child in _children(part):
            yield from _leaves(child)


def _readability(leaves: list[Message]) -> tuple[bool, bool]:
    filled = [leaf for leaf in leaves if _is_text(leaf) and content_of(leaf).strip()]
    return any(leaf.get_content_subtype() == "plain" for leaf in filled), bool(filled)


def _is_text(part: Message) -> bool:
    if part.get_content_type() not in ("text/plain", "text/html", "text/enriched"):
        return False
    return part.get_content_disposition() != "attachment" and not _filename(part)


def _is_other_text(part: Message) -> bool:
    is_for_people = part.get_content_maintype() == "text" and part.get_content_subtype() not in _TEXT_FOR_PROGRAMS
    return is_for_people and part.get_content_disposition() != "attachment"


def _filename(part: Message) -> str:
    try:
        return part.get_filename() or ""
    except (ValueError, TypeError):
        return ""
