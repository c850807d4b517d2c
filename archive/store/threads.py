"""Keeps the Thread and Repository rows in step with the items that a fold wrote."""

from collections.abc import Iterable, Mapping
from copy import copy as duplicate
from typing import Any

from django.db.models import Count, Max

from archive.db import bulk, versions
from archive.fold import keys
from archive.fold.copies import Copy, grouped, lists_of
from archive.fold.events import History
from archive.fold.threads import Heading, fold_headings, heading_of
from archive.models import Comment, Commit, Event, Label, Outbox, Push, Repository, Thread
from archive.models.fields import numbered
from archive.models.items import UNDATED
from archive.parsers.observations import ThreadKind, ThreadSeen
from archive.store import rows
from archive.store.changes import Changes
from archive.store.closed_by_commit import mark_landed
from archive.store.outcomes import respell_outcomes, update_outcomes
from archive.store.pulls import join_commits
from archive.store.rules import Rules
from archive.store.tickets import mark_moved, moved_away, replace_ticket_links
from archive.store.transfers import mark_transferred, opened_with

_NO_HISTORY = History([], None, Thread.State.UNKNOWN.value, None)
_LONGEST_LABEL = 200
_STATE_CHANGES = ("opened", "closed", "reopened", "merged")


def update_threads(
    copies: list[Copy[ThreadSeen]],
    histories: Mapping[int, History],
    changes: Changes,
    rules: Rules,
    recount: bool = False,
) -> int:
    """Returns how many threads are new. With `recount`, their stored counts are not trusted."""
    seen = grouped(copies, lambda copy: copy.item)
    items = [row for model in (Comment, Event) for row in (*changes.added[model].values(), *changes.removed[model])]
    by_commits = _closed_by_changed_commits(changes)
    touched = seen.keys() | {row.thread_id for row in items} | by_commits
    stored = {thread.id: thread for thread in Thread.objects.filter(id__any=touched)}
    threads = {key: duplicate(thread) for key, thread in stored.items()}
    for key, same_thread in seen.items():
        if rules.hides(same_thread):
            threads.pop(key, None)
        else:
            threads[key] = _with_heading(threads.get(key), same_thread)
    with_history = (histories.keys() | {event.thread_id for event in changes.removed[Event]}) & threads.keys()
    for key in with_history:
        _take_history(threads[key], histories.get(key, _NO_HISTORY), rules)
    other_kind = {key for key in threads.keys() & stored.keys() if threads[key].kind != stored[key].kind}
    mark_landed([threads[key] for key in (with_history | by_commits | other_kind) & threads.keys()])
    shrunk = {row.thread_id for model in (Comment, Event) for row in changes.removed[model]}
    _count(threads, set(threads) if recount else shrunk & threads.keys(), changes)
    had_transfer = any(event.kind == "transferred" for event in changes.removed[Event])
    events = (*changes.added[Event].values(), *changes.removed[Event])
    for other in (*opened_with([*stored.values(), *threads.values()], had_transfer), *moved_away(events)):
        if other.id not in stored:
            stored[other.id], threads[other.id] = other, duplicate(other)
    mark_transferred(threads.values())
    mark_moved(threads.values())
    for thread in stored.values():
        changes.counts.count(thread, -1)
    for key in stored.keys() | threads.keys():
        before, after = stored.get(key), threads.get(key)
        if after:
            changes.counts.count(after, +1)
            _note_news(before, after, seen.get(key, []), changes)
        if either := after or before:
            changes.scopes |= {versions.of_thread(key), versions.of_repository(either.repository_id)}
            if not (before and after) or (before.title, before.kind) != (after.title, after.kind):
                changes.scopes.add(versions.of_surroundings(either.repository_id))
        # Every comment is indexed with its thread's title and state.
        if before and after and _inherited(before) != _inherited(after):
            changes.reindex(Outbox.Kind.THREAD.value, key)
        elif not before or not after or _opening(before) != _opening(after):
            changes.reindex(Outbox.Kind.HEAD.value, key)
        if not (before and after) or _course(before) != _course(after):
            changes.threads.add(key)
    bulk.replace(Thread, stored, list(threads.values()))
    _replace_labels({key: thread.labels for key, thread in stored.items()}, threads.values())
    replace_ticket_links(stored, threads.values(), changes)
    return len(threads.keys() - stored.keys())


def _note_news(before: Thread | None, after: Thread, copies: list[Copy[ThreadSeen]], changes: Changes) -> None:
    """An original that brings a thread or changes its heading is no duplicate, even if it has no new item."""
    if not before:
        changes.new_threads.add(after.id)
        changes.novel.add(min(copy.source for copy in copies))
        return
    if _details(before) != _details(after):
        changes.updated_threads.add(after.id)
    old, new = heading_in(before).facts(), heading_in(after).facts()
    for name, value in new.items():
        if value != old.get(name, ""):
            telling = (copy.source for copy in copies if heading_of(copy.seen).facts().get(name) == value)
            changes.novel.add(min(telling))


def heading_in(thread: Thread) -> Heading:
    labels, fields = tuple(thread.labels), tuple(map(tuple, thread.fields))
    title = thread.title, thread.title_rank
    return Heading(ThreadKind(thread.kind), *title, labels, thread.labels_rank, fields, thread.was_open)


def _take_heading(thread: Thread, heading: Heading) -> None:
    thread.kind, thread.title, thread.title_rank = heading.kind.value, heading.title, heading.title_rank
    thread.labels, thread.labels_rank = list(heading.labels), heading.labels_rank
    thread.fields = list(map(list, heading.fields))
    if heading.was_open and thread.state == Thread.State.UNKNOWN:
        thread.state = Thread.State.OPEN.value
    elif thread.was_open and not heading.was_open and not thread.events.filter(kind__in=_STATE_CHANGES).exists():
        thread.state = Thread.State.UNKNOWN.value
    thread.was_open = heading.was_open


def _replace_labels(before: Mapping[int, list[str]], threads: Iterable[Thread]) -> None:
    after = {thread.id: thread for thread in threads if thread.labels}
    changed = [
        key for key in before.keys() | after.keys() if before.get(key, []) != getattr(after.get(key), "labels", [])
    ]
    bulk.delete(Label, "thread_id", changed)
    names = ((after[key], name[:_LONGEST_LABEL]) for key in changed if key in after for name in after[key].labels)
    bulk.insert([Label(None, thread.repository_id, thread.id, name, name.casefold()) for thread, name in names])


def _closed_by_changed_commits(changes: Changes) -> set[int]:
    commits = (*changes.added[Commit].values(), *changes.removed[Commit])
    places = ((commit.repository_id, number) for commit in commits for number in commit.closes)
    closed = (Thread.objects.filter(where, kind="pull", state="closed") for where in numbered(places))
    return {key for rows in closed for key in rows.values_list("id", flat=True)}


def replace_headings(headings: Mapping[Thread, Heading | None]) -> None:
    """None removes a thread of which no source tells any more."""
    changes, labels = Changes(), {thread.id: thread.labels for thread in headings}
    for thread, heading in headings.items():
        before = _inherited(thread)
        changes.counts.count(thread, -1)
        if heading:
            _take_heading(thread, heading)
            mark_landed([thread])
            changes.counts.count(thread, +1)
        if not heading or _inherited(thread) != before:
            changes.reindex(Outbox.Kind.THREAD.value, thread.id)
            changes.threads.add(thread.id)
    kept = [thread for thread, heading in headings.items() if heading]
    bulk.replace(Thread, labels, kept)
    _replace_labels(labels, kept)
    replace_ticket_links(labels, kept, changes)
    update_outcomes(changes, join_commits(changes))
    drop_if_empty({thread.repository_id for thread, heading in headings.items() if not heading})
    changes.scopes |= {versions.EVERYTHING} if headings else set()
    changes.write_consequences()


def add_repositories(names: Iterable[str]) -> set[int]:
    """Returns the ids of those that were there already, and now have a better spelling."""
    spellings = _best_spellings(names)
    stored = dict(Repository.objects.filter(id__any=spellings).values_list("id", "name"))
    bulk.insert([Repository(key, name) for key, name in spellings.items() if key not in stored])
    respelled = {key for key, name in stored.items() if spellings[key] < name}
    for key in respelled:
        Repository.objects.filter(id=key).update(name=spellings[key])
        versions.change_everything()
    return respelled


def note_servers(copies: Iterable[Copy[ThreadSeen]]) -> None:
    """Of the repositories that are on GitHub Enterprise."""
    for repo, server in {(copy.repo, copy.seen.server) for copy in copies if copy.seen.server}:
        if Repository.objects.filter(id=keys.repository_id(repo)).exclude(server=server).update(server=server):
            versions.change_everything()


def drop_emptied_repositories(names: Iterable[str], changes: Changes) -> None:
    """A repository has a row while it has a thread, a commit or a push. Those with these `names` have."""
    models: tuple[Any, ...] = (Comment, Event, Commit, Push)
    shrunk = {row.repository_id for model in models for row in changes.removed[model]} - {None}
    drop_if_empty(shrunk - set(map(keys.repository_id, names)))


def respell_repositories(names: Iterable[str]) -> None:
    """Given all the spellings that a repository's copies have, gives it the one that an import would."""
    for key, name in _best_spellings(names).items():
        if Repository.objects.filter(id=key).exclude(name=name).update(name=name):
            respell_outcomes([key], Changes())
    versions.change_everything()


def _best_spellings(names: Iterable[str]) -> dict[int, str]:
    """GitHub ignores case. Of two spellings the same one is kept, whichever came first."""
    return {keys.repository_id(name): name for name in sorted(names, reverse=True)}


def drop_if_empty(repositories: Iterable[int]) -> None:
    for key in repositories:
        if not any(model.objects.filter(repository_id=key).exists() for model in (Thread, Commit, Push)):
            Repository.objects.filter(id=key).delete()


def _with_heading(thread: Thread | None, copies: list[Copy[ThreadSeen]]) -> Thread:
    headings = [heading_of(copy.seen) for copy in copies]
    if thread:
        headings.append(heading_in(thread))
    else:
        first = copies[0]
        thread = Thread(id=first.item, repository_id=keys.repository_id(first.repo), number=first.seen.number)
    _take_heading(thread, fold_headings(headings))
    thread.state = str(thread.state)
    return thread


def _take_history(thread: Thread, history: History, rules: Rules) -> None:
    thread.author, thread.account, thread.bot = rows.authorship(history.author, history.account, rules).values()
    thread.state, thread.state_reason, thread.transferred_to = history.state, history.state_reason, None
    if thread.was_open and thread.state == Thread.State.UNKNOWN:
        thread.state = Thread.State.OPEN.value
    thread.milestone, thread.draft = history.milestone, history.draft
    thread.additions, thread.deletions, thread.changed_files = history.size or (None, None, None)
    thread.created, thread.only_day = rows.dating(history.created).values()
    thread.ended, thread.ended_only_day = rows.dating(history.ended).values()
    thread.hashes = list(history.commits)
    thread.lists = lists_of(copy for event in history.events for copy in event.copies)


def _count(threads: dict[int, Thread], afresh: set[int], changes: Changes) -> None:
    """Comments and last activity. Some threads are counted `afresh`; for the rest, the new rows are added on."""
    for key in afresh:
        threads[key].comment_count, threads[key].at = 0, UNDATED
    for model in (Comment, Event):
        totals = model.objects.filter(thread_id__any=afresh).values_list("thread_id")
        counted = totals.annotate(count=Count("at", filter=Comment.REPLY), latest=Max("at"))
        new = (row for row in changes.added[model].values() if row.thread_id not in afresh)
        added = ((row.thread_id, int(row.kind != Comment.Kind.DESCRIPTION), row.at) for row in new)
        for key, count, latest in (*counted, *added):
            if thread := threads.get(key):
                thread.comment_count += count if model is Comment else 0
                thread.at = max(thread.at, latest)


def _inherited(thread: Thread) -> tuple[object, ...]:
    return thread.title, thread.kind, thread.shown_state


def _details(thread: Thread) -> tuple[object, ...]:
    size = thread.additions, thread.deletions, thread.changed_files
    return thread.title, thread.labels, thread.field_values, thread.milestone, thread.draft, size


def _opening(thread: Thread) -> tuple[object, ...]:
    return thread.author, thread.bot, thread.created, thread.lists


def _course(thread: Thread) -> tuple[object, ...]:
    """All that the pull requests of commits, and the outcomes of threads, depend on."""
    ending = thread.shown_state, thread.ended, thread.state_reason, thread.transferred_to, thread.resolution
    last_words = thread.comment_count if thread.state == Thread.State.CLOSED else None
    return thread.kind, thread.author, thread.created, thread.hashes, ending, last_words
