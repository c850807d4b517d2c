"""Plain statements of what became of a pull request or issue, such as "Closing in favour of #12".

A wrong outcome is worse than none. So a sentence counts only if it has no other subject, and asks or suggests nothing.
"""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from archive.parsers.github_names import NUMBER, REPO, SHA
from archive.parsers.jira_names import is_jira
from archive.text import prose


class Kind(StrEnum):
    """The surest first."""

    REVERTED = "reverted"
    TRANSFERRED = "transferred"
    LANDED = "landed"
    DUPLICATE = "duplicate"
    SUPERSEDED = "superseded"


class Statement(NamedTuple):
    kind: Kind
    repo: str
    number: int
    # It tells what became of the thread that it names, and not of the one that it is in.
    is_of_other: bool
    # The words mean this only if they come with the close, or in the other case with a merge.
    needs_ending: bool
    # It only asks, and so counts only if the answer at the close is yes.
    needs_yes: bool


_LONGEST_TEXT, _LONGEST_SENTENCE = 10_000, 400
_REFERENCE = re.compile(
    rf"(?:\[[^\[\]\n]{{0,100}}\]\()?<?https?://github\.com/({REPO})/(?:pull|issues)/({NUMBER})(?:[/#][\w/#-]*)?[>)]?"
    rf"|(?<![\w/&])({REPO})?#({NUMBER})"
)
_CODE = re.compile(
    r"^ {0,3}```.*?(?:^ {0,3}```|\Z)|`[^`\n]*`|\"[^\"\n]*\"|“[^”\n]*”|~~[^~\n]*~~", re.MULTILINE | re.DOTALL
)
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|\n")
_DOUBT = re.compile(
    r"\?|n't\b|\b(?:not|no|never|maybe|perhaps|probably|possibly|if|unless|once|when|until|should|could|would|may|might"
    r"|can|suggest\w*|propose|consider\w*|part(?:ly|ially)|eventually|either)\b"
)
# In these, each reference is `§` and its position.
_THIS = r"(?:this(?: (?:pr|pull request|pull|issue|one|patch|change|work))?|it)"
_OTHER = r"(?:the )?(?:\w+ ){0,2}?\(?§(?P<first>[0-9]+)(?P<more>(?:(?:,| and|, and| &) §[0-9]+)*)(?!'s)"
_START = r"^[-*\s(_]*(?:(?:ok(?:ay)?|edit|update|note|oops|ah|oh|thanks|sorry|yes|yep|so)\b\W+)*"
_CLOSING = (
    r"(?:i(?:'m| am|'ll| will)? |let me |let's |we(?:'ll)? )?(?:going to |just )*"
    rf"clos(?:e|ed|ing)(?: {_THIS})?(?: now| for now| then| out)?"
)
# All that may come before the verb, in a sentence about the thread that it is in.
_OF_THIS = (
    rf"{_START}(?:{_CLOSING}\W+(?:as |since |because )?)?(?:(?:i think|looks like|it seems|seems) )?"
    rf"(?:{_THIS}(?:'s)? )?(?:(?:is|was|has|been|got|now|already|all|a) )*"
)
_BY_THIS = rf"{_START}(?:{_THIS} )?(?:also )?"
_DONE_AGAIN = (
    r"(?:rebased?|reopened|resubmitted|recreated|reworked|redone|revived|continued|continuing|moved|folded|combined"
    r"|taken over|picked up|fixed|(?:re)?solved|done|implemented|addressed)"
)
_VERSION = (
    r"(?:rebased?|revival|continuation|replacement|successor|resubmission|rework|rewrite|redo"
    r"|(?:rebased|updated|new|reworked|refactored|squashed|improved)[\w/ ]{0,20} version)"
)


class _Rule(NamedTuple):
    kind: Kind
    pattern: str
    # See `Statement`.
    is_of_other: bool = False
    needs_ending: bool = False
    needs_yes: bool = False


_RULES = (
    _Rule(Kind.DUPLICATE, rf"{_OF_THIS}dup(?:e|licated?)? (?:of|by|with|to) {_OTHER}"),
    _Rule(
        Kind.LANDED,
        rf"{_OF_THIS}(?:merged|landed|included|cherry.picked) (?:as part of|via|in|into|through|as) {_OTHER}",
    ),
    _Rule(Kind.SUPERSEDED, rf"(?:{_OF_THIS}|\b{_CLOSING},? )in favou?r of {_OTHER}"),
    _Rule(Kind.SUPERSEDED, rf"{_OF_THIS}(?:super[sc]e+ded|replaced|obsoleted|subsumed) (?:by|with|in) {_OTHER}"),
    _Rule(
        Kind.SUPERSEDED, rf"{_START}{_OTHER} (?:super[sc]edes|replaces|is (?:\w+ ){{1,2}}{_VERSION} (?:of|for)) this\b"
    ),
    _Rule(
        Kind.SUPERSEDED,
        rf"{_OF_THIS}(?:{_DONE_AGAIN}|(?:see )?{_VERSION}) (?:as|in|into|to|at|by|via) {_OTHER}",
        needs_ending=True,
    ),
    _Rule(
        Kind.SUPERSEDED,
        rf"{_BY_THIS}(?:super[sc]edes|replaces|obsoletes|revives|picks up):? {_OTHER}",
        is_of_other=True,
    ),
    _Rule(
        Kind.SUPERSEDED,
        rf"{_BY_THIS}(?:is )?(?:(?:an?|the) (?:\w+ )?)?{_VERSION} (?:of|for) {_OTHER}",
        is_of_other=True,
    ),
    _Rule(Kind.SUPERSEDED, rf"{_BY_THIS}closes:? {_OTHER}", is_of_other=True, needs_ending=True),
    _Rule(Kind.REVERTED, rf"{_BY_THIS}reverts {_OTHER}\W*$", is_of_other=True, needs_ending=True),
    _Rule(
        Kind.SUPERSEDED,
        rf"\bthis\b[^§]* (?:in favou?r of|super[sc]eded by|replaced by) {_OTHER}[^§]*\?",
        needs_yes=True,
    ),
    _Rule(Kind.DUPLICATE, rf"\bthis\b[^§]* duplicate of {_OTHER}[^§]*\?", needs_yes=True),
)
_CONDITION = re.compile(r"\?|^\W*(?:if|unless|once|when|or)\b")
_YES = re.compile(
    r"(?:@\S+ )?(?:yes|yep|yeah|indeed|right|correct|agreed)\b(?!.*\b(?:but|however|not)\b)", re.IGNORECASE | re.DOTALL
)
_SIGN = re.compile(r"#[0-9]|/pull/|/issues/")
_REVERTS = re.compile(rf"^ {{0,4}}This reverts commit ({SHA})\b", re.MULTILINE)
_MOST_REVERTED = 200


def statements_in(markdown: str, repo: str) -> Iterator[Statement]:
    """`repo` is the one that the text is in. What its author quotes does not count, and nor does `#2` in a ticket."""
    if is_jira(repo) or not _SIGN.search(text := markdown[:_LONGEST_TEXT]):
        return
    own = _CODE.sub(
        "…", prose.split_markdown(text, is_description=False)[0].replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    )
    for sentence in _SENTENCE_END.split(own):
        if len(sentence) <= _LONGEST_SENTENCE and _SIGN.search(sentence):
            yield from _in_sentence(sentence, repo)


def _in_sentence(sentence: str, repo: str) -> Iterator[Statement]:
    named: list[tuple[str, int]] = []

    def mark(found: re.Match[str]) -> str:
        named.append((found[1] or found[3] or repo, int(found[2] or found[4])))
        return f"§{len(named) - 1}"

    words = " ".join(_REFERENCE.sub(mark, sentence.replace("§", " ")).lower().replace("**", "").split())
    for kind, pattern, is_of_other, needs_ending, needs_yes in _RULES:
        if not (found := re.search(pattern, words)):
            continue
        # A reason may follow, as in "since that one does not need a flag".
        is_plain = not (_DOUBT.search(words[: found.end()]) or _CONDITION.search(words[found.end() :]))
        if is_plain or needs_yes:
            positions = map(int, (found["first"], *re.findall("[0-9]+", found["more"])))
            yield from (Statement(kind, *named[at], is_of_other, needs_ending, needs_yes) for at in positions)
            return


def says_yes(markdown: str) -> bool:
    return bool(_YES.match(prose.split_markdown(markdown[:_LONGEST_TEXT], is_description=False)[0].strip()))


def commits_reverted(message: str) -> list[str]:
    """In the words that `git revert` writes."""
    return _REVERTS.findall(message)[:_MOST_REVERTED]
