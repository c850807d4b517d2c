"""What an import is made of: an original mail or page, or the reason an input gave none."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

# Why such a page is set aside. It is kept, so that the admin can name one.
NO_REPOSITORY = "the text of a GitHub page does not name its repository"


class Form(StrEnum):
    MAIL = "mail"
    PAGE = "page"
    BACKUP = "backup"  # One piece of a file in a backup of GitHub: see `archive.parsers.github.backups`.
    ATTACHMENT = "attachment"  # A file that such a backup saved: see `archive.parsers.github.backups.attachments`.
    GIT = "git"  # A commit or a tag: see `archive.parsers.git`.
    PURGED = "remnant"  # What is left of an original after part of it was purged.


@dataclass(frozen=True)
class Hints:
    """What was known about an original besides its bytes."""

    repo: str = ""
    mailing_list: str = ""
    arrived: datetime | None = None


@dataclass(frozen=True)
class Input:
    """The file, folder, upload or download that an original came in."""

    name: str
    # Anyone could have downloaded it; or a server sent it to someone who was logged in.
    fetched_openly: bool = False
    fetched_with_login: bool = False


@dataclass(frozen=True)
class Original:
    name: str
    form: Form
    data: bytes
    hints: Hints = Hints()
    input: Input | None = field(default=None, compare=False)

    def digest(self) -> str:
        """Names this copy. Hints count, since they change what it yields; line endings do not."""
        hints = self.hints
        arrived = int(hints.arrived.timestamp()) if hints.arrived else ""
        head = f"{self.form}\0{hints.repo}\0{hints.mailing_list}\0{arrived}\0".encode()
        return hashlib.sha256(head + with_unix_newlines(self.data).strip(b"\n")).hexdigest()[:32]


@dataclass(frozen=True, slots=True)
class SetAside:
    name: str
    reason: str
    # False for a mistyped name, which nobody will ever import and so is not remembered.
    exists: bool = field(default=True, compare=False)


class UnreadableError(Exception):
    """An input cannot be read. The message is the cause, worded for the admin."""


def within(input: Input, found: Iterable[Original | SetAside]) -> Iterator[Original | SetAside]:
    for one in found:
        yield Original(one.name, one.form, one.data, one.hints, input) if isinstance(one, Original) else one


def with_unix_newlines(data: bytes) -> bytes:
    if b"\r" not in data:
        return data
    if b"\n" not in data:
        return data.replace(b"\r", b"\n")
    data = data.replace(b"\r\n", b"\n")
    # Converting a file that already had some CRLF doubles those carriage returns.
    return b"\n".join(line.rstrip(b"\r") for line in data.split(b"\n")) if b"\r" in data and b"\r\n" in data else data
