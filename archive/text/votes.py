"""Reads the vote in a reply to a [VOTE] mail."""

import re
from typing import NamedTuple

from archive.text import prose

_VALUE = r"([+-] ?[01])(?![0-9]|[.,:/][0-9]|[A-Za-z])"
_TICKED = re.compile(rf"\[ ?[xX*✓] ?\] *{_VALUE}|\[ ?{_VALUE} ?\]")
_SAID = re.compile(
    rf"\b(?:my(?: own)?(?: vote(?: is| to|:))?(?: binding| non-binding)?|I vote|I am|I'm) {_VALUE}", re.I
)
_FIRST_IN_A_SENTENCE = re.compile(rf"(?:^[ *]*|[.,!;:] +|\bso )(?!- ){_VALUE}", re.MULTILINE)
_BINDING = re.compile(r"\b(no[nt][- ]?)?binding\b|\((nb)\)", re.IGNORECASE)
_RESULT = re.compile(r"\bvote (?:has |is )?(?:now )?(?:passe[sd]|closed|failed|fails)\b(?! if)", re.IGNORECASE)
_LONGEST_READ = 10_000


class Vote(NamedTuple):
    value: str
    # As the voter says. None if they do not.
    binding: bool | None


def vote_in(body: str, is_the_call: bool = False) -> Vote | None:
    """None if there is none, or if the mail could mean more than one. A call lists the choices, which are no votes."""
    text = prose.split_mail(body[:_LONGEST_READ])[0]
    if not is_the_call and _RESULT.search(text):
        return None
    for pattern in (_TICKED, _SAID) if is_the_call else (_TICKED, _SAID, _FIRST_IN_A_SENTENCE):
        found = list(pattern.finditer(text))
        values = {(one[1] or one[2]).replace(" ", "") for one in found}
        if len(values) == 1:
            line = text[text.rfind("\n", 0, found[0].end()) + 1 :].partition("\n")[0]
            stated = _BINDING.search(line)
            return Vote(values.pop(), not any(stated.groups()) if stated else None)
    return None
