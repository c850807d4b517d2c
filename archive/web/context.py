from urllib.parse import quote

from django.conf import settings
from django.http import HttpRequest
from django.utils.encoding import escape_uri_path

from archive.web.exporting import current_export


def base_url(request: HttpRequest) -> str:
    """The site's public URL. Behind a proxy the request itself does not tell."""
    if export := current_export():
        return export.base_url
    return str(settings.ARCHIVE_BASE_URL or f"{request.scheme}://{request.get_host()}")


def fully_quoted(url: str) -> str:
    """Django leaves in a path the characters that end a link in Markdown, and those that HTML escapes."""
    path, mark, query = url.partition("?")
    return quote(path, safe="%/:@+$,!*~") + mark + query


def may_remove(request: HttpRequest) -> bool:
    return hasattr(request, "user") and request.user.has_perm("archive.add_redaction")


def site(request: HttpRequest) -> dict[str, object]:
    return {
        "site_name": settings.ARCHIVE_NAME,
        "base_url": base_url(request),
        "may_remove": may_remove(request),
        "here": fully_quoted(escape_uri_path(request.path)),
    }
