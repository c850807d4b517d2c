"""Step 5, highlight: marks a query's words in a text, by the same rules that matched them."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from search import tokens, words
from search.documents import LONGEST_TEXT
from search.syntax import Text

_SNIPPET_LENGTH = 240
_LEAD_IN = 60
_MOST_MARKS = 40
# The C of C++ or C# is not the word C.
_NOT_A_LANGUAGE = r"(?!(?<=[a-z])(?:\+\+|#(?!\w)))"

Span = tuple[int, int]


class Fragment(NamedTuple):
    text: str
    marked: bool


class Highlighter:
    def __init__(self, texts: Iterable[Text]) -> None:
        # What to find in a line of tokens: a whole token has a space on both sides, a prefix only before it.
        self._needles: set[str] = set()
        self._phrases: list[list[str]] = []
        self._seen: dict[str, list[Span]] = {}
        self._operators: set[str] = set()
        for text in texts:
            self._operators.update(tokens.operator_tokens(text.text))
            compounds = [] if text.quoted else words.compounds_of(text.text)
            if compounds and words.is_prefix(text) and not words.is_unspaced(compounds[-1]):
                self._needles.update(f" {prefix}" for prefix in words.prefixes_of(compounds.pop()))
            for compound in compounds:
                own = tokens.words_of(compound)
                if len(own) > 1 or words.is_unspaced(compound):
                    self._phrases.append(own)
                if not words.is_unspaced(compound):
                    # A long name is marked only as a whole, since each pair of its parts would also mark other names.
                    whole_name = tokens.join(*tokens.parts_of(compound))
                    for word in [*own, *words.joined_pairs(compound)] if len(own) == 1 else [whole_name]:
                        self._needles.update(f" {form} " for form in words.forms_of(word))
            if text.quoted and (phrase := tokens.words_of(text.text)):
                self._phrases.append(phrase)

    def whole(self, text: str) -> list[Fragment]:
        return list(_fragments(text, self._marks(text), 0, len(text)))

    def snippet(self, text: str) -> list[Fragment]:
        """Return the stretch of the text that has the most of the query's words, or nothing if it has none."""
        text = " ".join(text[:LONGEST_TEXT].split())
        marks = self._marks(text)
        if not marks:
            return []
        return _stretch(text, marks, _most_varied(text, marks) - _LEAD_IN)

    def _marks(self, text: str) -> list[Span]:
        marks = list(islice(self._words_in(text), _MOST_MARKS))
        for occurrences in _occurrences(self._phrases, text):
            marks += islice(occurrences, _MOST_MARKS)
        if self._operators:
            operators = (one for one in tokens.OPERATOR.finditer(text) if self._is_wanted_operator(one[0]))
            marks += (one.span() for one in islice(operators, _MOST_MARKS))
        return sorted(marks)[: 2 * _MOST_MARKS]

    def _is_wanted_operator(self, operator: str) -> bool:
        return self._operators.issuperset(tokens.operator_tokens(f"{operator}("))

    def _words_in(self, text: str) -> Iterator[Span]:
        """Search the tokens of all the chunks at once, a line for each, and look only into those that match."""
        if not self._needles:
            return
        chunks = text.split(" ")
        lines = " " + "\n ".join(tokens.analyse_each(chunks))
        index = offset = passed = 0
        for place in sorted(place for needle in self._needles if needle in lines for place in _places(needle, lines)):
            if place < passed:
                continue
            skipped = lines.count("\n", passed, place)
            offset += skipped + sum(map(len, chunks[index : index + skipped]))
            index += skipped
            passed = lines.find("\n", place) % (len(lines) + 1)
            if (chunk := chunks[index]) not in self._seen:
                self._seen[chunk] = self._in_chunk(chunk)
            yield from ((offset + start, offset + end) for start, end in self._seen[chunk])

    def _in_chunk(self, chunk: str) -> list[Span]:
        if chunk.isascii() and chunk.isalnum():
            return [(0, len(chunk))]
        spans = []
        for compound in tokens.COMPOUND.finditer(chunk):
            if self._matches(compound[0]):
                inner = tokens.WORD.finditer(chunk, *compound.span())
                spans += [word.span() for word in inner if self._matches(word[0])] or [compound.span()]
        return spans

    def _matches(self, text: str) -> bool:
        return any(map(f" {tokens.analyse(text)} ".__contains__, self._needles))


def opening(text: str) -> list[Fragment]:
    """Return the start of a text, as long as a snippet."""
    return _stretch(" ".join(text[: 2 * _SNIPPET_LENGTH].split()), [], 0)


def _stretch(text: str, marks: list[Span], start: int) -> list[Fragment]:
    start = max(min(start, len(text) - _SNIPPET_LENGTH), 0)
    end = min(start + _SNIPPET_LENGTH, len(text))
    if start:
        start = text.find(" ", start, start + 20) + 1 or start
    if end < len(text):
        end = max(text.rfind(" ", end - 20, end), 0) or end
    before, after = [Fragment("…", False)] * (start > 0), [Fragment("…", False)] * (end < len(text))
    return [*before, *_fragments(text, marks, start, end), *after]


def _places(needle: str, text: str) -> Iterator[int]:
    place = -1
    for _ in range(_MOST_MARKS):
        if (place := text.find(needle, place + 1)) < 0:
            return
        yield place


def _most_varied(text: str, marks: list[Span]) -> int:
    """Return where the first stretch with the most different marked words begins."""
    marked = [text[start:end].lower() for start, end in marks]
    best = most = 0
    for index, (start, _) in enumerate(marks):
        end = bisect_left(marks, (start + _SNIPPET_LENGTH - _LEAD_IN,))
        if (variety := len(set(marked[index:end]))) > most:
            best, most = start, variety
    return best


def _occurrences(phrases: list[list[str]], text: str) -> Iterator[Iterator[Span]]:
    """Yield the places of each phrase. The text is prepared once for all of them."""
    if text.isascii():  # Nothing to fold but case, so a pattern can find it.
        lowered = text.lower()
        yield from (_in_ascii(phrase, lowered) for phrase in phrases if all(word in lowered for word in set(phrase)))
        return
    analysed = f" {tokens.analyse(text)} " if phrases else ""
    if present := [phrase for phrase in phrases if f" {' '.join(phrase)} " in analysed]:
        found = list(tokens.WORD.finditer(text))
        line = f" {' '.join(tokens.fold(word[0])[: tokens.LONGEST_TOKEN].replace(' ', '_') for word in found)} "
        for phrase in present:
            indexes = (line.count(" ", 0, place) for place in _places(f" {' '.join(phrase)} ", line))
            yield iter([(found[index].start(), found[index + len(phrase) - 1].end()) for index in indexes])


def _in_ascii(phrase: list[str], lowered: str) -> Iterator[Span]:
    first, *rest = (re.escape(word) + (_NOT_A_LANGUAGE if len(word) == 1 else "") for word in phrase)
    # A number may follow the `v` of a version.
    start = rf"{first}(?<![^\W_{'v' * phrase[0].isdigit()}]{re.escape(phrase[0])})"
    pattern = r"[\W_]+(?:v(?=[0-9]))?".join([start, *rest])
    return (found.span() for found in re.finditer(rf"{pattern}(?![^\W_])", lowered))


def _fragments(text: str, marks: list[Span], start: int, end: int) -> Iterator[Fragment]:
    for first, last in sorted(marks, key=lambda mark: (mark[0], -mark[1])):
        first, last = max(first, start), min(last, end)
        if first < last:
            if start < first:
                yield Fragment(text[start:first], False)
            yield Fragment(text[first:last], True)
            start = last
    if start < end:
        yield Fragment(text[start:end], False)
