"""The images and other files that were uploaded to threads, as a backup of GitHub saved them."""

from urllib.parse import unquote

from django.db import models

from archive.models.bookkeeping import ItemDetail
from archive.models.fields import unchecked
from archive.models.originals import StoredOriginal
from archive.models.threads import Thread


class Attachment(ItemDetail):
    # No browser runs anything in these. SVG can hold script, so it is a file like any other.
    IMAGE_TYPES = ("image/gif", "image/jpeg", "image/png", "image/webp")

    thread = models.ForeignKey(Thread, related_name="attachments", **unchecked(indexed=True))
    # It has the content.
    source = models.ForeignKey(StoredOriginal, related_name="+", **unchecked())
    key = models.TextField()
    # The keys of the comments that it was first posted in: one, unless backups differ.
    comment_keys = models.JSONField(default=list)
    # Its address on GitHub.
    url = models.TextField()
    name = models.TextField()
    content_type = models.TextField()
    size = models.PositiveIntegerField()

    def __str__(self) -> str:
        return unquote(self.name)

    def get_absolute_url(self) -> str:
        return f"{self.thread.get_absolute_url()}/attachments/{self.key}"

    @property
    def is_image(self) -> bool:
        return self.content_type in self.IMAGE_TYPES
