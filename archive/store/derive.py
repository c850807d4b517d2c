"""The one path from observations to rows. Import, rebuild, alias and redaction all take it."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from archive.fold import keys
from archive.fold.comments import fold_comments
from archive.fold.commits import fold_commits
from archive.fold.copies import Copy, file_copy, grouped
from archive.fold.events import History, fold_history
from archive.fold.mails import fold_mails
from archive.fold.pushes import fold_pushes
from archive.models import Item, Reading
from archive.parsers.observations import CommentSeen, CommitSeen, EventSeen, MailSeen, PushSeen, ThreadSeen
from archive.parsers.parse import PARSER_VERSION, Parsed
from archive.store import bulk, rows, sightings
from archive.store.changes import Changes
from archive.store.mail_threads import thread_mail
from archive.store.rules import Rules
from archive.store.threads import update_repositories, update_threads

_FOLDS: dict[type, tuple[Callable[[Any], Sequence[Any]], Callable[[Any, Rules], Item]]] = {
    CommentSeen: (fold_comments, rows.comment),
    CommitSeen: (fold_commits, rows.commit),
    PushSeen: (fold_pushes, rows.push),
    MailSeen: (fold_mails, rows.mail),
}
_REFOLD_BATCH = 1000


@dataclass(slots=True)
class Outcome:
    # The sources that said something which no earlier one had.
    novel: set[int] = field(default_factory=set)
    new_items: Counter[str] = field(default_factory=Counter)


def derive(batch: Sequence[tuple[int, Parsed]], rules: Rules, index: bool = True) -> Outcome:
    """Folds every item that these stored sources touch, from all its copies. Call it while `writing`."""
    filed = [file_copy(seen, source, rules.aliases) for source, parsed in batch for seen in parsed.observations]
    headings = [copy for copy in filed if isinstance(copy.seen, ThreadSeen)]
    copies = [copy for copy in filed if not isinstance(copy.seen, ThreadSeen)]
    notifications = _record_readings(batch, headings)
    circle = sightings.circle_around(copies)
    sightings.record(copies, circle)
    copies += sightings.stored_copies(circle, {source for source, _ in batch}, rules.aliases)

    folding = _Folding(rules)
    folding.changes.remove(circle.known_items)
    histories = folding.fold(copies)
    thread_mail(folding.changes, notifications)
    folding.changes.write_items()
    new_threads = update_threads(headings, histories, folding.changes, rules)
    update_repositories(folding.repositories, folding.changes)
    folding.changes.write_consequences(index)
    return Outcome(folding.novel, Counter(thread=new_threads) + folding.changes.new_items())


def refold(source_ids: Iterable[int]) -> None:
    """Derives stored sources again, after the rules have changed."""
    rules = Rules.load()
    for batch in bulk.batched(sightings.parse_sources(source_ids), _REFOLD_BATCH):
        bulk.delete(Reading, "source_id", (source for source, _ in batch))
        derive(batch, rules)


def _record_readings(batch: Sequence[tuple[int, Parsed]], headings: list[Copy[ThreadSeen]]) -> set[int]:
    threads = {copy.source: copy.item for copy in headings}
    readings = [
        (
            source,
            PARSER_VERSION,
            keys.mail_id(parsed.message_id) if parsed.message_id else None,
            threads.get(source),
        )
        for source, parsed in batch
    ]
    bulk.insert_values(Reading, ("source_id", "parser_version", "message", "thread"), readings)
    return {message for _, _, message, thread in readings if message and thread}


class _Folding:
    def __init__(self, rules: Rules) -> None:
        self.rules, self.changes = rules, Changes()
        self.novel: set[int] = set()
        self.repositories: set[str] = set()

    def fold(self, copies: list[Copy[Any]]) -> dict[int, History]:
        by_type = grouped(copies, lambda copy: type(copy.seen))
        for kind, (fold, row_of) in _FOLDS.items():
            for folded in fold(by_type.get(kind, ())):
                self._keep(folded, row_of)
        histories = {}
        for events in grouped(by_type.get(EventSeen, ()), lambda copy: copy.item).values():
            history = histories[keys.thread_id(events[0].repo, events[0].seen.number)] = fold_history(events)
            for event in history.events:
                self._keep(event, rows.event)
        return histories

    def _keep(self, folded: Any, row_of: Callable[[Any, Rules], Item]) -> None:
        """A redacted item gets no row at all, so no page, feed or export has to remember to leave it out."""
        copies: list[Copy[Any]] = folded.copies
        self._note_news(copies)
        if self.rules.bans and self.rules.bans.covering(copies):
            self.changes.withhold(copies, redacted=True)
            return
        if getattr(folded, "deleted", False):
            self.changes.withhold(copies, redacted=False)
        self.changes.add(row_of(folded, self.rules), copies[0].repo)
        if not isinstance(copies[0].seen, MailSeen):
            self.repositories.update(copy.repo for copy in copies if copy.repo)

    def _note_news(self, copies: list[Copy[Any]]) -> None:
        if len(copies) == 1:
            self.novel.add(copies[0].source)
            return
        for same in grouped(copies, _statement).values():
            self.novel.add(min(copy.source for copy in same))


def _statement(copy: Copy[Any]) -> object:
    seen = copy.seen
    if isinstance(seen, CommentSeen):
        return seen.action, copy.wording, seen.body if seen.action != "wrote" else None
    if isinstance(seen, CommitSeen):
        return seen.sha, seen.message, seen.files, seen.branch
    return copy.wording
