"""Collects what one fold adds and removes, with all that follows from it, and writes it in bulk."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from operator import attrgetter
from typing import Any

from django.db.models import Model

from archive import limits
from archive.db import bulk, versions
from archive.fold import keys
from archive.fold.copies import Copy
from archive.fold.pulls import picked_from
from archive.fold.references import references_in
from archive.fold.statements import commits_reverted, statements_in
from archive.models import (
    ITEM_MODELS,
    Attachment,
    Comment,
    Commit,
    CommitName,
    Embedding,
    FileActivity,
    Item,
    Link,
    Mail,
    MailName,
    MeaningState,
    Outbox,
    PendingEmbedding,
    Push,
    Withheld,
)
from archive.parsers.jira_names import place_of_key
from archive.store.counts import CountChanges

DETAILS: dict[type[Model], tuple[str, ...]] = {
    Link: ("item", "target", "relation", "comment_id", "commit_id", "mail_id"),
    FileActivity: ("item", "repository_id", "path", "old_path", "at", "comment_id", "commit_id"),
    CommitName: ("item", "name", "commit_id"),
    MailName: ("item", "name", "mail_id"),
    Attachment: ("item", "thread_id", "source_id", "key", "comment_keys", "url", "name", "content_type", "size"),
    Withheld: ("item", "source_id", "redacted"),
}
_INDEXED: dict[type[Item], str] = {Comment: "comment", Commit: "commit", Mail: "mail"}
_EMBEDDED = {kind.name.lower(): kind for kind in PendingEmbedding.Kind} | {"head": PendingEmbedding.Kind.THREAD}
_MOST_MENTIONS = 200


class Changes:
    def __init__(self) -> None:
        self.removed: dict[type[Item], list[Any]] = defaultdict(list)
        self.added: dict[type[Item], dict[int, Any]] = defaultdict(dict)
        self.counts = CountChanges()
        self._details: dict[type[Model], list[tuple[Any, ...]]] = defaultdict(list)
        self._outbox: dict[tuple[str, int], None] = {}
        # Those that came or went, or whose kind, opening, ending or commits have changed.
        self.threads: set[int] = set()
        # The threads and commits to which a link came or went, other than a mention.
        self.linked: set[int] = set()
        # The scopes whose pages change: see `archive.db.versions`.
        self.scopes: set[int] = set()
        # For an import's summary: the threads that are new, those whose title or the like has changed, and the
        # sources that did either.
        self.new_threads: set[int] = set()
        self.updated_threads: set[int] = set()
        self.novel: set[int] = set()

    def remove(self, items: set[int]) -> None:
        """Deletes all that was derived for these items."""
        if not items:
            return
        for model in ITEM_MODELS:
            if rows := list(model._default_manager.filter(item__any=items)):
                self.removed[model] += rows
                bulk.delete(model, "id", (row.id for row in rows))
            for row in rows:
                self.count(row, -1)
        for target, relation in Link.objects.filter(item__any=items).values_list("target", "relation"):
            self._note_link(target, relation)
        for detail in DETAILS:
            bulk.delete(detail, "item", items)

    def add(self, row: Item, repo: str) -> None:
        self.added[type(row)][row.id] = row
        if isinstance(row, Comment):
            if not row.deleted:
                self._mention(row, row.body, repo)
                if named := {keys.thread_id(one.repo, one.number) for one in statements_in(row.body, repo)}:
                    self._link(row, Link.Relation.OUTCOME, {row.thread_id, *named})
            self._note_files(row, {row.path: None} if row.path else {})
        elif isinstance(row, Commit):
            self._mention(row, row.message, repo)
            self._note_files(row, dict.fromkeys(row.paths) | {file["path"]: file["old_path"] for file in row.files})
            self._name_commit(row, repo)
            reverted = {keys.commit_family_id(repo, sha) for sha in commits_reverted(row.message)}
            self._link(row, Link.Relation.REVERTS, reverted)
            for relation, numbers in (
                (Link.Relation.CLOSES, row.closes),
                (Link.Relation.PROPOSED, row.proposed_in),
            ):
                self._link(row, relation, (keys.thread_id(repo, number) for number in numbers))
        elif isinstance(row, Mail):
            lines = limits.first_lines(row.body).split("\n")
            self._mention(row, "\n".join(line for line in lines if line[:1] != ">"), None)

    def attach(self, row: Attachment, repo: str) -> None:
        self._details[Attachment].append(attrgetter(*DETAILS[Attachment])(row))
        self.scopes |= {versions.of_thread(row.thread_id), versions.of_repository(keys.repository_id(repo))}

    def name_mail(self, mail: Mail, names: Iterable[int]) -> None:
        self._details[MailName] += [(mail.item, name, mail.id) for name in names]

    def withhold(self, copies: list[Copy[Any]], redacted: bool) -> None:
        self._details[Withheld] += {(copy.item, copy.source, redacted) for copy in copies}

    def count(self, row: Item, step: int) -> None:
        """A row comes or goes: the counts and the search index have to follow."""
        self.counts.count(row, step)
        self.scopes.add(versions.of_item(row))
        if repository := getattr(row, "repository_id", None):
            self.scopes.add(versions.of_repository(repository))
            if isinstance(row, Commit | Push):
                self.scopes.add(versions.of_surroundings(repository))
        if kind := _INDEXED.get(type(row)):
            self.reindex(kind, row.id)

    def reindex(self, kind: str, key: int) -> None:
        self._outbox[kind, key] = None

    def new_items(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for model, rows in self.added.items():
            known = {row.item for row in self.removed[model]} if model is Commit else set()
            fresh = rows.keys() - {row.id for row in self.removed[model]}
            counts[str(model._meta.verbose_name)] += sum(rows[key].item not in known for key in fresh)
        return counts

    def write_items(self) -> None:
        for rows in self.added.values():
            bulk.insert(list(rows.values()))
            for row in rows.values():
                self.count(row, +1)
        for model, details in self._details.items():
            bulk.insert_values(model, DETAILS[model], details)

    def write_consequences(self, index: bool = True) -> None:
        self.counts.save()
        if self.scopes:
            versions.change(self.scopes)
        if index:
            self._spare_unchanged()
            bulk.insert_values(Outbox, ("kind", "key"), self._outbox)
        if self._outbox and MeaningState.objects.exists():
            self._drop_vectors()

    def _drop_vectors(self) -> None:
        """Here and not with the index, so that a hidden text's vector goes in the same transaction as its row."""
        stale = {key: _EMBEDDED[kind] for kind, key in self._outbox}
        for comment in (*self.removed[Comment], *self.added[Comment].values()):
            if comment.kind == Comment.Kind.DESCRIPTION and stale.pop(comment.id, None):
                stale[comment.thread_id] = PendingEmbedding.Kind.THREAD
        for model in (Embedding, PendingEmbedding):
            bulk.delete(model, "key", stale)
        bulk.insert_values(PendingEmbedding, ("key", "kind"), ((key, kind.value) for key, kind in stale.items()))

    def _spare_unchanged(self) -> None:
        """Most rows that are folded again come out as they were, and the index need not hear of those."""
        for model, kind in _INDEXED.items():
            values = attrgetter(*(field.attname for field in model._meta.concrete_fields))
            for old in self.removed[model]:
                if (new := self.added[model].get(old.id)) and values(new) == values(old):
                    self._outbox.pop((kind, old.id), None)

    def _mention(self, row: Item, text: str, repo: str | None) -> None:
        targets: dict[int, None] = {}
        for kind, name, where, _ in references_in(text, repo):
            if where and kind == "thread":
                targets[keys.thread_id(where, int(name))] = None
            elif kind == "ticket":
                targets[keys.thread_id(*place_of_key(name))] = None
            elif where and kind == "commit":
                targets[keys.commit_family_id(where, name)] = None
        targets.pop(row.conversation_id, None)
        targets.pop(row.item, None)
        self._link(row, Link.Relation.MENTIONS, list(targets)[:_MOST_MENTIONS])

    def _link(self, row: Item, relation: str, targets: Iterable[int]) -> None:
        for target in targets:
            self._note_link(target, relation)
            owners = (row.id if isinstance(row, model) else None for model in (Comment, Commit, Mail))
            self._details[Link].append((row.item, target, str(relation), *owners))

    def _note_link(self, target: int, relation: str) -> None:
        self.scopes.add(versions.of_thread(target))
        if relation != Link.Relation.MENTIONS:
            self.linked.add(target)

    def _note_files(self, row: Comment | Commit, old_paths: dict[str, str | None]) -> None:
        if not row.repository_id:
            return
        owners, longest = (row.id, None) if isinstance(row, Comment) else (None, row.id), FileActivity.LONGEST_PATH
        for path, old_path in old_paths.items():
            self._details[FileActivity].append(
                (row.item, row.repository_id, path[:longest], old_path and old_path[:longest], row.at, *owners)
            )

    def _name_commit(self, row: Commit, repo: str) -> None:
        if not row.repository_id:
            return
        names = {keys.commit_family_id(repo, sha) for sha in (*row.merges, *picked_from(row.message))}
        change = keys.change_id(row.repository_id, row.subject, row.created)
        self._details[CommitName] += [(row.item, name, row.id) for name in (*names, change) if name]
