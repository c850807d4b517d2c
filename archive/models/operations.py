"""Records of imports, rebuilds and the lists that are kept in step with Pony Mail."""

from django.core.validators import RegexValidator
from django.db import models
from django.utils import timezone

from archive.models.originals import StoredOriginal
from archive.models.synced import Synced, SyncedQuerySet
from archive.originals import NO_REPOSITORY
from archive.parsers.github_names import GITHUB_URL
from archive.parsers.mail.headers import LIST_ADDRESS

PONY_MAIL_URL = "https://lists.apache.org"
# One list, or with `*` before the `@` all those of a domain.
LISTS = rf"{LIST_ADDRESS.pattern}|\*@[\w-]{{1,63}}(?:\.[\w-]{{1,63}}){{1,6}}"
MONTH = r"[12][0-9]{3}-(?:0[1-9]|1[0-2])"


class ImportRun(models.Model):
    inputs = models.TextField()
    started = models.DateTimeField(default=timezone.now)
    finished = models.DateTimeField(null=True)
    read = models.PositiveIntegerField(default=0)
    new = models.PositiveIntegerField(default=0)
    duplicate = models.PositiveIntegerField(default=0)
    set_aside = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"Import of {self.started:%Y-%m-%d %H:%M} UTC"


class RebuildProgress(models.Model):
    """How far a rebuild has come. There is a row only while one is unfinished."""

    parser_version = models.PositiveSmallIntegerField()
    # Ids of sources: the last that is done, and the last to do.
    done = models.BigIntegerField(default=0)
    last = models.BigIntegerField()
    # Every spelling of a repository's name that it has met.
    repositories = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"Rebuild at original {self.done} of {self.last}"


class SetAsideInput(models.Model):
    """Stays until the same input is imported successfully."""

    name = models.TextField()
    reason = models.TextField()
    created = models.DateTimeField(default=timezone.now)
    # Text that no parser understands is kept, for a later version to read.
    source = models.OneToOneField(StoredOriginal, null=True, on_delete=models.CASCADE, related_name="+")

    class Meta:
        verbose_name = "input set aside"
        verbose_name_plural = "inputs set aside"

    def __str__(self) -> str:
        return self.name

    @property
    def needs_repository(self) -> bool:
        return self.source_id is not None and self.reason.startswith(NO_REPOSITORY)


class SyncedList(Synced):
    address = models.CharField(
        max_length=254,
        unique=True,
        validators=[RegexValidator(rf"\A(?:{LISTS})\Z", "Expected an address such as dev@ant.apache.org.")],
        help_text="Such as dev@ant.apache.org, or *@ant.apache.org for every public list there, now and later.",
    )
    base_url = models.CharField(
        "server",
        max_length=500,
        default=PONY_MAIL_URL,
        validators=[RegexValidator(r"\Ahttps?://\S+\Z", "Expected an http or https address.")],
    )
    since = models.CharField(
        max_length=7,
        blank=True,
        help_text="The first month to fetch, as YYYY-MM. Empty for all.",
        validators=[RegexValidator(rf"\A{MONTH}\Z", "Expected a month such as 2020-06.")],
    )
    allow_private = models.BooleanField(
        default=False,
        help_text="Log in, and show private mail. On *@domain it holds for every list there. "
        "While the archive shows anything private, the whole site needs a login.",
    )
    git_server = models.CharField(
        max_length=300,
        blank=True,
        validators=[RegexValidator(r"\Ahttps://[^\s@]+\Z", "Expected an https address, without a password.")],
        help_text=f"Such as {GITHUB_URL}, to import the code of each repository of its project too.",
    )
    # The repositories that were added for that reason. One that the admin has deleted since is not added again.
    repositories_added = models.JSONField(default=list, editable=False)
    # Found by a wildcard that allowed private mail. Without that it may be out of reach, which is no error.
    found_with_login = models.BooleanField(default=False, editable=False)
    # Of a wildcard: the lists that the admin has removed, and that it must not find again.
    removed = models.JSONField(default=list, editable=False)

    objects = SyncedQuerySet["SyncedList"].as_manager()

    def __str__(self) -> str:
        return self.address

    def clean(self) -> None:
        self.address = self.address.lower()

    @property
    def fetched_from(self) -> str:
        return self.base_url

    @property
    def is_wildcard(self) -> bool:
        return self.address.startswith("*@")

    @property
    def wildcard_address(self) -> str:
        return f"*@{self.address.partition('@')[2]}"

    def group(self) -> "SyncedList | None":
        return None if self.is_wildcard else SyncedList.objects.filter(address=self.wildcard_address).first()

    def members(self) -> list["SyncedList"]:
        at_its_domain = SyncedList.objects.filter(address__endswith=self.address[1:]).exclude(address=self.address)
        return list(at_its_domain.order_by("address")) if self.is_wildcard else []

    def allows_private(self) -> bool:
        """By its own name, or for as long as its domain's wildcard does."""
        wildcards = SyncedList.objects.filter(address=self.wildcard_address, base_url=self.base_url, is_paused=False)
        return self.allow_private or wildcards.filter(allow_private=True).exists()


class SyncedMonth(models.Model):
    """A month that arrived whole, and how many mails the server had for it then."""

    synced_list = models.ForeignKey(SyncedList, on_delete=models.CASCADE, related_name="months")
    month = models.CharField(max_length=7)
    count = models.PositiveIntegerField()
    # Pony Mail counts the mail that its admins have hidden or edited, and does not send it.
    withheld = models.PositiveIntegerField(default=0, help_text="Counted by the server, but never sent.")
    # False while it is fetched again, and for the records of earlier releases, which trusted capped counts.
    is_proven = models.BooleanField("proven whole", default=False)
    # When its stored mail was last compared with the server's, and how many mails the server showed then.
    checked = models.DateTimeField(null=True)
    shown = models.PositiveIntegerField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["synced_list", "month"], name="one_row_a_month")]

    def __str__(self) -> str:
        return self.month


class GoneMail(models.Model):
    """A mail that was synced, and that the server did not have when its list was checked again."""

    synced_list = models.ForeignKey(SyncedList, on_delete=models.CASCADE, related_name="gone")
    month = models.CharField(max_length=7)
    # Its place on this site.
    address = models.TextField()

    class Meta:
        verbose_name = verbose_name_plural = "mail gone from the server"

    def __str__(self) -> str:
        return self.address


class HiddenMail(models.Model):
    """An original that was hidden because its server stopped showing it. The row stays, so that an undo holds."""

    # Stands as `who` on the redactions.
    WHO = "Pony Mail recheck"

    digest = models.UUIDField(unique=True)
    # To know the same mail from another list.
    fingerprint = models.CharField(max_length=32, db_index=True)

    def __str__(self) -> str:
        return str(self.digest)


class JobProgress(models.Model):
    """What the job that is running said last. There is one row at most."""

    line = models.TextField(blank=True)
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(null=True)
    # The admin sets this, and the job stops when it sees it.
    is_cancelled = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.line
