"""Comments that were deleted on GitHub. Nothing tells of that, but a later backup no longer lists them."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from archive.fold.comments import FoldedComment
from archive.fold.copies import slack
from archive.parsers.observations import Action, CommentKind, CommentSeen, EventSeen, Fidelity

_DIGITS = "0123456789"


class Listing(NamedTuple):
    """All a thread's comments of one kind, at some moment no earlier than `at`."""

    at: datetime
    ids: frozenset[int]


# By how the anchors of that kind start.
Listings = dict[str, Listing]


def latest_listings(seens: Iterable[EventSeen]) -> Listings:
    """A deletion may leave a thread's time as it was. So of two backups with one time, the shorter is the later."""
    latest: Listings = {}
    for at, start, ids in ((seen.observed, *pair) for seen in seens if seen.observed for pair in seen.listed):
        if start not in latest or at > latest[start].at:
            latest[start] = Listing(at, frozenset(ids))
        elif at == latest[start].at:
            latest[start] = Listing(at, latest[start].ids.intersection(ids))
    return latest


def is_deleted(comment: FoldedComment, listings: Listings) -> bool:
    """A backup outranks a mail that it is later than. Of a comment that has no anchor, it says nothing."""
    seens = [copy.seen for copy in comment.copies]
    if not (listing := listing_for(seens[0].anchor, comment.kind, listings)):
        return comment.deleted
    if id_in(seens[0].anchor or "") in listing.ids:
        return any(seen.action is Action.REMOVED and not _existed_by(seen, listing.at) for seen in seens)
    return comment.deleted or any(_existed_by(seen, listing.at) for seen in seens)


def listing_for(anchor: str | None, kind: str, listings: Listings) -> Listing | None:
    start = (anchor or "").rstrip(_DIGITS)
    # GitBox may give a comment on code the anchor of its review.
    is_borrowed = start == "pullrequestreview-" and kind != CommentKind.SUMMARY
    return None if is_borrowed or start == anchor else listings.get(start)


def id_in(anchor: str) -> int:
    return int(anchor[len(anchor.rstrip(_DIGITS)) :])


def _existed_by(seen: CommentSeen, moment: datetime) -> bool:
    """For others to see: the comments of a review are in no backup until it is sent."""
    if not seen.when:
        return False
    if seen.fidelity is Fidelity.BACKUP:
        return max(seen.when.at, seen.sent or seen.when.at) <= moment
    return seen.when.at <= (moment if seen.fidelity is Fidelity.MAIL else moment - slack(seen))
