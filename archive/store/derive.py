"""The one path from observations to rows. Import, rebuild, alias and redaction all take it."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from archive.db import bulk
from archive.fold import keys
from archive.fold.comments import FoldedComment, fold_comments
from archive.fold.commits import fold_commits
from archive.fold.copies import Copy, copy_of, grouped
from archive.fold.deletions import Listings, is_deleted
from archive.fold.events import History, fold_history
from archive.fold.mails import fold_mails
from archive.fold.pushes import fold_pushes
from archive.models import Comment, Event, Item, ItemSource, Mail, ParseRecord
from archive.models.comments import ThreadItem
from archive.parsers import PARSER_VERSION
from archive.parsers.observations import (
    AttachmentSeen,
    CommentSeen,
    CommitSeen,
    EventKind,
    EventSeen,
    MailSeen,
    PushSeen,
    ThreadSeen,
)
from archive.parsers.parse import Parsed
from archive.store import item_sources, rows
from archive.store.changes import Changes
from archive.store.ids import Ids, thread_key
from archive.store.listings import replace_listings, stored_listings
from archive.store.mail_threads import thread_mail
from archive.store.outcomes import respell_outcomes, update_outcomes
from archive.store.pulls import join_commits
from archive.store.rules import Rules
from archive.store.threads import add_repositories, drop_emptied_repositories, note_servers, update_threads

Batch = Sequence[tuple[int, Parsed]]

_FOLDS: dict[type, tuple[Callable[[Any], Sequence[Any]], Callable[[Any, Rules], Item]]] = {
    CommitSeen: (fold_commits, rows.commit),
    PushSeen: (fold_pushes, rows.push),
    MailSeen: (fold_mails, rows.mail),
}


class Earlier(NamedTuple):
    """What some sources yielded when they were last read."""

    items: set[int]
    # Their Message-IDs, as numbers.
    messages: set[int]


@dataclass(slots=True)
class Outcome:
    # The sources that said something which no earlier one had.
    novel: set[int] = field(default_factory=set)
    new_items: Counter[str] = field(default_factory=Counter)
    # The repositories' names, as the copies spell them.
    repositories: set[str] = field(default_factory=set)
    # Other sources that were read on the way, and no longer yield what they did. They have to be derived again.
    outdated: set[int] = field(default_factory=set)
    # All the items that were folded, the batch's own and those that are related to them.
    folded: set[int] = field(default_factory=set)
    # See `Changes`.
    new_threads: set[int] = field(default_factory=set)
    updated_threads: set[int] = field(default_factory=set)


def derive(batch: Batch, rules: Rules, index: bool = True, earlier: Earlier | None = None) -> Outcome:
    """Folds every item that these stored sources touch, from all its copies. Call it while `writing`.

    Sources that were derived before go through `rederive`, which gives `earlier`.
    """
    batch = [(source, rules.believed(source, parsed)) for source, parsed in batch]
    sources = {source for source, _ in batch}
    arrived = [copy_of(seen, source, rules.aliases) for source, parsed in batch for seen in parsed.observations]
    thread_copies = [copy for copy in arrived if isinstance(copy.seen, ThreadSeen)]
    copies = [copy for copy in arrived if not isinstance(copy.seen, ThreadSeen)]

    related = item_sources.related_to(copies, earlier.items if earlier else ())
    changes = Changes()
    changes.remove(related.items if earlier else related.known_items)
    if earlier:
        for model in (ItemSource, ParseRecord):
            bulk.delete(model, "source_id", sources)
        related.stored = {(item, source) for item, source in related.stored if source not in sources}
    item_sources.record([*copies, *_without_items(thread_copies, copies)], related)
    stored = list(item_sources.stored_copies(related, sources, rules))

    ids = Ids([*arrived, *stored])
    for copy in thread_copies:
        copy.item = ids.thread_of(copy) or copy.item
    notifications = _record_parses(batch, thread_copies) | (earlier.messages if earlier else set())
    folding = _Folding(rules, changes, ids)
    histories = folding.fold([*copies, *stored])
    thread_mail(changes, notifications)
    changes.write_items()
    repositories = folding.repositories | {copy.repo for copy in thread_copies if not rules.hides([copy])}
    respelled = add_repositories(repositories)
    note_servers(thread_copies)
    new_threads = update_threads(thread_copies, histories, changes, rules, recount=earlier is not None)
    update_outcomes(changes, join_commits(changes))
    if respelled:
        respell_outcomes(respelled, changes)
    drop_emptied_repositories(repositories, changes)
    changes.write_consequences(index)

    gone = related.stored - {(copy.item, copy.source) for copy in stored}
    outdated = {source for _, source in gone} | replace_listings(folding.new_listings, changes.added[Comment])
    new_items = Counter(thread=new_threads) + changes.new_items()
    new_items += Counter(attachment=len(folding.attachments - related.known_items))
    threads = changes.new_threads, changes.updated_threads
    return Outcome(folding.novel | changes.novel, new_items, repositories, outdated - sources, related.items, *threads)


def _without_items(thread_copies: list[Copy[ThreadSeen]], copies: list[Copy[Any]]) -> list[Copy[ThreadSeen]]:
    """Those of sources that say nothing else of their thread. They need an `ItemSource` to be found again."""
    told = {(copy.source, thread_key(copy)) for copy in copies if not isinstance(copy.seen, MailSeen)}
    return [copy for copy in thread_copies if (copy.source, thread_key(copy)) not in told]


def _record_parses(batch: Batch, thread_copies: list[Copy[ThreadSeen]]) -> set[int]:
    """Returns the Message-IDs of the notifications, as numbers."""
    threads = {copy.source: copy.item for copy in thread_copies}
    readings = [
        (source, PARSER_VERSION, _number_of(parsed.message_id), threads.get(source), _number_of(parsed.root))
        for source, parsed in batch
    ]
    bulk.insert_values(ParseRecord, ("source_id", "parser_version", "message", "thread", "root"), readings)
    return {message for _, _, message, thread, _ in readings if message and thread}


def _number_of(message_id: str | None) -> int | None:
    return keys.mail_id(message_id) if message_id else None


class _Folding:
    def __init__(self, rules: Rules, changes: Changes, ids: Ids) -> None:
        self._rules, self._changes, self._ids = rules, changes, ids
        self._rows: list[tuple[Item, list[Copy[Any]]]] = []
        self.novel: set[int] = set()
        # Of the threads whose listings have changed.
        self.new_listings: dict[int, Listings] = {}
        self.repositories: set[str] = set()
        self.attachments: set[int] = set()

    def fold(self, copies: list[Copy[Any]]) -> dict[int, History]:
        """Adds a row for each item to the changes. Returns the history of each thread, by its id."""
        by_type = grouped(copies, lambda copy: type(copy.seen))
        by_thread = grouped(by_type.get(EventSeen, ()), self._ids.thread_of)
        histories = {thread: fold_history(events) for thread, events in by_thread.items()}
        listings = self._listings(histories)
        for comment in fold_comments(by_type.get(CommentSeen, ())):
            if own := listings.get(self._ids.thread_of(comment.best) or 0):
                comment.deleted = is_deleted(comment, own)
            self._keep(comment, rows.comment)
        for kind, (fold, row_of) in _FOLDS.items():
            for folded in fold(by_type.get(kind, ())):
                self._keep(folded, row_of)
        for history in histories.values():
            for event in history.events:
                self._keep(event, rows.event)
        for same in grouped(by_type.get(AttachmentSeen, ()), lambda copy: copy.item).values():
            self._keep_attachment(same)
        self._add_rows()
        return histories

    def _listings(self, histories: dict[int, History]) -> dict[int, Listings]:
        now: dict[int, Listings] = {event.thread_id: {} for event in self._changes.removed[Event]}
        now |= {thread: history.listings for thread, history in histories.items()}
        before = stored_listings({*now, *self._ids.of_threads.values()})
        self.new_listings = {thread: own for thread, own in now.items() if own != before.get(thread, {})}
        return before | now

    def _keep(self, folded: Any, row_of: Callable[[Any, Rules], Item]) -> None:
        """A redacted item gets no row at all, so no page, feed or export has to remember to leave it out."""
        copies: list[Copy[Any]] = folded.copies
        self._note_news(copies)
        if self._rules.hides(copies):
            self._changes.withhold(copies, redacted=True)
            self._rules.tie_to_sources(copies)
            return
        if isinstance(folded, FoldedComment):
            self._changes.withhold(copies if folded.deleted else folded.replaced, redacted=False)
        row = row_of(folded, self._rules)
        self._rows.append((row, copies))
        if isinstance(row, Mail):
            row.quotes = self._ids.thread_of(folded.best)
            return
        if isinstance(row, ThreadItem):
            row.thread_id = self._ids.thread_of(copies[0]) or row.thread_id
        self.repositories.update(copy.repo for copy in copies if copy.repo)

    def _keep_attachment(self, copies: list[Copy[AttachmentSeen]]) -> None:
        self._note_news(copies)
        if self._rules.hides(copies):
            self._changes.withhold(copies, redacted=True)
            self._rules.tie_to_sources(copies)
        elif thread_id := self._ids.thread_of(copies[0]):
            self._changes.attach(rows.attachment(copies, thread_id), copies[0].repo)
            self.attachments.add(copies[0].item)

    def _add_rows(self) -> None:
        # In order of arrival, so that an id stays with the row that had it first.
        self._rows.sort(key=lambda pair: min(copy.source for copy in pair[1]))
        for (row, copies), free in zip(self._rows, self._ids.free([row.id for row, _ in self._rows]), strict=True):
            row.id = free
            self._changes.add(row, copies[0].repo)

    def _note_news(self, copies: list[Copy[Any]]) -> None:
        if len(copies) == 1:
            self.novel.add(copies[0].source)
            return
        for same in grouped(copies, _statement).values():
            self.novel.add(min(copy.source for copy in same))


def _statement(copy: Copy[Any]) -> object:
    seen = copy.seen
    if isinstance(seen, CommentSeen):
        body = seen.body if seen.action != "wrote" else None
        return seen.action, copy.wording, body, seen.review_thread, seen.account, seen.minimized
    if isinstance(seen, CommitSeen):
        return seen.sha, seen.message, seen.files, seen.branch, seen.merges
    if isinstance(seen, EventSeen):
        of_thread = seen.state, seen.state_reason, seen.commits, seen.listed, seen.milestone, seen.draft, seen.size
        return seen.kind is EventKind.DISMISSED, seen.account, of_thread
    return copy.wording
