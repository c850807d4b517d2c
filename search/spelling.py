"""Finds what a mistyped word or name was meant to be, among the words that the index has."""

import re
import string
from itertools import product

from search import tokens, words
from search.session import SearchSession
from search.tokens import DERIVED
from search.tree import Field

_SHORTEST_WORD, _LONGEST_WORD = 4, 24
# A word that the archive has may be somebody else's typo, if it is this rare and another is far commoner.
RARE = 3
_TIMES_COMMONER = 8
_FIELDS = (Field.BODY, Field.TITLE, Field.DIFF)


def correct(session: SearchSession, compound: str) -> str | None:
    """Correct one part, giving `adaptive_pool` for `adaptvie_pool`. Return None if no part looks mistyped."""
    parts = [part for part in tokens.parts_of(compound) if _could_be_a_typo(part)]
    counts = {part: _count(session, words.forms_of(part.lower())) for part in parts}
    for part in sorted(counts, key=counts.__getitem__)[:2]:
        if counts[part] <= RARE and (better := _likeliest_word(session, part.lower(), counts[part] * _TIMES_COMMONER)):
            return compound.replace(part, _cased_like(part, better), 1)
    return None


def _cased_like(typed: str, word: str) -> str:
    if typed.isupper():
        return word.upper()
    return word.capitalize() if typed[0].isupper() else word


def _likeliest_word(session: SearchSession, word: str, more_than: int) -> str | None:
    """Return the likeliest word that is one edit away and is in over `more_than` items."""
    likelihoods = _edits_of(word)
    as_words = {edit: edit for edit in likelihoods}
    # A word may be there only in another form, or as a part of a name, and then the index has its stem.
    as_stems = {DERIVED + tokens.stem(edit): edit for edit in sorted(likelihoods, key=likelihoods.__getitem__)}
    for field, by_token in product(_FIELDS, (as_words, as_stems)):
        counted = zip(session.frequencies(field, list(by_token)), by_token.values(), strict=True)
        if found := [(count * likelihoods[edit], edit) for count, edit in counted if count > more_than]:
            return max(found)[1]
    return None


def _edits_of(word: str) -> dict[str, int]:
    """Return each word that is one edit away, and how likely its kind of typo is beside the other kinds."""
    letters = string.ascii_lowercase + ("" if word.isalpha() else string.digits)
    splits = [(word[:cut], word[cut:]) for cut in range(len(word) + 1)]
    edits = {start + letter + end[1:]: 1 for start, end in splits for letter in letters}
    edits |= {start + end[1:]: 10 if start[-1:] == end[:1] else 2 for start, end in splits}
    edits |= {start + letter + end: 4 for start, end in splits for letter in letters}
    edits |= {start + end[1] + end[0] + end[2:]: 10 for start, end in splits if len(end) > 1}
    return {edit: likelihood for edit, likelihood in edits.items() if edit != word}


def _could_be_a_typo(part: str) -> bool:
    """Numbers and hashes are never corrected: one that differs by a digit is another thing altogether."""
    return (
        _SHORTEST_WORD <= len(part) <= _LONGEST_WORD
        and part.isascii()
        and not re.fullmatch("[a-f]*[0-9][0-9a-f]*", part)
    )


def _count(session: SearchSession, forms: list[str]) -> int:
    return sum(max(session.frequencies(field, forms)) for field in Field if field is not Field.TAGS)
