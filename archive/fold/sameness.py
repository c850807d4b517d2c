"""Whether a copy that has no anchor is a copy of another comment."""

from datetime import datetime, timedelta
from difflib import SequenceMatcher

from archive.fold.copies import DELIVERY_SLACK, Copy, near_in_time
from archive.fold.joining import same_words
from archive.parsers.diffs import last_line
from archive.parsers.github import is_named
from archive.parsers.observations import CommentKind, CommentSeen, Fidelity

CommentCopy = Copy[CommentSeen]

# A mail is usually sent within this time, and clocks differ by less.
USUAL_DELAY = timedelta(minutes=1)
_LETTERS_COMPARED, _LEAST_SHARE_KEPT = 500, 0.75


def same_comment(loose: CommentCopy, other: CommentCopy) -> bool:
    a, b = loose.seen, other.seen
    if (loose.repo.lower(), a.number) != (other.repo.lower(), b.number):
        return False
    if a.fidelity is Fidelity.MAIL and b.fidelity is Fidelity.BACKUP and a.when and b.when:
        return _is_mail_of(loose, a.when.at, other, b.when.at)
    if loose.likeness != other.likeness or not same_words(loose, other):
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
    if not written - DELIVERY_SLACK <= mailed <= sent_by + DELIVERY_SLACK:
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
    if gathered.likeness == later.likeness or before in after:
        return True
    matcher = SequenceMatcher(None, before, after, autojunk=False)
    return matcher.quick_ratio() >= _LEAST_SHARE_KEPT and matcher.ratio() >= _LEAST_SHARE_KEPT


def _same_line(one: CommentSeen, other: CommentSeen) -> bool:
    """As far as both tell."""
    if not (one.path and other.path):
        return True
    return (one.path, last_line(one.hunk)) == (other.path, last_line(other.hunk))
