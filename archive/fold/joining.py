"""Joins the copies that have no id, such as a page's, to the item that they are a copy of."""

from collections.abc import Callable
from datetime import timedelta

from archive.fold.copies import DELIVERY_SLACK, NEVER, Copy, S, gap, slack
from archive.parsers.observations import Fidelity

Group = list[Copy[S]]


def join_loose(groups: list[Group[S]], same: Callable[[Copy[S], Copy[S]], bool]) -> list[Group[S]]:
    """`groups` hold copies with one key each. A joined group keeps the key of its first copy."""
    loose = sorted((group for group in groups if group[0].loose), key=_firmness)
    if not loose:
        return groups
    settled = [group for group in groups if not group[0].loose]
    with_id: dict[int, list[Group[S]]] = {}
    for group in settled:
        for likeness in _likenesses(group):
            with_id.setdefault(likeness, []).append(group)
    without_id: dict[int, list[Group[S]]] = {}
    for group in loose:
        likenesses = _likenesses(group)
        # Two mails with the same words and different dates are two items.
        pools = [with_id] if any(map(_is_dated_mail, group)) else [with_id, without_id]
        alike = {id(other): other for pool in pools for likeness in likenesses for other in pool.get(likeness, ())}
        matches = [
            other
            for other in alike.values()
            if any(not set(a.likenesses).isdisjoint(b.likenesses) and same(a, b) for a in group for b in other)
        ]
        if len(matches) > 1:
            matches.sort(key=lambda other: (_differences(group, other), _distance(group, other), _firmness(other)))
        occurrence = getattr(group[0].seen, "occurrence", 0)
        if occurrence < len(matches):
            matches[occurrence].extend(group)
        else:
            settled.append(group)
            for likeness in likenesses:
                without_id.setdefault(likeness, []).append(group)
    return settled


def same_words(one: Copy[S], other: Copy[S]) -> bool:
    """Whether the texts agree, as far as both go."""
    shorter, longer = sorted((one, other), key=lambda copy: len(copy.wording))
    may_be_cut = getattr(shorter.seen, "truncated", False) or shorter.seen.fidelity is Fidelity.RELAYED
    return longer.wording.startswith(shorter.wording) if may_be_cut else shorter.wording == longer.wording


def _likenesses(group: Group[S]) -> set[int]:
    return {likeness for copy in group for likeness in copy.likenesses}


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
