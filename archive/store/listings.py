"""Keeps each thread's listings of comments, so that a comment can be folded without reading its thread's backups."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping

from archive.db import bulk
from archive.fold.deletions import Listing, Listings, id_in, listing_for
from archive.models import Comment, CommentListing


def stored_listings(threads: Iterable[int]) -> dict[int, Listings]:
    found: dict[int, Listings] = defaultdict(dict)
    for row in CommentListing.objects.filter(thread__any=threads):
        found[row.thread][row.anchor_start] = Listing(row.at, frozenset(row.ids))
    return found


def replace_listings(changed: Mapping[int, Listings], folded: Container[int]) -> set[int]:
    """Returns a source of each comment that has to be folded again. Those just `folded` are right already."""
    if not changed:
        return set()
    bulk.delete(CommentListing, "thread", changed)
    bulk.insert_values(
        CommentListing,
        ("thread", "anchor_start", "at", "ids"),
        ((thread, start, at, sorted(ids)) for thread, own in changed.items() for start, (at, ids) in own.items()),
    )
    comments = Comment.objects.filter(thread_id__any=changed, anchor__isnull=False)
    outdated = set()
    for row in comments.values_list("id", "thread_id", "anchor", "kind", "at", "deleted", "source_id", named=True):
        listing = listing_for(row.anchor, row.kind, changed[row.thread_id])
        is_missing = bool(listing and row.at <= listing.at and id_in(row.anchor or "") not in listing.ids)
        if is_missing != row.deleted and row.id not in folded:
            outdated.add(row.source_id)
    return outdated
