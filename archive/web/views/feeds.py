"""Which items each feed holds. `archive.web.syndication` writes them."""

from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.http import urlencode
from django.views.decorators.http import require_safe

from archive.models import Repository
from archive.queries import activity, digests, paging, projects, search_feed, texts
from archive.web import errors, throttle
from archive.web.lookups import counts_of, in_repository, mail_thread_at, months_of, or_404, thread_in
from archive.web.parameters import choice_of, hides_bots
from archive.web.syndication import FEED_LENGTH, Channel, write, write_digest
from archive.web.views.paths import history_at
from search import syntax
from search.errors import QueryError, SearchError


def _feed(request: HttpRequest, dialect: str, channel: Channel, sources: activity.QuerySets) -> HttpResponse:
    """Newest by when it happened, so importing old mail does not flood readers."""
    sources = activity.until_now(activity.without_bots(sources) if hides_bots(request) else sources)
    if _is_digest(request):
        return write_digest(request, dialect, channel, digests.days_in(sources))
    page = paging.newest_first(list(map(texts.without_texts, sources)), None, FEED_LENGTH)
    return write(request, dialect, channel, page.rows)


def _is_digest(request: HttpRequest) -> bool:
    if request.GET.get("digest", "") not in ("", "daily"):
        raise BadRequest("After digest= comes daily.")
    return bool(request.GET.get("digest"))


def _length(request: HttpRequest) -> int:
    return digests.MOST_ITEMS if _is_digest(request) else FEED_LENGTH


@require_safe
def project(request: HttpRequest, name: str, dialect: str) -> HttpResponse:
    found = or_404(projects.named(name))
    sources = activity.in_project(found.repositories, found.addresses, _length(request))
    return _feed(request, dialect, Channel(f"{found}: activity", found.get_absolute_url()), sources)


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
    history = history_at(request, repository, path)
    return _feed(
        request,
        dialect,
        _channel_of_page(request, f"{repository.name}: {path}"),
        history.sources(timezone.now(), None if hides_bots(request) else _length(request)),
    )


@require_safe
def person(request: HttpRequest, login: str, dialect: str) -> HttpResponse:
    counts_of(login)
    sources = activity.by_person(login, choice_of(request, activity.PERSON_FILTERS))
    return _feed(request, dialect, _channel_of_page(request, f"{login}: activity"), sources)


@require_safe
def mailing_list(request: HttpRequest, address: str, dialect: str) -> HttpResponse:
    months_of(address := address.lower())
    return _feed(request, dialect, _channel_of_page(request, address), activity.on_list(address, _length(request)))


@require_safe
def mail_thread(request: HttpRequest, hex_id: str, dialect: str) -> HttpResponse:
    found = mail_thread_at(hex_id)
    return _feed(request, dialect, Channel(found.heading, found.get_absolute_url()), [found.mails.all()])


@require_safe
def search(request: HttpRequest, dialect: str) -> HttpResponse:
    query = " ".join(request.GET.get("q", "").split())
    throttle.count_search(request)
    try:
        items = search_feed.latest_matches(
            syntax.narrowed(query, "-is:bot") if hides_bots(request) else query, _length(request)
        )
    except SearchError as error:
        # Not an empty feed, which would tell a reader that there is no news.
        return errors.refusal(request, 400 if isinstance(error, QueryError) else 503, str(error))
    channel = Channel(f"Search: {query}", f"/search?{urlencode({'q': query})}")
    if _is_digest(request):
        return write_digest(request, dialect, channel, digests.days_of(items, is_all=len(items) < digests.MOST_ITEMS))
    return write(request, dialect, channel, items)


def _channel_of_page(request: HttpRequest, title: str) -> Channel:
    return Channel(title, request.get_full_path().partition("?")[0].rpartition("/")[0])
