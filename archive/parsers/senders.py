"""Who may say what. Only the address in `From` counts: no server checks a display name or `X-Original-From`.

A mail that may not say what it says is read as its sender's ordinary mail.
"""

import re
from collections.abc import Iterable

from archive.parsers.letter import Letter
from archive.parsers.observations import Fidelity

NOTIFIERS = ("git@apache.org", "git@git.apache.org")
RELAYS = ("jira@apache.org",)
GITHUB = "notifications@github.com"
COMMITTERS = "@apache.org"

_OLD_HOOKS = re.compile(r"ASF-Git Admin Mailer|svnmailer")
_BY_A_PERSON = re.compile(r"(?:re|fwd?) ?:", re.IGNORECASE)

_other_forges: tuple[str, ...] = ()


def trust(senders: Iterable[str]) -> None:
    """Another forge's. An address may say anything, and `@domain` stands for its committers."""
    global _other_forges
    _other_forges = tuple(sender.lower() for sender in senders)


def may_notify(letter: Letter) -> bool:
    """Of what happened to a pull request, issue or discussion."""
    return _is_from(letter, NOTIFIERS)


def claims_github(letter: Letter) -> bool:
    """Believed or not, such a mail names its reader. A list that passes it on may have rewritten its `From`."""
    return GITHUB in (letter.sender_address.lower().removesuffix(".invalid"), letter.written_from.lower())


def may_speak_for_github(letter: Letter) -> bool:
    return not _is_page(letter) and _is_from(letter, (GITHUB,))


def may_relay(letter: Letter) -> bool:
    return _is_from(letter, RELAYS)


def may_push(letter: Letter) -> bool:
    """A committer may also paste a push, and then it lacks the hook's headers. A page shows no headers."""
    return _is_from(letter, ()) or (_is_committer(letter) and (letter.has_git_headers or _is_page(letter)))


def may_push_by_old_hook(letter: Letter) -> bool:
    """git-wip and Subversion set no `X-Git-*` header. They name their mailer, or at least no person."""
    nameless = not letter.sender_name and not _BY_A_PERSON.match(letter.subject)
    return may_push(letter) or (_is_committer(letter) and (nameless or bool(_OLD_HOOKS.match(letter.mailer))))


def _is_from(letter: Letter, addresses: tuple[str, ...]) -> bool:
    address = letter.sender_address.lower()
    if not address:  # A bare body, or a page that shows only names. An admin chose to import it.
        return _is_page(letter)
    trusted = [known for known in (*addresses, *_other_forges) if not known.startswith("@")]
    if _is_page(letter) and "...@" in address:  # It shows git@apache.org as gi...@apache.org.
        start, _, domain = address.partition("...")
        return any(known.startswith(start) and known.endswith(domain) for known in trusted)
    return not letter.failed_authentication and address in trusted


def _is_committer(letter: Letter) -> bool:
    _, at, domain = letter.sender_address.lower().partition("@")
    return not letter.failed_authentication and at + domain in (COMMITTERS, *_other_forges)


def _is_page(letter: Letter) -> bool:
    return letter.fidelity is not Fidelity.MAIL
