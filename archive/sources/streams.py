"""Byte streams that can be looked into, counted, decompressed and re-encoded as they are read."""

import bz2
import codecs
import gzip
import io
import lzma
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import IO, Any, Protocol

import chardet

from archive import limits
from archive.originals import UnreadableError

Chunks = Iterator[bytes]

CHUNK = 256 * 1024
_HEAD = 64 * 1024
_COMPRESSIONS: tuple[tuple[bytes, Callable[[IO[bytes]], Any]], ...] = (
    (rb"\x1f\x8b", gzip.open),
    (rb"BZh[1-9](?:1AY&SY|\x17rE8P)", bz2.open),
    (rb"\xfd7zXZ\x00", lzma.open),
)


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


class _ChunkReader(io.RawIOBase):
    def __init__(self, chunks: Chunks) -> None:
        self._chunks, self._left = chunks, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._left:
            self._left = memoryview(next(filter(None, self._chunks), b""))
        size = min(len(buffer), len(self._left))
        buffer[:size], self._left = self._left[:size], self._left[size:]
        return size


def chunks_of(file: Readable) -> Chunks:
    # `read1` hands over what was decompressed before any damage; `read` would lose it.
    read = getattr(file, "read1", file.read)
    return iter(lambda: read(CHUNK), b"")


def file_of(chunks: Chunks) -> IO[bytes]:
    return io.BufferedReader(_ChunkReader(chunks), CHUNK)


def peek(chunks: Chunks) -> tuple[bytes, Chunks]:
    """The start of a stream, and the whole stream still to be read."""
    taken, size = [], 0
    try:
        for chunk in chunks:
            taken.append(chunk)
            if (size := size + len(chunk)) >= _HEAD:
                break
    except Exception as error:
        if not taken:
            raise
        chunks = _failing(error)
    start = b"".join(taken)
    return start[:_HEAD], chain([start], chunks)


def _failing(error: Exception) -> Chunks:
    """Puts an error off until what came before it has been used."""
    yield b""
    raise error


def counted(chunks: Iterable[bytes], count: Callable[[int], None]) -> Chunks:
    for chunk in chunks:
        count(len(chunk))
        yield chunk


def decompressed(head: bytes, chunks: Chunks) -> Chunks | None:
    for magic, opener in _COMPRESSIONS:
        if re.match(magic, head):
            return chunks_of(opener(file_of(chunks)))
    return None


class ExpansionGuard:
    """Stops an input that unpacks to far more than mail ever does, however it is nested."""

    def __init__(self) -> None:
        self._packed = self._unpacked = 0

    def packed(self, size: int) -> None:
        self._packed += size

    def unpacked(self, size: int) -> None:
        self._unpacked += size
        if self._unpacked > max(limits.EXPANSION_FREE_BYTES, self._packed * limits.EXPANSION_RATIO):
            raise UnreadableError(
                f"it unpacks to more than the limit of {limits.in_mib(limits.EXPANSION_FREE_BYTES)} "
                f"and {limits.EXPANSION_RATIO} times its size"
            )


def as_plain_bytes(head: bytes, chunks: Chunks) -> Chunks:
    """Undoes what an editor does on saving: a byte order mark, UTF-16, or old Mac line endings."""
    # chardet's tables take 50 MB, so it is asked only about text that has NULs, as UTF-16 does.
    codec = chardet.detect(head, compat_names=False)["encoding"] if b"\0" in head else None
    if codec and codec.startswith(("utf-16", "utf-32")):
        chunks = (text.encode() for text in codecs.iterdecode(chunks, codec, "replace"))
    head, chunks = peek(chunks)
    chunks = chain([next(chunks).removeprefix(codecs.BOM_UTF8)], chunks)
    if b"\r" in head and b"\n" not in head:
        return (chunk.replace(b"\r", b"\n") for chunk in chunks)
    return chunks


def whole(chunks: Chunks, limit: int, what: str) -> bytes:
    data = bytearray()
    for chunk in chunks:
        data += chunk
        if len(data) > limit:
            raise UnreadableError(f"larger than the limit of {limits.in_mib(limit)} for {what}")
    return bytes(data)
