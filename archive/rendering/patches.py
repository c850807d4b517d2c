"""Patches in the text of a mail. One with a masked address would still apply, and write the mask into the file."""

import re
from collections.abc import Iterable

from archive.text.display import masked

LEFT_OUT = "[The patch is left out, because this copy would not be exact. Log in to download the mail as it was sent.]"

# Where `git am` or `patch` would find one. The latter reads an indented patch too.
_START = re.compile(r"^[ \t]*+(?:diff -|Index: |--- .*+\n[ \t]*+\+\+\+ |\*\*\* .*+\n[ \t]*+--- )", re.MULTILINE)
# What `git format-patch` puts in the subject, and in the first line of a patch that was pasted.
_SUBJECT_FOR_GIT_AM = re.compile(r"\[[^\[\]]{0,100}\bPATCH", re.IGNORECASE)
_DATE_FOR_GIT_AM = "Mon Sep 17 00:00:00 2001"


def masked_with_exact_patch(subject: str, body: str, parts: Iterable[bytes]) -> str:
    """The body, masked. It ends before its patch, unless that is byte for byte what is in one of the mail's `parts`.

    A mail that was written for `git am` always loses its patch, as the commit would get a masked author.
    """
    text = masked(body)
    if not (start := _START.search(text)):
        return text
    patch = text[start.start() :].encode("utf-8", "replace")
    is_for_git_am = _SUBJECT_FOR_GIT_AM.search(subject) or _DATE_FOR_GIT_AM in text
    if not is_for_git_am and any(patch in part for part in parts):
        return text
    return f"{text[: start.start()]}{LEFT_OUT}\n"
