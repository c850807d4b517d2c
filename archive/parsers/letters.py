"""Hands a letter to the parser for its kind, if its sender may send that kind."""

from collections.abc import Callable
from dataclasses import replace

from archive import limits
from archive.parsers import discussions, gitbox, gitwip, jira, mirror, plain, push, senders, svn
from archive.parsers.letter import Letter
from archive.parsers.notifications import threads
from archive.parsers.observations import Fidelity, Observation

# Each parser returns None for a letter that is not its kind.
_KINDS: tuple[tuple[Callable[[Letter], bool], Callable[[Letter], list[Observation] | None]], ...] = (
    (senders.may_notify, gitbox.parse),
    (senders.may_push, push.parse),
    (senders.may_notify, mirror.parse),
    (senders.may_notify, discussions.parse),
    (senders.may_push_by_old_hook, svn.parse),
    (senders.may_push_by_old_hook, gitwip.parse),
    (senders.may_speak_for_github, threads.parse),
)


def notification_in(letter: Letter, from_anyone: bool = False) -> list[Observation] | None:
    if len(body := limits.first_lines(letter.body)) < len(letter.body):
        letter = replace(letter, body=body, snippet=True)
    if (from_anyone or senders.may_relay(letter)) and (inner := jira.relayed(letter)):
        # Jira is sent notifications of threads, never pushes.
        return gitbox.parse(inner) or mirror.parse(inner)
    return next(filter(None, (parse(letter) for may_send, parse in _KINDS if from_anyone or may_send(letter))), None)


def observe(letter: Letter) -> list[Observation]:
    if observations := notification_in(letter):
        return observations
    mail = plain.parse(letter)
    if letter.fidelity is Fidelity.MAIL:
        mail.claims = tuple(notification_in(replace(letter), from_anyone=True) or ())
    return [mail]
