"""From the parts of an address to rows."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, HttpResponsePermanentRedirect
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from archive import addresses
from archive.fold import keys
from archive.models import MailThread, Repository, Thread

View = Callable[..., HttpResponse]


def repository_named(name: str) -> Repository:
    try:
        return Repository.objects.get(id=keys.repository_id(name))
    except Repository.DoesNotExist:
        return get_object_or_404(Repository, id=keys.repository_id(addresses.current_name(name)))


def in_repository(view: View) -> View:
    """Gives the view its `Repository`. An earlier name, or another case, redirects."""

    @wraps(view)
    def wrapper(request: HttpRequest, repo: str, **parts: Any) -> HttpResponse:
        repository = repository_named(repo)
        if repository.name != repo:
            return HttpResponsePermanentRedirect(f"/{repository.name}{request.get_full_path()[len(repo) + 1 :]}")
        return view(request, repository, **parts)

    return require_safe(wrapper)


def thread_in(repository: Repository, number: int | str) -> Thread:
    thread = get_object_or_404(Thread, id=keys.thread_id(repository.name, int(number)))
    thread.repository = repository
    return thread


def mail_thread_at(hex_id: str) -> MailThread:
    """The address of a thread, of any mail in it, or of a mail that it only refers to."""
    key = int(hex_id, 16)
    for lookup in ("mails__id", "id", "mails__names__name"):
        if thread := MailThread.objects.filter(**{lookup: key}).first():
            return thread
    raise Http404


def hides_bots(request: HttpRequest) -> bool:
    return request.GET.get("bots", "").lower() in ("hide", "0", "no", "false")
