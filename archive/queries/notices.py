"""What to tell a searcher whose query may not have meant what it said."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from search import notes
from search.finder import Finder, Found
from search.syntax import Text


@dataclass(frozen=True, slots=True)
class Notice:
    text: str
    # Another query that the searcher may have wanted, and what to call it.
    offer: str = ""
    query: str = ""


def notices_about(finder: Finder, query: str, found: Found) -> Iterator[Notice]:
    for name in notes.unknown_filters(query):
        yield Notice(f"There is no filter {name}:, so that was searched for as text.")
    if flags := found.plan.flags:
        yield Notice(
            f"{_listed(flags)} looked like a command's options, and left nothing out. To exclude a word, use NOT."
        )
    if words := notes.words_that_excluded(finder, query, found):
        offer = f"Search for {'it' if len(words) == 1 else 'them'} as text"
        yield Notice(f"{_listed(words)} left some results out.", offer, notes.as_text(query, words))


def _listed(words: Iterable[Text]) -> str:
    return ", ".join(f"-{word.text}" for word in words)
