import calendar

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from archive.queries import activity, conversation, identifiers, thread_pages
from archive.rendering.bodies import Bodies
from archive.web.exporting import is_static
from archive.web.forms import PageForm
from archive.web.lookups import list_at, mail_thread_at
from archive.web.views.search import jump


@require_safe
def mailing_list(request: HttpRequest, address: str, month: str | None = None) -> HttpResponse:
    found = list_at(address)
    # With their counts, one new mail would change the page of every month of a static site.
    months = dict.fromkeys(found.month_names(), 0) if is_static() and month else found.months()
    month = month.removeprefix("undated") if month else next(iter(months), "")
    if month not in months:
        raise Http404
    ids = found.entries.filter(month=month).latest_first().conversation_ids()
    page = Paginator(ids, 50).get_page(PageForm.read(request.GET)["page"])
    years = sorted({known[:4] for known in months if known}, reverse=True)
    context = {
        "address": found.address,
        "month": month,
        "month_name": f"{calendar.month_name[int(month[5:])]} {month[:4]}" if month else "Undated",
        "undated": months.get(""),
        "years": [
            (
                year,
                [(f"{year}-{n:02}", calendar.month_abbr[n], months.get(f"{year}-{n:02}")) for n in range(1, 13)],
            )
            for year in years
        ],
        "has_counts": any(months.values()),
        "page": page,
        "conversations": activity.conversations(list(page)),
    }
    return render(request, "archive/list.html", context)


@require_safe
def mail_thread(request: HttpRequest, hex_id: str) -> HttpResponse:
    thread = mail_thread_at(hex_id)
    number = PageForm.read(request.GET)["page"] if "page" in request.GET else None
    mails, page = thread_pages.page_of_mail(thread, number, int(hex_id, 16))
    bodies, topic = Bodies(page.items), mails[0].topic
    context = {
        "thread": thread,
        "page": page,
        "mails": [(mail, mail.subject if mail.topic != topic else "", bodies.html(mail)) for mail in page.items],
        "has_mail": any(mail.has_mail for mail in mails),
        "about": conversation.subject_of(thread),
        "absent_anchor": None if any(mail.id == int(hex_id, 16) for mail in mails) else f"mail-{hex_id}",
    }
    return render(request, "archive/mail_thread.html", context)


@require_safe
def by_message_id(request: HttpRequest, message_id: str) -> HttpResponse:
    if not (found := identifiers.by_message_id(message_id.strip("<>"))):
        raise Http404
    return jump(request, message_id, found)
