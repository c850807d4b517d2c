"""Hands a mail to the parser for its kind, if its sender may send that kind."""

from collections.abc import Callable
from dataclasses import replace

from archive import limits
from archive.parsers.apache import discussions, gitbox, gitwip, mirror, push, svn
from archive.parsers.github import notifications
from archive.parsers.jira import mail as tickets
from archive.parsers.jira import relays
from archive.parsers.mail import lists, ordinary, senders
from archive.parsers.mail.parsed_mail import ParsedMail
from archive.parsers.observations import Fidelity, Observation


def _relay(mail: ParsedMail) -> list[Observation] | None:
    """Its pull request is public even if its ticket is not. So the ticket is read only from mail to a public list."""
    found = relays.parse(mail)
    if found and any(map(lists.has_public_name, mail.lists)):
        return [*tickets.of_relay(mail, relays.thread_in(found)), *found]
    return found


# Each parser returns None for a mail that is not its kind.
_KINDS: tuple[tuple[Callable[[ParsedMail], bool], Callable[[ParsedMail], list[Observation] | None]], ...] = (
    (senders.may_relay, _relay),
    (senders.may_speak_for_jira, tickets.parse),
    (senders.may_notify, gitbox.parse),
    (senders.may_push, push.parse),
    (senders.may_notify, mirror.parse),
    (senders.may_notify, discussions.parse),
    (senders.may_push_by_old_hook, svn.parse),
    (senders.may_push_by_old_hook, gitwip.parse),
    (senders.may_speak_for_github, notifications.parse),
)


def notification_in(mail: ParsedMail, from_anyone: bool = False) -> list[Observation] | None:
    if len(body := limits.first_lines(mail.body)) < len(mail.body):
        mail = replace(mail, body=body, snippet=True)
    return next(filter(None, (parse(mail) for may_send, parse in _KINDS if from_anyone or may_send(mail))), None)


def observe(mail: ParsedMail) -> list[Observation]:
    if observations := notification_in(mail):
        return observations
    seen = ordinary.parse(mail)
    if mail.fidelity is Fidelity.MAIL:
        seen.claims = tuple(notification_in(replace(mail), from_anyone=True) or ())
    return [seen]
