"""One change to a branch or tag, from the copies of its summary mail."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass

from archive.fold.copies import NEVER, Copy, earliest, grouped, near_in_time
from archive.parsers.observations import Fidelity, Moment, PushSeen

PushCopy = Copy[PushSeen]


@dataclass(slots=True)
class FoldedPush:
    key: str
    copies: list[PushCopy]
    best: PushCopy
    when: Moment | None


def fold_pushes(copies: Iterable[PushCopy]) -> list[FoldedPush]:
    folded = []
    for alike in grouped(copies, lambda copy: (copy.repo.lower(), copy.key)).values():
        # A tag can be made, deleted and made again at the same commit.
        occasions: list[list[PushCopy]] = []
        for copy in sorted(alike, key=_firmness):
            if same := next((group for group in occasions if _is_same_occasion(copy.seen, group[0].seen)), None):
                same.append(copy)
            else:
                occasions.append([copy])
        for position, group in enumerate(occasions):
            key = f"{group[0].key}-{position + 1}" if position else group[0].key
            folded.append(FoldedPush(key, group, group[0], earliest(copy.seen for copy in group)))
    return folded


def _is_same_occasion(one: PushSeen, other: PushSeen) -> bool:
    """Git does not know when a tag was pushed. It may have only the date of the tag's commit."""
    return one.fidelity is Fidelity.GIT or near_in_time(one, other)


def _firmness(copy: PushCopy) -> tuple[object, ...]:
    seen = copy.seen
    return (
        seen.fidelity is Fidelity.GIT,
        -seen.fidelity,
        seen.when.at if seen.when else NEVER,
        -len(seen.added),
        repr(astuple(seen)),
        copy.source,
    )
