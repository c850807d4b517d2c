"""After a purge: the originals and uploads that still hold its text, where no item shows that."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress

from archive.git import clone
from archive.models import (
    ITEM_MODELS,
    Attachment,
    ItemSource,
    Origin,
    Redaction,
    SetAsideInput,
    StoredOriginal,
    SyncedRepository,
)
from archive.moderation.quotations import Quotations, text_of
from archive.operations import uploads
from archive.originals import Form, Hints, Original, UnreadableError
from archive.parsers.charsets import decode
from archive.parsers.mail import mime
from archive.parsers.parse import parse
from archive.queries.identifiers import Target
from archive.sources import inputs
from archive.store import item_sources

_ENCODED = re.compile(rb"base64|quoted-printable|=\?|[\x80-\xff]", re.IGNORECASE)


def places_with(quotations: Quotations, named: Collection[Target]) -> Iterator[str]:
    """Each as a phrase for the admin. The originals of the `named` items go without saying."""
    named_items = {getattr(item, "item", None) for item in named}
    for batch in item_sources.source_batches():
        for source in batch:
            if quotations.found_in(_text_in(source.original())) and (place := _place_of(source, named_items)):
                yield place
    for path in uploads.waiting():
        found = inputs.read([str(path)], Hints(), advance=lambda size: None)
        if any(isinstance(one, Original) and quotations.found_in(_text_in(one)) for one in found):
            yield f"an upload that is not imported yet: {path}"


def clones_with(redactions: Collection[Redaction]) -> Iterator[str]:
    """Git cannot erase a commit that others are built on."""
    hashes = [row.keys[0] for row in redactions if row.kind == Redaction.Kind.COMMIT]
    for synced in SyncedRepository.objects.all() if hashes else ():
        if clone.exists(synced.folder) and clone.still_in_history(clone.clone_at(synced.folder), hashes):
            yield (
                f"{synced.address}, and so in the archive's clone, which shows none of that commit's lines. "
                "Take it out of that history, and the next sync erases it here"
            )


def _place_of(source: StoredOriginal, named_items: Collection[int | None]) -> str | None:
    if source.held_by_id:
        return f"{source.name}, which is held under {Origin.objects.get(id=source.held_by_id)}"
    if SetAsideInput.objects.filter(source=source).exists():
        return f"{source.name}, which was set aside"
    items = set(ItemSource.objects.filter(source=source).values_list("item", flat=True))
    if not items.isdisjoint(named_items):
        return None
    if attachment := Attachment.objects.filter(item__in=items).first():
        return f"the attachment {attachment.get_absolute_url()}"
    rows = (model._default_manager.filter(item__in=items).first() for model in ITEM_MODELS)
    if shown := next(filter(None, rows), None):  # In an attachment, a subject, or a diff that no page shows.
        return f"the original of {shown.get_absolute_url()}"
    return f"{source.name}, which is hidden or disowned"


def _text_in(original: Original) -> str:
    """As it is stored, and with whatever encoding hides its words undone."""
    texts = [original.data.decode(errors="replace")]
    if original.form is not Form.MAIL:
        texts += map(text_of, parse(original).observations)
    elif _ENCODED.search(original.data):
        with suppress(UnreadableError):
            parts = (part for part in mime.parse_message(original.data).walk() if not part.is_multipart())
            texts += (decode(mime.content_of(part), mime.charset_of(part) or "utf-8") for part in parts)
            texts += map(text_of, parse(original).observations)
    return "\n".join(texts)
