"""Which items each feed holds. `archive.feeds` writes them."""

from django.http import Http404, HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.http import urlencode
from django.views.decorators.http import require_safe

from archive import activity
from archive.feeds import FEED_LENGTH, Channel, write
from archive.indexing import results
from archive.models import Comment, Event, Repository, Thread
from archive.models.fields import Among
from archive.site import throttle
from archive.views import errors, paging
from archive.views.lists import months_of
from archive.views.lookups import hides_bots, in_repository, mail_thread_at, thread_in
from archive.views.people import choice_of, counts_of
from search import syntax
from search.errors import QueryError, SearchError


def _feed(request: HttpRequest, dialect: str, channel: Channel, sources: activity.Sources) -> HttpResponse:
    """Newest by when it happened, so importing old mail does not flood readers."""
    # A wrong date in the future would otherwise stay at the top for years.
    sources = [rows.filter(at__lte=timezone.now()) for rows in sources]
    if hides_bots(request):
        sources = [rows.filter(bot=False) for rows in sources]
    return write(request, dialect, channel, paging.newest_first(sources, None, FEED_LENGTH).rows)


@in_repository
def repository(request: HttpRequest, repository: Repository, dialect: str) -> HttpResponse:
    only = choice_of(request, activity.REPOSITORY_FILTERS)
    what = {"pulls": "new pull requests", "issues": "new issues", None: "activity"}.get(only, only)
    channel = Channel(f"{repository.name}: {what}", repository.get_absolute_url())
    return _feed(request, dialect, channel, activity.in_repository(repository, only))


@in_repository
def thread(request: HttpRequest, repository: Repository, segment: str, number: str, dialect: str) -> HttpResponse:
    found = thread_in(repository, number)
    return _feed(
        request,
        dialect,
        Channel(f"{found}: {found.heading}", found.get_absolute_url()),
        activity.in_thread(found),
    )


@in_repository
def path(request: HttpRequest, repository: Repository, path: str, dialect: str) -> HttpResponse:
    if not activity.touches_of(repository, path).exists():
        raise Http404
    return _feed(
        request,
        dialect,
        _beside(request, f"{repository.name}: {path}"),
        activity.on_path(repository, path, timezone.now(), None if hides_bots(request) else FEED_LENGTH),
    )


@require_safe
def person(request: HttpRequest, login: str, dialect: str) -> HttpResponse:
    counts_of(login)
    sources = activity.by_person(login, choice_of(request, activity.PERSON_FILTERS))
    return _feed(request, dialect, _beside(request, f"{login}: activity"), sources)


@require_safe
def mailing_list(request: HttpRequest, address: str, dialect: str) -> HttpResponse:
    months_of(address := address.lower())
    return _feed(request, dialect, _beside(request, address), activity.on_list(address, FEED_LENGTH))


@require_safe
def mail_thread(request: HttpRequest, hex_id: str, dialect: str) -> HttpResponse:
    found = mail_thread_at(hex_id)
    return _feed(request, dialect, Channel(found.heading, found.get_absolute_url()), [found.mails.all()])


@require_safe
def search(request: HttpRequest, dialect: str) -> HttpResponse:
    query = " ".join(request.GET.get("q", "").split())
    throttle.count_search(request)
    try:
        found = results.newest_items(syntax.narrowed(query, "-is:bot") if hides_bots(request) else query, FEED_LENGTH)
    except SearchError as error:
        # Not an empty feed, which would tell a reader that there is no news.
        return errors.refusal(request, 400 if isinstance(error, QueryError) else 503, str(error))
    # A title or a description stands for the thread's opening, as in every other feed.
    openers = {row.id if isinstance(row, Thread) else row.thread_id for row in found if _opens(row)}
    openings = activity.with_threads(list(Event.objects.filter(Among("thread_id", openers), kind="opened")))
    told = {event.thread_id for event in openings}
    rest = [row for row in found if not isinstance(row, Thread) and not (_opens(row) and row.thread_id in told)]
    items = sorted([*openings, *rest], key=lambda item: (item.at, item.id), reverse=True)
    return write(request, dialect, Channel(f"Search: {query}", f"/search?{urlencode({'q': query})}"), items)


def _opens(row: object) -> bool:
    return isinstance(row, Thread) or (isinstance(row, Comment) and row.kind == Comment.Kind.DESCRIPTION)


def _beside(request: HttpRequest, title: str) -> Channel:
    return Channel(title, request.get_full_path().partition("?")[0].rpartition("/")[0])
