"""From folded items to model rows."""

from dataclasses import asdict
from operator import attrgetter
from typing import Any

from archive.db import bulk
from archive.fold import keys
from archive.fold.comments import FoldedComment
from archive.fold.commits import FoldedCommit
from archive.fold.conversations import topic_of
from archive.fold.copies import Copy, account_of, first_name_used, lists_of
from archive.fold.events import FoldedEvent
from archive.fold.mails import FoldedMail
from archive.fold.pushes import FoldedPush
from archive.models import Attachment, Comment, Commit, Event, Mail, Push
from archive.models.items import UNDATED
from archive.parsers.observations import Account, AttachmentSeen, Fidelity, Moment, Precision
from archive.store.rules import Rules


def dating(created: Moment | None) -> dict[str, Any]:
    return {
        "created": created.at if created else None,
        "only_day": created is not None and created.precision is Precision.DAY,
    }


def authorship(login: str | None, account: Account | None, rules: Rules) -> dict[str, Any]:
    return {"author": login or None, "account": account.id if account else None, "bot": rules.is_bot(login, account)}


def _common(
    key: str, copies: list[Copy[Any]], best: Copy[Any], created: Moment | None, placed: Moment | None
) -> dict[str, Any]:
    earlier_repo = first_name_used(copies)
    return dating(created) | {
        "key": key,
        "item": copies[0].item,
        "source_id": _original_among(copies, best).source,
        "via": best.seen.via if len(copies) == 1 else " ".join(sorted({copy.seen.via for copy in copies})),
        "at": placed.at if placed else UNDATED,
        "lists": lists_of(copies),
        "earlier_repo": "" if earlier_repo == best.repo else earlier_repo,
    }


def _original_among(copies: list[Copy[Any]], best: Copy[Any]) -> Copy[Any]:
    """Only a mail is shown to readers as an item's original."""
    if best.seen.fidelity is Fidelity.MAIL:
        return best
    return max((copy for copy in copies if copy.seen.fidelity is Fidelity.MAIL), key=attrgetter("source"), default=best)


def _address_in(copies: list[Copy[Any]]) -> str | None:
    return min(filter(None, (copy.seen.address for copy in copies)), default=None)


def comment(folded: FoldedComment, rules: Rules) -> Comment:
    lead, best = folded.copies[0], folded.best
    repo, number = best.repo, best.seen.number
    return bulk.instance(
        Comment,
        id=lead.item if folded.key == lead.key else keys.comment_id(repo, number, folded.key),
        repository_id=keys.repository_id(repo),
        thread_id=keys.thread_id(repo, number),
        kind=folded.kind.value,
        anchor=lead.seen.anchor,
        body=best.seen.body,
        path=folded.path,
        hunk=folded.hunk,
        edited=folded.edited,
        deleted=folded.deleted,
        truncated=best.seen.truncated,
        earlier=[{"body": body, "at": when.at.isoformat() if when else None} for body, when in folded.earlier],
        line=folded.line,
        start_line=folded.start_line,
        review_thread=folded.review_thread,
        review=folded.review,
        has_verdict=folded.has_verdict,
        minimized=folded.minimized,
        known_as=folded.known_as,
        **authorship(folded.author, account_of(folded.author, (copy.seen for copy in folded.copies)), rules),
        **_common(folded.key, folded.copies, best, folded.created, folded.placed),
    )


def attachment(copies: list[Copy[AttachmentSeen]], thread_id: int) -> Attachment:
    best = max(copies, key=lambda copy: (copy.seen.size, copy.seen.name, copy.seen.content_type, copy.seen.url))
    return Attachment(
        item=best.item,
        thread_id=thread_id,
        source_id=best.source,
        key=best.key,
        comment_keys=sorted({copy.seen.anchor or keys.DESCRIPTION for copy in copies}),
        url=best.seen.url,
        name=best.seen.name,
        content_type=best.seen.content_type,
        size=best.seen.size,
    )


def event(folded: FoldedEvent, rules: Rules) -> Event:
    best = max(folded.copies, key=lambda copy: (copy.seen.fidelity, -copy.source))
    repo, number = best.repo, best.seen.number
    return bulk.instance(
        Event,
        id=keys.id_near(best.item, best.item, folded.key),
        repository_id=keys.repository_id(repo),
        thread_id=keys.thread_id(repo, number),
        kind=folded.kind.value,
        detail=folded.detail,
        known_as=folded.known_as,
        **authorship(folded.actor, account_of(folded.actor, (copy.seen for copy in folded.copies)), rules),
        **_common(folded.key, folded.copies, best, folded.when, folded.when),
    )


def commit(folded: FoldedCommit, rules: Rules) -> Commit:
    best = folded.best
    return Commit(
        id=keys.id_of(best.item, folded.key),
        repository_id=keys.repository_id(best.repo) if best.repo else None,
        sha=folded.sha,
        author=folded.author,
        bot=rules.is_bot(folded.author),
        pusher=folded.pusher,
        sender=best.seen.address or _address_in(folded.copies),
        pushed=folded.pushed,
        truncated=folded.truncated,
        branches=folded.branches,
        closes=folded.closes,
        proposed_in=folded.proposed_in,
        merges=folded.merges,
        subject=folded.subject,
        message=folded.message,
        paths=folded.paths,
        files=[{"path": file.path, "old_path": file.old_path, "diff": file.diff} for file in folded.files],
        **_common(folded.key, folded.copies, best, folded.created, folded.placed),
    )


def push(folded: FoldedPush, rules: Rules) -> Push:
    best, seen = folded.best, folded.best.seen
    return Push(
        id=keys.id_of(best.item, folded.key),
        repository_id=keys.repository_id(best.repo),
        author=seen.pusher,
        bot=rules.is_bot(seen.pusher),
        ref_type=seen.ref_type,
        ref=seen.ref,
        action=seen.action,
        old=seen.old,
        new=seen.new,
        forced=seen.forced,
        added=list(seen.added),
        dropped=list(seen.dropped),
        note=seen.note,
        **_common(folded.key, folded.copies, best, folded.when, folded.when),
    )


def mail(folded: FoldedMail, rules: Rules) -> Mail:
    """Its thread is set later, once its neighbours are known."""
    best, seen = folded.best, folded.best.seen
    return Mail(
        id=keys.mail_id(folded.key),
        message_id=folded.message_id,
        references=folded.references,
        topic=keys.id_of("topic", topic_of(seen.subject)),
        quotes=keys.thread_id(best.repo, seen.number) if best.repo and seen.number is not None else None,
        author=seen.author,
        sender=_address_in(folded.copies),
        bot=rules.bots.get((seen.author or "").lower(), seen.bot),
        truncated=seen.truncated,
        subject=seen.subject,
        attachments=[asdict(attachment) for attachment in seen.attachments],
        attached_texts=list(seen.attached_texts),
        body=seen.body,
        # Its attachments are read from the original that listed them.
        **_common(folded.key, folded.copies, best, folded.when, folded.when) | {"source_id": best.source},
    )
