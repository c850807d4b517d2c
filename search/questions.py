"""Tells from its English wording what kind of question a query is."""

import re
from collections.abc import Sequence

_OPENERS = "are can could did do does has have how is should was were what when where which who why will would"
_QUESTION_OPENERS = frozenset(_OPENERS.split())
_ABOUT_THE_PAST = re.compile(r"(?:why|when) (?:did|was|were|\w+ we) ")
_NOT_DONE = re.compile(r"\b(?:not|never|rejected|declined|closed|abandoned|turned down)\b")


def asks_about_a_change(words: Sequence[str]) -> bool:
    """As "why did we drop it" does. "Why does it crash" and "why was it rejected" do not."""
    question = " ".join(words).lower()
    return bool(_ABOUT_THE_PAST.match(question)) and not _NOT_DONE.search(question)


def is_question(words: Sequence[str]) -> bool:
    if len(words) < 2:
        return False
    return words[0].lower().removesuffix("'s") in _QUESTION_OPENERS or any(word.endswith("?") for word in words)
