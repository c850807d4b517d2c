"""Marks a query's words in a text, by the same rules that matched them."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from search import tokens, words
from search.documents import LONGEST_TEXT
from search.syntax import Text

_SNIPPET_LENGTH = 240
_LEAD_IN = 60
_MOST_MARKS = 40

Span = tuple[int, int]


class Fragment(NamedTuple):
    text: str
    marked: bool


class Highlighter:
    def __init__(self, texts: Iterable[Text]) -> None:
        self._tokens: set[str] = set()
        self._prefixes: tuple[str, ...] = ()
        self._phrases: list[list[str]] = []
        self._seen: dict[str, list[Span]] = {}
        for text in texts:
            compounds = [] if text.quoted else words.compounds_of(text.text)
            if compounds and words.is_prefix(text) and not words.is_unspaced(compounds[-1]):
                self._prefixes += tuple(words.prefixes_of(compounds.pop()))
            for compound in compounds:
                own = tokens.words_of(compound)
                if len(own) > 1 or words.is_unspaced(compound):
                    self._phrases.append(own)
                if not words.is_unspaced(compound):
                    joints = words.joints_of(compound)
                    asked = own if len(own) == 1 else [tokens.join(*tokens.parts_of(compound))]
                    # Of a long name's joints, each alone would also mark other names.
                    for word in asked + (joints if len(own) == 1 else []):
                        self._tokens.update(words.forms_of(word))
            if text.quoted and (phrase := tokens.words_of(text.text)):
                self._phrases.append(phrase)

    def whole(self, text: str) -> list[Fragment]:
        return list(_fragments(text, self._marks(text), 0, len(text)))

    def snippet(self, text: str) -> list[Fragment]:
        """The stretch with the most different words in it, or the start if there is none."""
        text = " ".join(text[: LONGEST_TEXT if self._is_active else 2 * _SNIPPET_LENGTH].split())
        marks = self._marks(text)

        def variety(first: Span) -> int:
            end = first[0] + _SNIPPET_LENGTH - _LEAD_IN
            return len({text[a:b].lower() for a, b in marks if first[0] <= a < end})

        start = max(max(marks, key=variety)[0] - _LEAD_IN, 0) if marks else 0
        start = max(min(start, len(text) - _SNIPPET_LENGTH), 0)
        end = min(start + _SNIPPET_LENGTH, len(text))
        if start:
            start = text.find(" ", start, start + 20) + 1 or start
        if end < len(text):
            end = max(text.rfind(" ", end - 20, end), 0) or end
        before, after = [Fragment("…", False)] * (start > 0), [Fragment("…", False)] * (end < len(text))
        return [*before, *_fragments(text, marks, start, end), *after]

    @property
    def _is_active(self) -> bool:
        return bool(self._tokens or self._prefixes or self._phrases)

    def _marks(self, text: str) -> list[Span]:
        marks: list[Span] = []
        if not self._is_active or not self._matches(analysed := tokens.analyse(text), phrases=True):
            return marks
        chunks = text.split(" ")
        for chunk in set(chunks) - self._seen.keys():
            self._seen[chunk] = self._in_chunk(chunk)
        starts = accumulate(map(len, chunks), initial=0)
        for spaces, (letters, chunk) in enumerate(zip(starts, chunks, strict=False)):
            if (spans := self._seen[chunk]) and len(marks) < _MOST_MARKS:
                marks += [(letters + spaces + start, letters + spaces + end) for start, end in spans]
        for phrase in self._phrases:
            if f" {' '.join(phrase)} " in f" {analysed} ":
                marks += _occurrences(phrase, text)
        return sorted(marks)[: 2 * _MOST_MARKS]

    def _in_chunk(self, chunk: str) -> list[Span]:
        if not self._matches(tokens.analyse(chunk)):
            return []
        spans = []
        for compound in tokens.COMPOUND.finditer(chunk):
            if self._matches(tokens.analyse(compound[0])):
                inner = tokens.WORD.finditer(chunk, *compound.span())
                spans += [word.span() for word in inner if self._matches(tokens.analyse(word[0]))] or [compound.span()]
        return spans

    def _matches(self, analysed: str, phrases: bool = False) -> bool:
        if not self._tokens.isdisjoint(analysed.split()):
            return True
        starts = self._prefixes + (tuple(f"{' '.join(phrase)} " for phrase in self._phrases) if phrases else ())
        return bool(starts) and any(f" {start}" in f" {analysed} " for start in starts)


def _occurrences(phrase: list[str], text: str) -> Iterator[Span]:
    if text.isascii():  # Nothing to fold, so a pattern can find it.
        pattern = r"[\W_]+".join(map(re.escape, phrase))
        yield from (found.span() for found in re.finditer(rf"(?<![^\W_]){pattern}(?![^\W_])", text, re.IGNORECASE))
        return
    found = [(word.span(), tokens.fold(word[0])[: tokens.LONGEST_TOKEN]) for word in tokens.WORD.finditer(text)]
    folded = [word for _, word in found]
    for index, word in enumerate(folded):
        if word == phrase[0] and folded[index : index + len(phrase)] == phrase:
            yield found[index][0][0], found[index + len(phrase) - 1][0][1]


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
