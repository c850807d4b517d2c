"""Original mail, threads as mbox, and attachments."""

from collections.abc import Sequence

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.cache import get_conditional_response
from django.utils.http import content_disposition_header, quote_etag
from django.views.decorators.http import require_safe

from archive import limits
from archive.models import Item, Mail, Repository, StoredOriginal
from archive.operations import downloads
from archive.originals import Original
from archive.queries import attachments, identifiers
from archive.queries.conversation import gather
from archive.queries.originals import refusal_of
from archive.rendering import originals
from archive.rendering.filters import file_name
from archive.text.display import inert_line, is_masking
from archive.web import errors, throttle
from archive.web.lookups import in_repository, mail_thread_at, or_404, thread_in
from archive.web.middleware import for_reader

# Items. A stream takes turns with other downloads, but has no length and no ETag.
LONGEST_UNSTREAMED_THREAD = 200


@require_safe
def original(request: HttpRequest, hex_id: str, download: bool = False) -> HttpResponse:
    item = or_404(identifiers.item_with_id(int(hex_id, 16)))
    reason = refusal_of(item.source)
    if download:
        if reason:
            raise Http404
        return _download(originals.for_reader(_charged(request, item)).data, f"{hex_id}.eml", "message/rfc822")
    data = b"" if reason else _charged(request, item).data
    is_too_large = len(data) > limits.ORIGINAL_ON_A_PAGE
    text = "" if reason or is_too_large else originals.readable(data).decode()
    return render(
        request,
        "archive/original.html",
        {"item": item, "reason": reason, "is_too_large": is_too_large, "text": text, "masked": is_masking()},
    )


@in_repository
def thread_mbox(request: HttpRequest, repository: Repository, segment: str, number: int) -> HttpResponseBase:
    thread = thread_in(repository, number)
    throttle.charge_download(request, mails=thread.comment_count)
    return _mbox(request, gather(thread).items, f"{repository.short_name}-{thread.number}.mbox")


@require_safe
def mail_thread_mbox(request: HttpRequest, hex_id: str) -> HttpResponseBase:
    thread = mail_thread_at(hex_id)
    throttle.charge_download(request, mails=thread.mail_count)
    return _mbox(request, list(thread.mails.without_texts()), f"{hex_id}.mbox")


@require_safe
def attachment(request: HttpRequest, hex_id: str, position: int) -> HttpResponse:
    mail = get_object_or_404(Mail.objects.stored_as_mail(), id=int(hex_id, 16))
    try:
        content = or_404(originals.attachment(_charged(request, mail).data, position))
    except originals.NeedsLoginError:
        return errors.login_needed(request, "This file holds e-mail addresses, so it needs a login.")
    # Whatever it claims to be, a browser must save it and never show it.
    return _download(content, file_name(mail.attachments[position - 1]), "application/octet-stream")


@in_repository
def thread_attachment(
    request: HttpRequest, repository: Repository, segment: str, number: int, key: str
) -> HttpResponse:
    attachment = or_404(attachments.shown_in(thread_in(repository, number), key))
    # A browser has to ask each time, so that a removal takes effect at once. Mostly it then gets a 304.
    etag = quote_etag(StoredOriginal.objects.values_list("digest", flat=True).get(id=attachment.source_id).hex)
    if unchanged := get_conditional_response(request, etag):
        return unchanged
    throttle.charge_download(request, size=attachment.size)
    try:
        content = originals.saved_file(attachment)
    except originals.NeedsLoginError:
        return errors.login_needed(request, "This file holds e-mail addresses, so it needs a login.")
    content_type = attachment.content_type if attachment.is_image else "application/octet-stream"
    headers = _headers(str(attachment), inline=attachment.is_image) | {"ETag": etag, "Cache-Control": "no-cache"}
    return HttpResponse(content, content_type=content_type, headers=headers)


def _charged(request: HttpRequest, item: Item) -> Original:
    """The whole mail is parsed, however little of it is sent."""
    found: Original = item.source.original()
    throttle.charge_download(request, size=len(found.data))
    return found


def _mbox(request: HttpRequest, items: Sequence[Item], name: str) -> HttpResponseBase:
    entries = downloads.as_mbox(sorted(items, key=lambda item: item.at))
    if len(items) > LONGEST_UNSTREAMED_THREAD:
        return StreamingHttpResponse(for_reader(request, entries), "application/mbox", headers=_headers(name))
    return _download(b"".join(entries), name, "application/mbox")


def _download(content: bytes, name: str, content_type: str) -> HttpResponse:
    return HttpResponse(content, content_type=content_type, headers=_headers(name))


def _headers(name: str, inline: bool = False) -> dict[str, str]:
    return {
        "Content-Disposition": content_disposition_header(not inline, inert_line(name)) or "attachment",
        "Content-Security-Policy": "default-src 'none'; sandbox",
        "X-Robots-Tag": "noindex",
    }
