"""Tells the options of a pasted command line from words that the searcher wants left out."""

import re

from search.syntax import And, Not, Text

# Nobody would exclude these: `-Dkey=value`, `-DskipTests`, `-Xmx2g`.
_SURELY_AN_OPTION = re.compile(r"\S+=.*|[DPX][a-z]+(?:[A-Z0-9]|\.[a-z]).*")
# Nor these, beside a second option: `-U`, `-O2`, `-j8`, `-Wall`.
_LIKELY_AN_OPTION = re.compile(r"[A-Za-z][0-9]*|W(?:all|error|extra|no-.+)")
# But beside `-windows`, `-x` is one more word to leave out.
_PLAIN_WORD = re.compile(r"[a-z][a-z_]{4,}")


def is_lone_option(query: str) -> bool:
    """Whether the whole query is one option, such as `-fstack-usage`. Nobody means "everything except that"."""
    return bool(re.fullmatch(r"-[A-Za-z]\w*[-=][\w=+,.-]+", query))


def options_in(query: And) -> tuple[Text, ...]:
    """Return the words that begin with a minus sign, if the query is a command line."""
    dashed = tuple(
        word
        for clause in query.clauses
        if isinstance(clause, Not) and isinstance(word := clause.clause, Text) and not word.quoted
        # The span of `NOT word` has no sign in it.
        if word.span.end - word.span.start > len(word.text)
    )
    long_options = [clause for clause in query.clauses if isinstance(clause, Text) and clause.text.startswith("--")]
    if not dashed or not any(isinstance(clause, Text) for clause in query.clauses):
        return ()
    several = len(dashed) + len(long_options) > 1 and not any(_PLAIN_WORD.fullmatch(word.text) for word in dashed)
    is_command = any(
        _SURELY_AN_OPTION.fullmatch(word.text) or (several and _LIKELY_AN_OPTION.fullmatch(word.text))
        for word in dashed
    )
    if not is_command:
        return ()
    return dashed
