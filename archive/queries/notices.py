"""What to tell a searcher whose query may not have meant what it said."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from search import filters, suggestions, syntax
from search.pipeline import Found
from search.session import SearchSession
from search.syntax import Text


@dataclass(frozen=True, slots=True)
class Notice:
    text: str
    # Another query that the searcher may have wanted, and what to call it.
    offer: str = ""
    query: str = ""


def notices_about(session: SearchSession, query: str, found: Found) -> Iterator[Notice]:
    for name in suggestions.unknown_filters(query):
        yield Notice(f"There is no filter {name}:, so that was searched for as text.")
    yield from _about_the_thread_itself(query, found)
    if options := found.plan.options:
        yield Notice(f"Searched for {_listed(options)} as text. To leave a word out, put NOT before it.")
    if words := suggestions.words_that_excluded(session, query, found):
        offer = f"Search for {'it' if len(words) == 1 else 'them'} as text"
        yield Notice(f"{_listed(words)} left some results out.", offer, suggestions.with_words_quoted(query, words))


def _about_the_thread_itself(query: str, found: Found) -> Iterator[Notice]:
    """On GitHub, `is:pr author:mira` lists what Mira opened, and here it does not. Offer the filter that does."""
    qualifiers = [one for one, negated in syntax.filters_in(query) if not negated]
    kinds = {filters.read_value(one.name, one.value) for one in qualifiers if one.name == "is"}
    if (
        found.plan.texts
        or kinds.isdisjoint(("pr", "issue", "discussion", "ticket", "merged", "landed"))
        or "review" in kinds
    ):
        return
    for one in qualifiers:
        if one.name == "author":
            text = f"author: finds every thread in which {one.value} wrote anything."
            yield Notice(text, "Only those that they opened", syntax.renamed(query, one, "opener"))
        elif one.name == "created":
            text = "created: finds every thread in which anything was written then."
            yield Notice(text, "Only those opened then", syntax.renamed(query, one, "opened"))
            if "merged" in kinds:
                text = "is:merged does not say when."
                yield Notice(text, "Only those merged then", syntax.renamed(query, one, "merged"))


def _listed(words: Iterable[Text]) -> str:
    return ", ".join(f"-{word.text}" for word in words)
