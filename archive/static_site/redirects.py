"""The other addresses of a page. Each gets a small page that sends its reader on."""

from collections.abc import Iterable, Iterator
from urllib.parse import quote

from archive.models import Comment, Commit, Event, Item, Mail, MailThread, Repository, Thread
from archive.models.trackers import tracker_of
from archive.parsers.jira_names import is_key, place_of_key
from archive.queries.originals import message_ids_of
from archive.reversing import page_url, url_prefix
from archive.static_site.addresses import Address
from archive.web.routing import route_of

# A URL, and the one that it leads to.
Redirects = Iterator[tuple[str, str]]


def redirects_to(address: Address) -> Redirects:
    """For the first page of something."""
    route, path = address.route, address.url.partition("?")[0]
    if route.name == "mail":
        yield from _of_mail(MailThread.objects.get(id=int(route.kwargs["hex_id"], 16)))
    elif route.name == "revision":
        yield from _by_message_id(Commit.objects.revisions_named(route.kwargs["name"]))
    elif repository := "repo" in route.kwargs and Repository.objects.named(route.kwargs["repo"]):
        found: list[tuple[str, str]] = []
        if route.name == "thread":
            found += _of_thread(repository.threads.get(number=route.kwargs["number"]))
        elif route.name == "commit":
            found += _of_commit(repository, route.kwargs["sha"])
        elif route.name == "pushes":
            found += _by_message_id(repository.pushes.all())
        yield from found
        start = f"{repository.get_absolute_url()}/"
        for name in repository.earlier_names():
            for url, target in ((path, path), *found):
                if f"{url}/".startswith(start):
                    yield f"/{name}{url[len(start) - 1 :]}", target


def _of_thread(thread: Thread) -> Redirects:
    """GitHub takes `/issues/N` for any kind of thread, and a link to a review often leads to the tab of files."""
    url, repo = thread.get_absolute_url(), thread.repository.name
    if thread.key:
        for key in thread.events.filter(kind="transferred").values_list("detail", flat=True):
            if is_key(key) and not Thread.objects.in_bulk_by_number([place := place_of_key(key)]):
                yield tracker_of(place[0]).path(*place), url
    else:
        yield page_url("thread", repo, "pull" if thread.kind == Thread.Kind.ISSUE else "issues", thread.number), url
    if thread.kind == Thread.Kind.PULL:
        yield page_url("pull-files", repo, thread.number), url
    items: list[Comment | Event] = [*thread.comments.without_texts(), *thread.events.all()]
    for item in items:
        item.thread = thread
    yield from _by_message_id(items)


def _of_commit(repository: Repository, sha: str) -> Redirects:
    family = repository.commits.without_diffs().named(sha[:7])
    if len(family) == 1 and len(sha) > 7:
        yield page_url("commit", repository.name, sha[:7]), family[0].get_absolute_url()
    yield from _by_message_id(commit for commit in family if commit.sha == sha and commit.pushed)


def _of_mail(thread: MailThread) -> Redirects:
    mails = list(thread.mails.without_texts().order_by("at", "id"))
    yield from ((mail.url_without_anchor, mail.get_absolute_url()) for mail in mails if mail.id != thread.id)
    yield from _by_message_id(mails)


def _by_message_id(items: Iterable[Item]) -> Redirects:
    for message_id, item in message_ids_of(items).items():
        url = url_prefix("message-id") + quote(message_id)
        # Anyone can list the folders of a site that is kept in git, and some programs put the sender in the ID.
        shows_sender = isinstance(item, Mail) and item.sender and item.sender.lower() in message_id.lower()
        if not shows_sender and route_of(url_prefix("message-id") + message_id).name == "message-id":
            yield url, item.get_absolute_url()
