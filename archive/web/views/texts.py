"""An item's text, hunk, earlier wordings and diffs as they were typed, however long they are."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from archive.queries import identifiers, texts
from archive.text.display import shown
from archive.web.forms import TextForm
from archive.web.lookups import or_404


@require_safe
def text(request: HttpRequest, hex_id: str) -> HttpResponse:
    item = or_404(identifiers.item_with_id(int(hex_id, 16)))
    asked = TextForm.read(request.GET)
    parts, name, number = texts.parts_of(item), asked["part"], asked["page"]
    part = or_404(parts.get(name))
    if number > part.page_count:
        raise Http404
    names = list(parts)
    place = names.index(name)
    context = {
        "item": item,
        "part": part,
        "text": shown(part.page(number)),
        "number": number,
        "previous_page": number - 1,
        "next_page": number + 1 if number < part.page_count else None,
        "neighbours": {other: parts[other] for other in names[max(place - 1, 0) : place + 2] if other != name},
    }
    return render(request, "archive/text.html", context)
