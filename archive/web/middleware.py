import base64
from collections.abc import Callable, Iterator
from copy import copy

from django.conf import settings
from django.contrib.auth import authenticate
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.middleware.http import ConditionalGetMiddleware
from django.shortcuts import resolve_url
from django.utils.cache import patch_cache_control, patch_vary_headers

from archive.git.program import GitError
from archive.queries import status
from archive.text.display import addresses_shown
from archive.web import errors
from archive.web.routing import route_of
from archive.web.throttle import ThrottledError

Handler = Callable[[HttpRequest], HttpResponse]

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
OPEN_TO_ALL = {"login", "admin:login", "health", "robots"}
# Besides the API, these routes take HTTP Basic credentials, and answer 401 where a page would lead to the login form.
FOR_PROGRAMS = {
    *("repository-feed", "thread-feed", "history-feed", "project-feed", "person-feed", "list-feed", "mail-feed"),
    *(
        "search-feed",
        "search-download",
        "original-download",
        "attachment",
        "thread-attachment",
        "thread-mbox",
        "mail-mbox",
    ),
    *("thread-markdown", "commit-markdown", "mail-markdown", "revision-markdown"),
    *("project-report-data", "repository-report-data", "sitemap", "repository-sitemap", "opensearch"),
}
_API_METHODS = {"api:search": "GET, POST", "api:why": "POST", "api:why_diff": "POST"}


def security_policy(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    return middleware


class ConditionalRequests(ConditionalGetMiddleware):
    """Django's leaves HEAD alone, since a body may have been left out. Here only the server drops it."""

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        if request.method == "HEAD":
            request = copy(request)
            request.method = "GET"
        return super().process_response(request, response)


class ReaderMiddleware:
    """Decides who is reading: whether they may, and whether they see e-mail addresses."""

    def __init__(self, get_response: Handler) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        # PostgreSQL refuses a NUL even in a comparison.
        if "\0" in request.path or any("\0" in value for _, values in request.GET.lists() for value in values):
            return errors.refusal(request, 400, "The address holds a NUL character.")
        route = route_of(request.path_info)
        is_for_programs = route.name in FOR_PROGRAMS or errors.is_for_api(request)
        try:
            if is_for_programs:
                _accept_basic_credentials(request)
        except ThrottledError as error:
            return errors.throttled(request, error)
        known = request.user.is_authenticated
        is_checked = not known and route.name not in OPEN_TO_ALL
        if is_checked and status.needs_login():
            return _ask_for_login(request, is_for_programs)
        with addresses_shown(known):
            response = self.get_response(request)
        # An import may have admitted something private while the page was being made.
        if is_checked and status.needs_login():
            return _ask_for_login(request, is_for_programs)
        if response.status_code == 405 and errors.is_for_api(request):
            response = errors.refusal(request, 405, "The API is read-only.")
            response["Allow"] = _API_METHODS.get(route.name, "GET")
        patch_vary_headers(response, ["Authorization"])
        if known:
            patch_cache_control(response, private=True)
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, GitError):
            return errors.git_failed(request, error)
        return errors.throttled(request, error) if isinstance(error, ThrottledError) else None


def _accept_basic_credentials(request: HttpRequest) -> None:
    """Feed readers and scripts cannot fill in a login form."""
    scheme, _, encoded = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "basic":
        return
    try:
        username, _, password = base64.b64decode(encoded).decode().partition(":")
    except ValueError:
        return
    if "\0" not in username and (user := authenticate(request, username=username, password=password)):
        request.user = user


def _ask_for_login(request: HttpRequest, is_for_programs: bool) -> HttpResponse:
    if not is_for_programs:
        return redirect_to_login(request.get_full_path(), resolve_url(settings.LOGIN_URL))
    response = errors.refusal(request, 401, "This archive needs a login.")
    response["WWW-Authenticate"] = 'Basic realm="archive", charset="UTF-8"'
    return response


def for_reader(request: HttpRequest, entries: Iterator[bytes]) -> Iterator[bytes]:
    """A stream is written after the middleware has returned, so this masks or shows its addresses as for a page."""
    while True:
        with addresses_shown(request.user.is_authenticated):
            entry = next(entries, None)
        if entry is None:
            return
        yield entry
