"""An original mail as a reader may have it. An anonymous one gets its text masked, and no file that was altered."""

import codecs
import re
from dataclasses import replace

from archive.models import Attachment
from archive.originals import Form, Original, UnreadableError
from archive.parsers.charsets import decode
from archive.parsers.mail import headers, mime
from archive.rendering.patches import masked_with_exact_patch
from archive.text.display import is_masking, masked
from archive.text.tokens import without_tokens

_ENCODED = re.compile(rb"\nContent-Transfer-Encoding:\s*(?:base64|quoted-printable)", re.IGNORECASE)
_IDS = ("message-id", "in-reply-to", "references")
# These describe an encoding that the masked copy no longer has, or hold addresses in a coded form.
_DROPPED = (
    "content-",
    "mime-",
    "dkim-",
    "arc-",
    "autocrypt",
    "x-gm-",
    "x-google-",
    "x-microsoft-",
    "x-ms-",
    "x-ymail-",
)


class NeedsLoginError(Exception):
    """The file holds addresses, and a masked copy would pass for the true one."""


def for_reader(original: Original) -> Original:
    """To download, and so perhaps to give to `git am`."""
    if not is_masking():
        return without_encoded_tokens(original)
    message = mime.parse_message(original.data)
    subject = headers.text_of(str(message.get("Subject", "")))
    parts = (mime.content_of(part) for part in message.walk() if not part.is_multipart())
    body = masked_with_exact_patch(subject, mime.body_of(message), parts)
    return replace(original, data=without_tokens(_as_text(message, body), original.data))


def without_encoded_tokens(original: Original) -> Original:
    """As it is, unless base64 or quoted-printable hides one of GitHub's tokens in it. Then it is decoded."""
    if original.form is not Form.MAIL or not _ENCODED.search(original.data):
        return original
    try:
        parts = (mime.content_of(part) for part in mime.parse_message(original.data).walk() if not part.is_multipart())
        if all(without_tokens(part, original.data) == part for part in parts):
            return original
    except UnreadableError:
        return original
    return replace(original, data=readable(original.data))


def readable(data: bytes) -> bytes:
    """The mail as UTF-8 text. Encoded words and base64 would hide an address from the mask."""
    message = mime.parse_message(data)
    return without_tokens(_as_text(message, masked(mime.body_of(message))), data)


def attachment(data: bytes, position: int) -> bytes | None:
    """Never masked. Raises `NeedsLoginError` where it would have to be."""
    files = mime.split_parts(mime.parse_message(data))[1]
    if not 1 <= position <= len(files):
        return None
    content = mime.content_of(part := files[position - 1])
    if is_masking() and _has_addresses(part.get_content_type(), mime.charset_of(part) or "", content):
        raise NeedsLoginError
    return without_tokens(content, data)


def saved_file(attachment: Attachment) -> bytes:
    """As `attachment`, for a file that a backup of GitHub saved."""
    from archive.parsers.github.backups import attachments  # msgspec is slow to load.

    content = attachments.content_of(attachment.source.original().data)
    charset = "utf-16" if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else ""
    if is_masking() and _has_addresses(attachment.content_type, charset, content):
        raise NeedsLoginError
    return content


def _has_addresses(content_type: str, charset: str, content: bytes) -> bool:
    """An enclosed mail has, and may have encoded them. A binary file cannot be looked into."""
    if content_type.startswith("message/"):
        return True
    if charset.startswith(("utf-16", "utf-32")):
        text = decode(content, charset)
    elif b"\0" in content or content.startswith(b"%PDF"):
        return False
    else:
        text = content.decode("latin-1")
    return masked(text) != text


def _as_text(message: mime.Part, body: str) -> bytes:
    files = mime.split_parts(message)[1]
    lines = []
    for name, raw in message.raw_items():
        if not name.lower().startswith(_DROPPED):
            value = headers.text_of(raw, mime.charset_of(message))
            lines.append(f"{name}: {value if name.lower() in _IDS else masked(value)}")
    lines += [f"X-Attachment-Left-Out: {masked(mime.describe(part, n).name)}" for n, part in enumerate(files, 1)]
    lines += [
        "MIME-Version: 1.0",
        "Content-Type: text/plain; charset=utf-8",
        "Content-Transfer-Encoding: 8bit",
        "",
    ]
    return "\n".join([*lines, body]).encode("utf-8", "replace")
