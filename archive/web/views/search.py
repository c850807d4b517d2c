from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from archive.jumps import destinations, lines
from archive.jumps.searching import search_after_jumps
from archive.queries import results
from archive.web import throttle
from archive.web.forms import ResultsForm, SearchForm
from archive.web.search_links import SearchLinks, as_filter
from archive.web.views import why
from archive.why import diffs
from archive.why.places import WrongPlaceError
from search import pastes, syntax
from search.errors import QueryError, SearchError, UnavailableError
from search.pipeline import DEEPEST_RESULT, PAGE_SIZE
from search.syntax import LONGEST_QUERY


@require_http_methods(["GET", "HEAD", "POST"])
def search(request: HttpRequest) -> HttpResponse:
    asked = SearchForm.read(request.POST if request.method == "POST" else request.GET)
    typed, match = asked["q"], asked["match"]
    context: dict[str, Any] = {"query": "", "match": match}
    try:
        if request.method == "POST" and lines.is_blame(typed) and (targets := destinations.targets_of(typed)):
            return jump(request, typed, targets)
        if diffs.is_git_diff(typed):
            with suppress(WrongPlaceError, ValidationError):  # Then there are still its words to search for.
                return why.diff_page(request, typed)
        if pastes.is_paste(typed) and not lines.is_blame(typed):
            throttle.count_search(request)
            return _see_results(results.as_query(typed), match, paste=1)
        query = context["query"] = " ".join(
            (lines.code_in_blame(typed) if len(typed) > LONGEST_QUERY else typed).split()
        )
        if within := next((name for name in ("thread", "project") if asked[name]), None):
            return _see_results(syntax.narrowed(query, as_filter(within, asked[within])), match)
        if request.method == "POST" and len(query) <= LONGEST_QUERY:
            return _see_results(query, match)
        return _results_page(request, query, context) if query else render(request, "archive/search.html", context)
    except SearchError as error:
        context["may_reindex"] = isinstance(error, UnavailableError) and request.user.has_perm("archive.add_importrun")
        return render(request, "archive/search.html", context | {"problem": error}, status=status_for(error))


def status_for(error: SearchError) -> int:
    """A search that cannot be answered is no fault of the page, which is there and says why."""
    return 400 if isinstance(error, QueryError) else 200


def jump(request: HttpRequest, typed: str, targets: Sequence[destinations.Destination]) -> HttpResponse:
    if len(targets) > 1:
        choices = [(target, getattr(target, "thread", target)) for target in targets]
        return render(request, "archive/choice.html", {"query": typed, "choices": choices})
    # The thread's page then offers the text search.
    offer = typed.isascii() and typed.isdigit() and results.is_also_text(typed)
    return redirect(targets[0].get_absolute_url() + (f"?typed={typed}" if offer else ""))


def _see_results(query: str, match: str, **more: int) -> HttpResponse:
    parameters: dict[str, str | int] = {"q": query, **({"match": match} if match == "all" else {}), **more}
    return HttpResponseRedirect(reverse("search", query=parameters), status=303)


def _results_page(request: HttpRequest, query: str, context: dict[str, Any]) -> HttpResponse:
    asked = ResultsForm.read(request.GET)
    page = asked["page"]
    throttle.count_search(request)
    as_text = asked["text"] or asked["paste"]
    if not as_text and (targets := destinations.targets_of(query)):
        return jump(request, query, targets)
    run = results.search if as_text else search_after_jumps
    found = run(query, (page - 1) * PAGE_SIZE, close=context["match"] == "best")
    links = SearchLinks(found.query)
    context |= {
        "found": found,
        "as_text": asked["text"],
        "was_paste": asked["paste"],
        "active_filters": links.active_filters(),
        "facets": list(links.facets(found)),
        "orders": list(links.orders(found)),
        "bots_switch": links.bots_switch(),
        "previous_page": page - 1,
        "next_page": page + 1 if found.has_more and page * PAGE_SIZE < DEEPEST_RESULT else None,
    }
    return render(request, "archive/search.html", context)
