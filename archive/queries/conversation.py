"""Gathers all that belongs on a thread's timeline, in a number of queries that does not grow with it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from archive.fold import keys
from archive.fold.references import Reference, references_in
from archive.models import Comment, Commit, Event, Item, Link, Mail, MailThread, Thread
from archive.models.compiled import compiled
from archive.models.trackers import GITHUB, Tracker
from archive.queries.timeline import in_order

_MOST_MENTIONS = 50


@dataclass(frozen=True, slots=True)
class Provenance:
    """What a thread or a repository was built from, which tells a reader what may be missing."""

    # Values of `Item.via`.
    kinds: frozenset[str]
    lists: list[str]
    tracker: Tracker = GITHUB

    @classmethod
    def named(cls, names: Iterable[str], tracker: Tracker = GITHUB) -> "Provenance":
        """From kinds of source and addresses of lists."""
        names = set(names)
        lists = sorted(name for name in names if "@" in name)
        return cls(frozenset(names.difference(lists)), lists, tracker)

    @classmethod
    def of(cls, items: Iterable[Item], tracker: Tracker) -> "Provenance":
        return cls.named((name for item in items for name in (*item.via.split(), *item.lists)), tracker)

    @property
    def caveat(self) -> str:
        if self.kinds == {"git"}:
            return "Git has no pull requests or reviews. Those come from mail or from a backup of GitHub."
        if "backup" in self.kinds:
            return "Anything after the last backup may be missing." if self.kinds <= {"backup", "git"} else ""
        if "notification" in self.kinds:
            return "GitHub mails no edits, and only what its reader was subscribed to."
        if "mail" in self.kinds:
            return self.tracker.mail_caveat
        return "A saved page may have only part of a thread." if self.kinds else ""


@dataclass(slots=True)
class ThreadContents:
    thread: Thread
    items: list[Item]
    # The commits that merged or closed it, and those that it only proposed.
    landed: list[Commit]
    proposed: list[Commit]
    mentions: list[Item]
    # For a ticket: the commits whose subject has its key.
    naming: list[Commit]
    # If `items` has only some of the comments: the `kind`, `author`, `bot` and `path` of them all.
    outline: Sequence[Any] = ()

    @property
    def comments(self) -> list[Comment]:
        return [item for item in self.items if isinstance(item, Comment)]

    @property
    def state(self) -> str:
        return self.thread.shown_state

    @property
    def has_opening(self) -> bool:
        return any(item.key == "opened" for item in self.items)

    @property
    def participants(self) -> list[str]:
        rows = (*self.outline, *(item for item in self.items if isinstance(item, Comment | Event)))
        return list(dict.fromkeys(row.author for row in rows if row.author and not row.bot))

    @property
    def bot_count(self) -> int:
        return sum(row.bot and row.kind != Comment.Kind.DESCRIPTION for row in self.outline or self.comments)

    @property
    def ending(self) -> Event | None:
        """The merge, or the last close, if that is how things stand."""
        events = [item for item in self.items if isinstance(item, Event) and item.kind == self.thread.state]
        return max(events, key=lambda event: event.at, default=None)

    @property
    def verdicts(self) -> list[Event]:
        """Each reviewer's last."""
        given = (item for item in self.items if isinstance(item, Event) and item.kind in Event.VERDICTS)
        in_order = sorted(given, key=lambda event: (event.at, event.kind == "dismissed"))
        return list({(event.author or event.key).lower(): event for event in in_order}.values())

    @property
    def commit_groups(self) -> list[tuple[str, list[Commit]]]:
        """A backup tells which commits the pull request had in the end, and in what order."""
        places = {sha: place for place, sha in enumerate(self.thread.hashes)}
        current = sorted(
            (one for one in (*self.proposed, *self.landed) if one.sha in places), key=lambda one: places[one.sha]
        )
        others = [commit for commit in self.proposed if commit.sha not in places]
        groups = [
            ("Merged as" if self.thread.state == Thread.State.MERGED else "Commits that close it", self.landed),
            ("Commits", current or self.naming),
            ("Other commits proposed" if current else "Proposed commits", others),
        ]
        return [(heading, commits) for heading, commits in groups if commits]

    @property
    def provenance(self) -> Provenance:
        return Provenance.of((item for item in self.items if not isinstance(item, Mail)), self.thread.tracker)

    @property
    def files(self) -> list[str]:
        return list(dict.fromkeys(comment.path for comment in self.outline or self.comments if comment.path))


def gather(
    thread: Thread, comments: Iterable[Comment] | None = None, replies: list[Mail] | None = None
) -> ThreadContents:
    """Loads a thread's timeline. `comments` and `replies` default to all of them."""
    own: list[Comment | Event] = [*(thread.comments.all() if comments is None else comments), *_events_in(thread.id)]
    for item in own:
        item.thread = thread
    targets = [keys.thread_id(name, thread.number) for name in thread.repository.all_names()]
    commits = sorted(_commits_for(targets), key=lambda commit: (commit.at, commit.sha))
    commits = [commit for commit in commits if commit.repository_id == thread.repository_id]
    landed = [commit for commit in commits if thread.number in commit.closes]
    if replies is None:
        replies = list(Mail.objects.replying_to(thread.id).select_related("thread"))
    mentions = [item for item in mentions_of(targets, thread.id) if item not in commits and item not in replies]
    naming = [item for item in mentions if isinstance(item, Commit) and thread.key and _has_key(item, thread.key)]
    return ThreadContents(
        thread=thread,
        items=in_order([*own, *landed, *replies]),
        landed=landed,
        proposed=[commit for commit in commits if commit not in landed],
        mentions=[item for item in mentions if item not in naming],
        naming=naming,
    )


def _has_key(commit: Commit, key: str) -> bool:
    return Reference("ticket", key) in references_in(commit.subject, None)


def outline_of(thread: Thread) -> ThreadContents:
    """Without the texts of its comments and mails: see `archive.queries.texts`."""
    return gather(thread, thread.comments.with_sizes(), replies_to(thread))


def replies_to(thread: Thread) -> list[Mail]:
    """Without their texts."""
    return _replies_to(thread.id)


def subject_of(thread: MailThread) -> Thread | None:
    """The pull request or issue whose notification it replies to."""
    return Thread.objects.filter(id=thread.about_id).with_repository().first() if thread.about_id else None


def threads_of(commit: Commit) -> list[tuple[int, Thread | None]]:
    """The numbers that it closed or was proposed in, each with its thread if the archive has that."""
    repo = commit.repository.name if commit.repository else ""
    places = dict.fromkeys((repo, number) for number in (*commit.closes, *commit.proposed_in))
    found = Thread.objects.in_bulk_by_number(places)
    return [(place[1], found.get(place)) for place in places]


def mentions_of_commit(commit: Commit) -> list[Item]:
    names = commit.repository.all_names() if commit.repository else []
    return mentions_of([keys.commit_family_id(name, commit.sha) for name in names], commit.id)


def mentions_of(targets: list[int], own_conversation: int) -> list[Item]:
    """The first mention in each other conversation, whichever was imported first."""
    links = _mentioning(targets)
    found: list[Item] = []
    for column, load in (("comment_id", _comments), ("commit_id", _commits), ("mail_id", _mails)):
        found += load(key for link in links if (key := getattr(link, column)))
    first = {row.conversation_id: row for row in sorted(found, key=lambda row: (row.at, row.id), reverse=True)}
    first.pop(own_conversation, None)
    return sorted(first.values(), key=lambda row: (row.at, row.id))[:_MOST_MENTIONS]


@compiled
def _events_in(thread_id: int) -> Iterable[Event]:
    return Event.objects.filter(thread_id=thread_id)


@compiled
def _replies_to(thread_id: int) -> Iterable[Mail]:
    return Mail.objects.replying_to(thread_id).select_related("thread").with_sizes()


@compiled
def _commits_for(targets: Iterable[int]) -> Iterable[Commit]:
    links = Link.objects.filter(target__any=targets, relation__in=(Link.Relation.CLOSES, Link.Relation.PROPOSED))
    return Commit.objects.without_diffs().filter(id__in=links.values("commit_id"))


@compiled
def _mentioning(targets: Iterable[int]) -> Iterable[Any]:
    links = Link.objects.filter(target__any=targets, relation=Link.Relation.MENTIONS)
    return links.values_list("comment_id", "commit_id", "mail_id", named=True)[: 10 * _MOST_MENTIONS]


@compiled
def _comments(ids: Iterable[int]) -> Iterable[Item]:
    return Comment.objects.filter(id__any=ids).select_related("thread__repository").without_texts()


@compiled
def _commits(ids: Iterable[int]) -> Iterable[Item]:
    return Commit.objects.filter(id__any=ids).without_diffs()


@compiled
def _mails(ids: Iterable[int]) -> Iterable[Item]:
    return Mail.objects.filter(id__any=ids).without_texts()
