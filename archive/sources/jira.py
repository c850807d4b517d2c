"""A file of Jira's JSON."""

import re
from collections.abc import Iterator

from archive.originals import Form, Original, SetAside, UnreadableError
from archive.parsers.jira_names import KEY

# Within a text, these quotation marks would be escaped.
_SIGNS = (re.compile(rb'"key"\s*:\s*"%b"' % KEY.encode()), re.compile(rb'"fields"\s*:\s*\{'))
_NO_RESULTS = re.compile(rb'"issues"\s*:\s*\[\s*\]')


def is_from_jira(data: bytes) -> bool:
    return all(sign.search(data) for sign in _SIGNS) or (b'"startAt"' in data and bool(_NO_RESULTS.search(data)))


def read(name: str, data: bytes) -> Iterator[Original | SetAside]:
    """All its pieces have the file's name."""
    from archive.parsers.jira import exports  # Most imports are only mail, and need not load msgspec.

    for position, issue in enumerate(exports.issues_in(data), 1):
        try:
            yield from (Original(name, Form.BACKUP, piece) for piece in exports.cut(issue))
        except UnreadableError as error:
            yield SetAside(f"{name}, issue {position}", str(error))
