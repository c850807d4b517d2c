"""Joins the copies that have no id, such as a page's, to the item that they are a copy of."""

from collections.abc import Callable
from datetime import timedelta
from itertools import chain

from archive.fold.candidates import Candidate, Candidates, likenesses_of
from archive.fold.copies import DELIVERY_SLACK, NEVER, Copy, S, gap, slack
from archive.parsers.observations import Fidelity

Group = list[Copy[S]]
Sameness = Callable[[Copy[S], Copy[S]], bool]


def join_loose(groups: list[Group[S]], same: Sameness[S]) -> list[Group[S]]:
    """`groups` hold copies with one key each. A joined group keeps the key of its first copy."""
    loose = sorted((group for group in groups if group[0].loose), key=_firmness)
    if not loose:
        return groups
    settled = [group for group in groups if not group[0].loose]
    wanted = {likeness for group in loose for likeness in likenesses_of(group)}
    with_id, without_id = Candidates[S](wanted), Candidates[S](wanted)
    for group in settled:
        if not wanted.isdisjoint(likenesses_of(group)):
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
    return any(not set(a.likenesses).isdisjoint(b.likenesses) and same(a, b) for a in group for b in other)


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
