"""Which tokens a typed word, phrase or prefix asks for, in one field."""

import re
from itertools import pairwise

from search import tokens
from search.syntax import Text
from search.tokens import DERIVED, EXACT
from search.tree import All, Best, Boost, Either, Field, Node, Pattern, Phrase, Term

# Another form of the word is worth a little less than the form that was typed.
_OTHER_FORM = 0.8
_EXACT_BONUS = 2.0
# The phrase that checks the order of a name's parts is there to match, and should hardly add to the score.
_ORDER_WEIGHT = 0.1
_POSSESSIVE = re.compile("(?<=\\w)['\u2019]s\\b")


def node_for(text: Text, field: Field) -> Node | None:
    """Return None for a text with nothing in it to look for, such as `=>`."""
    if text.quoted:
        return _quoted(text.text, field)
    *whole, last = compounds_of(text.text) or [""]
    if not last:
        return None
    nodes = [_compound(compound, field) for compound in whole]
    nodes.append(_prefix(last, field) if is_prefix(text) else _compound(last, field))
    nodes += _operators(" ".join((*whole, last)), field)
    return nodes[0] if len(nodes) == 1 else All(tuple(nodes))


def is_prefix(text: Text) -> bool:
    return not text.quoted and text.text.endswith("*") and not text.text.startswith("*")


def compounds_of(word: str) -> list[str]:
    """Split a typed word into compounds such as `a_b.c`. A run of characters in a script without spaces is one.

    `operator<<` keeps its signs.
    """
    runs: list[str] = []
    end = -1
    word = _POSSESSIVE.sub("", word)
    # At the end of a word, a star asks for a prefix.
    operators = {one.start() + len("operator"): one[0] for one in tokens.OPERATOR.finditer(word.removesuffix("*"))}
    for found in tokens.COMPOUND.finditer(word):
        if found.start() == end and is_unspaced(found[0]) and is_unspaced(runs[-1]):
            runs[-1] += found[0]
        elif tokens.words_of(found[0]):
            runs.append(found[0] + operators.get(found.end(), "").removeprefix("operator").strip())
        else:
            continue
        end = found.end()
    return runs


def is_unspaced(compound: str) -> bool:
    return bool(tokens.UNSPACED.match(compound))


def token_of(compound: str) -> str:
    """Return the one token that best tells how many items have the compound as it is written."""
    if is_unspaced(compound):
        return tokens.fold(compound[0])
    if operators := tokens.operator_tokens(compound):
        return operators[0]
    return EXACT + tokens.fold(compound) if len(tokens.words_of(compound)) > 1 else tokens.fold(compound)


def forms_of(word: str) -> list[str]:
    """Return the tokens that a folded word matches outside quotes, the word itself first."""
    root = tokens.stem(word)
    return list(dict.fromkeys((word, root, DERIVED + root)))


def joined_pairs(compound: str) -> list[str]:
    """Join each two neighbouring parts: `test_adaptive_pool` gives `testadaptive` and `adaptivepool`."""
    return [tokens.join(left, right) for left, right in pairwise(tokens.parts_of(compound))]


def prefixes_of(compound: str) -> list[str]:
    joined = tokens.join(*tokens.parts_of(compound))
    exact = [EXACT + tokens.fold(compound)] if len(tokens.words_of(compound)) > 1 else []
    return [joined, DERIVED + joined, *exact]


def sequence(words: list[str], field: Field) -> Node:
    return Phrase(field, tuple(words)) if len(words) > 1 else Term(field, words[0])


def _quoted(text: str, field: Field) -> Node | None:
    words = tokens.words_of(text)
    if not words:
        return None
    operators = _operators(text, field)
    return All((sequence(words, field), *operators)) if operators else sequence(words, field)


def _operators(text: str, field: Field) -> list[Node]:
    return [Term(field, token) for token in tokens.operator_tokens(text)]


def _word(word: str, field: Field) -> Node:
    typed, *others = (Term(field, form) for form in forms_of(word))
    return Best((typed, *(Boost(other, _OTHER_FORM) for other in others)))


def _compound(compound: str, field: Field) -> Node:
    words = tokens.words_of(compound)
    if is_unspaced(compound):
        return sequence(words, field)
    pairs = [_word(pair, field) for pair in joined_pairs(compound)]
    if not pairs:
        return _word(words[0], field)
    if len(words) == 1:
        return Either((Boost(Term(field, words[0]), _EXACT_BONUS), All(tuple(pairs))))
    # The pairs say that the parts were written together, and the phrase says that they were in this order.
    inner = words[1:-1] if len(tokens.parts_of(compound)) > len(words) else words
    by_parts = list(pairs)
    if len(inner) > 2:
        by_parts.append(Boost(Phrase(field, tuple(inner)), _ORDER_WEIGHT))
    options: list[Node] = [
        All(tuple(by_parts)),
        Boost(Term(field, EXACT + tokens.fold(compound)), _EXACT_BONUS),
    ]
    if len(pairs) > 1:
        options.append(_word(tokens.join(*tokens.parts_of(compound)), field))
    if compound.replace("-", "").isalpha():
        options.append(Phrase(field, tuple(words)))  # Prose is loose about hyphens.
    return Either(tuple(options))


def _prefix(compound: str, field: Field) -> Node:
    if is_unspaced(compound):
        return _compound(compound, field)
    return Best(tuple(Pattern(field, prefix) for prefix in prefixes_of(compound)))
