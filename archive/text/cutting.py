"""Cuts a text before it is masked. Half an address would not be recognised, so no cut falls inside one."""

import re

_LONGEST_WORD = 1000
_UP_TO_A_BREAK = (re.compile(r".*\s", re.DOTALL), re.compile(r".*[^A-Za-z0-9À-ɏ_.+=\\@%&#;-]", re.DOTALL))


def break_before(text: str, place: int) -> int:
    """The last place up to this one at which the text may be cut."""
    if place >= len(text):
        return len(text)
    breaks = (pattern.match(text, max(place - _LONGEST_WORD, 0), place) for pattern in _UP_TO_A_BREAK)
    return next((found.end() for found in breaks if found), place)


def start_of(text: str, longest: int, mark: str = "") -> str:
    """`mark` follows if anything is left out."""
    return text if len(text) <= longest else text[: break_before(text, longest)] + mark


def end_of(text: str, longest: int) -> str:
    """About that many characters."""
    return text if len(text) <= longest else text[break_before(text, len(text) - longest) :]
