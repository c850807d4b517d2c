"""English words that say nothing about a subject. A full match needs them like any other, but ranking skips them."""

from collections.abc import Sequence

_WORDS = """
a about after again against ago all also am an and any anybody anyone anything are aren around as at be because been
before being between both but by can cannot could couldn d did didn discussed discussion do does doesn doing don done
during each else even ever for from had has hasn have haven having he her here him his how i if in into is isn it its
just ll m may me might must my nor not of on once onto or our ours over own re really remember s said she should
shouldn so some somebody someone something still such t than that the their them then there these they thing this
those though through to too until up upon us ve very was wasn we were weren what when where whether which while who
whom whose why will with won would wouldn yet you your
"""
STOPWORDS = frozenset(_WORDS.split())

_OPENERS = "are can could did do does has have how is should was were what when where which who why will would"
_QUESTION_OPENERS = frozenset(_OPENERS.split())


def asks_about_a_decision(words: Sequence[str]) -> bool:
    """As "why did we drop it" and "when was it added" do, and "why does it crash" does not."""
    start = [word.lower() for word in words[:3]]
    is_past = not {"did", "was", "were"}.isdisjoint(start[1:2])
    return start[:1] in (["why"], ["when"]) and (is_past or "we" in start)


def is_question(words: Sequence[str]) -> bool:
    if len(words) < 2:
        return False
    return words[0].lower().removesuffix("'s") in _QUESTION_OPENERS or any(word.endswith("?") for word in words)
