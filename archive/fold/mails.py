"""One mail from its copies on several lists, in several archives and on pages."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from archive.fold.copies import NEVER, Copy, earliest, grouped, near_in_time
from archive.fold.deduplication import join_loose, same_words
from archive.parsers.mail.subjects import without_reply_prefix
from archive.parsers.observations import Fidelity, MailSeen, Moment
from archive.parsers.wording import essence, short_digest

MailCopy = Copy[MailSeen]

# A broken mailer gives thousands of mails one ID. Past this many, only copies with the very same words are joined.
_MOST_COMPARED = 50


@dataclass(slots=True)
class FoldedMail:
    key: str
    copies: list[MailCopy]
    best: MailCopy
    message_id: str | None
    when: Moment | None
    references: list[str]


def fold_mails(copies: Iterable[MailCopy]) -> list[FoldedMail]:
    named = {
        id(group): (key, group)
        for same_id in grouped(copies, lambda copy: copy.key).values()
        for key, group in _tell_apart(same_id)
    }
    groups = join_loose([group for _, group in named.values()], _same)
    return [_fold(named[id(group)][0], group) for group in groups]


def _tell_apart(copies: list[MailCopy]) -> Iterator[tuple[str, list[MailCopy]]]:
    """Different mails under one Message-ID are all kept. The first has the bare ID as its key."""
    if len(copies) == 1 or copies[0].loose:
        yield copies[0].key, copies
        return
    groups: list[list[MailCopy]] = []
    by_words: dict[tuple[object, ...], list[list[MailCopy]]] = {}
    for copy in sorted(copies, key=_rank, reverse=True):
        alike = by_words.setdefault((copy.seen.author, copy.wording, essence(copy.seen.subject)), [])
        tried = groups if len(groups) <= _MOST_COMPARED else alike
        if same := next((group for group in tried if _same_under_one_id(copy, group[0])), None):
            same.append(copy)
        else:
            groups.append([copy])
            alike.append(groups[-1])
    groups.sort(key=lambda group: earliest(copy.seen for copy in group) or Moment(NEVER))
    for position, group in enumerate(groups):
        lead = group[0]
        variant = short_digest(lead.seen.author, lead.seen.subject, lead.seen.body)
        yield f"{lead.key}~{variant}" if position else lead.key, group


def _same_under_one_id(one: MailCopy, other: MailCopy) -> bool:
    a, b = one.seen, other.seen
    if not _same_author(a, b):
        return False
    # A cut may fall anywhere, even inside a tag; and a list may add a footer that we do not know.
    shorter, longer = sorted((one.wording, other.wording), key=len)
    is_cut = (a.truncated or b.truncated) and near_in_time(a, b)
    if not (is_cut or same_words(one, other) or (shorter and a.when == b.when and longer.startswith(shorter))):
        return False
    # It may also put its tag before the subject.
    subjects = sorted((essence(without_reply_prefix(seen.subject)) for seen in (a, b)), key=len)
    return subjects[1].endswith(subjects[0])


def _same(loose: MailCopy, other: MailCopy) -> bool:
    a, b = loose.seen, other.seen
    if a.fidelity is Fidelity.MAIL and b.fidelity is Fidelity.MAIL and a.when != b.when:
        return False
    return _same_author(a, b) and same_words(loose, other) and near_in_time(a, b)


def _same_author(one: MailSeen, other: MailSeen) -> bool:
    """Pages show a sender who has no name as `so...`."""
    a, b = (one.author or "").lower(), (other.author or "").lower()
    return a == b or any(x.endswith("...") and y.startswith(x[:-3]) for x, y in ((a, b), (b, a)))


def _fold(key: str, copies: list[MailCopy]) -> FoldedMail:
    ranked = sorted(copies, key=_rank, reverse=True)
    return FoldedMail(
        key=key,
        copies=copies,
        best=ranked[0],
        message_id=copies[0].seen.message_id,
        when=earliest(copy.seen for copy in copies),
        references=list(dict.fromkeys(reference for copy in ranked for reference in copy.seen.references)),
    )


def _rank(copy: MailCopy) -> tuple[object, ...]:
    seen = copy.seen
    return (
        not seen.truncated,
        seen.fidelity,
        len(seen.attachments),
        # Of two whole copies, the longer has a list's additions.
        len(seen.body) if seen.truncated else -len(seen.body),
        -len(seen.subject),
        seen.body,
        repr((seen.subject, seen.author, seen.references, seen.attachments, seen.bot, seen.when, seen.repo)),
        seen.attached_texts,
        -copy.source,
    )
