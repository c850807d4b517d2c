"""Finds the votes that were called, and their mails. A thread may hold several, and a result may start its own."""

from dataclasses import dataclass, field
from datetime import timedelta
from itertools import takewhile

from django.db.models import Q

from archive.models import Identity, Mail
from archive.parsers.mail.subjects import topic_in
from archive.reports.scopes import Period, Scope
from archive.text.vote_results import Subject, read_subject

# How long after a call a mail in another thread may still be about it.
_LONGEST_VOTE = timedelta(days=90)


@dataclass(frozen=True, slots=True)
class Post:
    mail: Mail
    # The same for all the mails of one person.
    person: str
    # None if it has left the vote's subject.
    subject: Subject | None

    @property
    def is_reply(self) -> bool:
        return not self.subject or topic_in(self.subject.prefix).is_reply

    @property
    def is_result(self) -> bool:
        """By its tag."""
        return bool(self.subject and self.subject.outcome)


@dataclass(frozen=True, slots=True)
class Call:
    title: tuple[str, ...]
    # None if the archive has only replies, and not the call.
    caller: str | None
    posts: list[Post] = field(default_factory=list)

    @property
    def first(self) -> Mail:
        return self.posts[0].mail

    def is_named_by(self, subject: Subject) -> bool:
        """People add remarks to a subject. One with a number, such as "take 2", makes it another vote's."""
        shorter, longer = sorted((self.title, subject.title), key=len)
        start, remark = longer[: len(shorter)], longer[len(shorter) :]
        return start == shorter and not _numbers(remark) and bool(shorter or not remark)


def called_in(scope: Scope, period: Period) -> list[Call]:
    """Oldest first. Their mails come without texts."""
    calls: list[Call] = []
    by_thread: dict[int, list[Call]] = {}
    # For each Message-ID so far, its post and the vote that it belongs to.
    by_message: dict[str | None, tuple[Post, Call | None]] = {}
    for post in _posts(scope, period):
        mail, in_thread = post.mail, by_thread.setdefault(post.mail.thread_id, [])
        ancestors = (by_message[name] for name in reversed(mail.references) if name in by_message)
        parent, inherited = next(ancestors, (None, None))
        call = _named_call(post, inherited, in_thread, calls)
        if not call and parent and inherited and _stays_with(post, parent, inherited):
            call = inherited
        if not call and post.subject and post.subject.is_vote and not post.is_result:
            # Whoever puts the tag on a reply calls the vote, whether or not they take off the "Re:".
            is_the_call = not post.is_reply or (parent and parent.mail.message_id == mail.references[-1])
            calls.append(call := Call(post.subject.title, post.person if is_the_call else None))
            in_thread.append(call)
        if call:
            call.posts.append(post)
        by_message[mail.message_id] = post, call
    return [call for call in calls if period.start <= call.first.at < period.end]


def _named_call(post: Post, inherited: Call | None, in_thread: list[Call], calls: list[Call]) -> Call | None:
    """The vote that its subject names: in its own thread, or else the latest on its list."""
    if not (subject := post.subject):
        return None
    near = [*filter(None, [inherited]), *reversed(in_thread)]
    if not (post.is_reply or post.is_result):
        # It is a call, unless a mail program has left off the "Re:".
        return next((call for call in near if call.title == subject.title), None)
    recent = takewhile(lambda call: post.mail.at - call.first.at < _LONGEST_VOTE, reversed(calls))
    on_the_list = (call for call in recent if set(call.first.lists) & set(post.mail.lists))
    for candidates in (near, on_the_list):
        if named := [call for call in candidates if call.is_named_by(subject)]:
            return max(named, key=lambda call: post.is_result and call.caller == post.person)
    return None


def _stays_with(post: Post, parent: Post, call: Call) -> bool:
    """Whether an answer under another subject still belongs to the vote of the mail that it answers."""
    if not post.subject:
        return True
    if post.is_result:
        return _numbers(post.subject.title) <= _numbers(call.title)
    is_retitled = not parent.subject or parent.subject.title != post.subject.title
    return post.is_reply and not (is_retitled and post.person == call.caller)


def _numbers(title: tuple[str, ...]) -> set[str]:
    return {word for word in title if word[0].isdigit()}


def _posts(scope: Scope, period: Period) -> list[Post]:
    """All that people wrote in the threads that have a vote's subject somewhere."""
    threads = scope.mail_threads().filter(at__gte=period.start, created__lt=period.end + _LONGEST_VOTE)
    tagged = Q(*(("subject__icontains", word) for word in ("vote", "result", "cancel")), _connector=Q.OR)
    subjects = Mail.objects.filter(tagged, thread__in=threads).values_list("thread_id", "subject").distinct()
    ids = {thread for thread, subject in subjects if read_subject(subject)}
    mails = Mail.objects.filter(thread_id__any=ids, created__isnull=False).without_bots().without_texts()
    ordered = sorted(mails, key=lambda mail: (mail.at, len(mail.references), mail.key))
    people = _people(ordered)
    return [Post(mail, people[mail.id], read_subject(mail.subject)) for mail in ordered]


def _people(mails: list[Mail]) -> dict[int, str]:
    """One person may write from several addresses: those that an admin has joined, and those with one full name."""
    known: dict[str, str] = {}
    people = {}
    for mail in mails:
        address, name = mail.sender or mail.author or mail.key, (mail.author or "").lower()
        if address not in known:
            names = [*Identity.objects.names_of(address), *([name] if " " in name else [])]
            person = next((known[one] for one in names if one in known), address)
            known |= dict.fromkeys([address, *names], person)
        people[mail.id] = known[address]
    return people
