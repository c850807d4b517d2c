from django.contrib.admin import apps


class AdminConfig(apps.SimpleAdminConfig):
    """Registers its models when the URLs load, which spares every command the time."""

    default_site = "archive.web.admin.site.ArchiveAdminSite"
