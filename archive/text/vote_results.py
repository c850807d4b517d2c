"""Reads the subject of a vote's mail, and the result that a mail announces."""

import re
from typing import NamedTuple

from archive.text.own_words import Words

_TAG = re.compile(r"\[([^\[\]]{1,60})\]|\b((?:VOTE|RESULTS?|CANCELL?ED|CANCEL)(?= ?:)|^VOTE\b)")
_FORMER_SUBJECT = re.compile(r"\bwas ?:|[(\[]was\b", re.IGNORECASE)
_TITLE_WORD = re.compile(r"[^\W\d_]+|\d+(?:\.\d+)*")
_FILLERS = {"a", "apache", "as", "for", "of", "on", "release", "releasing", "the", "this", "to", "v", "version", "vote"}
_OUTCOME_OF_TAG = {
    **dict.fromkeys(("cancel", "canceled", "cancelled", "withdrawn", "aborted"), "cancelled"),
    **dict.fromkeys(("passed", "passes"), "passed"),
    "failed": "failed",
    **dict.fromkeys(("result", "results", "closed"), "unclear"),
}

_VERBS = (
    r"(?:(?:has|is|was|been|now|hereby|therefore|thus|officially|successfully|unanimously|closed,? and(?: it)?) )*"
    r"(?:(?P<failed>fail(?:s|ed)|rejected|(?:did|does|has) ?n[o']t pass(?:ed)?|not passed|unsuccessful)"
    r"|(?P<passed>pass(?:es|ed)|carrie[sd]|succeed(?:s|ed)|successful|approved|accepted)"
    r"|(?P<cancelled>cancell?ed|withdrawn|aborted|called off)|(?P<unclear>closed))\b"
)
_THE_VOTE = r"(?:the|this) (?P<which>(?:[\w.-]+ ){0,4}?)(?:vote|voting|motion)|^vot(?:e|ing)"
_STATEMENTS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?<!of )(?<!for )(?<!since )\b(?:{_THE_VOTE})(?P<about> (?:on|for|to) .{{1,100}}?)? {_VERBS}",
        r"(?:^|\b(?:I|we)(?:'m| am|'re| are|'ll| will)?(?: going to| hereby| now)? )"
        r"(?P<cancelled>cancel(?:l?ing)?|withdraw(?:ing)?) (?:the|this)"
        r"(?:(?P<which>(?: [\w.-]+){0,3}?) (?:vote|RC|release)\b(?! (?!in|and|for|on|due|be|as|so|since|now|to))"
        r"(?P<about> (?:on|for) (?!now)\S+)?| in favou?r)",
    )
]
# Under a subject that says it is the result, the vote need not be named.
_SHORT_STATEMENT = re.compile(rf"(?:^|\b(?:it|release|candidate|proposal|resolution) ){_VERBS}", re.IGNORECASE)
_DOUBT_BEFORE = re.compile(
    r"\b(?:if|unless|once|when|until|after|before|whether|assum\w+|hop\w+|would|could|should|may|might|not|think"
    r"|otherwise|so that|previous|last|earlier)\b|n't\b|'d\b",
    re.IGNORECASE,
)
_DOUBT_AFTER = re.compile(
    r"^[^,;]*\b(?:if|unless|once|when|only|provided|as soon as)\b|^,? (?:if|unless|yet)\b|\?", re.I
)


class Subject(NamedTuple):
    is_vote: bool
    # What its tag announces. "unclear" for [RESULT].
    outcome: str | None
    # Its words, without those that a result may add or leave out.
    title: tuple[str, ...]
    # What stands before its first tag, such as "Re: ".
    prefix: str


class Announcement(NamedTuple):
    # "passed", "failed", "cancelled" or "unclear".
    outcome: str
    sentence: str | None


def read_subject(subject: str) -> Subject | None:
    """None for one that is neither a vote's nor a result's."""
    subject = _FORMER_SUBJECT.split(subject[:500])[0]
    tags = {found: set(_title_words(found[1] or found[2])) for found in _TAG.finditer(subject)}
    words = set[str]().union(*tags.values())
    first = next((found for found in tags if tags[found] & {"vote", *_OUTCOME_OF_TAG}), None)
    if not first or words & {"discuss", "discussion"}:
        return None
    outcome = next((outcome for word, outcome in _OUTCOME_OF_TAG.items() if word in words), None)
    prefix, title = subject[: first.start()], _TAG.sub(" ", subject[first.start() :]).lstrip(" :")
    if not title:  # The tag comes last.
        prefix, colon, title = prefix.rpartition(":")
        prefix += colon
    return Subject("vote" in words, outcome, _without_fillers(title), prefix)


def announcement_in(words: Words, subject: Subject, title: tuple[str, ...]) -> Announcement | None:
    """`title` is the call's. A statement that names anything else is about another vote."""
    said: dict[str, str] = {}
    for sentence in words.own:
        for pattern in (*_STATEMENTS, *([_SHORT_STATEMENT] if subject.outcome else [])):
            if (found := pattern.search(sentence.text)) and _is_fact(found, title):
                outcome = next(name for name in _OUTCOME_OF_TAG.values() if found.groupdict().get(name))
                # A colon leads on to a list of voters.
                said.setdefault(outcome, sentence.text[: found.end()] + sentence.text[found.end() :].split(": ")[0])
    if subject.outcome and subject.outcome != "unclear":
        return Announcement(subject.outcome, said.get(subject.outcome))
    outcomes = said.keys() - {"unclear"}
    if len(outcomes) == 1:
        return Announcement(outcome := outcomes.pop(), said[outcome])
    return Announcement("unclear", None) if said or subject.outcome else None


def _is_fact(found: re.Match[str], title: tuple[str, ...]) -> bool:
    named = " ".join(found.groupdict().get(name) or "" for name in ("which", "about"))
    is_in_doubt = _DOUBT_BEFORE.search(found.string[: found.start()]) or _DOUBT_AFTER.search(
        found.string[found.end() :]
    )
    return set(_without_fillers(named)) <= set(title) and not is_in_doubt


def _title_words(text: str) -> list[str]:
    return _TITLE_WORD.findall(text.lower())


def _without_fillers(text: str) -> tuple[str, ...]:
    return tuple(word for word in _title_words(text) if word not in _FILLERS)
