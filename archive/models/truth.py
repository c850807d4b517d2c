"""What cannot be derived: the originals, and the admin's decisions about them."""

from django.core.validators import RegexValidator
from django.db import models
from django.utils import timezone

from archive import packing
from archive.models.fields import unchecked
from archive.originals import Form, Hints, Original
from archive.parsers.github import REPO
from archive.parsers.headers import LIST_ADDRESS

_is_repository = RegexValidator(rf"\A{REPO}\Z", "Expected OWNER/NAME, such as apache/tvm.")


class SourceQuerySet(models.QuerySet["Source"]):
    def held(self) -> "SourceQuerySet":
        return self.filter(held_by__isnull=False)


class Source(models.Model):
    """One original mail, page or piece of a backup, compressed. Ids are in order of arrival."""

    digest = models.UUIDField(unique=True)
    form = models.CharField(max_length=10, choices=[(form.value, form.value) for form in Form])
    name = models.TextField()
    repo_hint = models.TextField(blank=True)
    list_hint = models.TextField(blank=True)
    arrived = models.DateTimeField(null=True)
    packed = models.BinaryField()
    # For a page that was given a repository: the digest that it has without one.
    completes = models.UUIDField(null=True)
    # The origin that keeps it from being shown. Nothing is derived from a held original.
    held_by = models.ForeignKey("Origin", null=True, related_name="held", **unchecked())

    objects = SourceQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["completes"], name="source_by_page", condition=models.Q(completes__isnull=False)),
            models.Index(fields=["held_by"], name="source_held", condition=models.Q(held_by__isnull=False)),
        ]

    def __str__(self) -> str:
        return self.name

    def original(self) -> Original:
        hints = Hints(self.repo_hint, self.list_hint, self.arrived)
        return Original(self.name, Form(self.form), packing.unpack(bytes(self.packed)), hints)


class FiledPage(Source):
    """A copied page that was given its repository by whoever imported it."""

    class Meta:
        proxy = True


class Alias(models.Model):
    """A repository's earlier name. `new` is never itself an earlier name."""

    old = models.CharField(max_length=140, unique=True, validators=[_is_repository])
    new = models.CharField(max_length=140, validators=[_is_repository])

    class Meta:
        verbose_name_plural = "aliases"

    def __str__(self) -> str:
        return f"{self.old} → {self.new}"


class BotRule(models.Model):
    """Overrules the built-in guess at whether an author is a bot."""

    login = models.CharField(max_length=200, unique=True, help_text="A GitHub login, or a mail's sender as shown.")
    is_bot = models.BooleanField(default=True)

    def __str__(self) -> str:
        return f"{self.login} is {'a bot' if self.is_bot else 'a person'}"

    def clean(self) -> None:
        self.login = self.login.lower()


class Redaction(models.Model):
    """An item that must not be shown. It is named by what the mail says, so every copy is caught."""

    class Kind(models.TextChoices):
        THREAD = "thread"
        COMMENT = "comment"
        COMMIT = "commit"
        MAIL = "mail"

    target = models.TextField(help_text="An address on this site, a GitHub URL or a Message-ID.")
    address = models.TextField(editable=False)
    kind = models.CharField(max_length=10, choices=Kind, editable=False)
    repo = models.TextField(blank=True, editable=False)
    # The repository's earlier names at the time. It holds under these too, even once they are no longer aliases.
    # None only in what the first release stored, until it is upgraded.
    other_names = models.JSONField(null=True, editable=False)
    number = models.PositiveIntegerField(null=True, editable=False)
    # See `archive.fold.hiding.Ban`.
    keys = models.JSONField(default=list, editable=False)
    fingerprints = models.JSONField(default=list, editable=False)
    proofs = models.JSONField(default=list, editable=False)
    sources = models.JSONField(default=list, editable=False)
    purged = models.BooleanField(default=False, help_text="Also erase the text. This cannot be undone.")
    reason = models.TextField(blank=True)
    who = models.TextField(editable=False)
    created = models.DateTimeField(default=timezone.now, editable=False)

    def __str__(self) -> str:
        return self.address

    @property
    def repository_names(self) -> list[str]:
        return [self.repo, *(self.other_names or ())]


class UnfinishedPurge(models.Model):
    """Its text is gone from the rows. The files of the database and of the index may still have it."""

    target = models.TextField()

    def __str__(self) -> str:
        return self.target


class DisownedMail(models.Model):
    """A mail that is not believed. Everything is derived as if it had never come."""

    message_id = models.CharField("Message-ID", max_length=500, unique=True)
    reason = models.TextField(blank=True)
    who = models.TextField(editable=False)
    created = models.DateTimeField(default=timezone.now, editable=False)

    def __str__(self) -> str:
        return self.message_id


class ProjectMember(models.Model):
    """Overrules the guess at which project a repository or a list belongs to."""

    member = models.CharField(
        "repository or list",
        max_length=254,
        unique=True,
        help_text="Such as apache/maven-site or dev@maven.apache.org.",
        validators=[
            RegexValidator(rf"\A(?:{REPO}|{LIST_ADDRESS.pattern})\Z", "Expected OWNER/NAME or a list's address.")
        ],
    )
    project = models.SlugField(max_length=100, help_text="A new name makes a new project.")

    class Meta:
        verbose_name = "project correction"

    def __str__(self) -> str:
        return f"{self.member} belongs to {self.project}"

    def clean(self) -> None:
        self.member, self.project = self.member.lower(), self.project.lower()


class Person(models.Model):
    """Someone who appears under several logins, names and addresses."""

    name = models.CharField(max_length=200)

    class Meta:
        verbose_name_plural = "people"

    def __str__(self) -> str:
        return self.name


class Identity(models.Model):
    person = models.ForeignKey(Person, on_delete=models.CASCADE, related_name="identities")
    value = models.CharField("login, name or address", max_length=254, unique=True)

    class Meta:
        verbose_name_plural = "identities"

    def __str__(self) -> str:
        return self.value

    def clean(self) -> None:
        self.value = self.value.strip().removeprefix("@").lower()
