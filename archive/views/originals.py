"""Original mail, threads as mbox, and attachments."""

from collections.abc import Iterable

from django.conf import settings
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from archive.models import Item, Mail, Repository, Sighting, Source, Withheld
from archive.models.fields import Among
from archive.originals import Form
from archive.rendering import originals
from archive.rendering.text import inert_line, is_masking, shown
from archive.sources import mbox
from archive.store.changes import ITEM_MODELS
from archive.views.conversation import gather
from archive.views.lookups import in_repository, mail_thread_at, thread_in


@require_safe
def original(request: HttpRequest, hex_id: str, download: str | None = None) -> HttpResponse:
    found = (model._default_manager.filter(id=int(hex_id, 16)).first() for model in ITEM_MODELS)
    item = next(filter(None, found), None)
    if item is None:
        raise Http404
    holds = set(_withheld().filter(source=item.source).values_list("redacted", flat=True))
    reason = originals.why_withheld(item.source, redacted=True in holds, removed=False in holds)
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
    mail = get_object_or_404(Mail, id=int(hex_id, 16), source__form=Form.MAIL)
    content = originals.attachment(mail.source.original().data, int(position))
    if content is None:
        raise Http404
    # Whatever it claims to be, a browser must save it and never show it.
    return _download(content, shown(mail.attachments[int(position) - 1]["name"]), "application/octet-stream")


def _withheld() -> QuerySet[Withheld]:
    return Withheld.objects.filter(redacted=True) if settings.ARCHIVE_SHOW_REMOVED else Withheld.objects.all()


def _mbox(items: Iterable[Item], name: str) -> HttpResponse:
    times = {item.item: item.at for item in sorted(items, key=lambda item: item.at, reverse=True)}
    sightings = Sighting.objects.filter(Among("item", times)).values_list("source_id", "item")
    placed = {source: times[item] for source, item in sightings}
    sources = Source.objects.filter(Among("id", placed), form=Form.MAIL).exclude(id__in=_withheld().values("source_id"))
    ordered = sorted(sources, key=lambda source: (source.arrived or placed[source.id], source.id))
    return _download(
        b"".join(mbox.entry(originals.for_reader(s.original())) for s in ordered), name, "application/mbox"
    )


def _download(content: bytes, name: str, content_type: str) -> HttpResponse:
    headers = {
        "Content-Disposition": content_disposition_header(True, inert_line(name)) or "attachment",
        "Content-Security-Policy": "default-src 'none'; sandbox",
        "X-Robots-Tag": "noindex",
    }
    return HttpResponse(content, content_type=content_type, headers=headers)
