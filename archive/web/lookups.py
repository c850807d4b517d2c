"""From the parts of a URL to rows, or to a 404."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from django.http import Http404, HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from archive.models import MailingList, MailThread, Repository, Thread
from archive.queries import counts
from archive.web.exporting import is_static

T = TypeVar("T")
View = Callable[..., HttpResponseBase]


def or_404(found: T | None) -> T:
    if found is None:
        raise Http404
    return found


def repository_named(name: str) -> Repository:
    return or_404(Repository.objects.named(name))


def in_repository(view: View) -> View:
    """Gives the view its `Repository`. An earlier name, or another case, redirects."""

    @wraps(view)
    def wrapper(request: HttpRequest, repo: str, **parts: Any) -> HttpResponseBase:
        repository = Repository.objects.named(repo) or repository_named(repo.removesuffix(".git"))
        if repository.name != repo:
            # Not permanent, since an alias can be undone.
            return HttpResponseRedirect(repository.get_absolute_url() + request.get_full_path()[len(repo) + 1 :])
        return view(request, repository, **parts)

    return require_safe(wrapper)


def tab_counts(repository: Repository) -> counts.Counts:
    """A static site needs only which tabs there are. With their numbers, one new thread would change every page."""
    if is_static():
        return counts.Counts(dict.fromkeys(counts.read("kinds", repository.id).values_list("label", flat=True), 1))
    return counts.Counts.of(repository)


def thread_in(repository: Repository, number: int) -> Thread:
    place = repository.name, number
    return or_404(Thread.objects.in_bulk_by_number([place]).get(place))


def mail_thread_at(hex_id: str) -> MailThread:
    return or_404(MailThread.objects.containing(int(hex_id, 16)))


def list_at(address: str) -> MailingList:
    return get_object_or_404(MailingList.objects.defer("count"), address=address.lower())


def counts_of(login: str) -> dict[str, int]:
    """An address has no page, which would tell whose it is."""
    return or_404(None if "@" in login else counts.of_person(login))
