"""Limits on input. Each is set well above real use; docs/limits.md lists them."""

import re
from itertools import islice
from typing import AnyStr

MIB = 1024 * 1024

MAIL_BYTES = 50 * MIB
COMMIT_BYTES = MAIL_BYTES
PAGE_BYTES = 20 * MIB
BACKUP_FILE_BYTES = 50 * MIB
# In base64 it still fits in a mail, as `export --format mbox` needs.
ATTACHMENT_BYTES = 32 * MIB
ORIGINAL_ON_A_PAGE = 1 * MIB
FILE_ON_A_PAGE = 2 * MIB
FILE_LINES = 20_000
DIFF_BYTES = 20 * MIB
MAILMAP_BYTES = 1 * MIB
JSON_OBJECTS = 1_000_000
HEADER_BYTES = 1 * MIB
MIME_DEPTH = 30
MIME_PARTS = 2000
HTML_DEPTH = 200
# Past these a mail is still imported: of its lines only the first are read, and its HTML is read without layout.
LINES = 1_000_000
HTML_WITH_LAYOUT = 500_000
# Of the text in one mail's attachments, so many characters can be searched.
ATTACHED_TEXT = 300_000

# A .tar.gz of .gz files is three levels.
ARCHIVE_DEPTH = 4
# Mail compresses 5 to 30 times. A member is refused once it is past this size and this ratio.
EXPANSION_FREE_BYTES = 256 * MIB
EXPANSION_RATIO = 200


def in_mib(size: int) -> str:
    return f"{size // MIB} MiB"


def first_lines(text: AnyStr) -> AnyStr:
    """A line that is split off costs fifty bytes besides its own, and a mail may have twenty million."""
    newline = "\n" if isinstance(text, str) else b"\n"
    if len(text) <= LINES or text.count(newline) <= LINES:
        return text
    return text[: next(islice(re.finditer(newline, text), LINES, None)).start()]
