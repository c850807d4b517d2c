"""Counts conversations by repository, kind, state, author and year."""

import time
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from search.documents import read_place, seconds_of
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


def facets_of(matches: Matches) -> dict[str, list[FacetValue]]:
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
    # As in a query, merged is closed too.
    states["closed"] += states["merged"]
    writers = Counter(writer for writer, _ in set(zip(matches.writers, conversations, strict=True)) if writer > 1)
    writer_examples = dict(zip(matches.writers[::-1], matches.keys[::-1], strict=True))
    dated = (_year(seconds_of(moment) // _DAY) for moment in matches.moments)
    years = Counter(year for year, _ in set(zip(dated, conversations, strict=True)) if year)
    del repos[0], states["unknown"]
    return {
        "repo": [FacetValue(count, example=repo_examples[repo]) for repo, count in _commonest(repos)],
        "kind": [FacetValue(count, kind) for kind, count in kinds.most_common()],
        "state": [FacetValue(count, state) for state, count in (+states).most_common()],
        "author": [FacetValue(count, example=writer_examples[who]) for who, count in _commonest(writers)],
        "year": [FacetValue(count, str(year)) for year, count in sorted(years.items(), reverse=True)],
    }


def _commonest(counts: Counter[int]) -> list[tuple[int, int]]:
    return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:_MOST_VALUES]


@lru_cache(maxsize=20_000)
def _year(day: int) -> int:
    return time.gmtime(day * _DAY).tm_year if day else 0
