"""Tokens made for code, defined once for all engines. An engine only ever splits on spaces.

A text gives its words in order, with case and accents folded, for phrases to match. After them
come the derived tokens, marked so that no phrase can match one:

    ~stem       of a word, of each part of a camelCase word, and of each two neighbouring parts joined
    =a_b.c      a compound exactly as it was written, which only adds to a score
    =-flto      a compound that was written as an option
    =operator<< one of C++'s operators

So `MXKVStoreUpdater` has `~kvstore` and `~storeupdat`, and `test_adaptive_pool` has `~adaptivepool`.
The `v` of a version is in no word, so `v1.2` has the words of `1.2`, and `~v1` besides.
"""

import re
import threading
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from operator import itemgetter

import Stemmer

DERIVED = "~"
EXACT = "="
LONGEST_TOKEN = 64

# These scripts have no spaces between words, so each character is a word and a word is a phrase.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese and Khmer
    "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\uff66-\uff9f\U00020000-\U0002ffff"
)
# Half-width and decomposed kana have their voicing mark as a character of its own.
_CHARACTER = f"[{_UNSPACED}][\u3099\u309a\uff9e\uff9f]?"
_V = r"[vV](?=[0-9]+\.[0-9])"
_WORD = rf"[A-Za-z](?:\+\+|#(?!\w))|(?!{_V})(?:[^\W_{_UNSPACED}]|[\u0300-\u036f])+"
UNSPACED = re.compile(f"[{_UNSPACED}]")
WORD = re.compile(rf"{_CHARACTER}|{_WORD}")
COMPOUND = re.compile(rf"{_CHARACTER}|(?:{_WORD})(?:(?:_{{1,3}}|\._{{0,2}}|[/-]|::|->)(?:{_V})?(?:{_WORD}))*")
_LONG_OPERATORS = r"<=>|<<=?|>>=?|->\*?(?!\w)|\+\+|--(?!\w)|&&|\|\||\(\)|\[\]|[-+*/%^&|<>=!]="
_SHORT_OPERATORS = r"[-+*/%^&|~!<>=]"
# Not `src/operator/`, `<operator>`, `operator-sdk`, `operator="and"` or "the operator - who".
OPERATOR = re.compile(
    rf"operator(?<![\w/<*-]operator)(?: ?(?:{_LONG_OPERATORS})"
    rf"|{_SHORT_OPERATORS}(?![\w\"'])| {_SHORT_OPERATORS}(?= ?\())"
)
_OPTION = re.compile(rf"(?<![\w)\]-])-(?=[A-Za-z])({COMPOUND.pattern})")
_MAJOR_VERSION = re.compile(rf"(?<![^\W_]){_V}[0-9]{{1,9}}")
_IDENTIFIER = re.compile(r"[^\W_]+(?:_+[^\W_]+)+")
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z](?!s(?![a-z]))[a-z])")
_ACCENTS = re.compile("[\u0300-\u036f]")
_PLAIN_LETTERS = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "\u0131": "i", "æ": "ae", "œ": "oe"})
_LONGEST_ACRONYM = 8
_LONGEST_CACHED, _MOST_CACHED = 100, 200_000
_local = threading.local()


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold()
    return "".join(unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS).split())


def stem(word: str) -> str:
    if not hasattr(_local, "stemmer"):  # A stemmer must not be shared between threads.
        _local.stemmer = Stemmer.Stemmer("english", 0)
    return str(_local.stemmer.stemWord(word)) if word.isalpha() else word


def words_of(text: str) -> list[str]:
    return [word for found in WORD.findall(text) if (word := fold(found)[:LONGEST_TOKEN])]


def parts_of(compound: str) -> list[str]:
    """As written: `np.padArray` gives np, pad, Array."""
    return [part for word in WORD.findall(compound) for part in _HUMP.split(word) if fold(part)]


def join(*parts: str) -> str:
    """Parts as one word. Numbers keep a dot between them, or 1.4 would be 14."""
    text = parts[0]
    for part in parts[1:]:
        text += f".{part}" if text[-1].isdigit() and part[0].isdigit() else part
    return fold(text)[:LONGEST_TOKEN]


def option_token(compound: str) -> str:
    return f"{EXACT}-{fold(compound)[:LONGEST_TOKEN]}"


def operator_tokens(text: str) -> list[str]:
    return [EXACT + operator.replace(" ", "") for operator in OPERATOR.findall(text)]


def analyse(text: str, repeats: bool = True) -> str:
    """All the tokens of a text, separated by spaces. Without `repeats`, a word is derived from only once."""
    pieces = list(map(_cache.__getitem__, text.split()))
    derived = map(_DERIVED, pieces)
    operators = _spaced(operator_tokens(text))  # One may have a space in it, and so be in two pieces.
    return "".join([*map(_WORDS, pieces), *(derived if repeats else dict.fromkeys(derived)), operators]).rstrip()


def analyse_each(chunks: Iterable[str]) -> Iterator[str]:
    """The tokens of each short text, with a space after every token."""
    return map("".join, map(_cache.__getitem__, chunks))


class _Cache(dict[str, tuple[str, str]]):
    """The tokens of each run of characters between spaces. A hit here costs no Python call."""

    def __missing__(self, chunk: str) -> tuple[str, str]:
        if len(self) >= _MOST_CACHED:
            self.clear()
        found = _analyse(chunk)
        if len(chunk) <= _LONGEST_CACHED:
            self[chunk] = found
        return found


_cache = _Cache()
_WORDS, _DERIVED = itemgetter(0), itemgetter(1)


def _analyse(chunk: str) -> tuple[str, str]:
    pieces = [_compound(compound) for compound in COMPOUND.findall(chunk)]
    if "-" in chunk:
        pieces.append(("", _spaced(list(map(option_token, _OPTION.findall(chunk))))))
    if "." in chunk:
        pieces.append(("", _spaced([DERIVED + major.lower() for major in _MAJOR_VERSION.findall(chunk)])))
    return "".join(map(_WORDS, pieces)), "".join(map(_DERIVED, pieces))


def _compound(compound: str) -> tuple[str, str]:
    if len(compound) > 4 * LONGEST_TOKEN:
        return _spaced(words := words_of(compound)), _spaced(_stems(words))
    return _short_compound(compound)


@lru_cache(maxsize=_MOST_CACHED // 4)
def _short_compound(compound: str) -> tuple[str, str]:
    words, parts = words_of(compound), parts_of(compound)
    derived = _stems(words)
    if len(parts) > 1:
        derived += _of_compound(compound, words, parts)
    return _spaced(words), _spaced(derived)


def _stems(words: list[str]) -> list[str]:
    return [DERIVED + root for word in words if (root := stem(word)) != word]


def _spaced(tokens: list[str]) -> str:
    return " ".join([*tokens, ""]) if tokens else ""


def _of_compound(compound: str, words: list[str], parts: list[str]) -> list[str]:
    forms = [fold(part)[:LONGEST_TOKEN] for part in parts]
    for left, right in pairwise(parts):
        forms.append(join(left, right))
        # Nothing shows where MXKV divides, so each ending of an acronym may begin a name.
        if left.isupper() and left.isalpha() and len(left) <= _LONGEST_ACRONYM:
            forms += [join(left[start:], right) for start in range(1, len(left) - 1)]
    exact = [compound] if len(words) > 1 else []
    if "_" in compound:
        for identifier in _IDENTIFIER.findall(compound):
            forms.append(join(*parts_of(identifier)) if parts_of(identifier) else "")
            exact.append(identifier)
    tokens = [DERIVED + stem(form) for form in forms if form and form not in words]
    tokens += [EXACT + fold(text) for text in exact if len(text) <= LONGEST_TOKEN]
    return list(dict.fromkeys(tokens))
