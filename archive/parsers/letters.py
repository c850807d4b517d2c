"""Hands a letter to the parser for its kind."""

from collections.abc import Callable

from archive.parsers import discussions, gitbox, gitwip, jira, mirror, plain, push, svn
from archive.parsers.letter import Letter
from archive.parsers.observations import Observation

# Each returns None for a letter that is not its kind.
_PARSERS: tuple[Callable[[Letter], list[Observation] | None], ...] = (
    gitbox.parse,
    push.parse,
    mirror.parse,
    discussions.parse,
    svn.parse,
    gitwip.parse,
)


def notification_in(letter: Letter) -> list[Observation] | None:
    letter = jira.relayed(letter) or letter
    return next(filter(None, (parse(letter) for parse in _PARSERS)), None)


def observe(letter: Letter) -> list[Observation]:
    return notification_in(letter) or [plain.parse(letter)]
