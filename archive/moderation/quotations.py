"""What a removal takes away, and where its words would still stand."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from ahocorasick_rs import AhoCorasick

from archive.models import Comment, Commit, Event, Mail, Push, Thread
from archive.queries.identifiers import Target

_SHORTEST_QUOTE, _LONGEST_QUOTE = 10, 50
_EXCERPT, _MARKED_EXCERPT = 40, 15
# Each word of a text costs two pieces, so a longer one is known by the starts of its lines alone.
_LONGEST_TEXT_IN_EXCERPTS = 200_000
# A key or a token, which may stand in another sentence.
_LONG_WORD = re.compile(r"(?=[A-Za-z_-]{0,200}[0-9])[\w-]{16,200}", re.ASCII)
_CHANGED_LINE = re.compile(r"^[+-](?!\+\+ |-- )(.*)", re.MULTILINE)
_FIELDS: dict[Any, tuple[str, ...]] = {
    Thread: ("title",),
    Comment: ("body", "hunk", "earlier"),
    Event: ("detail",),
    Commit: ("message", "files"),
    Push: ("note",),
    Mail: ("subject", "body"),
}


class Quotations:
    """Looks for the pieces of a text, all at once."""

    def __init__(self, pieces: Collection[str]) -> None:
        self._matcher = AhoCorasick(sorted(pieces)) if pieces else None

    def found_in(self, text: str) -> set[int]:
        matches = self._matcher.find_matches_as_indexes(text, overlapping=True) if self._matcher else ()
        return {piece for piece, _, _ in matches}

    def items(self, besides: Iterable[Target] = ()) -> list[Target]:
        """Those that share the rarest piece come first. The last may share only a line of a template."""
        if not self._matcher:
            return []
        skipped = {item.id for item in besides}
        shared: dict[tuple[Any, int], set[int]] = {}
        for model, fields in _FIELDS.items():
            for row in model.objects.values_list("id", *fields, named=True).iterator():
                if row.id not in skipped and (pieces := self.found_in(text_of(row))):
                    shared[model, row.id] = pieces
        places = Counter(piece for pieces in shared.values() for piece in pieces)
        found: list[Target] = []
        for model in _FIELDS:
            found += model.objects.filter(id__any=(key for own, key in shared if own is model))
        return sorted(found, key=lambda item: (min(places[one] for one in shared[type(item), item.id]), item.at))


def with_ids(ids: Sequence[int]) -> list[Target]:
    """Those of the results of `Quotations.items` that are still shown, in the same order."""
    found = {item.id: item for model in _FIELDS for item in model.objects.filter(id__any=ids)}
    return [found[key] for key in ids if key in found]


def all_that_goes(items: Sequence[Target]) -> list[Target]:
    """A thread takes its comments with it."""
    return [
        one
        for item in items
        for one in (item, *(item.comments.order_by("at", "id") if isinstance(item, Thread) else ()))
    ]


def still_quoting(items: Sequence[Target]) -> list[Target]:
    """Ask before they are removed."""
    return Quotations(pieces_of(going := all_that_goes(items))).items(besides=going)


def pieces_of(things: Sequence[object]) -> set[str]:
    """By which the text of some rows or observations is known elsewhere."""
    # A bot says the same in every thread, and that is no quotation.
    by_people = [thing for thing in things if not getattr(thing, "bot", False)]
    prose = [line.strip() for thing in by_people or things for text in _prose(thing) for line in text.split("\n")]
    prose = [line for line in prose if not line.startswith(">")]
    changed = [
        line.strip() for thing in by_people or things for diff in _diffs(thing) for line in _CHANGED_LINE.findall(diff)
    ]
    pieces = {piece for line in (*prose, *changed) for piece in _start_and_keys(line)}
    if sum(map(len, prose)) <= _LONGEST_TEXT_IN_EXCERPTS:
        pieces.update(piece for line in prose for piece in _excerpts(line))
    return pieces


def text_of(thing: object) -> str:
    """All the text of a row or an observation."""
    return "\n".join((*_prose(thing), *_diffs(thing), getattr(thing, "detail", "")))


def _prose(thing: object) -> Iterator[str]:
    yield from (getattr(thing, name, "") or "" for name in ("title", "subject", "body", "message", "note"))
    yield from (wording["body"] for wording in getattr(thing, "earlier", ()))


def _diffs(thing: object) -> Iterator[str]:
    yield getattr(thing, "hunk", "") or ""
    yield from (file["diff"] if isinstance(file, dict) else file.diff for file in getattr(thing, "files", ()))


def _start_and_keys(line: str) -> Iterator[str]:
    """Mail programs wrap a quotation anew, so only the start of a line is sure to stay whole."""
    if len(line) >= _SHORTEST_QUOTE and any(map(str.isalnum, line)):
        yield line[:_LONGEST_QUOTE]
        yield from _LONG_WORD.findall(line)


def _excerpts(line: str) -> Iterator[str]:
    """From each word on. A short one may be anyone's words, unless it is marked as a quotation."""
    for word in re.finditer(r"(?<!\S)\w", line):
        excerpt = line[word.start() : word.start() + _EXCERPT]
        if len(excerpt) == _EXCERPT:
            yield excerpt
        if len(excerpt) >= _MARKED_EXCERPT:
            yield f"> {excerpt[: 2 * _MARKED_EXCERPT]}"
