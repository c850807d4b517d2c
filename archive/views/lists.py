import calendar

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from archive import activity, addresses
from archive.models import Mail, Thread
from archive.rendering.bodies import Bodies
from archive.store import tallies
from archive.views import paging
from archive.views.lookups import mail_thread_at
from archive.views.search import jump


def months_of(address: str) -> dict[str, int]:
    """Newest first. Raises `Http404` for a list that the archive does not know."""
    counts = dict(tallies.read("list", address).values_list("label", "count"))
    if not counts:
        raise Http404
    return {month: counts[month] for month in sorted(counts, key=activity.month_order, reverse=True)}


@require_safe
def mailing_list(request: HttpRequest, address: str, month: str | None = None) -> HttpResponse:
    address = address.lower()
    months = months_of(address)
    month = month or next(iter(months))
    if month not in months:
        raise Http404
    active = tallies.read("list", address, month).order_by("-latest", "id").values_list("label", flat=True)
    page = Paginator(active, 50).get_page(paging.page_number(request.GET.get("page")))
    years = sorted({known[:4] for known in months if known != tallies.NO_MONTH}, reverse=True)
    context = {
        "address": address,
        "month": month,
        "month_name": "Undated" if month == tallies.NO_MONTH else f"{calendar.month_name[int(month[5:])]} {month[:4]}",
        "undated": months.get(tallies.NO_MONTH),
        "years": [
            (
                year,
                [(f"{year}-{n:02}", calendar.month_abbr[n], months.get(f"{year}-{n:02}")) for n in range(1, 13)],
            )
            for year in years
        ],
        "page": page,
        "conversations": activity.conversations([int(label) for label in page]),
    }
    return render(request, "archive/list.html", context)


@require_safe
def mail_thread(request: HttpRequest, hex_id: str) -> HttpResponse:
    thread = mail_thread_at(hex_id)
    mails = sorted(Mail.objects.filter(thread=thread), key=lambda m: (not m.is_first, not m.is_placed, m.at, m.key))
    bodies = Bodies(mails)
    context = {
        "thread": thread,
        "mails": [(mail, mail.subject if mail.topic != mails[0].topic else "", bodies.html(mail)) for mail in mails],
        "about": Thread.objects.filter(id=thread.about_id or 0).select_related("repository").first(),
    }
    return render(request, "archive/mail_thread.html", context)


@require_safe
def by_message_id(request: HttpRequest, message_id: str) -> HttpResponse:
    if not (found := addresses.by_message_id(message_id.strip("<>"))):
        raise Http404
    return jump(request, message_id, found)
