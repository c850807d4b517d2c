"""Joins the copies that have no id, such as a page's, to the item that they are a copy of."""

from collections.abc import Callable
from datetime import datetime, timedelta
from difflib import SequenceMatcher
from itertools import chain

from archive.fold.candidates import Candidate, Candidates, hashes_of
from archive.fold.copies import DELIVERY_SLACK, NEVER, Copy, S, gap, near_in_time, slack
from archive.parsers.diffs import last_line
from archive.parsers.github_names import is_named
from archive.parsers.observations import CommentKind, CommentSeen, Fidelity

Group = list[Copy[S]]
Sameness = Callable[[Copy[S], Copy[S]], bool]
CommentCopy = Copy[CommentSeen]

# A mail is usually sent within this time, and clocks differ by less.
USUAL_DELAY = timedelta(minutes=1)
_LETTERS_COMPARED, _LEAST_SHARE_KEPT = 500, 0.75


def join_loose(groups: list[Group[S]], same: Sameness[S]) -> list[Group[S]]:
    """`groups` hold copies with one key each. A joined group keeps the key of its first copy."""
    loose = sorted((group for group in groups if group[0].loose), key=_firmness)
    if not loose:
        return groups
    settled = [group for group in groups if not group[0].loose]
    wanted = {text_hash for group in loose for text_hash in hashes_of(group)}
    with_id, without_id = Candidates[S](wanted), Candidates[S](wanted)
    for group in settled:
        if not wanted.isdisjoint(hashes_of(group)):
            with_id.add(Candidate(group, _firmness(group)))
    for group in loose:
        # Two mails with the same words and different dates are two items.
        pools = [with_id] if any(map(_is_dated_mail, group)) else [with_id, without_id]
        if match := _best_match(group, pools, same):
            match.join(group)
        else:
            settled.append(group)
            without_id.add(Candidate(group, _firmness(group)))
    return settled


def _best_match(group: Group[S], pools: list[Candidates[S]], same: Sameness[S]) -> Candidate[S] | None:
    occurrence = getattr(group[0].seen, "occurrence", 0)
    tried: set[Candidate[S]] = set()
    matches: dict[Candidate[S], tuple[tuple[bool, ...], timedelta, tuple[object, ...]]] = {}
    best = None
    for rounds in zip(*(pool.rounds_for(group, occurrence) for pool in pools), strict=True):
        for other in chain.from_iterable(rounds):
            if other not in tried and _matches(group, copies := other.compared, same):
                matches[other] = _differences(group, copies), _distance(group, copies), _firmness(copies)
            tried.add(other)
        if occurrence < len(matches):
            best = sorted(matches, key=matches.__getitem__)[occurrence]
            # Later rounds have less in common with the group, and cannot do better than no difference.
            if not any(matches[best][0]):
                break
    return best


def _matches(group: Group[S], other: Group[S], same: Sameness[S]) -> bool:
    return any(not set(a.hashes).isdisjoint(b.hashes) and same(a, b) for a in group for b in other)


def same_words(one: Copy[S], other: Copy[S]) -> bool:
    """Whether the texts agree, as far as both go."""
    shorter, longer = sorted((one, other), key=lambda copy: len(copy.wording))
    may_be_cut = getattr(shorter.seen, "truncated", False) or shorter.seen.fidelity is Fidelity.RELAYED
    return longer.wording.startswith(shorter.wording) if may_be_cut else shorter.wording == longer.wording


def _differences(group: Group[S], other: Group[S]) -> tuple[bool, ...]:
    """Whether their words differ, their authors, and their hunks."""
    return min(
        (not same_words(a, b), *(getattr(a.seen, name, "") != getattr(b.seen, name, "") for name in ("author", "hunk")))
        for a in group
        for b in other
    )


def _is_dated_mail(copy: Copy[S]) -> bool:
    return copy.seen.fidelity is Fidelity.MAIL and slack(copy.seen) == DELIVERY_SLACK


def _firmness(group: Group[S]) -> tuple[object, ...]:
    return min(
        (
            not _is_dated_mail(copy),
            copy.seen.when is None,
            slack(copy.seen),
            getattr(copy.seen, "truncated", False),
            copy.seen.when.at if copy.seen.when else NEVER,
            getattr(copy.seen, "occurrence", 0),
            copy.key,
        )
        for copy in group
    )


def _distance(group: Group[S], other: Group[S]) -> timedelta:
    gaps = (gap(a.seen, b.seen) for a in group for b in other)
    return min((between for between in gaps if between is not None), default=timedelta.max)


def same_comment(loose: CommentCopy, other: CommentCopy) -> bool:
    a, b = loose.seen, other.seen
    if (loose.repo.lower(), a.number) != (other.repo.lower(), b.number):
        return False
    if a.fidelity is Fidelity.MAIL and b.fidelity is Fidelity.BACKUP and a.when and b.when:
        return _is_mail_of(loose, a.when.at, other, b.when.at)
    if loose.text_hash != other.text_hash or not same_words(loose, other):
        return _is_edit_of_gathered(loose, other)
    if a.follows or b.follows:
        # "Ditto" is said many times in one review, so the code under it has to match too.
        siblings = (a.follows or a.anchor) == (b.follows or b.anchor)
        if Fidelity.RENDERED not in (a.fidelity, b.fidelity):
            # GitHub's own mail has only the end of a hunk.
            same_code = _same_line(a, b) if a.notification or b.notification else (a.path, a.hunk) == (b.path, b.hunk)
            return not siblings and same_code and near_in_time(a, b)
        if siblings or not _same_line(a, b):
            return False
    # The text of a GitHub page does not tell the kinds of comment apart.
    return (a.kind is b.kind or a.fidelity is Fidelity.RENDERED) and near_in_time(a, b)


def _is_mail_of(mail: CommentCopy, mailed: datetime, backup: CommentCopy, written: datetime) -> bool:
    """Since the mail, the comment may have been edited, or its author renamed or deleted."""
    a, b = mail.seen, backup.seen
    updated = b.observed or written
    if a.kind is not b.kind or (a.follows and a.follows == b.anchor) or not _same_line(a, b):
        return False
    # A review's comments are mailed when it is sent, which updates them, and may be days after they were written.
    sent_by = (b.sent or updated) if a.kind is CommentKind.REVIEW else written
    if not written - DELIVERY_SLACK <= mailed <= sent_by + slack(a):
        return False
    same_author = a.author.lower() == b.author.lower()
    at_once = abs(mailed - written) <= USUAL_DELAY or bool(a.path and b.path)
    if same_words(mail, backup):
        return same_author or not is_named(b.author) or at_once
    return same_author and updated > written and written - USUAL_DELAY <= mailed <= updated + USUAL_DELAY


def _is_edit_of_gathered(gathered: CommentCopy, later: CommentCopy) -> bool:
    """A review comment that came behind another had no anchor. Its edit has one, and reads alike on the same code."""
    a, b = gathered.seen, later.seen
    if not a.follows or b.anchor in (None, a.follows) or not (a.when and b.when and b.when.at > a.when.at):
        return False
    if (a.author.lower(), a.path, a.hunk) != (b.author.lower(), b.path, b.hunk):
        return False
    before, after = gathered.wording[:_LETTERS_COMPARED], later.wording[:_LETTERS_COMPARED]
    if gathered.text_hash == later.text_hash or before in after:
        return True
    matcher = SequenceMatcher(None, before, after, autojunk=False)
    return matcher.quick_ratio() >= _LEAST_SHARE_KEPT and matcher.ratio() >= _LEAST_SHARE_KEPT


def _same_line(one: CommentSeen, other: CommentSeen) -> bool:
    """As far as both tell."""
    if not (one.path and other.path):
        return True
    return (one.path, last_line(one.hunk)) == (other.path, last_line(other.hunk))
