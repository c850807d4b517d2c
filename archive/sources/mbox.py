"""Reads and writes mbox files one mail at a time, with mboxrd escaping."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from email.message import EmailMessage
from email.parser import BytesParser

from archive import limits
from archive.originals import Form, Hints, Original, SetAside
from archive.parsers.dates import read_date
from archive.sources.streams import Chunks

# A separator is a `From ` line with a header after it. Mailers do not always escape the others.
_SEPARATOR = re.compile(rb"\nFrom ([^\n]{0,1000})\n(?=[!-9;-~]{1,100}:)")
_MARKED_SEPARATOR = b"\n" + codecs.BOM_UTF8 + b"From "
_LOOKAHEAD = 1200
_DATE = re.compile(rb"\b(?:[A-Z][a-z]{2},? +)?(?:[A-Z][a-z]{2} +\d\d?|\d\d? +\w{3} +\d{4}) +\d\d?:\d\d.*")
# Pipermail writes " at " in the list's own language.
_TRANSLATED_AT = re.compile(rb"\S+ \S{1,24}(?: \w{1,4})? [\w-]+(?:\.[\w-]+)+ +")
_YEAR = re.compile(rb"\b(?:19|20)\d\d\b")
# What `git format-patch` writes. People paste such patches into mail.
_PATCH_DATE = b"Mon Sep 17 00:00:00 2001"
_ESCAPED = re.compile(rb"\n>(>*From )")
_TO_ESCAPE = re.compile(rb"\n(>*From )")
_HINT = re.compile(rb"X-GitBox-Archive: form=(\w+); repo=(\S*); list=(\S*)\r?\n")
_FORMS = {form.encode(): form for form in Form}


def looks_like_mbox(head: bytes) -> bool:
    return bool(_SEPARATOR.match(b"\n" + head.lstrip()))


def read(name: str, chunks: Chunks, hints: Hints) -> Iterator[Original | SetAside]:
    for position, (date, data) in enumerate(_split(chunks), 1):
        label = f"{name}, mail {position}"
        if data is None:
            yield SetAside(label, f"larger than the limit of {limits.in_mib(limits.MAIL_BYTES)} for a mail")
            continue
        if b">From" in data:
            data = _ESCAPED.sub(rb"\n\1", data)
        arrived = read_date(date.decode("latin-1")) if date else None
        yield _original(label, data, Hints(hints.repo, hints.mailing_list, arrived))


def entry(original: Original) -> bytes:
    """The original as an mbox holds it. `read` gives it back with its hints, even if it is a page."""
    hints, data = original.hints, original.data
    if original.form is not Form.MAIL:
        wrapper = EmailMessage()
        wrapper["Subject"] = f"Saved {original.form}"
        wrapper.set_content(data, "application", "octet-stream")
        data = wrapper.as_bytes()
    if original.form is not Form.MAIL or hints.mailing_list or _HINT.match(data) or not _is_header(data):
        hint = f"X-GitBox-Archive: form={original.form}; repo={hints.repo}; list={hints.mailing_list}\n"
        data = hint.encode() + data
    arrived = hints.arrived or datetime.fromtimestamp(0, UTC)
    escaped = _TO_ESCAPE.sub(rb"\n>\1", data if data.endswith(b"\n") else data + b"\n")
    return b"From MAILER-DAEMON %s\n%s\n" % (arrived.ctime().encode(), escaped)


def _is_header(data: bytes) -> bool:
    return looks_like_mbox(b"From \n" + data[:200])


def _original(name: str, data: bytes, hints: Hints) -> Original:
    hint = _HINT.match(data)
    form = _FORMS.get(hint[1]) if hint else None
    if not hint or not form:
        return Original(name, Form.MAIL, data, hints)
    data = data[hint.end() :]
    if form is not Form.MAIL:
        payload = BytesParser().parsebytes(data).get_payload(decode=True)
        data = payload if isinstance(payload, bytes) else b""
    repo, mailing_list = (hint[group].decode("ascii", "ignore") for group in (2, 3))
    return Original(
        name,
        form,
        data,
        replace(hints, repo=repo or hints.repo, mailing_list=mailing_list or hints.mailing_list),
    )


def _split(chunks: Chunks) -> Iterator[tuple[bytes, bytes | None]]:
    """Each separator's date and the mail after it; None for a mail over the limit, which is never held."""
    buffer = bytearray(b"\n")
    date: bytes | None = None
    of_patches = too_large = False
    start = scanned = 0
    for chunk in chunks:
        buffer += chunk if date is not None else chunk.removeprefix(codecs.BOM_UTF8).lstrip(b" \t")
        # Files that each begin with a byte order mark may have been joined into one.
        while (mark := buffer.find(_MARKED_SEPARATOR, scanned)) >= 0:
            del buffer[mark + 1 : mark + 1 + len(codecs.BOM_UTF8)]
        for found in _SEPARATOR.finditer(buffer, scanned):
            line = bytes(found[1])
            dated = _DATE.search(line)
            if date is None:
                of_patches = _PATCH_DATE in line
            elif _separates(line, dated, buffer[max(found.start() - 2, 0) : found.start()], of_patches):
                mail = buffer[start : found.start()]
                yield date, None if too_large or len(mail) > limits.MAIL_BYTES else _trimmed(mail)
            else:
                continue
            date, start, too_large = dated[0] if dated and _PATCH_DATE not in line else b"", found.end(), False
        if len(buffer) - start > limits.MAIL_BYTES + _LOOKAHEAD:
            start, too_large = len(buffer) - _LOOKAHEAD, True
        del buffer[:start]
        start, scanned = 0, max(len(buffer) - _LOOKAHEAD, 0)
    if date is not None:
        yield date, None if too_large or len(buffer) > limits.MAIL_BYTES else _trimmed(buffer)


def _separates(line: bytes, date: re.Match[bytes] | None, before: bytearray, of_patches: bool) -> bool:
    if _PATCH_DATE in line:
        return of_patches
    if date and _YEAR.search(date[0]):
        sender = line[: date.start()].replace(b" at ", b"@")
        return len(sender.split()) <= 1 or b"@" in sender or bool(_TRANSLATED_AT.fullmatch(sender))
    # Some writers leave the date out; then nothing but a sender may stand there, after a blank line.
    words = line.split()
    is_sender = not words or (len(words) == 1 and (b"@" in line or words[0] in (b"-", b"MAILER-DAEMON", b"nobody")))
    return is_sender and before.rstrip(b"\r").endswith(b"\n")


def _trimmed(mail: bytearray) -> bytes:
    return b"".join((mail.rstrip(b"\r\n"), b"\n"))
