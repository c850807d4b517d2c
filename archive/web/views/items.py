"""Every item that a query matches, as a page. `downloads` has the same as files."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from archive.models import Thread
from archive.queries import matches
from archive.queries.hits import conversation_of, excerpt_of
from archive.web import throttle
from archive.web.forms import MatchesForm
from archive.web.views.search import status_for
from search.errors import SearchError
from search.pipeline import DEEPEST_RESULT

_PAGE_SIZE = 50


@require_safe
def items(request: HttpRequest) -> HttpResponse:
    throttle.count_search(request)
    asked = MatchesForm.read(request.GET)
    query, page = asked["q"], min(asked["page"], DEEPEST_RESULT // _PAGE_SIZE)
    try:
        found = matches.first_matches(query, page * _PAGE_SIZE)
    except SearchError as error:
        return render(request, "archive/search.html", {"query": query, "problem": error}, status=status_for(error))
    rows = matches.rows(found.keys[(page - 1) * _PAGE_SIZE :])
    context = {
        "query": query,
        "found": found,
        "entries": [(row, conversation_of(row), [] if isinstance(row, Thread) else excerpt_of(row)) for row in rows],
        "previous_page": page - 1,
        "next_page": page + 1 if page * _PAGE_SIZE < min(found.total, DEEPEST_RESULT) else None,
    }
    return render(request, "archive/items.html", context)
