"""Derives sources again, in place, after the parsers or the admin's rules have changed.

What they yielded before is replaced in the same transaction, so a reader never sees an item missing.
"""

from collections.abc import Collection, Container, Iterable

from archive.db import bulk, versions
from archive.fold.copies import copy_of, grouped
from archive.fold.threads import Heading, fold_headings, heading_of
from archive.models import ItemSource, ParseRecord, StoredOriginal, Thread
from archive.models.fields import numbered
from archive.parsers.observations import ThreadSeen
from archive.parsers.parse import Parsed
from archive.store import item_sources
from archive.store.derive import Batch, Earlier, Outcome, derive
from archive.store.ids import ThreadKey, thread_key
from archive.store.rules import Rules
from archive.store.threads import heading_in, replace_headings

_BATCH_SIZE = 1000


def refold(source_ids: Iterable[int]) -> None:
    """Call it while `writing`."""
    rules, waiting = Rules.load(), set(source_ids)
    for batch in bulk.batched(item_sources.parse_sources(waiting), _BATCH_SIZE):
        waiting -= {source for source, _ in batch}
        rederive(batch, rules, waiting)


def forget(source_ids: Collection[int]) -> None:
    """Takes back all that these sources yielded. Call it while `writing`."""
    rederive([(source, Parsed()) for source in source_ids], Rules.load())
    bulk.delete(ParseRecord, "source_id", source_ids)


def derive_new(batch: Batch, rules: Rules) -> Outcome:
    """Derives originals that have yielded nothing yet, and then again the stored ones that they have outdated."""
    outcome = derive(batch, rules)
    rederive(list(item_sources.parse_sources(outcome.outdated)), rules)
    return outcome


def rederive(batch: Batch, rules: Rules, waiting: Container[int] = ()) -> set[str]:
    """`waiting` are the sources whose turn is still to come. Returns the repositories' names, as these spell them."""
    done: set[int] = set()
    repositories: set[str] = set()
    while batch:
        sources = {source for source, _ in batch}
        held = set(StoredOriginal.objects.held().filter(id__any=sources).values_list("id", flat=True))
        batch = [(source, Parsed() if source in held else parsed) for source, parsed in batch]
        seen = list(ItemSource.objects.filter(source_id__any=sources).values_list("item", "repository", "number"))
        notifications = ParseRecord.objects.filter(source_id__any=sources).exclude(thread=None)
        earlier = Earlier(
            {item for item, _, _ in seen}, set(filter(None, notifications.values_list("message", flat=True)))
        )
        outcome = derive(batch, rules, earlier=earlier)
        bulk.delete(ParseRecord, "source_id", held)
        headings = _headings_in(batch, rules)
        threads = {(repository, number) for _, repository, number in seen if repository and number is not None}
        _check_headings(threads | headings.keys(), headings, rules, waiting)
        versions.change_everything()
        done |= sources
        repositories |= outcome.repositories
        batch = list(item_sources.parse_sources(outcome.outdated - done))
    return repositories


def _check_headings(
    threads: set[ThreadKey], headings: dict[ThreadKey, Heading], rules: Rules, waiting: Container[int]
) -> None:
    """`derive` keeps a stored title unless a better one comes. But no source may give the stored one any more.

    Unless this batch gives it, all the thread's sources are read, once the last of them has had its turn.
    """
    doubtful = {
        (thread.repository_id, thread.number): thread
        for where in numbered(threads)
        for thread in Thread.objects.filter(where)
        if headings.get((thread.repository_id, thread.number)) != heading_in(thread)
    }
    sources: dict[ThreadKey, set[int]] = {key: set() for key in doubtful}
    for where in numbered(doubtful, "repository"):
        for repository, number, source in ItemSource.objects.filter(where).values_list(
            "repository", "number", "source_id"
        ):
            sources[repository or 0, number or 0].add(source)
    due = [key for key, own in sources.items() if not any(source in waiting for source in own)]
    true = _headings_in(item_sources.parse_sources(set().union(*(sources[key] for key in due))), rules)
    replace_headings({doubtful[key]: true.get(key) for key in due})


def _headings_in(parsed_sources: Iterable[tuple[int, Parsed]], rules: Rules) -> dict[ThreadKey, Heading]:
    copies = (
        copy_of(seen, source, rules.aliases)
        for source, parsed in parsed_sources
        for seen in rules.believed(source, parsed).observations
        if isinstance(seen, ThreadSeen)
    )
    by_thread = grouped((copy for copy in copies if not rules.hides([copy])), thread_key)
    return {key: fold_headings(heading_of(copy.seen) for copy in own) for key, own in by_thread.items()}
