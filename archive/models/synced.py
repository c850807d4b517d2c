"""What the lists, git repositories and backups of GitHub that are kept in step have in common."""

from pathlib import Path
from typing import Self, TypeVar

from django.conf import settings
from django.core.validators import RegexValidator
from django.db import models

from archive.models.origins import Origin
from archive.parsers.github_names import OWNER_OR_REPO, on_server

S = TypeVar("S", bound="Synced")


class SyncedQuerySet(models.QuerySet[S]):
    def active(self) -> Self:
        return self.filter(pk__in=[synced.pk for synced in self.filter(is_paused=False) if synced.is_active()])


class Synced(models.Model):
    """Some are groups: `*@domain` finds its lists, and an owner on GitHub its repositories."""

    is_paused = models.BooleanField("paused", default=False, help_text="Fetch nothing more. What is here stays.")
    # When it last succeeded.
    last_synced = models.DateTimeField(null=True, editable=False)
    last_error = models.TextField(blank=True, editable=False)
    # Counts the admin's changes. A sync takes hours, and must neither go on with the old settings nor save them.
    version = models.PositiveIntegerField(default=0, editable=False)

    # What removing it deletes from the data folder, as the end of a sentence.
    REMOVAL = ""

    class Meta:
        abstract = True

    @property
    def fetched_from(self) -> str:
        raise NotImplementedError

    def if_unchanged(self) -> "models.QuerySet[Self]":
        """Its row, unless the admin has changed or removed that since it was read."""
        return type(self)._default_manager.filter(pk=self.pk or 0, version=self.version)

    def is_outdated(self) -> bool:
        return self.pk is not None and not self.if_unchanged().exists()

    def group(self) -> Self | None:
        return None

    def members(self) -> list[Self]:
        return []

    def origin_names(self) -> list[str]:
        return [str(self).lower()]

    def paused_by(self) -> Self | None:
        """Itself, or its group."""
        return self if self.is_paused else group if (group := self.group()) and group.is_paused else None

    def is_withdrawn(self) -> bool:
        return Origin.objects.withdrawn().filter(name__in=self.origin_names()).exists()

    def is_active(self) -> bool:
        """Whether the worker, and a plain `sync`, fetch it."""
        return not self.paused_by() and not self.is_withdrawn()


class GitHubBackup(Synced):
    name = models.CharField(
        max_length=140,
        unique=True,
        validators=[RegexValidator(rf"\A{OWNER_OR_REPO}\Z", "Expected OWNER or OWNER/NAME, such as apache/tvm.")],
        help_text="Such as apache/tvm, or an owner for each of its public repositories, now and later.",
    )
    allow_private = models.BooleanField(
        default=False,
        help_text="Show it even if it is private. On an owner it holds for every repository there. "
        "While the archive shows anything private, the whole site needs a login.",
    )
    # Whether a public repository is still to be added to the git repositories. An owner passes this on.
    adds_code = models.BooleanField(default=False, editable=False)
    # Of an owner: the repositories that the admin has removed, and that it must not find again.
    removed = models.JSONField(default=list, editable=False)

    REMOVAL = ", and deletes its backup from the data folder"

    objects = SyncedQuerySet["GitHubBackup"].as_manager()

    class Meta:
        verbose_name = "GitHub backup"

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        self.name = self.name.lower()

    @property
    def is_owner(self) -> bool:
        return "/" not in self.name

    @property
    def fetched_from(self) -> str:
        return f"{settings.ARCHIVE_GITHUB_URL}/{self.name}"

    @property
    def folder(self) -> Path:
        return Path(settings.ARCHIVE_DATA_DIR, "github", self.name)

    def group(self) -> "GitHubBackup | None":
        return None if self.is_owner else GitHubBackup.objects.filter(name=self.name.partition("/")[0]).first()

    def members(self) -> list["GitHubBackup"]:
        return list(GitHubBackup.objects.filter(name__startswith=f"{self.name}/").order_by("name"))

    def origin_names(self) -> list[str]:
        return [on_server(self.name, settings.ARCHIVE_GITHUB_URL), self.name]

    def allows_private(self) -> bool:
        """By its own name, or for as long as its owner does."""
        owner = self.group()
        return self.allow_private or bool(owner and owner.allow_private and not owner.is_paused)
