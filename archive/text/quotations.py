"""Finds the lines with which a mail program introduces a quotation: `On Monday, Ada wrote:`, or a block of headers.

mail-parser-reply knows their words in 13 languages. Its own `read` takes quadratic time, and takes `To: do` for a
header. So it is only shown a few short lines that have the right shape, and the shape decides for other languages.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from mailparser_reply import EmailMessage
from mailparser_reply.constants import MAIL_LANGUAGES

_FIELD = re.compile(r"\*?[^\W\d_][\w\s.-]{0,19}[:\uff1a](?!//)")
_RULE = re.compile(r"[-_=]{3,}(?:[^-_=]{1,40}[-_=]{3,})?")
_ORIGINAL_MESSAGE = re.compile(r"-{3,20} ?Original Message ?-{3,20}", re.IGNORECASE)
_PATCH = re.compile(r"From [0-9a-f]{40} ")
_TIME = re.compile(r"\d:\d\d")
_ADDRESS = re.compile(r"\w@\w")
# What the library misses: a line without a date, its Spanish and Chinese, and Gmail's date and sender without a verb.
_WROTE = re.compile(r"(?:wrote|(?:schrieb|schreef).{0,80}|a écrit|escribió|escreveu|写道|\d:\d\d.{1,120}@\S+>) ?.$")
_COLONS = (":", "\uff1a")
_LONGEST_LINE, _MOST_FIELDS, _MOST_QUESTIONS = 200, 8, 100


class Header(NamedTuple):
    """Its lines are `lines[start:end]`."""

    start: int
    end: int
    # It has a time or an address, which a person's own "As Ada wrote:" has not.
    is_by_a_program: bool
    is_block: bool


def headers_in(lines: list[str]) -> Iterator[Header]:
    """`lines` are stripped. Those that are quoted with `>` are passed over."""
    questions, end = 0, 0
    for index, line in enumerate(lines):
        if index < end or line[:1] in ("", ">"):
            continue
        header = None
        if _ORIGINAL_MESSAGE.match(line):
            header = Header(index, index + 1 + len(_paragraph(lines, index + 1)), True, True)
        elif questions < _MOST_QUESTIONS:
            if _FIELD.match(line) and _has_time_or_address(" ".join(fields := _paragraph(lines, index))):
                questions += 1
                header = _block(lines, index, fields)
            if not header and line.endswith(_COLONS):
                questions += 1
                header = _attribution(lines, index)
        if header:
            end = header.end
            yield header


def _block(lines: list[str], index: int, fields: list[str]) -> Header | None:
    before = lines[index - 1] if index else ""
    count = sum(bool(_FIELD.match(line)) for line in fields)
    if count < 2 or any(map(_PATCH.match, lines[max(index - 3, 0) : index])):
        return None
    is_ruled, text = bool(_RULE.fullmatch(before)), "\n".join(fields)
    # Sender, date, recipient and subject.
    has_the_shape = count >= 4 and (is_ruled or not before) and _ADDRESS.search(fields[0]) and _TIME.search(text)
    if has_the_shape or _known_headers().match(text.replace("\uff1a", ":")):
        return Header(index - is_ruled, index + len(fields), True, True)
    return None


def _attribution(lines: list[str], index: int) -> Header | None:
    line, before = _short(lines[index]), _short(lines[index - 1]) if index else ""
    both = f"{before} {line}"
    # Such a line is often wrapped, and then its date is on the line before.
    is_wrapped = before[:1] not in ("", ">") and not _TIME.search(line) and not line.startswith("On ")
    is_wrapped = is_wrapped and bool(_TIME.search(before) or before.startswith(("On ", "Am ", "Le ")))
    text = both if is_wrapped else line
    if _WROTE.search(text) or (any(map(str.isdigit, text)) and _known_headers().fullmatch(text)):
        return Header(index - is_wrapped, index + 1, _has_time_or_address(text), False)
    return None


def _paragraph(lines: list[str], index: int) -> list[str]:
    return list(map(_short, takewhile(lambda line: line[:1] not in ("", ">"), lines[index : index + _MOST_FIELDS])))


def _short(line: str) -> str:
    half = _LONGEST_LINE // 2
    return (line if len(line) <= _LONGEST_LINE else line[:half] + line[-half:]).replace("\xa0", " ")


def _has_time_or_address(text: str) -> bool:
    return bool(_TIME.search(text) or _ADDRESS.search(text))


@cache
def _known_headers() -> re.Pattern[str]:
    pattern: re.Pattern[str] = EmailMessage("", languages=list(MAIL_LANGUAGES)).HEADER_REGEX
    return pattern
