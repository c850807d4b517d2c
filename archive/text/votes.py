"""Reads the vote in a reply to a [VOTE] mail."""

import re
from typing import NamedTuple

from archive.text import prose

_VALUE = r"([+-] ?[01])(?![0-9]|[.,:/][0-9]|[A-Za-z])"
_TICKED = re.compile(rf"\[ ?[xX*✓] ?\] *{_VALUE}|\[ ?{_VALUE} ?\]")
_SAID = re.compile(
    rf"\b(?:my(?: own)?(?: vote(?: is| to|:))?(?: binding| non-binding)?|I vote|I am|I'm) {_VALUE}|{_VALUE} from me\b",
    re.IGNORECASE,
)
_CHANGED = re.compile(
    rf"\b(?:chang|switch|updat|revis)\w* my (?:vote|[+-][01])(?: from [+-][01])? to (?:a )?{_VALUE}", re.I
)
_FIRST_IN_A_SENTENCE = re.compile(
    rf"(?:^[ *]*|[.,!;:] +|\bso )(?:(?i:big|definite(?:ly)?|huge|late|resounding|strong) )?(?!- ){_VALUE}", re.MULTILINE
)
# Some mail programs quote without `>`. Nothing after such a line can be told from another person's words.
_UNMARKED_QUOTATION = re.compile(
    r"^(?:On .{5,200}(?:\n.{0,200})?wrote:|\*?From:.*\n\*?(?:Sent|Date|To):)", re.MULTILINE
)
_BINDING = re.compile(r"\b(no[nt][- ]?)?binding\b|\((nb)\)", re.IGNORECASE)
_RESULT = re.compile(r"\bvote (?:has |is )?(?:now )?(?:passe[sd]|closed|failed|fails)\b(?! if)", re.IGNORECASE)
_LONGEST_READ = 10_000


class Vote(NamedTuple):
    value: str
    # As the voter says. None if they do not.
    binding: bool | None


def vote_in(body: str, is_the_call: bool = False) -> Vote | None:
    """None if there is none, or if the mail could mean more than one. A call lists the choices, which are no votes."""
    text = _UNMARKED_QUOTATION.split(prose.split_mail(body[:_LONGEST_READ])[0])[0]
    if not is_the_call and _RESULT.search(text):
        return None
    for pattern in (_TICKED, _SAID) if is_the_call else (_CHANGED, _TICKED, _SAID, _FIRST_IN_A_SENTENCE):
        found = list(pattern.finditer(text))
        values = {(one[1] or one[2]).replace(" ", "") for one in found}
        if len(values) == 1:
            line, _, rest = text[text.rfind("\n", 0, found[0].end()) + 1 :].partition("\n")
            stated = _BINDING.search(line) or _BINDING.fullmatch(rest.partition("\n")[0].strip(" ()."))
            return Vote(values.pop(), not any(stated.groups()) if stated else None)
    return None
