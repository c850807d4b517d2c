"""Finds the items that a URL here or on a tracker, a number, a key, a hash or a Message-ID names."""

import re
from collections.abc import Collection
from urllib.parse import unquote

from django.db.models import Q, QuerySet

from archive.fold import keys
from archive.models import ITEM_MODELS, Alias, Comment, Commit, Event, Item, Mail, ParseRecord, Push, Repository, Thread
from archive.parsers.github_names import COMMIT_URL, NUMBER, REPO, REPO_NAME, place_of
from archive.parsers.jira_names import KEY
from archive.queries import tickets

Target = Thread | Item

MOST_CANDIDATES = 50
_URL = re.compile(r"(?:https?://[^/\s]+|(?:www\.)?github\.com)?(?P<path>/[^?#\s]*)(?:\?[^#\s]*)?(?P<anchor>#\S+)?#?")
_NUMBER = re.compile(rf"(?:(?P<repo>{REPO}|{REPO_NAME})?#)?(?P<number>{NUMBER})")
_HASH = re.compile(rf"(?:(?P<repo>{REPO}|{REPO_NAME})@)?(?P<sha>[0-9a-fA-F]{{7,64}})")
_MAIL = re.compile(r"/mail/([0-7][0-9a-f]{15})(?:#mail-([0-7][0-9a-f]{15}))?")
_TICKET = re.compile(rf"(?:/jira)?/browse/(?P<key>{KEY})/?(?:#(?P<anchor>[\w-]{{1,60}}))?")
_MESSAGE_ID = re.compile(r"<([^\s<>]{1,500})>|([^\s<>]{1,250}@[^\s<>]{1,250})")


def resolve(text: str, within: str | None = None) -> list[Target]:
    """All that `text` may name. A bare number or hash is looked for `within` a repository, if one is given."""
    text = text.strip()
    if "\0" in text:
        return []
    if local := local_part(text):
        return _by_url(local)
    found: list[Target] = []
    if number := _NUMBER.fullmatch(text):
        threads = Thread.objects.filter(number=int(number["number"]))
        repo = number["repo"] or within
        found += _narrowed(threads if repo else threads.exclude(kind=Thread.Kind.TICKET), repo)
    found += tickets.by_key([text.upper()]).values()
    if sha := _HASH.fullmatch(text):
        found += _narrowed(Commit.objects.with_hash(sha["sha"].lower()), sha["repo"] or within)
    found += Commit.objects.revisions_named(text)
    if not found and (message_id := _MESSAGE_ID.fullmatch(text)):
        found += by_message_id(message_id[1] or message_id[2])
    return found


def by_message_id(message_id: str) -> list[Item]:
    """The mails with this ID, or the items that the notification with this ID told of."""
    # These load every parser, which a search for anything else does not need.
    from archive.fold.copies import copy_of
    from archive.store import item_sources

    sources = ParseRecord.objects.filter(message=keys.mail_id(message_id)).values_list("source_id", flat=True)
    aliases = dict(Alias.objects.values_list("old", "new"))
    parsed = item_sources.parse_sources(sources[:MOST_CANDIDATES])
    own = [(source, found) for source, found in parsed if found.message_id == message_id]
    copies = [copy_of(seen, source, aliases) for source, found in own for seen in found.observations]
    copies = [copy for copy in copies if not getattr(copy.seen, "quoted", False)]
    items = {keys.mail_id(message_id), *(copy.item for copy in copies)}
    # The most important item in a mail stands for it: its comment, not the opening that came with it.
    for rows in (
        Mail.objects.filter(Q(message_id=message_id) | Q(key=message_id) | Q(source_id__in=dict(own))),
        Comment.objects.filter(Q(kind=Comment.Kind.DESCRIPTION) | Q(key__in={copy.key for copy in copies})),
        Commit.objects.filter(pushed=True),
        Push.objects.all(),
    ):
        if found := list(rows.filter(item__in=items).order_by("at", "id")):
            return list(found)
    return list(Event.objects.filter(item__in=items, source_id__in=dict(own)))


def item_with_id(key: int) -> Item | None:
    """Ids are unique across all kinds of item."""
    return next(filter(None, (model._default_manager.filter(id=key).first() for model in ITEM_MODELS)), None)


def local_part(text: str) -> str:
    """The path and anchor of a URL here or on GitHub; empty for any other text."""
    found = _URL.fullmatch(text.strip())
    return found["path"] + (found["anchor"] or "") if found else ""


def within_review(target: Target, text: str) -> Target:
    """A link to a review that has no text names only its thread. A reader is led on to its first comment on code."""
    anchor = local_part(text).partition("#")[2]
    if not (anchor and isinstance(target, Thread)):
        return target
    return target.comments.filter(review=anchor).order_by("at", "key").first() or target


def _by_url(local: str) -> list[Target]:
    if mail := _MAIL.fullmatch(local):
        key = int(mail[2] or mail[1], 16)
        first_of_thread = Mail.objects.filter(thread_id=key, is_first=True)
        return list(Mail.objects.filter(id=key) or first_of_thread)
    if local.startswith("/svn/"):
        return list(Commit.objects.revisions_named(unquote(local)))
    commit = COMMIT_URL.match(f"https://github.com{local}")
    if commit and (found := _narrowed(Commit.objects.with_hash(commit[2]), commit[1])):
        return found
    if ticket := _TICKET.fullmatch(local):
        anchor = ticket["anchor"] and ticket["anchor"].replace("action_", "comment-")
        return _at_anchor(tickets.by_key([ticket["key"]]).values(), anchor)
    if not (place := place_of(f"https://github.com{local}")):
        return []
    threads = Thread.objects.in_bulk_by_number([(Alias.objects.current_name(place.repo), place.number)])
    return _at_anchor(threads.values(), place.anchor)


def _at_anchor(threads: Collection[Thread], anchor: str | None) -> list[Target]:
    keyed = Q(key=anchor) | Q(known_as__icontains=f'"{anchor}"')
    comments = [comment for thread in threads if anchor for comment in thread.comments.filter(keyed)]
    return [*(comments or threads)]


def _narrowed(rows: QuerySet[Thread] | QuerySet[Commit], repo: str | None) -> list[Target]:
    if repo:
        rows = rows.filter(repository_id__in=Repository.objects.ids_matching(repo))
    return list(rows.select_related("repository").order_by("-at", "id")[:MOST_CANDIDATES])
