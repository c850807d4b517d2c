"""One comment from its mails, edits, relays, pages and snippets."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import NamedTuple

from archive.fold import keys
from archive.fold.copies import LONG_AGO, NEVER, Copy, earliest, grouped, near_in_time, with_mail_anchors
from archive.fold.deduplication import USUAL_DELAY, join_loose, same_comment, same_words
from archive.parsers.diffs import last_line_number
from archive.parsers.github_names import is_named
from archive.parsers.jira_names import is_jira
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
    line: int | None = None
    start_line: int | None = None
    review_thread: str | None = None

    @property
    def review(self) -> str | None:
        return min(filter(None, (copy.seen.review for copy in self.copies)), default=None)

    @property
    def has_verdict(self) -> bool:
        return self.kind is CommentKind.SUMMARY and any(copy.seen.has_verdict for copy in self.copies)

    @property
    def minimized(self) -> str | None:
        """Hiding a comment need not change its time. So of two backups with one time, the one that hides it counts."""
        seens = [copy.seen for copy in self.copies if copy.seen.fidelity is Fidelity.BACKUP]
        latest = max(seens, key=lambda s: (_known_at(s), s.minimized is not None, s.minimized or ""), default=None)
        return latest.minimized if latest else None

    @property
    def replaced(self) -> list[CommentCopy]:
        """The mails whose wording GitHub's own record no longer has."""
        best = self.best
        if best.seen.fidelity is not Fidelity.BACKUP:
            return []
        mails = (copy for copy in self.copies if copy.seen.fidelity is not Fidelity.BACKUP and copy.seen.body)
        # `same_words` overlooks the address of a link, which may be all that an edit took out.
        may_be_edited = best.seen.was_edited or self.kind is CommentKind.DESCRIPTION
        return [
            mail
            for mail in mails
            if not same_words(mail, best)
            or (may_be_edited and not set(mail.seen.body.split()) <= set(best.seen.body.split()))
        ]

    @property
    def known_as(self) -> list[str]:
        """If a mail had no anchor for it: all the keys that links and feeds may have used, the first first."""
        if len(self.copies) == 1 or self.key.startswith(keys.DESCRIPTION):
            return with_mail_anchors([self.key], self.copies)
        named = (copy for copy in self.copies if copy.key == self.key or copy.seen.fidelity is Fidelity.MAIL)
        return with_mail_anchors([copy.key for copy in sorted(named, key=lambda copy: copy.source)], self.copies)


def fold_comments(copies: Iterable[CommentCopy]) -> list[FoldedComment]:
    groups = list(grouped(copies, lambda copy: (copy.repo.lower(), copy.seen.number, copy.key)).values())
    folded = (_fold(key, group) for joined in join_loose(groups, same_comment) for key, group in _by_writer(joined))
    return [one for one in folded if one.best.seen.body or one.earlier or one.best.seen.fidelity is not Fidelity.BACKUP]


def _by_writer(group: list[CommentCopy]) -> Iterator[tuple[str, list[CommentCopy]]]:
    """A repository that was made anew uses its numbers again. Each opener keeps their description."""
    key = group[0].key
    if key != keys.DESCRIPTION or len(group) == 1 or is_jira(group[0].repo):
        yield key, group
        return
    first = min(group, key=_age)

    def stranger(copy: CommentCopy) -> str:
        author = copy.seen.author.lower()
        differs = copy.seen.fidelity is Fidelity.MAIL and not same_words(copy, first) and not _first_told(copy, first)
        return f"-{author}" if differs and author != first.seen.author.lower() else ""

    for suffix, copies in grouped(group, stranger).items():
        yield key + suffix, copies


def _first_told(mail: CommentCopy, first: CommentCopy) -> bool:
    """Whether the mail was sent as the backup's comment was written. Its author may have had another name then."""
    return first.seen.fidelity is Fidelity.BACKUP and mail.seen.when is not None and near_in_time(mail.seen, first.seen)


def _fold(key: str, copies: list[CommentCopy]) -> FoldedComment:
    if len(copies) == 1:
        own = copies
        best = first = code = copies[0]
        earlier: list[CommentCopy] = []
        placed = best.seen.when
        created = placed if best.seen.action is Action.WROTE else None
    else:
        # Jira's quotations of a description count only while there is nothing else, and then only the latest.
        told = [copy for copy in copies if not copy.seen.quoted] or [max(copies, key=partial(_rank, LONG_AGO))]
        first = min(told, key=_age)
        own = [copy for copy in told if not _claims_anothers(copy, first)]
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
        earlier=[Wording(copy.seen.body, _written(copy.seen)) for copy in reversed(earlier)],
        line=code.seen.line or _line_in_hunk(code.seen),
        start_line=code.seen.start_line,
        review_thread=code.seen.review_thread,
    )


def _written(seen: CommentSeen) -> Moment | None:
    return seen.known_at if seen.was_edited else seen.when


def _line_in_hunk(seen: CommentSeen) -> int | None:
    is_whole = seen.fidelity >= Fidelity.RELAYED and bool(seen.body)
    return last_line_number(seen.hunk) if seen.hunk and is_whole else None


def _claims_anothers(copy: CommentCopy, first: CommentCopy) -> bool:
    """A comment keeps its first author's words. A page may name another, since an account can be renamed."""
    seen = copy.seen
    by_mail = seen.fidelity is Fidelity.MAIL and seen.action is not Action.REMOVED
    is_stranger = by_mail and seen.author.lower() != first.seen.author.lower()
    return is_stranger and not same_words(copy, first) and not _first_told(copy, first)


def _wordings(copies: list[CommentCopy]) -> list[CommentCopy]:
    """The most faithful copy of each distinct text, from the current one back to the first."""
    kept: list[CommentCopy] = []
    latest = max((_known_at(copy.seen) for copy in copies if copy.seen.fidelity >= Fidelity.MAIL), default=LONG_AGO)
    ranked = sorted(copies, key=partial(_rank, latest), reverse=True)
    # Any mail can be forged, so the latest backup gives the text even if a mail tells of a later edit.
    backup = next((copy for copy in ranked if copy.seen.fidelity is Fidelity.BACKUP), None)
    for copy in sorted(ranked, key=lambda copy: copy is not backup):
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
    if one.seen.fidelity is other.seen.fidelity >= Fidelity.MAIL:
        return one.seen.body == other.seen.body
    return same_words(one, other)


def _is_edit(seen: CommentSeen) -> bool:
    return seen.action is Action.EDITED or seen.was_edited


def _known_at(seen: CommentSeen) -> datetime:
    """A mail is dated a little after the edit that it tells of, and a backup's copy by the edit itself."""
    if seen.observed:
        return seen.observed + USUAL_DELAY
    return seen.when.at if seen.when else LONG_AGO


def _rank(latest: datetime, copy: CommentCopy) -> tuple[object, ...]:
    """One order for all the copies. Comparing pairs by "newer, else longer" has cycles."""
    seen = copy.seen
    # A backup has the text after every edit, unless a mail knows of a later time.
    is_current = _known_at(seen) >= latest if seen.observed else seen.action is not Action.WROTE or seen.was_edited
    # A mail with no text has lost it. A backup with none says that there is none.
    has_text = bool(seen.body) or seen.fidelity is Fidelity.BACKUP
    return (
        has_text and not seen.truncated,
        has_text,
        # The text of a GitHub page has lost its Markdown, so any mail is better.
        seen.fidelity is not Fidelity.RENDERED or (seen.was_edited and not copy.loose and not _by_day(seen)),
        is_current,
        seen.when.precision if seen.when else 0,
        _known_at(seen),
        seen.fidelity,
        len(seen.body),
        seen.body,
        seen.truncated,
        -copy.source,
    )


def _by_day(seen: CommentSeen) -> bool:
    return seen.when is None or seen.when.precision is Precision.DAY


def _faithfulness(copy: CommentCopy) -> tuple[bool, int]:
    """A mail and a backup are equally faithful, so the later of the two stays."""
    return not copy.seen.truncated, min(copy.seen.fidelity, Fidelity.MAIL)


def _age(copy: CommentCopy) -> tuple[object, ...]:
    seen = copy.seen
    rendered = seen.fidelity is Fidelity.RENDERED
    return (
        # Mail still has the name of an account that was deleted. Else GitHub's own record counts.
        not is_named(seen.author),
        seen.fidelity is not Fidelity.BACKUP,
        seen.action is not Action.WROTE,
        rendered,
        seen.when.at if seen.when else NEVER,
        -seen.observed.timestamp() if seen.observed else 0,
        seen.author,
        seen.body,
    )


def _code_rank(copy: CommentCopy) -> tuple[object, ...]:
    seen = copy.seen
    hunk = seen.hunk or ""
    return (
        seen.path is not None,
        not seen.truncated,
        seen.fidelity,
        len(hunk),
        hunk,
        seen.path or "",
        repr((seen.line, seen.start_line, seen.review_thread)),
    )


def _kind(copies: list[CommentCopy]) -> CommentKind:
    kinds = {copy.seen.kind for copy in copies}
    return next(
        kind for kind in (CommentKind.DESCRIPTION, CommentKind.REVIEW, CommentKind.SUMMARY, *kinds) if kind in kinds
    )
