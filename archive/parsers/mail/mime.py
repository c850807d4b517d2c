"""From a mail's bytes to a `ParsedMail`."""

import re
from collections.abc import Iterator
from contextlib import suppress
from email.errors import HeaderParseError
from email.message import Message
from email.parser import BytesParser
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from archive import limits
from archive.originals import Hints, UnreadableError, with_unix_newlines
from archive.parsers import text
from archive.parsers.charsets import decode
from archive.parsers.dates import sending_time
from archive.parsers.mail import attached_text, authentication, headers, lists, senders
from archive.parsers.mail.footers import without_footers
from archive.parsers.mail.parsed_mail import ParsedMail
from archive.parsers.observations import Attachment, Moment
from archive.text.tokens import without_tokens

_SIGNATURES = {"application/pgp-signature", "application/pkcs7-signature", "application/x-pkcs7-signature"}
_SIGNED_OR_ENCRYPTED = {"application/pkcs7-mime", "application/x-pkcs7-mime"}
_TEXT_FOR_PROGRAMS = {"calendar", "rfc822-headers", "rtf", "vcard", "watch-html", "x-amp-html", "x-vcard"}
_ENRICHED_MARKUP = re.compile(r"<param>[^<]{0,200}</param>|<(<)|</?[A-Za-z][\w-]{0,60}>")
_BOUNDARY_LINE = re.compile(rb"^--(\S[^\n]{0,200})\nContent-", re.MULTILINE | re.IGNORECASE)
_HEADER = re.compile(r"^([!-9;-~]+):[ \t]*(.*(?:\n[ \t].*)*)", re.MULTILINE)
_LONGEST_CONTENT_HEADER = 4000
_MEDIA_TYPE = re.compile(r"[\w.+-]{1,60}/[\w.+-]{1,100}", re.ASCII)


class ContentInfo(NamedTuple):
    """What a part's `Content-Type` and `Content-Disposition` say."""

    type: str
    charset: str | None
    filename: str
    is_attachment: bool
    # RFC 3676: `format=flowed` and `delsp=yes`.
    is_flowed: bool
    deletes_space: bool


@lru_cache(maxsize=100)
def _content_info(content_type: str, disposition: str) -> ContentInfo:
    """The standard library is slow to split parameters, and a list's mails repeat the same few values."""
    message = Message()
    message["Content-Type"], message["Content-Disposition"] = content_type, disposition
    charset = filename = None
    # A damaged RFC 2231 parameter makes these raise.
    with suppress(ValueError, TypeError):
        charset = message.get_content_charset()
    with suppress(ValueError, TypeError):
        filename = message.get_filename()
    is_flowed = deletes_space = False
    if message.get_content_subtype() == "plain":
        is_flowed = str(message.get_param("format", "")).lower() == "flowed"
        deletes_space = is_flowed and str(message.get_param("delsp", "")).lower() == "yes"
    is_attachment = message.get_content_disposition() == "attachment"
    return ContentInfo(message.get_content_type(), charset, filename or "", is_attachment, is_flowed, deletes_space)


class Part(Message):
    """A `Message` that stops the parser at the MIME limits."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.depth = 0
        # All those below the mail's top. With the top among them, only the garbage collector could free a mail.
        self.all_parts: list[Part] = []
        # The first value of each header, by its name in lower case.
        self.headers: dict[str, str] = {}
        # Whether the mail had more lines than were read.
        self.is_truncated = False
        self.is_inside_signature = False
        # Plain text that needed no parser, and so is no payload.
        self.plain_text: bytes | None = None

    def attach(self, payload: Any) -> None:
        payload.depth, payload.all_parts = self.depth + 1, self.all_parts
        self._count(payload)
        if payload.depth > limits.MIME_DEPTH:
            raise UnreadableError(f"MIME parts are nested deeper than the limit of {limits.MIME_DEPTH}")
        super().attach(payload)

    def get_boundary(self, failobj: Any = None) -> Any:
        # The standard library takes angle brackets off too, though they are part of a quoted boundary.
        value = self.get_param("boundary")
        return value.rstrip() if isinstance(value, str) else super().get_boundary(failobj)

    def set_raw(self, name: str, value: str) -> None:
        key = name.lower()
        if key.startswith("content-"):
            # The standard library splits parameters in quadratic time, and does not know "base64 " for base64.
            value = value[:_LONGEST_CONTENT_HEADER].rstrip()
        self.headers.setdefault(key, value)
        super().set_raw(name, value)

    @cached_property
    def info(self) -> ContentInfo:
        content_type = self.headers.get("content-type", self.get_default_type())
        disposition = self.headers.get("content-disposition", "")
        return _content_info(content_type[:_LONGEST_CONTENT_HEADER], disposition[:_LONGEST_CONTENT_HEADER])

    @cached_property
    def signed(self) -> "Part | None":
        """The mail that S/MIME has wrapped in this part. Its signature is not checked, and so proves nothing."""
        is_wrapper = self.info.type in _SIGNED_OR_ENCRYPTED and self.info.filename.lower() in ("", "smime.p7m")
        if not is_wrapper or self.is_inside_signature or not (data := _signed_data(content_of(self))):
            return None
        inner = parse_message(data)
        for part in (inner, *inner.all_parts):
            part.is_inside_signature = True
            self._count(part)
        return inner

    def walk(self) -> Iterator[Any]:  # type: ignore[override]
        yield from super().walk()
        if self.signed is not None:
            yield from self.signed.walk()

    def _count(self, part: "Part") -> None:
        self.all_parts.append(part)
        if len(self.all_parts) >= limits.MIME_PARTS:
            raise UnreadableError(f"it has more MIME parts than the limit of {limits.MIME_PARTS}")


def _signed_data(der: bytes) -> bytes | None:
    """None if it is encrypted or damaged."""
    from asn1crypto.cms import ContentInfo as Envelope  # It is slow to load, and seldom needed.

    with suppress(ValueError, TypeError, KeyError, RecursionError):
        envelope = Envelope.load(der)
        if envelope["content_type"].native == "signed_data":
            data = envelope["content"]["encap_content_info"]["content"].native
            return data if isinstance(data, bytes) else None
    return None


_PARSER = BytesParser(Part)


def parse_message(data: bytes) -> Part:
    data = with_unix_newlines(data).lstrip(b"\n")
    if len(data) > limits.HEADER_BYTES and data.find(b"\n\n", 0, limits.HEADER_BYTES) < 0:
        raise UnreadableError(f"its headers are larger than the limit of {limits.in_mib(limits.HEADER_BYTES)}")
    if (message := _split_plain_text(data)) is not None:
        return message
    first_lines = limits.first_lines(data)
    message = _parse_parts(first_lines)
    message.is_truncated = len(first_lines) < len(data)
    return message


def _split_plain_text(data: bytes) -> Part | None:
    """Unencoded plain text under well-formed headers, as in a notification. Only `content_of` gives its body.

    The parser goes through a mail a line at a time, which takes as long as all the rest of reading a notification.
    """
    head, blank_line, body = data.partition(b"\n\n")
    if not blank_line or b"\r" in head:
        return None
    fields = _HEADER.findall(head.decode("ascii", "surrogateescape"))
    unindented_lines = 1 + head.count(b"\n") - head.count(b"\n ") - head.count(b"\n\t")
    if len(fields) < unindented_lines:
        return None
    message = Part()
    message._headers, message.plain_text = fields, body  # type: ignore[attr-defined]
    message.headers = {name.lower(): value for name, value in reversed(fields)}
    encoding = message.headers.get("content-transfer-encoding", "7bit").rstrip().lower()
    return message if message.info.type == "text/plain" and encoding in ("7bit", "8bit") else None


def _parse_parts(data: bytes) -> Part:
    message = _PARSER.parsebytes(data)
    # A multipart whose declared boundary never occurs is split at the one that does.
    unsplit = message.get_content_maintype() == "multipart" and not message.is_multipart()
    if unsplit and (found := _BOUNDARY_LINE.search(data)):
        subtype = message.get_content_subtype().encode("ascii", "ignore")
        head = b'Content-Type: multipart/%s; boundary="%s"\n' % (subtype, found[1].strip())
        repaired = _PARSER.parsebytes(head + data)
        return repaired if repaired.is_multipart() else message
    return message


def read_mail(data: bytes, hints: Hints) -> ParsedMail:
    message = parse_message(data)
    fields, charset = message.headers, charset_of(message)
    stamps, froms, reports, addressing = [], [], [], []
    for name, value in message.raw_items():
        name = name.lower()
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
    own_lists = lists.lists_of(tuple(addressing))
    body = body_of(message)
    mail = ParsedMail(
        body=without_tokens(body.encode(), data).decode(),
        headers=fields,
        subject=headers.text_of(fields.get("subject", ""), charset),
        sender_name=sender_name,
        sender_address=sender_address,
        when=Moment(sent) if sent else None,
        message_id=next(iter(headers.message_ids(fields.get("message-id", ""))), None),
        lists=tuple(sorted(own_lists | {hints.mailing_list} - {""})),
        names_a_list=bool(own_lists),
        snippet=message.is_truncated,
        failed_authentication=authentication.names_another(tuple(froms), sender_address)
        or authentication.has_failed(reports, sender_address),
        written_by=headers.writer_behind_list(sender_name, sender_address, own_lists, fields),
    )
    if not _is_text(message):
        files = split_parts(message)[1]
        mail.attachments = tuple(describe(part, position) for position, part in enumerate(files, 1))
        mail.attached_texts = tuple(without_tokens(one.encode(), data).decode() for one in _attached_texts(files, body))
    if message.info.type != "text/plain" and (senders.claims_github(mail) or senders.may_speak_for_github(mail)):
        mail.html = _html_of(message)
    return mail


def _attached_texts(files: list[Part], body: str) -> Iterator[str]:
    """The files share the limit, so that a long log does not hide the patch after it."""
    readable = [part for part in files if part.get_content_maintype() in ("text", "application")]
    for part in files:
        longest = limits.ATTACHED_TEXT // len(readable) if part in readable else 0
        found = attached_text.text_in(content_of(part), charset_of(part), longest) if longest else ""
        is_read_in_place = not part.info.is_attachment and found in body
        yield "" if is_read_in_place else found


def _html_of(message: Part) -> str:
    part = next((part for part in message.walk() if part.info.type == "text/html"), None)
    return decode(with_unix_newlines(content_of(part)), charset_of(part)) if part else ""


def body_of(message: Part) -> str:
    """Its text parts, and the mail and other text in it that is meant to be read in place, as in a digest."""
    if _is_text(message):
        return text_of(message)
    texts, files = split_parts(message)
    own = {id(part): text_of(part) for part in texts}
    has_text = any(without_footers(f"\n{one}").strip() for one in own.values())
    is_wrapped = len(files) == 1 and not has_text and _is_rewritten_by_list(message)
    choices = (part for part in message.walk() if part.info.type == "multipart/alternative")
    alternatives = {id(child) for part in choices for child in _children(part)}
    for part in files:
        in_place = not part.info.is_attachment and not part.info.filename
        if part.info.type == "message/rfc822" and (in_place or not has_text):
            own[id(part)] = "\n\n".join(_enclosed(inner, is_wrapped) for inner in _children(part))
        elif _is_other_text(part) and ((in_place and id(part) not in alternatives) or not has_text):
            own[id(part)] = text_of(part)
    return "\n\n".join(own[id(part)] for part in _leaves(message) if id(part) in own)


def _is_rewritten_by_list(message: Part) -> bool:
    fields = ((name.lower(), value) for name, value in message.raw_items())
    own_lists = lists.lists_of(tuple((name, value) for name, value in fields if name in lists.HEADERS))
    name, address = headers.split_sender(headers.text_of(message.headers.get("from", "")))
    return bool(headers.writer_behind_list(name, address, own_lists, message.headers))


def _enclosed(inner: Part, is_wrapped: bool) -> str:
    """It says whose words these are, unless a list has only wrapped the sender's own mail."""
    fields = {name.title(): headers.text_of(value) for name, value in inner.raw_items()}
    heading = "".join(f"{name}: {fields[name]}\n" for name in ("From", "Date", "Subject") if name in fields)
    return body_of(inner) if is_wrapped else f"{heading}\n{body_of(inner)}"


def split_parts(message: Part) -> tuple[list[Part], list[Part]]:
    """The parts that make the text, and the attachments."""
    texts: list[Part] = []
    files: list[Part] = []
    for part in _leaves(message):
        if _is_text(part) or (part is message and part.get_content_maintype() == "multipart"):
            texts.append(part)
        elif part.info.type not in _SIGNATURES:
            files.append(part)
    return texts, files


def describe(part: Part, position: int) -> Attachment:
    kind = part.info.type
    fallback = f"attachment-{position}{'.eml' if kind == 'message/rfc822' else ''}"
    name = headers.text_of(part.info.filename).replace("\\", "/").rpartition("/")[2][:200]
    return Attachment(
        name or fallback,
        kind if _MEDIA_TYPE.fullmatch(kind) else "application/octet-stream",
        len(content_of(part)),
    )


def content_of(part: Part) -> bytes:
    if part.plain_text is not None:
        return part.plain_text
    if part.is_multipart():
        return b"\n".join(map(_flattened, _children(part)))
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def charset_of(part: Part) -> str | None:
    return part.info.charset


def text_of(part: Part) -> str:
    written = decode(content_of(part), charset_of(part))
    if "\r" in written:
        written = with_unix_newlines(written.encode()).decode()
    match part.info.type.partition("/")[2]:
        case "html":
            from archive.parsers import html  # BeautifulSoup is slow to load, and seldom needed.

            return html.text_of_mail(written)
        case "enriched":
            return _ENRICHED_MARKUP.sub(r"\1", written)
        case "plain" if part.info.is_flowed and written.count("\n") <= limits.LINES:
            return text.unflowed(written, delete_space=part.info.deletes_space)
    return written


def _flattened(message: Part) -> bytes:
    try:
        return message.as_bytes()
    except (UnicodeError, HeaderParseError, ValueError, TypeError):
        return "\n\n".join(map(text_of, split_parts(message)[0])).encode()


def _children(part: Part) -> list[Part]:
    payload = part.get_payload()
    return [child for child in payload if isinstance(child, Part)] if isinstance(payload, list) else []


def _leaves(part: Part) -> Iterator[Part]:
    if part.signed is not None:
        yield from _leaves(part.signed)
    elif not part.is_multipart() or part.get_content_maintype() != "multipart":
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


def _readability(leaves: list[Part]) -> tuple[bool, bool]:
    filled = [leaf for leaf in leaves if _is_text(leaf) and content_of(leaf).strip()]
    return any(leaf.get_content_subtype() == "plain" for leaf in filled), bool(filled)


def _is_text(part: Part) -> bool:
    if part.info.type not in ("text/plain", "text/html", "text/enriched"):
        return False
    return not part.info.is_attachment and not part.info.filename


def _is_other_text(part: Part) -> bool:
    is_for_people = part.get_content_maintype() == "text" and part.get_content_subtype() not in _TEXT_FOR_PROGRAMS
    return is_for_people and not part.info.is_attachment
