"""One comment from its mails, edits, relays, pages and snippets."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from archive.fold import keys
from archive.fold.copies import LONG_AGO, NEVER, Copy, earliest, grouped, near_in_time
from archive.fold.joining import join_loose, same_words
from archive.parsers.observations import Action, CommentKind, CommentSeen, Fidelity, Moment, Precision

CommentCopy = Copy[CommentSeen]


class Wording(NamedTuple):
    body: str
    when: Moment | None


@dataclass(slots=True)
class FoldedComment:
    key: str
    copies: list[CommentCopy]
    # The copy that gave the text.
    best: CommentCopy
    kind: CommentKind
    author: str
    created: Moment | None
    # Its place in time: when it was written, or else when it was first edited.
    placed: Moment | None
    path: str | None
    hunk: str | None
    edited: bool
    deleted: bool
    earlier: list[Wording]


def fold_comments(copies: Iterable[CommentCopy]) -> list[FoldedComment]:
    groups = list(grouped(copies, lambda copy: (copy.repo.lower(), copy.seen.number, copy.key)).values())
    return [_fold(key, group) for joined in join_loose(groups, _same) for key, group in _by_writer(joined)]


def _same(loose: CommentCopy, other: CommentCopy) -> bool:
    a, b = loose.seen, other.seen
    if (loose.repo.lower(), a.number) != (other.repo.lower(), b.number):
        return False
    if not same_words(loose, other):
        return _is_edit_of_gathered(a, b)
    if a.follows or b.follows:
        # "Ditto" is said many times in one review, so the code under it has to match too.
        siblings = (a.follows or a.anchor) == (b.follows or b.anchor)
        if Fidelity.RENDERED not in (a.fidelity, b.fidelity):
            return not siblings and (a.path, a.hunk) == (b.path, b.hunk) and near_in_time(a, b)
        if siblings or (a.path and b.path and (a.path, _last_line(a)) != (b.path, _last_line(b))):
            return False
    # The text of a GitHub page does not tell the kinds of comment apart.
    return (a.kind is b.kind or a.fidelity is Fidelity.RENDERED) and near_in_time(a, b)


def _is_edit_of_gathered(gathered: CommentSeen, later: CommentSeen) -> bool:
    """A review comment that came behind another had no anchor. Its edit has one, and begins alike on the same code."""
    is_later = bool(gathered.when and later.when and later.when.at > gathered.when.at)
    same_code = (gathered.path, gathered.hunk) == (later.path, later.hunk)
    return bool(gathered.follows) and later.anchor not in (None, gathered.follows) and is_later and same_code


def _last_line(seen: CommentSeen) -> str:
    return (seen.hunk or "").rpartition("\n")[2][1:].strip()


def _by_writer(group: list[CommentCopy]) -> Iterator[tuple[str, list[CommentCopy]]]:
    """A repository that was made anew uses its numbers again. Each opener keeps their description."""
    key = group[0].key
    if key != keys.DESCRIPTION or len(group) == 1:
        yield key, group
        return
    first = min(group, key=_age)

    def stranger(copy: CommentCopy) -> str:
        author = copy.seen.author.lower()
        differs = copy.seen.fidelity is Fidelity.MAIL and not same_words(copy, first)
        return f"-{author}" if differs and author != first.seen.author.lower() else ""

    for suffix, copies in grouped(group, stranger).items():
        yield key + suffix, copies


def _fold(key: str, copies: list[CommentCopy]) -> FoldedComment:
    if len(copies) == 1:
        own = copies
        best = first = code = copies[0]
        earlier: list[CommentCopy] = []
        placed = best.seen.when
        created = placed if best.seen.action is Action.WROTE else None
    else:
        first = min(copies, key=_age)
        own = [copy for copy in copies if not _claims_anothers(copy, first)]
        best, *earlier = _wordings(own)
        code = max(own, key=_code_rank)
        created = earliest(copy.seen for copy in copies if copy.seen.action is Action.WROTE)
        placed = created or earliest(copy.seen for copy in copies)
    return FoldedComment(
        key=key,
        copies=copies,
        best=best,
        kind=copies[0].seen.kind if len(copies) == 1 else _kind(copies),
        author=first.seen.author,
        created=created,
        placed=placed,
        path=code.seen.path,
        hunk=code.seen.hunk,
        edited=bool(earlier) or any(_is_edit(copy.seen) for copy in own),
        deleted=any(copy.seen.action is Action.REMOVED for copy in copies),
        earlier=[Wording(copy.seen.body, copy.seen.when) for copy in reversed(earlier)],
    )


def _claims_anothers(copy: CommentCopy, first: CommentCopy) -> bool:
    """A comment keeps its first author's words. A page may name another, since an account can be renamed."""
    seen = copy.seen
    by_mail = seen.fidelity is Fidelity.MAIL and seen.action is not Action.REMOVED
    return by_mail and seen.author.lower() != first.seen.author.lower() and not same_words(copy, first)


def _wordings(copies: list[CommentCopy]) -> list[CommentCopy]:
    """The most faithful copy of each distinct text, from the current one back to the first."""
    kept: list[CommentCopy] = []
    for copy in sorted(copies, key=_rank, reverse=True):
        twin = next((index for index, other in enumerate(kept) if _same_text(copy, other)), None)
        if twin is not None:
            kept[twin] = max(kept[twin], copy, key=_faithfulness)
        elif not kept or _could_be_earlier(copy, kept):
            kept.append(copy)
    return kept


def _could_be_earlier(copy: CommentCopy, kept: list[CommentCopy]) -> bool:
    """A rendering or a snippet differs from the mail in many ways that are no edit."""
    if not copy.seen.body or copy.seen.fidelity is Fidelity.RENDERED:
        return False
    if copy.seen.fidelity is Fidelity.REFLOWED:
        return any(_is_edit(other.seen) for other in (copy, *kept))
    return True


def _same_text(one: CommentCopy, other: CommentCopy) -> bool:
    if one.seen.fidelity is Fidelity.MAIL and other.seen.fidelity is Fidelity.MAIL:
        return one.seen.body == other.seen.body
    return same_words(one, other)


def _is_edit(seen: CommentSeen) -> bool:
    return seen.action is Action.EDITED or seen.was_edited


def _rank(copy: CommentCopy) -> tuple[object, ...]:
    """One order, computed from each copy alone. Comparing pairs by "newer, else longer" has cycles."""
    seen = copy.seen
    return (
        bool(seen.body) and not seen.truncated,
        bool(seen.body),
        # The text of a GitHub page has lost its Markdown, so any mail is better.
        seen.fidelity is not Fidelity.RENDERED or (seen.was_edited and not copy.loose and not _by_day(seen)),
        seen.action is not Action.WROTE or seen.was_edited,
        seen.when.precision if seen.when else 0,
        seen.when.at if seen.when else LONG_AGO,
        seen.fidelity,
        len(seen.body),
        seen.body,
        seen.truncated,
        -copy.source,
    )


def _by_day(seen: CommentSeen) -> bool:
    return seen.when is None or seen.when.precision is Precision.DAY


def _faithfulness(copy: CommentCopy) -> tuple[bool, int]:
    return not copy.seen.truncated, copy.seen.fidelity


def _age(copy: CommentCopy) -> tuple[object, ...]:
    seen = copy.seen
    rendered = seen.fidelity is Fidelity.RENDERED
    return (
        seen.action is not Action.WROTE,
        rendered,
        seen.when.at if seen.when else NEVER,
        seen.author,
        seen.body,
    )


def _code_rank(copy: CommentCopy) -> tuple[object, ...]:
    seen = copy.seen
    hunk = seen.hunk or ""
    return seen.path is not None, not seen.truncated, seen.fidelity, len(hunk), hunk, seen.path or ""


def _kind(copies: list[CommentCopy]) -> CommentKind:
    kinds = {copy.seen.kind for copy in copies}
    return next(kind for kind in (CommentKind.DESCRIPTION, CommentKind.REVIEW, *kinds) if kind in kinds)
