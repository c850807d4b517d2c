"""A mail in a vote's thread, as the sentences that are surely its writer's own."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from archive.text import prose

LONGEST_READ = 20_000

_URL = re.compile(r"https?://\S+")
_SIGNS = str.maketrans("\u2212\u2013\u2019\u201c\u201d", '--\'""', "*\u200b\u200d\ufeff")
_SENTENCE_END = re.compile(r"(?<=[.!?]) ")
# A line that qualifies the one before it.
_CONTINUATION = re.compile(
    r"\(?(?:(?:if|unless|once|assuming|provided|pending|as long as)\b|(?:non[- ]?)?binding\)?\.?$)", re.IGNORECASE
)
_WORD = re.compile(r"(?:(?<![\w-])[+-])?\w+")
_WRAPPED_LENGTH = 60
_WORDS_BEFORE, _WORDS_AFTER = 6, 2


class Sentence(NamedTuple):
    text: str
    begins_a_line: bool
    follows_a_quotation: bool


class Words:
    """What one mail says."""

    def __init__(self, body: str) -> None:
        text = unicodedata.normalize("NFKC", body[:LONGEST_READ])[:LONGEST_READ]
        lines = [(kind, " ".join(line.translate(_SIGNS).split())) for kind, line in prose.mail_lines(text)]
        self.own = list(_sentences(lines))
        # Probably another's, but people also answer inside a quotation that has no `>`.
        self.rest = "\n".join(line for kind, line in lines if kind != "text" and line[:1] != ">")
        self.whole = "\n".join(line for _, line in lines)


class EarlierMails:
    """Remembers the words around each +1 and -1 of a thread, and so knows one that is quoted without a mark."""

    def __init__(self) -> None:
        self._seen: set[tuple[str, ...]] = set()

    def add(self, words: Words) -> None:
        for text in (words.whole, words.rest):
            self._seen.update(side for sides in _surroundings(text) for side in sides)

    def explain(self, text: str) -> bool:
        """Every vote in the text has been seen before."""
        return all(not self._seen.isdisjoint(sides) for sides in _surroundings(text))

    def are_repeated_in(self, text: str) -> bool:
        return any(len(before) > _WORDS_BEFORE and before in self._seen for before, _ in _surroundings(text))


def _surroundings(text: str) -> Iterator[tuple[tuple[str, ...], tuple[str, ...]]]:
    words = _WORD.findall(_URL.sub("", text))
    for index, word in enumerate(words):
        if word in ("+1", "-1") and not "".join(words[index + 1 : index + 2]).isdigit():
            yield (
                tuple(words[max(index - _WORDS_BEFORE, 0) : index + 1]),
                tuple(words[index : index + _WORDS_AFTER + 1]),
            )


def _sentences(lines: list[tuple[str, str]]) -> Iterator[Sentence]:
    """A line that was wrapped, or that ends in a colon, goes on in the next."""
    runs: list[tuple[list[str], bool]] = []
    goes_on = follows_a_quotation = False
    previous = ""
    for kind, line in lines:
        if kind != "text":
            goes_on, follows_a_quotation = False, True
        elif not line:
            goes_on = goes_on and runs[-1][0][-1].endswith(":")
        else:
            # "Exit code", and on the next line "-1".
            goes_on = goes_on or (line.startswith("-1") and previous[-1:].isalnum())
            if not (goes_on or (runs and _CONTINUATION.match(line))):
                runs.append(([], follows_a_quotation))
            runs[-1][0].append(line)
            goes_on = line.endswith(":") or (len(line) >= _WRAPPED_LENGTH and not line.endswith((".", "!", "?")))
        previous = line if kind == "text" else ""
    for run, follows_a_quotation in runs:
        for index, text in enumerate(_SENTENCE_END.split(_URL.sub("…", " ".join(run)))):
            yield Sentence(text, index == 0, follows_a_quotation)
