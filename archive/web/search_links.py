"""The links on a results page, each of which is another query."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from archive.queries.results import Results
from search import syntax
from search.syntax import Qualifier
from search.tree import Order

_FACETS = {
    "repo": ("Repository", "repo"),
    "kind": ("Kind", "is"),
    "state": ("State", "is"),
    "author": ("Author", "author"),
    "year": ("Year", "created"),
}
_LABELS = {"pr": "pull request", "updated": "last active"}
# Two of these in a query mean either, so a facet's link has to replace the one that is there.
_REPLACED = ("repo", "author")
# A quotation mark cannot be put in a filter.
_QUOTATION_MARKS = frozenset('"\u201c\u201d\u201e')


def as_filter(name: str, value: str) -> str:
    return f"{name}:{value}" if re.fullmatch(r"\w[^\s()]*", value) else f'{name}:"{value}"'


@dataclass(slots=True)
class Choice:
    """A link to another query."""

    label: str
    query: str
    count: int = 0
    chosen: bool = False


class SearchLinks:
    def __init__(self, query: str) -> None:
        self._query = query
        self._filters = [(one, negated) for one, negated in syntax.filters_in(query) if one.name != "sort"]

    def active_filters(self) -> list[Choice]:
        """Each with the query that lacks it."""
        return [
            Choice(f"{'-' * negated}{one.name}:{one.value}", self._without([one]), chosen=True)
            for one, negated in self._filters
        ]

    def bots_switch(self) -> Choice:
        if hiding := [
            one for one, negated in self._filters if negated and (one.name, one.value.lower()) == ("is", "bot")
        ]:
            return Choice("Show bots", self._without(hiding), chosen=True)
        return Choice("Hide bots", syntax.narrowed(self._query, "-is:bot"))

    def facets(self, found: Results) -> Iterator[tuple[str, list[Choice]]]:
        for facet, (heading, name) in _FACETS.items():
            present = [one for one, negated in self._filters if one.name == name and not negated]
            rest = self._without(present) if name in _REPLACED else self._query
            choices = [
                Choice(
                    _LABELS.get(value, value) if facet == "kind" else value,
                    syntax.narrowed(rest, as_filter(name, value)),
                    count,
                    chosen=value.lower() in [one.value.lower() for one in present] and count == found.total,
                )
                for value, count in found.facets.get(facet, ())
                if _QUOTATION_MARKS.isdisjoint(value)
            ]
            if choices:
                yield heading, choices

    def orders(self, found: Results) -> Iterator[Choice]:
        if not found.found:
            return
        plan = found.found.plan
        unsorted = self._unsorted()
        if plan.texts:
            yield Choice("best match", unsorted, chosen=plan.order is Order.RELEVANCE)
        for order in (Order.NEWEST, Order.OLDEST, Order.UPDATED):
            yield Choice(
                _LABELS.get(order, order.value), syntax.narrowed(unsorted, f"sort:{order}"), chosen=order is plan.order
            )

    def sorts(self, labels: dict[str, str], chosen: str) -> list[Choice]:
        return [
            Choice(label, syntax.narrowed(self._unsorted(), f"sort:{name}"), chosen=name == chosen)
            for name, label in labels.items()
        ]

    def labels(self, counts: list[tuple[str, int]]) -> list[Choice]:
        present = {one.value.casefold() for one, negated in self._filters if one.name == "label" and not negated}
        return [
            Choice(name, syntax.narrowed(self._query, as_filter("label", name)), count, name.casefold() in present)
            for name, count in counts
            if _QUOTATION_MARKS.isdisjoint(name)
        ]

    def _unsorted(self) -> str:
        leaves = (leaf for leaf, _ in syntax.leaves(syntax.parse(self._query)))
        return self._without([leaf for leaf in leaves if isinstance(leaf, Qualifier) and leaf.name == "sort"])

    def _without(self, filters: list[Qualifier]) -> str:
        query = self._query
        for one in sorted(filters, key=lambda one: one.span, reverse=True):
            query = syntax.without(query, one.span)
        return query
