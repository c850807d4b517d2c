"""Finds the originals in a stream of bytes, going by its content and never by its name."""

import errno
import lzma
import re
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from email.parser import BytesParser
from pathlib import PurePosixPath

from archive import limits
from archive.originals import Form, Hints, Original, SetAside, UnreadableError
from archive.parsers.dates import from_epoch
from archive.sources import attachments, backups, jira, mbox, streams
from archive.sources.streams import Chunks, ExpansionGuard

Found = Iterator[Original | SetAside]

_NOT_MAIL = (
    (rb"%PDF-", "a PDF"),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\x00|MM\x00\*|BM....\0\0\0\0", "an image"),
    (rb"\xd0\xcf\x11\xe0", "an Outlook message or Office document"),
    (rb"!BDN", "an Outlook data file"),
    (rb"\{\\rtf", "an RTF document"),
    (rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd", "packed with 7z, RAR or zstd"),
)
_HEADER = re.compile(rb"[!-9;-~]{1,100}:")
_EMLX = re.compile(rb"[0-9]{1,10} *\r*\n[!-9;-~]{1,100}:")
_MAIL_HEADER = re.compile(
    rb"^(?:From|To|Subject|Message-ID|Received|Return-Path|List-Id|MIME-Version|Content-Type):", re.I | re.M
)
_MAILDIR_NAME = re.compile(r"(?:^|/)(?:cur|new)/([0-9]{9,10})\.[^/]*$")
_HOUSEKEEPING = re.compile(r"\.|__MACOSX|Thumbs\.db|desktop\.ini|dovecot[.-]|maildirfolder|subscriptions$|.*\.msf$")
_TOOL_FOLDERS = {"__MACOSX", ".git", ".github"}
_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, NotImplementedError)


def is_housekeeping(file_name: str) -> bool:
    """Files that systems and mail programs leave beside the mail."""
    return bool(_HOUSEKEEPING.match(file_name))


def read(name: str, chunks: Chunks, hints: Hints) -> Found:
    guard = ExpansionGuard()
    return _guarded(name, streams.counted(chunks, guard.packed), hints, guard, depth=0)


def at_least_one(name: str, found: Found) -> Found:
    """For a whole input. Passing over all of it must not look like success."""
    first = next(found, None)
    yield first or SetAside(name, "it holds no mail, saved page or thread of GitHub")
    yield from found


def _guarded(name: str, chunks: Chunks, hints: Hints, guard: ExpansionGuard, depth: int) -> Found:
    """Whatever goes wrong, what was read before it is kept and the cause is named."""
    try:
        yield from _read(name, chunks, hints, guard, depth)
    except UnreadableError as error:
        yield SetAside(name, str(error))
    except (*_DAMAGE, OSError) as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise  # Our disk is full. Nothing is wrong with the input.
        cause = error.strerror if isinstance(error, OSError) else None
        is_missing = isinstance(error, FileNotFoundError | NotADirectoryError)
        yield SetAside(name, cause or f"damaged or cut short: {error}", exists=not is_missing)


def _read(name: str, chunks: Chunks, hints: Hints, guard: ExpansionGuard, depth: int) -> Found:
    if depth > limits.ARCHIVE_DEPTH:
        raise UnreadableError(f"archives are nested deeper than the limit of {limits.ARCHIVE_DEPTH}")
    head, chunks = streams.peek(chunks)
    if inner := streams.decompressed(head, chunks):
        yield from _read(name, streams.counted(inner, guard.unpacked), hints, guard, depth + 1)
    elif (is_zip := head.startswith((b"PK\3\4", b"PK\5\6"))) or head[257:262] == b"ustar":
        # Members are read as streams and never written out, so their names can do no harm.
        layout = backups.Layout()
        with tempfile.TemporaryFile() as temporary:
            spool = attachments.Spool(temporary)
            for member, content in _zip_members(chunks, guard, layout) if is_zip else _tar_members(chunks, guard):
                layout.note(member)
                if spool.takes(member):
                    spool.keep(member, content)
                elif not _is_hidden(PurePosixPath(member)) and not layout.holds_nothing(member):
                    yield from spool.noting(member, _guarded(f"{name}/{member}", content, hints, guard, depth + 1))
                    guard.unpacked(0)
            yield from spool.attachments(name)
    else:
        yield from _read_text(name, head, chunks, hints)


def _is_hidden(path: PurePosixPath) -> bool:
    """Other folders with a leading dot may be a Maildir's."""
    return is_housekeeping(path.name) or not _TOOL_FOLDERS.isdisjoint(path.parts)


def _zip_members(chunks: Chunks, guard: ExpansionGuard, layout: backups.Layout) -> Iterator[tuple[str, Chunks]]:
    def content(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Chunks:
        if member.flag_bits & 1:
            raise UnreadableError("it is encrypted")
        with archive.open(member) as file:
            yield from streams.counted(streams.chunks_of(file), guard.unpacked)

    with tempfile.TemporaryFile() as spool:  # A zip's index is at its end.
        spool.writelines(chunks)
        with zipfile.ZipFile(spool) as archive:
            for name in archive.namelist():
                layout.note(name)
            for member in archive.infolist():
                if not member.is_dir():
                    yield member.filename, content(archive, member)


def _tar_members(chunks: Chunks, guard: ExpansionGuard) -> Iterator[tuple[str, Chunks]]:
    with tarfile.open(fileobj=streams.file_of(chunks), mode="r|") as archive:
        for member in archive:
            if member.isfile() and (file := archive.extractfile(member)):
                content = streams.chunks_of(file)
                yield member.name, streams.counted(content, guard.unpacked) if member.issparse() else content


def _read_text(name: str, head: bytes, chunks: Chunks, hints: Hints) -> Found:
    for magic, what in _NOT_MAIL:
        if re.match(magic, head, re.DOTALL):
            raise UnreadableError(f"{what}, which cannot be read; save the mail as mbox, .eml, HTML or text")
    head, chunks = streams.peek(streams.as_plain_bytes(head, chunks))
    start = head.lstrip()
    header_block = re.split(rb"\n\r*\n", start, maxsplit=1)[0]
    if not start:
        raise UnreadableError("it is empty")
    if mbox.looks_like_mbox(start):
        yield from mbox.read(name, chunks, hints)
    elif _EMLX.match(start) and _MAIL_HEADER.search(header_block):
        yield Original(name, Form.MAIL, _mail_in_emlx(streams.whole(chunks, limits.MAIL_BYTES, "a mail")), hints)
    elif _HEADER.match(start) and not backups.is_json(start) and _MAIL_HEADER.search(header_block):
        data = streams.whole(chunks, limits.MAIL_BYTES, "a mail").lstrip()
        if b"Snapshot-Content-Location:" in header_block:
            yield Original(name, Form.PAGE, _page_in_mhtml(data), hints)
        else:
            delivered = _MAILDIR_NAME.search(name)
            arrived = from_epoch(int(delivered[1])) if delivered else None
            yield Original(name, Form.MAIL, data, replace(hints, arrived=arrived))
    elif backups.is_json(start):
        yield from _read_json(name, streams.whole(chunks, limits.BACKUP_FILE_BYTES, "a JSON file"), hints)
    elif head.count(b"\0", 0, 1024) > 2:
        raise UnreadableError("a binary file, not mail or a saved page")
    else:
        yield Original(name, Form.PAGE, streams.whole(chunks, limits.PAGE_BYTES, "a page"), hints)


def _read_json(name: str, data: bytes, hints: Hints) -> Found:
    if jira.is_from_jira(data):
        yield from jira.read(name, data)
    elif backups.is_from_github(data):
        yield from backups.read(name, data, hints.repo)
    else:
        yield Original(name, Form.PAGE, streams.whole(iter([data]), limits.PAGE_BYTES, "a page"), hints)


def _mail_in_emlx(data: bytes) -> bytes:
    """Apple Mail writes the mail's length, the mail, and its flags. The length is wrong once line ends are changed."""
    mail = data.lstrip().lstrip(b"0123456789").lstrip()
    before, declaration, flags = mail.rpartition(b"<?xml")
    return before if declaration and b"<plist" in flags[:300] else mail


def _page_in_mhtml(data: bytes) -> bytes:
    """Chrome's "Webpage, Single File" looks like a mail, with the page as its first part."""
    try:
        parts = [part for part in BytesParser().parsebytes(data).walk() if part.get_content_type() == "text/html"]
    except RecursionError:
        parts = []
    page = parts[0].get_payload(decode=True) if parts else None
    if not isinstance(page, bytes):
        raise UnreadableError("a saved page with no HTML in it")
    return page
