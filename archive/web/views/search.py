from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from archive.queries import addresses, results
from archive.queries.addresses import Target
from archive.queries.results import Results
from archive.web import throttle
from archive.web.parameters import page_number
from search import syntax
from search.errors import QueryError, SearchError
from search.finder import DEEPEST_RESULT, PAGE_SIZE
from search.syntax import Qualifier
from search.tree import Order

_FACETS = {
    "repo": ("Repository", "repo"),
    "kind": ("Kind", "is"),
    "state": ("State", "is"),
    "author": ("Author", "author"),
    "year": ("Year", "created"),
}
_LABELS = {"pr": "pull request"}
_HIDE_BOTS = "-is:bot"


@dataclass(slots=True)
class Choice:
    """A link to another query."""

    label: str
    query: str
    count: int = 0
    chosen: bool = False


@require_safe
def search(request: HttpRequest) -> HttpResponse:
    query = " ".join(request.GET.get("q", "").split())
    context: dict[str, Any] = {"query": query}
    if not query:
        return render(request, "archive/search.html", context)
    page = page_number(request.GET.get("page"))
    throttle.count_search(request)
    if "text" not in request.GET and (targets := addresses.resolve(query)):
        return jump(request, query, targets)
    try:
        found = results.search(query, (page - 1) * PAGE_SIZE)
    except SearchError as error:
        return render(request, "archive/search.html", context | {"problem": error}, status=status_for(error))
    filters = _Filters(query)
    context |= {
        "found": found,
        "facets": list(_facets(filters, found)),
        "orders": list(_orders(query, found)),
        "bots_switch": filters.toggle(_HIDE_BOTS),
        "previous_page": page - 1,
        "next_page": page + 1 if page * PAGE_SIZE < min(found.total, DEEPEST_RESULT) else None,
    }
    return render(request, "archive/search.html", context)


def status_for(error: SearchError) -> int:
    """A search that cannot be answered is no fault of the page, which is there and says why."""
    return 400 if isinstance(error, QueryError) else 200


def jump(request: HttpRequest, typed: str, targets: Sequence[Target]) -> HttpResponse:
    if len(targets) == 1:
        return redirect(targets[0].get_absolute_url())
    choices = [(target, getattr(target, "thread", target)) for target in targets]
    return render(request, "archive/choice.html", {"query": typed, "choices": choices})


class _Filters:
    """Links that add a filter to the query, or take it away if it is there."""

    def __init__(self, query: str) -> None:
        self._query, self._stem = query, syntax.narrowed(query, "")
        self._present = {query[slice(*span)].lower(): span for span in reversed(_spans(query))}

    def toggle(self, qualifier: str, label: str = "", count: int = 0) -> Choice:
        if span := self._present.get(qualifier.lower()):
            return Choice(label, syntax.without(self._query, span), count, chosen=True)
        return Choice(label, f"{self._stem} {qualifier}".strip(), count)


def _facets(filters: _Filters, found: Results) -> Iterator[tuple[str, list[Choice]]]:
    for facet, (heading, name) in _FACETS.items():
        choices = [
            filters.toggle(
                f'{name}:"{value}"' if " " in value or ")" in value else f"{name}:{value}",
                _LABELS.get(value, value) if facet == "kind" else value,
                count,
            )
            for value, count in found.facets.get(facet, ())
            if '"' not in value and "@" not in value
        ]
        if choices:
            yield heading, choices


def _orders(query: str, found: Results) -> Iterator[Choice]:
    if not found.found:
        return
    for span in reversed(_spans(query)):
        if query[slice(*span)].lower().startswith("sort:"):
            query = f"{query[: span[0]]}{query[span[1] :]}"
    for order in Order if found.found.plan.texts else (Order.NEWEST, Order.OLDEST):
        suffix = "" if order is Order.RELEVANCE else f" sort:{order}"
        label = "best match" if order is Order.RELEVANCE else order.value
        yield Choice(label, " ".join(f"{query}{suffix}".split()), chosen=order is found.found.plan.order)


def _spans(query: str) -> list[syntax.Span]:
    return [leaf.span for leaf, _ in syntax.leaves(syntax.parse(query)) if isinstance(leaf, Qualifier)]
