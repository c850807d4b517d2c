"""From rows to the search library's documents."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from operator import attrgetter
from typing import Any

from django.conf import settings

from archive.db import bulk
from archive.fold.references import references_in
from archive.models import Alias, Comment, Commit, Identity, Mail, Outbox, PullCommit, Repository, Thread
from archive.text import prose
from archive.text.display import always_masked
from search.documents import LONGEST_TEXT, Document, Role

Kind = Outbox.Kind

KINDS = {"pull": "pr", "issue": "issue", "discussion": "discussion", "ticket": "ticket"}
_ROLES = {"description": Role.BODY, "comment": Role.COMMENT, "review_comment": Role.REVIEW, "review": Role.REVIEW}
_COMMENT_COLUMNS = (
    "id",
    "thread_id",
    "kind",
    "author",
    "bot",
    "created",
    "lists",
    "path",
    "body",
    "hunk",
    "earlier",
    "via",
)
_ROWS_AT_ONCE = 1000


class Stale:
    """The documents that some outbox rows name."""

    def __init__(self, tasks: Iterable[tuple[str, int]]) -> None:
        # In the order of arrival, which is the order on disk.
        self._keys: dict[str, dict[int, None]] = defaultdict(dict)
        for kind, key in tasks:
            self._keys[kind][key] = None
        if threads := self._keys.pop(Kind.THREAD, None):
            self._keys[Kind.HEAD] |= threads
            comments = Comment.objects.filter(thread_id__any=threads).values_list("id", flat=True)
            self._keys[Kind.COMMENT] |= dict.fromkeys(comments)
        # A description has its pull request's paths too.
        heads = Thread.objects.pulls().filter(id__any=self._keys[Kind.HEAD].keys() - (threads or ()))
        descriptions = Comment.objects.describing(heads.with_repository().only("number", "repository"))
        self._keys[Kind.COMMENT] |= dict.fromkeys(descriptions.values_list("id", flat=True))

    def keys(self) -> Collection[int]:
        return set().union(*self._keys.values())

    def documents(self) -> Iterator[Document]:
        """Those that still exist, as they are now."""
        names = _repository_names()
        people = _people()
        for kind, load in (
            (Kind.HEAD, _heads),
            (Kind.COMMENT, _comments),
            (Kind.COMMIT, _commits),
            (Kind.MAIL, _mails),
        ):
            for batch in bulk.batched(
                self._keys[kind], _ROWS_AT_ONCE // (10 if kind in (Kind.COMMIT, Kind.MAIL) else 1)
            ):
                yield from _masked(_with_identities(load(batch, names), people))


def _people() -> dict[str, tuple[str, ...]]:
    """For each login, name and address that the admin has joined: all that person's."""
    by_person = defaultdict(list)
    for person, value in Identity.objects.order_by("id").values_list("person", "value"):
        by_person[person].append(value)
    return {value: tuple(values) for values in by_person.values() for value in values}


def _with_identities(documents: Iterable[Document], people: dict[str, tuple[str, ...]]) -> Iterator[Document]:
    """An anonymous reader's `author:` is masked too, and so learns no more of an address than a page shows."""
    for document in documents:
        if people or document.identities:
            names = (*reversed(document.identities), (document.author or "").lower())
            own = (*next(filter(None, map(people.get, names)), ()), *document.identities)
            document.identities = tuple(dict.fromkeys((*own, *(always_masked(one) for one in own if "@" in one))))
        yield document


def _masked(documents: Iterable[Document]) -> Iterator[Document]:
    """As an anonymous reader sees them, or searching for one prefix after another would spell an address out."""
    for document in documents:
        document.title, document.body = always_masked(document.title), always_masked(document.body)
        document.aside, document.diff = always_masked(document.aside), always_masked(document.diff)
        yield document


def everything() -> Iterator[tuple[str, int]]:
    """Tasks for the whole archive."""
    for model, kind in ((Thread, Kind.THREAD), (Commit, Kind.COMMIT), (Mail, Kind.MAIL)):
        ids, last = model.objects.order_by("id").values_list("id", flat=True), -1
        while page := list(ids.filter(id__gt=last)[:10_000]):
            yield from ((kind.value, key) for key in page)
            last = page[-1]


Names = dict[int | None, tuple[str, ...]]


def _repository_names() -> Names:
    earlier = defaultdict(list)
    for old, new in Alias.objects.values_list("old", "new"):
        earlier[new.lower()].append(old)
    return {key: (name, *earlier[name.lower()]) for key, name in Repository.objects.values_list("id", "name")}


def _of_thread(thread: Any, names: Names) -> dict[str, Any]:
    return {
        "conversation": thread.id,
        "kind": KINDS[thread.kind],
        "state": "landed" if thread.landed else thread.state,
        "title": thread.title or "",
        "repos": names.get(thread.repository_id, ()),
    }


def _of_author(row: Any) -> dict[str, Any]:
    return {"key": row.id, "author": row.author, "bot": row.bot, "created": row.created, "lists": row.lists}


def _paths_changed(threads: Iterable[int]) -> dict[int, tuple[str, ...]]:
    """By the commits that each pull request brought in."""
    paths: dict[int, set[str]] = defaultdict(set)
    for thread, own in PullCommit.objects.filter(thread_id__any=threads).values_list("thread_id", "commit__paths"):
        paths[thread].update(own)
    return {thread: tuple(sorted(own)) for thread, own in paths.items()}


def _heads(ids: list[int], names: Names) -> Iterator[Document]:
    changed = _paths_changed(ids)
    for thread in Thread.objects.filter(id__any=ids):
        yield Document(
            role=Role.TITLE,
            head=True,
            paths_changed=changed.get(thread.id, ()),
            **_of_thread(thread, names),
            **_of_author(thread),
        )


def _comments(ids: list[int], names: Names) -> Iterator[Document]:
    comments = Comment.objects.filter(id__any=ids)
    shown = comments if settings.ARCHIVE_SHOW_REMOVED else comments.filter(deleted=False)
    rows = sorted(shown.values_list(*_COMMENT_COLUMNS, named=True), key=attrgetter("thread_id"))
    threads = Thread.objects.filter(id__any={row.thread_id for row in rows})
    shared = {
        thread.id: _of_thread(thread, names)
        for thread in threads.values_list("id", "kind", "state", "landed", "title", "repository_id", named=True)
    }
    changed = _paths_changed(row.thread_id for row in rows if row.kind == "description")
    for row in rows:
        if row.thread_id in shared:
            own, aside = prose.split_markdown(row.body, row.kind == "description")
            earlier = row.earlier and Comment(earlier=row.earlier, via=row.via).shown_earlier
            yield Document(
                role=_ROLES[row.kind],
                body=own,
                aside="\n".join([aside, *(wording["body"] for wording in earlier)]),
                diff=row.hunk or "",
                paths=(row.path,) if row.path else (),
                paths_changed=changed.get(row.thread_id, ()) if row.kind == "description" else (),
                mentions=_mentions(own),
                **shared[row.thread_id],
                **_of_author(row),
            )


def _commits(ids: list[int], names: Names) -> Iterator[Document]:
    for commit in Commit.objects.filter(id__any=ids):
        yield Document(
            conversation=commit.id,
            role=Role.BODY,
            head=True,
            kind="commit",
            repos=names.get(commit.repository_id, ()),
            title=commit.subject,
            body=commit.description,
            diff="\n".join(file["diff"] for file in commit.files),
            paths=tuple(commit.paths),
            mentions=_mentions(commit.message),
            identities=tuple(filter(None, (commit.author, commit.sender))),
            **_of_author(commit),
        )


def _mails(ids: list[int], names: Names) -> Iterator[Document]:
    for mail in Mail.objects.filter(id__any=ids):
        own, aside = prose.split_mail(mail.body[:LONGEST_TEXT])
        yield Document(
            conversation=mail.thread_id,
            role=Role.BODY if mail.is_first else Role.COMMENT,
            head=mail.is_first,
            kind="mail",
            title=mail.subject,
            body=own,
            aside=" ".join([aside, *(attachment["name"] for attachment in mail.attachments)]),
            diff="\n".join(mail.attached_texts),
            mentions=_mentions(own),
            identities=tuple(filter(None, (mail.writer, mail.sender))),
            **_of_author(mail),
        )


def _mentions(text: str) -> tuple[str, ...]:
    if "@" not in text:
        return ()
    return tuple({reference.name for reference in references_in(text, None) if reference.kind == "person"})
