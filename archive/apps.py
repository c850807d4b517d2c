from django.apps import AppConfig
from django.conf import settings

from archive.parsers.mail import senders


class ArchiveConfig(AppConfig):
    name = "archive"
    verbose_name = "Archive"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        senders.trust(settings.ARCHIVE_TRUSTED_SENDERS)
