"""Error pages. Under /api/ they are JSON."""

import logging
import re
import sys

from django.conf import settings
from django.core.exceptions import BadRequest, DisallowedHost, RequestDataTooBig
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponsePermanentRedirect, HttpResponseRedirect, JsonResponse
from django.shortcuts import render
from django.urls import is_valid_path, reverse
from django.utils.encoding import escape_uri_path

from archive.git.program import GitError, TookTooLongError
from archive.models import Repository
from archive.models.trackers import tracker_of
from archive.parsers.github_names import REPO
from archive.queries import clones
from archive.web.context import base_url
from archive.web.redirects import new_path_of
from archive.web.routing import route_of
from archive.web.throttle import ThrottledError
from search.pastes import LONGEST_PASTE

logger = logging.getLogger(__name__)

_SECONDS_WHEN_BUSY = 10
_IN_REPOSITORY = re.compile(rf"/({REPO})(/(?:pull|issues|discussions|commit)/\w{{1,64}})?")


def is_for_api(request: HttpRequest) -> bool:
    """By its path and not its route, so that a program gets JSON for a misspelt URL too."""
    return request.path.startswith("/api/")


def refusal(request: HttpRequest, status: int, message: str) -> HttpResponse:
    if is_for_api(request):
        return JsonResponse({"detail": message}, status=status)
    return render(request, "archive/refusal.html", {"message": message}, status=status)


def throttled(request: HttpRequest, error: ThrottledError) -> HttpResponse:
    response = refusal(request, 429, str(error))
    response["Retry-After"] = error.retry_after
    return response


def git_failed(request: HttpRequest, error: GitError) -> HttpResponse:
    """Git's own words may name this machine's folders, so they go to the log."""
    if isinstance(error, TookTooLongError):
        return refusal(
            request, 503, f"That took git more than the limit of {clones.SECONDS} seconds. Try it in a checkout."
        )
    logger.error("%s", error)
    return refusal(request, 503, "The archive's copy of the code could not be read. It has been logged.")


def busy(request: HttpRequest, message: str) -> HttpResponse:
    """For a request that has been through no middleware."""
    response = _plain(request, 503, f"{message} Try again in {_SECONDS_WHEN_BUSY} seconds.")
    response["Retry-After"] = _SECONDS_WHEN_BUSY
    return response


def login_needed(request: HttpRequest, reason: str) -> HttpResponse:
    """A browser would answer a 401 with its own password box, and not show the reason."""
    login = reverse("login", query={"next": request.get_full_path()})
    if "text/html" in request.headers.get("Accept", ""):
        return render(request, "archive/refusal.html", {"message": reason, "login": login}, status=403)
    response = _plain(request, 401, f"{reason} Send HTTP Basic credentials, or log in at {base_url(request)}{login}\n")
    response["WWW-Authenticate"] = 'Basic realm="archive", charset="UTF-8"'
    return response


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, DisallowedHost):
        message = "This site does not answer to that host name. Its admin can set ARCHIVE_BASE_URL."
        return HttpResponse(message, content_type="text/plain", status=400)
    if isinstance(exception, RequestDataTooBig):
        return refusal(request, 400, f"The request is too large. A paste may have {LONGEST_PASTE:,} characters.")
    return refusal(request, 400, str(exception) if type(exception) is BadRequest else "The request is malformed.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    path = request.path
    if is_for_api(request):
        return refusal(request, 404, "Not found.")
    bare = path.rstrip("/")
    if (path != bare or bare in ("/admin", "/api")) and not bare.startswith("//") and not is_valid_path(path):
        other = bare if path != bare else f"{bare}/"
        if other and is_valid_path(other):
            query = request.GET.urlencode()
            return HttpResponsePermanentRedirect(escape_uri_path(other) + (f"?{query}" if query else ""))
    if new_path := new_path_of(path):
        return HttpResponseRedirect(new_path)
    found, parts = _IN_REPOSITORY.match(path), route_of(path).kwargs
    repo = parts.get("repo") or (found[1] if found else "")
    repository = Repository.objects.named(repo) if repo else None
    tracker = repository.tracker if repository else tracker_of(repo, settings.ARCHIVE_GITHUB_URL)
    elsewhere = tracker.host + found[0] if found and found[2] else None
    context = {
        "repository": repository,
        "tracker": tracker,
        "external_url": elsewhere or (tracker.url(repo, parts["number"]) if "number" in parts else None),
    }
    return render(request, "archive/not_found.html", context, status=404)


def server_error(request: HttpRequest) -> HttpResponse:
    """Needs neither the database nor a template, as either may be what failed."""
    status, message = 500, "Something went wrong on our side. It has been logged."
    if isinstance(sys.exception(), OperationalError | InterfaceError):
        status, message = 503, "The archive's database is not answering. Try again in a few minutes."
    return _plain(request, status, message)


def _plain(request: HttpRequest, status: int, message: str) -> HttpResponse:
    if is_for_api(request):
        return JsonResponse({"detail": message}, status=status)
    return HttpResponse(message, content_type="text/plain", status=status)
