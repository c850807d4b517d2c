"""`FILE:LINE` and `FILE:FUNCTION`, and the lines that each means."""

import re
from dataclasses import dataclass
from difflib import get_close_matches

from archive.parsers.github_names import NUMBER

MOST_LINES = 500
# Of a line, a path or a subject.
LONGEST_TEXT = 1000
FUNCTION = r"[^\W\d][\w$]*(?:(?:::~?|\.)[\w$]+)*"
# As an editor, a compiler or GitHub writes it.
_PLACE = re.compile(
    rf"(?P<file>.+?)(?:(?::|#L)(?P<first>{NUMBER})(?:[-,]L?(?P<last>{NUMBER})|:[0-9]+)?:?"
    rf"|(?<!:):(?P<function>{FUNCTION})(?:\(\))?)"
)
_LONGEST_PLACE = 2000
_LONGEST_PARSED = 600_000


class WrongPlaceError(Exception):
    """There is no such file, line or function. The message is for the person who asked."""


@dataclass(frozen=True)
class Span:
    name: str
    lines: range


@dataclass(frozen=True)
class Place:
    file: str
    lines: range = range(0)
    function: str = ""

    @classmethod
    def read(cls, typed: str) -> "Place":
        if len(typed) > _LONGEST_PLACE or "\0" in typed or not (found := _PLACE.fullmatch(typed)):
            raise WrongPlaceError(
                f"Expected FILE:LINE, FILE:LINE-LINE or FILE:FUNCTION, such as src/util.h:272, not {typed[:200]!r}."
            )
        if found["function"]:
            return cls(found["file"], function=found["function"])
        return cls(found["file"], range(int(found["first"]), int(found["last"] or found["first"]) + 1))

    @property
    def within(self) -> str:
        """What follows the colon."""
        return self.function or "-".join(dict.fromkeys(map(str, (self.lines.start, self.lines.stop - 1))))

    def lines_in(self, text: list[str]) -> range:
        if self.function:
            return self._function_in(text).lines
        if not self.lines or self.lines.start < 1 or self.lines[-1] > len(text):
            raise WrongPlaceError(f"{self.file} has no line {self.within}. Its lines are 1 to {len(text)}.")
        if len(self.lines) > MOST_LINES:
            raise WrongPlaceError(f"That is more than the limit of {MOST_LINES} lines.")
        return self.lines

    def _function_in(self, text: list[str]) -> Span:
        functions, wanted = functions_in(self.file, text), _parts(self.function)
        # Not every language's functions are known with their class.
        named = [one for one in functions if all(map(str.__eq__, _parts(one.name)[::-1], wanted[::-1]))]
        if len(named) > 1:
            spans = ", ".join(f"{self.file}:{one.lines[0]}-{one.lines[-1]}" for one in named[:10])
            raise WrongPlaceError(f"{self.file} has {len(named)} functions called {self.function}. Give one: {spans}")
        if not named:
            close = get_close_matches(wanted[-1], {_parts(one.name)[-1] for one in functions})
            advice = f"Did you mean {' or '.join(close)}?" if close else "Give the number of a line."
            raise WrongPlaceError(f"Found no function {self.function} in {self.file}. {advice}")
        return named[0]


def _parts(name: str) -> list[str]:
    return re.split(r"::|\.", name)


def functions_in(path: str, text: list[str]) -> list[Span]:
    """Empty for a language that lizard does not know."""
    import lizard  # It is slow to load, and most commands have no use for it.

    code = "\n".join(text)
    if len(code) > _LONGEST_PARSED or not lizard.get_reader_for(path):
        return []
    found = lizard.analyze_file.analyze_source_code(path, code).function_list
    return [Span(one.name, range(one.start_line, min(one.end_line, len(text)) + 1)) for one in found]
