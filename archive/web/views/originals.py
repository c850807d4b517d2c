"""Original mail, threads as mbox, and attachments."""

from collections.abc import Iterable

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from archive.models import Item, Repository
from archive.queries import lookups
from archive.queries.conversation import gather
from archive.queries.originals import mail_behind, refusal_of
from archive.rendering import originals
from archive.rendering.filters import file_name
from archive.sources import mbox
from archive.text.display import inert_line, is_masking
from archive.web.lookups import in_repository, mail_thread_at, or_404, thread_in


@require_safe
def original(request: HttpRequest, hex_id: str, download: str | None = None) -> HttpResponse:
    item = or_404(lookups.item(int(hex_id, 16)))
    reason = refusal_of(item.source)
    if download:
        if reason:
            raise Http404
        return _download(originals.for_reader(item.source.original()).data, f"{hex_id}.eml", "message/rfc822")
    text = "" if reason else originals.readable(item.source.original().data).decode()
    return render(
        request,
        "archive/original.html",
        {"item": item, "reason": reason, "text": text, "masked": is_masking()},
    )


@in_repository
def thread_mbox(request: HttpRequest, repository: Repository, segment: str, number: str) -> HttpResponse:
    thread = thread_in(repository, number)
    return _mbox(gather(thread).items, f"{repository.short_name}-{thread.number}.mbox")


@require_safe
def mail_thread_mbox(request: HttpRequest, hex_id: str) -> HttpResponse:
    return _mbox(mail_thread_at(hex_id).mails.defer("body"), f"{hex_id}.mbox")


@require_safe
def attachment(request: HttpRequest, hex_id: str, position: str) -> HttpResponse:
    mail = or_404(lookups.whole_mail(int(hex_id, 16)))
    content = or_404(originals.attachment(mail.source.original().data, int(position)))
    # Whatever it claims to be, a browser must save it and never show it.
    return _download(content, file_name(mail.attachments[int(position) - 1]), "application/octet-stream")


def _mbox(items: Iterable[Item], name: str) -> HttpResponse:
    entries = (mbox.entry(originals.for_reader(original)) for original in mail_behind(items))
    return _download(b"".join(entries), name, "application/mbox")


def _download(content: bytes, name: str, content_type: str) -> HttpResponse:
    headers = {
        "Content-Disposition": content_disposition_header(True, inert_line(name)) or "attachment",
        "Content-Security-Policy": "default-src 'none'; sandbox",
        "X-Robots-Tag": "noindex",
    }
    return HttpResponse(content, content_type=content_type, headers=headers)
