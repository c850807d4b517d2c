"""An original mail as a reader may have it. An anonymous one gets it with addresses masked."""

import re
from dataclasses import replace

from archive.originals import Form, Original, UnreadableError
from archive.parsers import headers, mime
from archive.parsers.charsets import decode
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


def for_reader(original: Original) -> Original:
    return replace(original, data=readable(original.data)) if is_masking() else without_encoded_tokens(original)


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
    return without_tokens("\n".join([*lines, masked(mime.body_of(message))]).encode("utf-8", "replace"), data)


def attachment(data: bytes, position: int) -> bytes | None:
    """Addresses are masked in text and in enclosed mail. Other files cannot be looked into."""
    files = mime.split_parts(mime.parse_message(data))[1]
    if not 1 <= position <= len(files):
        return None
    content = without_tokens(mime.content_of(files[position - 1]), data)
    if is_masking() and (charset := mime.charset_of(files[position - 1]) or "").startswith(("utf-16", "utf-32")):
        return masked(decode(content, charset)).encode()
    if not is_masking() or b"\0" in content or content.startswith(b"%PDF"):
        return content
    if files[position - 1].get_content_maintype() == "message":
        try:
            return readable(content)
        except UnreadableError:
            return None
    return masked(content.decode("latin-1")).encode("latin-1")
