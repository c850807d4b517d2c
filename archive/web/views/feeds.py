"""Which items each feed holds. `archive.web.syndication` writes them."""

from django.db.models.functions import Now
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.views.decorators.http import require_safe

from archive.models import Repository
from archive.queries import activity, digests, paging, projects, results, search_feed
from archive.web import errors, throttle
from archive.web.forms import FeedForm, PersonForm, RepositoryFeedForm, SearchFeedForm
from archive.web.lookups import counts_of, in_repository, list_at, mail_thread_at, or_404, thread_in
from archive.web.syndication import FEED_LENGTH, Channel, write, write_digest
from archive.web.views.paths import history_at
from archive.web.views.people import activity_of
from search import syntax
from search.errors import QueryError, SearchError


def _feed(request: HttpRequest, dialect: str, channel: Channel, sources: activity.QuerySets) -> HttpResponse:
    """Newest by when it happened, so importing old mail does not flood readers."""
    options = FeedForm.read(request.GET)
    sources = [rows.until_now() for rows in sources]
    if options["bots"]:
        sources = [rows.without_bots() for rows in sources]
    if options["digest"]:
        return write_digest(request, dialect, channel, digests.days_in(sources))
    page = paging.newest_first([rows.without_texts() for rows in sources], None, FEED_LENGTH)
    return write(request, dialect, channel, page.rows)


def _length(request: HttpRequest) -> int:
    return digests.MOST_ITEMS if FeedForm.read(request.GET)["digest"] else FEED_LENGTH


@require_safe
def project(request: HttpRequest, name: str, dialect: str) -> HttpResponse:
    found = or_404(projects.named(name))
    sources = activity.in_project(found.repositories, found.lists, _length(request))
    return _feed(request, dialect, Channel(f"{found}: activity", found.get_absolute_url()), sources)


@in_repository
def repository(request: HttpRequest, repository: Repository, dialect: str) -> HttpResponse:
    only = RepositoryFeedForm.read(request.GET)["only"]
    what = {"pulls": "new pull requests", "issues": "new issues", None: "activity"}.get(only, only)
    channel = Channel(f"{repository.name}: {what}", repository.get_absolute_url())
    return _feed(request, dialect, channel, activity.in_repository(repository, only))


@in_repository
def thread(request: HttpRequest, repository: Repository, segment: str, number: int, dialect: str) -> HttpResponse:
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
    enough = None if FeedForm.read(request.GET)["bots"] else _length(request)
    return _feed(
        request,
        dialect,
        _channel_of_page(request, f"{repository.name}: {path}"),
        history.sources(Now(), enough),
    )


@require_safe
def person(request: HttpRequest, login: str, dialect: str) -> HttpResponse:
    counts_of(login)
    sources = activity_of(login, PersonForm.read(request.GET)["only"])
    return _feed(request, dialect, _channel_of_page(request, f"{login}: activity"), sources)


@require_safe
def mailing_list(request: HttpRequest, address: str, dialect: str) -> HttpResponse:
    found = list_at(address)
    return _feed(request, dialect, _channel_of_page(request, found.address), activity.on_list(found, _length(request)))


@require_safe
def mail_thread(request: HttpRequest, hex_id: str, dialect: str) -> HttpResponse:
    found = mail_thread_at(hex_id)
    return _feed(request, dialect, Channel(found.heading, found.get_absolute_url()), [found.mails.all()])


@require_safe
def search(request: HttpRequest, dialect: str) -> HttpResponse:
    options = SearchFeedForm.read(request.GET)
    throttle.count_search(request)
    try:
        query = results.as_query(options["q"])
        items = search_feed.latest_matches(
            syntax.narrowed(query, "-is:bot") if options["bots"] else query, _length(request)
        )
    except SearchError as error:
        # Not an empty feed, which would tell a reader that there is no news.
        return errors.refusal(request, 400 if isinstance(error, QueryError) else 503, str(error))
    channel = Channel(f"Search: {query}", reverse("search", query={"q": query}))
    if options["digest"]:
        return write_digest(request, dialect, channel, digests.days_of(items, is_all=len(items) < digests.MOST_ITEMS))
    return write(request, dialect, channel, items)


def _channel_of_page(request: HttpRequest, title: str) -> Channel:
    return Channel(title, request.get_full_path().partition("?")[0].rpartition("/")[0])
