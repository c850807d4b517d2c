"""Threads the mail that a fold touched, together with all the stored mail that could be affected."""

from collections.abc import Iterable
from itertools import count
from typing import Any

from django.db.models import Q, QuerySet

from archive.db import bulk, versions
from archive.fold import conversations, keys
from archive.fold.conversations import Posted
from archive.models import Mail, MailName, MailThread, ParseRecord
from archive.store.changes import Changes


def thread_mail(changes: Changes, notifications: set[int]) -> None:
    """`notifications` are Message-IDs that have just arrived: stored mail may be replies to them."""
    fresh: list[Mail] = list(changes.added[Mail].values())
    for mail in fresh:
        mail.orphan = conversations.is_orphan(_posted(mail))
        changes.name_mail(mail, _names(mail))
    stored = _neighbours([*fresh, *changes.removed[Mail]], notifications)
    mails = {mail.key: mail for mail in (*stored, *fresh)}
    stale = {mail.thread_id for mail in (*stored, *changes.removed[Mail])}
    if not mails and not stale:
        return
    replied_to = ParseRecord.objects.filter(message__any={name for mail in mails.values() for name in _names(mail)})
    # Of two notifications with one ID, the same one wins whichever came first.
    subjects = dict(replied_to.exclude(thread=None).order_by("-thread").values_list("message", "thread"))
    threads, taken = [], {mail.id for mail in mails.values()}
    for key, members in conversations.thread_mails(map(_posted, mails.values())).items():
        rows = [mails[member.key] for member in members]
        threads.append(thread := _summary(key, rows, subjects))
        thread.id = mails[key].id if key in mails else _unused(thread.id, taken)
        taken.add(thread.id)
        for row in rows:
            _place(row, thread.id, row is rows[0], changes)
    was_about = MailThread.objects.filter(id__any=stale).values_list("about_id", flat=True)
    changes.scopes.update(map(versions.of_thread, filter(None, (*was_about, *(one.about_id for one in threads)))))
    bulk.replace(MailThread, stale | {thread.id for thread in threads}, threads)


def _unused(wanted: int, taken: set[int]) -> int:
    """For a thread whose first mail we do not have. Any thread that shares its hash is among the neighbours."""
    return next(other for other in (wanted ^ step for step in count()) if other not in taken)


def _neighbours(mails: list[Mail], names: set[int]) -> list[Mail]:
    found: dict[int, Mail] = {}
    asked_names, asked_topics, asked_threads = set[int](), set[int](), set[int]()
    while mails or names:
        names = names.union(*map(_names, mails)) - asked_names
        topics = {mail.topic for mail in mails} - asked_topics
        orphaned = {mail.topic for mail in mails if mail.orphan} & topics
        orphaned.update(_values(Mail.objects.filter(orphan=True), "topic", topics, "topic"))
        threads = {mail.thread_id for mail in mails if mail.thread_id is not None}
        threads.update(_values(MailName.objects.all(), "name", names, "mail__thread_id"))
        threads.update(_values(Mail.objects.all(), "topic", orphaned, "thread_id"))
        threads -= asked_threads
        asked_names |= names
        asked_topics |= topics
        asked_threads |= threads
        members = Mail.objects.filter(thread_id__any=threads).without_texts().defer("attachments")
        mails, names = list(members) if threads else [], set()
        found.update((mail.id, mail) for mail in mails)
    return list(found.values())


def _values(rows: QuerySet[Any], column: str, wanted: set[int], result: str) -> Iterable[int]:
    return rows.filter(Q((f"{column}__any", wanted))).values_list(result, flat=True)


def _summary(key: str, mails: list[Mail], subjects: dict[int | None, int | None]) -> MailThread:
    first = mails[0]
    about = (
        thread
        for mail in mails
        for thread in (mail.quotes, *(subjects.get(keys.mail_id(name)) for name in mail.references))
        if thread is not None
    )
    return MailThread(
        id=keys.mail_id(key),
        key=key,
        subject=first.subject,
        author=first.writer,
        bot=all(mail.bot for mail in mails),
        created=first.created,
        only_day=first.only_day,
        at=max(mail.at for mail in mails),
        lists=sorted({address for mail in mails for address in mail.lists}),
        mail_count=len(mails),
        ticket=conversations.ticket_of(first.subject),
        about_id=next(about, None),
    )


def _place(mail: Mail, thread_id: int, is_first: bool, changes: Changes) -> None:
    moved = mail.id not in changes.added[Mail] and (mail.thread_id, mail.is_first) != (thread_id, is_first)
    if moved:
        changes.count(mail, -1)
    mail.thread_id, mail.is_first = thread_id, is_first
    if moved:
        mail.save(update_fields=["thread", "is_first"])
        changes.count(mail, +1)


def _posted(mail: Mail) -> Posted:
    return Posted(mail.key, mail.message_id, mail.references, mail.subject, mail.created, mail.lists)


def _names(mail: Mail) -> set[int]:
    return set(map(keys.mail_id, conversations.names_in(_posted(mail))))
