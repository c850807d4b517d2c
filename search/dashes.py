"""Tells an option such as `-flto`, which is searched for, from a word to leave out, as in `flaky -windows`.

Filters have no say in it, so adding one to a query that has results never changes what its words mean.
"""

import re
from collections.abc import Callable
from itertools import pairwise

from search import syntax, words
from search.questions import is_question
from search.stopwords import STOPWORDS
from search.syntax import And, Text

# Nobody would exclude these: `-v`, `-O2`, `-std=c89`, `-DskipTests`, `-Xmx2g`.
_SURELY_AN_OPTION = re.compile(r"[A-Za-z][0-9]*|\S+=.*|[DPX][a-z]+(?:[A-Z0-9]|\.[a-z]).*")
# Beside an option, `-cp` is one more, but `-windows` is still a word to leave out.
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z_]{4,}")
# The punctuation of a sentence, a message or code, or a diff's added line.
_NO_KEYWORD = re.compile(r".*[:;,.!{]|\+.*|\W+")
_MOST_KEYWORDS = 6

# For a word, how many items have it, and how many of those have it with a dash before it.
Usage = Callable[[str], tuple[int, int]]


def unused(word: str) -> tuple[int, int]:
    """The usage of any word, for callers that have no index."""
    return 0, 0


def options_in(query: And, usage_of: Usage = unused) -> tuple[Text, ...]:
    """Return the words whose minus sign is part of what was typed, and excludes nothing."""
    leaves = list(syntax.leaves(query))
    texts = [(leaf, negated) for leaf, negated in leaves if isinstance(leaf, Text)]
    dashed = tuple(leaf for leaf, negated in texts if negated and leaf.has_dash)
    if not dashed:
        return ()
    if _is_sentence_or_paste([leaf for leaf, _ in texts if not leaf.quoted]):
        return dashed
    is_all_excluded = all(negated for _, negated in texts)

    def is_option(word: Text) -> bool:
        if _SURELY_AN_OPTION.fullmatch(word.text):
            return True
        items, with_dash = usage_of(next(iter(words.compounds_of(word.text)), ""))
        if items:
            return with_dash > items / 2
        # The archive has no such word yet. Nobody subscribes to "everything except -fstack-usage".
        return is_all_excluded and (len(texts) == len(leaves) or "-" in word.text)

    options = tuple(filter(is_option, dashed))
    is_command_line = options or any(leaf.text.startswith("--") for leaf, _ in texts)
    if not is_command_line:
        return ()
    return tuple(word for word in dashed if word in options or not _PLAIN_WORD.fullmatch(word.text))


def _is_sentence_or_paste(typed: list[Text]) -> bool:
    """`out of memory -windows` is neither. In `fails with -flto`, the word before the dash makes it a sentence."""
    plain = [word.text for word in typed if not word.has_dash]
    stopwords = [word for word in typed if not word.has_dash and word.text.lower() in STOPWORDS]
    return (
        is_question([word.text for word in typed])
        or len(plain) > _MOST_KEYWORDS
        or len(stopwords) > 1
        or any(_NO_KEYWORD.fullmatch(word.text) for word in typed)
        or any(left in stopwords and right.has_dash for left, right in pairwise(typed))
        or any(left.has_dash and right in stopwords for left, right in pairwise(typed))
    )
