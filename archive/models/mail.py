"""Mail that is not a notification, and its threads."""

from typing import Self

from django.db import models
from django.db.models.functions import Length

from archive.models.fields import unchecked
from archive.models.items import Dated, DatedQuerySet, Item, ItemQuerySet
from archive.models.threads import Thread
from archive.originals import Form
from archive.reversing import page_url


def _mail_url(mail_id: int) -> str:
    """Made from the Message-ID, which itself may hold slashes, dots or someone's address."""
    return page_url("mail", f"{mail_id:016x}")


class MailThreadQuerySet(DatedQuerySet["MailThread"]):
    def containing(self, mail_id: int) -> "MailThread | None":
        """By the id of any mail in it, its own id, or that of a mail that it only refers to."""
        found = (self.filter(**{name: mail_id}).first() for name in ("mails__id", "id", "mails__names__name"))
        return next(filter(None, found), None)


class MailThread(Dated):
    """Its id is that of the mail that began it, whether or not we have that mail."""

    key = models.TextField()
    subject = models.TextField(blank=True)
    mail_count = models.PositiveIntegerField()
    ticket = models.CharField(max_length=50, null=True, db_index=True)
    # The pull request or issue whose notification it replies to.
    about = models.ForeignKey(Thread, null=True, related_name="replies", **unchecked())

    objects = MailThreadQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["about"], name="mail_thread_by_subject"),
            models.Index(fields=["at"], name="mail_thread_by_time"),
        ]

    def __str__(self) -> str:
        return self.heading

    def get_absolute_url(self) -> str:
        return _mail_url(self.id)

    @property
    def heading(self) -> str:
        return self.subject or "(no subject)"


class MailQuerySet(ItemQuerySet["Mail"]):
    def replying_to(self, thread_id: int) -> Self:
        """What people wrote on a list in answer to its notifications."""
        return self.filter(thread__about=thread_id)

    def stored_as_mail(self) -> Self:
        """Their original is a mail and not a saved page, so it may have attachments."""
        return self.filter(source__form=Form.MAIL)

    def without_texts(self) -> Self:
        return super().without_texts().defer("attached_texts")

    def with_sizes(self) -> Self:
        """Without their texts, but with the body's `length`, and the `size` that each takes up on a page."""
        return self.without_texts().annotate(length=Length("body"), size=models.F("length") + Length("subject"))

    def in_reading_order(self) -> list["Mail"]:
        """For one thread's mails: the first, then the dated ones, then the rest."""
        return sorted(self, key=lambda mail: (not mail.is_first, not mail.is_placed, mail.at, mail.key))


class Mail(Item):
    thread = models.ForeignKey(MailThread, related_name="mails", **unchecked())
    is_first = models.BooleanField(default=False)
    message_id = models.TextField(null=True)
    # Its writer's address, in lower case, unless a list or a page has hidden that.
    sender = models.TextField(null=True)
    references = models.JSONField(default=list)
    # For threading by subject: the subject as a number, and whether nothing else can place this mail.
    topic = models.BigIntegerField()
    orphan = models.BooleanField(default=False)
    # The thread whose notification it quotes.
    quotes = models.BigIntegerField(null=True)
    truncated = models.BooleanField(default=False)
    subject = models.TextField(blank=True)
    # [{"name": ..., "content_type": ..., "size": ...}]
    attachments = models.JSONField(default=list)
    # The start of each one's text, for searching.
    attached_texts = models.JSONField(default=list)
    body = models.TextField(blank=True)

    TEXT_FIELDS = ("body",)

    objects = MailQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["thread", "at"], name="mail_by_thread"),
            models.Index(fields=["topic", "orphan"], name="mail_by_topic"),
        ]

    def __str__(self) -> str:
        return self.subject

    def get_absolute_url(self) -> str:
        return f"{self.url_without_anchor}#{self.anchor}"

    @property
    def url_without_anchor(self) -> str:
        return _mail_url(self.id)

    @property
    def hex_id(self) -> str:
        return f"{self.id:016x}"

    @property
    def writer(self) -> str | None:
        """`admin` may be anyone, so a sender who gave no name is shown by the whole address."""
        is_nameless = self.sender and self.author == self.sender.partition("@")[0]
        return self.sender if is_nameless else self.author

    @property
    def anchor(self) -> str:
        return f"mail-{self.id:016x}"

    @property
    def heading(self) -> str:
        return self.subject or "(no subject)"

    @property
    def conversation_id(self) -> int:
        return self.thread_id

    @property
    def guid(self) -> str:
        return f"gitbox:mail/{self.id:016x}"
