"""Hands a mail to the parser for its kind, if its sender may send that kind."""

from collections.abc import Callable
from dataclasses import replace

from archive import limits
from archive.parsers.apache import discussions, gitbox, gitwip, jira, mirror, push, svn
from archive.parsers.github import notifications
from archive.parsers.mail import ordinary, senders
from archive.parsers.mail.parsed_mail import ParsedMail
from archive.parsers.observations import Fidelity, Observation

# Each parser returns None for a mail that is not its kind.
_KINDS: tuple[tuple[Callable[[ParsedMail], bool], Callable[[ParsedMail], list[Observation] | None]], ...] = (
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
    if (from_anyone or senders.may_relay(mail)) and (inner := jira.relayed(mail)):
        # Jira is sent notifications of threads, never pushes.
        return gitbox.parse(inner) or mirror.parse(inner)
    return next(filter(None, (parse(mail) for may_send, parse in _KINDS if from_anyone or may_send(mail))), None)


def observe(mail: ParsedMail) -> list[Observation]:
    if observations := notification_in(mail):
        return observations
    seen = ordinary.parse(mail)
    if mail.fidelity is Fidelity.MAIL:
        seen.claims = tuple(notification_in(replace(mail), from_anyone=True) or ())
    return [seen]
