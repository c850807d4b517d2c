"""The admin's decisions, which cannot be derived."""

from collections.abc import Iterable

from django.core.validators import RegexValidator
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone

from archive.models.compiled import compiled
from archive.parsers.github_names import OWNER_OR_REPO, REPO
from archive.parsers.mail.headers import LIST_ADDRESS

_is_repository = RegexValidator(rf"\A{REPO}\Z", "Expected OWNER/NAME, such as apache/tvm.")


def folded_name(typed: str) -> str:
    """A login, name or address as it is stored: `@Mira` and `mira` are the same."""
    return typed.strip().removeprefix("@").lower()


class AliasQuerySet(models.QuerySet["Alias"]):
    def current_name(self, repo: str) -> str:
        return self.filter(old=repo.lower()).values_list("new", flat=True).first() or repo

    @staticmethod
    def earlier_names(repo: str) -> list[str]:
        return _earlier_names(repo.lower())

    def earlier_names_of_each(self) -> dict[str, list[str]]:
        """For each renamed repository, by its current name in lower case."""
        found: dict[str, list[str]] = {}
        for old, new in self.values_list("old", "new"):
            found.setdefault(new.lower(), []).append(old)
        return found


class Alias(models.Model):
    """A repository's earlier name. `new` is never itself an earlier name."""

    old = models.CharField(max_length=140, unique=True, validators=[_is_repository])
    new = models.CharField(max_length=140, validators=[_is_repository])
    # The name that it was joined to, if that has been renamed in its turn.
    through = models.CharField(max_length=140, blank=True, default="", editable=False)

    objects = AliasQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "aliases"

    def __str__(self) -> str:
        return " → ".join(filter(None, (self.old, self.through, self.new)))

    @property
    def joined_to(self) -> str:
        return self.through or self.new


@compiled
def _earlier_names(repo: str) -> Iterable[str]:
    return Alias.objects.alias(name=Lower("new")).filter(name=repo).values_list("old", flat=True)


class BotRule(models.Model):
    """Overrules the built-in guess at whether an author is a bot."""

    login = models.CharField(max_length=200, unique=True, help_text="A GitHub login, or a mail's sender as shown.")
    is_bot = models.BooleanField(default=True)

    def __str__(self) -> str:
        return f"{self.login} is {'a bot' if self.is_bot else 'a person'}"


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
    # See `archive.fold.redactions.RedactionRule`.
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
        help_text="Such as apache/maven-site or dev@maven.apache.org. Or an owner, for its repositories without mail.",
        validators=[
            RegexValidator(
                rf"\A(?:{OWNER_OR_REPO}|{LIST_ADDRESS.pattern})\Z", "Expected OWNER[/NAME] or a list's address."
            )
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


class IdentityQuerySet(models.QuerySet["Identity"]):
    def names_of(self, name: str) -> list[str]:
        """All the logins, names and addresses of the person who has this one, in lower case."""
        theirs = self.filter(person__identities__value=name.lower())
        return list(theirs.values_list("value", flat=True)) or [name.lower()]


class Identity(models.Model):
    person = models.ForeignKey(Person, on_delete=models.CASCADE, related_name="identities")
    value = models.CharField("login, name or address", max_length=254, unique=True)

    objects = IdentityQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "identities"

    def __str__(self) -> str:
        return self.value
