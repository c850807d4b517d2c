"""The uploads that github-backup saves with `--attachments`: their manifest, and how one is stored.

A stored one is a `Header` as one line of JSON, and then the file's own bytes.
"""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

import msgspec
from msgspec import Struct

from archive.originals import UnreadableError
from archive.parsers.charsets import storable
from archive.parsers.github.backups.objects import Piece
from archive.parsers.github_names import place_of
from archive.parsers.observations import AttachmentSeen, Fidelity, Observation, ThreadSeen

_UNDATED = datetime.max.replace(tzinfo=UTC)


class Header(Struct):
    """It is stored, so no field may be renamed."""

    # The address of the first comment that links to it, or of the thread if its description does.
    comment_url: str
    url: str
    name: str
    content_type: str


class Entry(Struct):
    """One attempt to download a file."""

    url: str
    success: bool = False
    saved_as: str | None = None
    content_type: str | None = None
    size_bytes: int | None = None


class _Manifest(Struct):
    attachments: list[Entry]


def saved_files(manifest: bytes) -> dict[str, Entry]:
    """By the file's name. The tool writes a file over an earlier one of the same name, and the manifest over either."""
    try:
        entries = msgspec.json.decode(manifest, type=_Manifest).attachments
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise UnreadableError(f"not a manifest as github-backup writes it: {error}") from error
    return {one.saved_as: one for one in entries if one.success and one.saved_as and one.saved_as != "manifest.json"}


def headers_of(saved: dict[str, Entry], pieces: Iterable[bytes]) -> Iterator[tuple[Header, Entry]]:
    """A file stays in a backup after its comment has been deleted or edited. Such a file is left out."""
    texts = sorted(_texts_in(pieces))
    for name, entry in saved.items():
        if comment_url := next((url for _, url, body in texts if entry.url in body), None):
            yield Header(comment_url, entry.url, name, entry.content_type or ""), entry


def stored(header: Header, content: bytes) -> bytes:
    return b"%b\n%b" % (msgspec.json.encode(header), content)


def content_of(data: bytes) -> bytes:
    return data.partition(b"\n")[2]


def parse(data: bytes) -> list[Observation]:
    line, _, content = data.partition(b"\n")
    try:
        header = msgspec.json.decode(line, type=Header)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise UnreadableError("a stored attachment is damaged") from error
    if not (place := place_of(header.comment_url)):
        raise UnreadableError("a stored attachment names no thread")
    attachment = AttachmentSeen(
        number=place.number,
        anchor=place.anchor,
        url=storable(header.url),
        name=storable(header.name),
        content_type=storable(header.content_type).lower(),
        size=len(content),
    )
    found: list[Observation] = [ThreadSeen(number=place.number, kind=place.kind), attachment]
    for seen in found:
        seen.repo, seen.fidelity = place.repo, Fidelity.BACKUP
    return found


def _texts_in(pieces: Iterable[bytes]) -> Iterator[tuple[datetime, str, str]]:
    """When each was written, its address and its body."""
    for piece in (msgspec.json.decode(data, type=Piece) for data in pieces):
        if (post := piece.thread or piece.comment) and post.html_url and post.body:
            yield post.created_at or _UNDATED, post.html_url, post.body
