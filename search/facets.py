"""Counts conversations by repository, kind, state, author and year."""

import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import repeat
from operator import floordiv, itemgetter, rshift

from search.documents import moment_of, read_place, seconds_of
from search.engines.base import Matches

_MOST_VALUES = 8
_DAY = 86_400


@dataclass(frozen=True, slots=True)
class FacetValue:
    count: int
    # The index holds no names. For a repository or an author this is empty, and `example` is the
    # key of an item to read the name from.
    value: str = ""
    example: int | None = None


def facets_of(matches: Matches, *other_words: Matches) -> dict[str, list[FacetValue]]:
    """Each count is the total that the query would have with that filter added.

    So a conversation counts for an author or a year only if every word is in an item by that author or of that year.
    """
    conversations = matches.conversations
    repos, kinds, states = Counter[int](), Counter[str](), Counter[str]()
    repo_examples: dict[int, int] = {}
    # The first item of each is its example, since the page is likely to load that one anyway.
    examples = dict(zip(matches.places[::-1], matches.keys[::-1], strict=True))
    for place, count in Counter(dict(zip(conversations, matches.places, strict=True)).values()).items():
        repo, kind, state = read_place(place)
        repos[repo] += count
        kinds[kind] += count
        states[state] += count
        repo_examples.setdefault(repo, examples[place])
    # As in a query, merged and landed are closed too.
    states["closed"] += states["merged"] + states["landed"]
    writers = _count_where_every_word_is(_authors, matches, *other_words)
    writer_examples = dict(zip(list(_authors(matches))[::-1], matches.keys[::-1], strict=True))
    years = _count_where_every_word_is(_years, matches, *other_words)
    del repos[0], states["unknown"]
    return {
        "repo": [FacetValue(count, example=repo_examples[repo]) for repo, count in _commonest(repos)],
        "kind": [FacetValue(count, kind) for kind, count in kinds.most_common()],
        "state": [FacetValue(count, state) for state, count in (+states).most_common()],
        "author": [FacetValue(count, example=writer_examples[who]) for who, count in _commonest(writers)],
        "year": [FacetValue(count, str(year)) for year, count in sorted(years.items(), reverse=True)],
    }


def with_years_between(years: list[FacetValue], first: int, last: int) -> list[FacetValue]:
    """Add the missing years between two moments, with a count of 0. A sample of the matches may skip some."""
    counted = {value.value: value for value in years}
    start, end = (_year(seconds_of(moment) // _DAY) for moment in (first, last))
    if start and end:
        for year in map(str, range(start, end + 1)):
            counted.setdefault(year, FacetValue(0, year))
    return [counted[year] for year in sorted(counted, reverse=True)]


def _count_where_every_word_is(values_of: Callable[[Matches], Iterable[int]], *by_word: Matches) -> Counter[int]:
    pairs = set.intersection(*(set(zip(values_of(each), each.conversations, strict=True)) for each in by_word))
    counts = Counter(map(itemgetter(0), pairs))
    del counts[0]
    return counts


def _authors(matches: Matches) -> Iterable[int]:
    """Drop the lowest bit of each writer, which says whether it is a bot."""
    return map(rshift, matches.writers, repeat(1))


def _years(matches: Matches) -> Iterable[int]:
    return map(_year, map(floordiv, matches.moments, repeat(moment_of(_DAY))))


def _commonest(counts: Counter[int]) -> list[tuple[int, int]]:
    return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:_MOST_VALUES]


@lru_cache(maxsize=20_000)
def _year(day: int) -> int:
    return time.gmtime(day * _DAY).tm_year if day else 0
