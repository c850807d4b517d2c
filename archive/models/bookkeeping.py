"""Derived rows that are not items: what came from where, links, and the index's to-do list."""

import zlib

from django.db import models
from django.utils import timezone
from django.utils.safestring import SafeString, mark_safe

from archive.models.comments import Comment
from archive.models.commits import Commit
from archive.models.fields import BytewiseField, unchecked
from archive.models.items import Repository
from archive.models.mail import Mail
from archive.models.originals import StoredOriginal


class Bookkeeping(models.Model):
    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"{type(self).__name__} {self.pk}"


class ParseRecord(Bookkeeping):
    """A source has been parsed."""

    source = models.OneToOneField(StoredOriginal, primary_key=True, related_name="reading", **unchecked())
    parser_version = models.PositiveSmallIntegerField()
    # Its Message-ID as a number, and the thread it notifies of: a reply to it belongs there.
    message = models.BigIntegerField(null=True, db_index=True)
    thread = models.BigIntegerField(null=True)
    # See `archive.parsers.parse.Parsed.root`.
    root = models.BigIntegerField(null=True)

    class Meta:
        db_table = "archive_reading"
        indexes = [models.Index(fields=["root"], name="reading_by_root", condition=models.Q(root__isnull=False))]


class ItemSource(Bookkeeping):
    """A source holds a copy of an item. The copy itself is parsed again when it is needed."""

    item = models.BigIntegerField(db_index=True)
    source = models.ForeignKey(StoredOriginal, related_name="+", **unchecked())
    # See `archive.fold.copies.Copy`.
    text_hash = models.BigIntegerField(null=True, db_column="likeness")
    loose = models.BooleanField()
    repository = models.BigIntegerField(null=True)
    number = models.PositiveIntegerField(null=True)

    class Meta:
        db_table = "archive_sighting"
        indexes = [
            models.Index(fields=["text_hash", "loose"], name="sighting_by_likeness"),
            models.Index(fields=["source"], name="sighting_by_source"),
            models.Index(fields=["repository", "number"], name="sighting_by_thread"),
        ]


class ItemDetail(Bookkeeping):
    """A row that is replaced whenever its item is folded again."""

    item = models.BigIntegerField(db_index=True)

    class Meta:
        abstract = True


class Withheld(ItemDetail):
    """A source that holds the text of a redacted item, or a text that was removed or replaced on GitHub."""

    source = models.ForeignKey(StoredOriginal, related_name="withheld", **unchecked(indexed=True))
    redacted = models.BooleanField()


class Link(ItemDetail):
    """From an item to a thread or commit that the archive may not have yet."""

    class Relation(models.TextChoices):
        MENTIONS = "mentions"
        CLOSES = "closes"
        PROPOSED = "proposed"
        REVERTS = "reverts"
        # A comment may tell what became of the thread. It links both to its own and to the one that it names.
        OUTCOME = "outcome"

    # A thread's id or a commit family's, under the repository name that the text used.
    target = models.BigIntegerField(db_index=True)
    relation = models.CharField(max_length=10, choices=Relation)
    comment = models.ForeignKey(Comment, null=True, related_name="+", **unchecked())
    commit = models.ForeignKey(Commit, null=True, related_name="+", **unchecked())
    mail = models.ForeignKey(Mail, null=True, related_name="+", **unchecked())


class FileActivity(ItemDetail):
    """A review comment or a commit is about a file."""

    LONGEST_PATH = 500

    repository = models.ForeignKey(Repository, related_name="+", **unchecked())
    path = BytewiseField()
    # The name that the file had until this commit renamed it.
    old_path = models.TextField(null=True)
    at = models.DateTimeField()
    comment = models.ForeignKey(Comment, null=True, related_name="+", **unchecked())
    commit = models.ForeignKey(Commit, null=True, related_name="+", **unchecked())

    class Meta:
        indexes = [
            models.Index(fields=["repository", "path", "at"], name="touch_by_path"),
            models.Index(
                fields=["repository", "path", "old_path"], name="renames", condition=models.Q(old_path__isnull=False)
            ),
        ]


class MailName(ItemDetail):
    """A Message-ID or ticket that a mail has or refers to, as a number."""

    name = models.BigIntegerField(db_index=True)
    mail = models.ForeignKey(Mail, related_name="names", **unchecked())


class CommitName(ItemDetail):
    """A number by which a commit is found when its pull request may have changed. See `archive.store.pulls`."""

    name = models.BigIntegerField(db_index=True)
    commit = models.ForeignKey(Commit, related_name="+", **unchecked())


class CommentListing(Bookkeeping):
    """The ids of a thread's comments of one kind, as its latest backup has them. See `archive.fold.deletions`."""

    thread = models.BigIntegerField(db_index=True)
    anchor_start = models.TextField()
    at = models.DateTimeField()
    ids = models.JSONField()


class CacheVersion(Bookkeeping):
    """When the pages of some scope last changed. See `archive.db.versions`."""

    id = models.BigIntegerField(primary_key=True)
    second = models.BigIntegerField()
    # Tells this archive's versions from those of one that was restored in its place.
    salt = models.BigIntegerField()

    class Meta:
        db_table = "archive_version"


class RenderedThread(Bookkeeping):
    """The first page of a thread, as an anonymous reader sees it. See `archive.operations.prerendering`."""

    id = models.BigIntegerField(primary_key=True)
    created = models.DateTimeField(default=timezone.now)
    fingerprint = models.TextField()
    # The second of the archive's last change before it was rendered, and the scopes of all that it shows.
    as_of = models.BigIntegerField()
    scopes = models.JSONField()
    summary = models.TextField()
    packed_html = models.BinaryField()

    @property
    def html(self) -> SafeString:
        return mark_safe(zlib.decompress(self.packed_html).decode())


class Outbox(Bookkeeping):
    """Something that the search index has yet to learn."""

    class Kind(models.TextChoices):
        COMMENT = "comment"
        COMMIT = "commit"
        MAIL = "mail"
        HEAD = "head", "a thread without its comments"
        THREAD = "thread", "a thread with its comments"
        EVERYTHING = "everything"

    kind = models.CharField(max_length=10, choices=Kind)
    key = models.BigIntegerField(default=0)


class IndexState(Bookkeeping):
    """The one row that names the live index. Changing it swaps the index for every process at once."""

    engine = models.TextField()
    name = models.TextField()
    schema_version = models.PositiveIntegerField()
    shows_removed = models.BooleanField()
