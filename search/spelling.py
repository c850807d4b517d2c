"""Finds what a mistyped word or name was meant to be, among the words that the index has."""

import re
import string
from itertools import product

from search import tokens, words
from search.asking import Asker
from search.tokens import DERIVED
from search.tree import Field

_SHORTEST_WORD, _LONGEST_WORD = 4, 24
# A word that the archive has may be somebody else's slip. Then the right one is far commoner.
RARE = 3
_TIMES_COMMONER = 8
_FIELDS = (Field.BODY, Field.TITLE, Field.DIFF)


def respelt(asker: Asker, compound: str) -> str | None:
    """With one of its parts mended, as `adaptive_pool` for `adaptvie_pool`. None if no part looks mistyped."""
    parts = [part for part in tokens.parts_of(compound) if _could_be_a_slip(part)]
    counts = {part: _count(asker, words.forms_of(part.lower())) for part in parts}
    for part in sorted(counts, key=counts.__getitem__)[:2]:
        if counts[part] <= RARE and (better := nearest(asker, part.lower(), counts[part] * _TIMES_COMMONER)):
            cased = better.upper() if part.isupper() else better.capitalize() if part[0].isupper() else better
            return compound.replace(part, cased, 1)
    return None


def nearest(asker: Asker, word: str, more_than: int = 0) -> str | None:
    """The likeliest word that is one slip away, and that more items have than `more_than`."""
    likelihoods = _slips_of(word)
    as_words = {slip: slip for slip in likelihoods}
    # A word may be there only in another form, or as a part of a name, and then the index has its stem.
    as_stems = {DERIVED + tokens.stem(slip): slip for slip in sorted(likelihoods, key=likelihoods.__getitem__)}
    for field, by_token in product(_FIELDS, (as_words, as_stems)):
        counted = zip(asker.frequencies(field, list(by_token)), by_token.values(), strict=True)
        if found := [(count * likelihoods[slip], slip) for count, slip in counted if count > more_than]:
            return max(found)[1]
    return None


def _slips_of(word: str) -> dict[str, int]:
    """What may have been meant, and how likely each slip is beside the others."""
    letters = string.ascii_lowercase + ("" if word.isalpha() else string.digits)
    splits = [(word[:cut], word[cut:]) for cut in range(len(word) + 1)]
    slips = {start + letter + end[1:]: 1 for start, end in splits for letter in letters}
    slips |= {start + end[1:]: 10 if start[-1:] == end[:1] else 2 for start, end in splits}
    slips |= {start + letter + end: 4 for start, end in splits for letter in letters}
    slips |= {start + end[1] + end[0] + end[2:]: 10 for start, end in splits if len(end) > 1}
    return {slip: likelihood for slip, likelihood in slips.items() if slip != word}


def _could_be_a_slip(part: str) -> bool:
    """Not a number or a hash, whose neighbour is another thing altogether."""
    return (
        _SHORTEST_WORD <= len(part) <= _LONGEST_WORD
        and part.isascii()
        and not re.fullmatch("[a-f]*[0-9][0-9a-f]*", part)
    )


def _count(asker: Asker, forms: list[str]) -> int:
    return sum(max(asker.frequencies(field, forms)) for field in Field if field is not Field.TAGS)
