"""Who may say what. Only the address in `From` counts: no server checks a display name or `X-Original-From`.

A mail that may not say what it says is read as its sender's ordinary mail.
"""

import re
from collections.abc import Iterable

from archive.parsers.mail.parsed_mail import ParsedMail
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


def may_notify(mail: ParsedMail) -> bool:
    """Of what happened to a pull request, issue or discussion."""
    return _is_from(mail, NOTIFIERS)


def claims_github(mail: ParsedMail) -> bool:
    """Believed or not, such a mail names its reader. A list that passes it on may have rewritten its `From`."""
    return GITHUB in (mail.sender_address.lower().removesuffix(".invalid"), mail.written_from.lower())


def may_speak_for_github(mail: ParsedMail) -> bool:
    return not _is_page(mail) and _is_from(mail, (GITHUB,))


def may_relay(mail: ParsedMail) -> bool:
    return _is_from(mail, RELAYS)


def may_speak_for_jira(mail: ParsedMail) -> bool:
    return bool(mail.sender_address) and may_relay(mail)


def may_push(mail: ParsedMail) -> bool:
    """A committer may also paste a push, and then it lacks the hook's headers. A page shows no headers."""
    return _is_from(mail, ()) or (_is_committer(mail) and (mail.has_git_headers or _is_page(mail)))


def may_push_by_old_hook(mail: ParsedMail) -> bool:
    """git-wip and Subversion set no `X-Git-*` header. They name their mailer, or at least no person."""
    nameless = not mail.sender_name and not _BY_A_PERSON.match(mail.subject)
    return may_push(mail) or (_is_committer(mail) and (nameless or bool(_OLD_HOOKS.match(mail.mailer))))


def _is_from(mail: ParsedMail, addresses: tuple[str, ...]) -> bool:
    address = mail.sender_address.lower()
    if not address:  # A bare body, or a page that shows only names. An admin chose to import it.
        return _is_page(mail)
    trusted = [known for known in (*addresses, *_other_forges) if not known.startswith("@")]
    if _is_page(mail) and "...@" in address:  # It shows git@apache.org as gi...@apache.org.
        start, _, domain = address.partition("...")
        return any(known.startswith(start) and known.endswith(domain) for known in trusted)
    return not mail.failed_authentication and address in trusted


def _is_committer(mail: ParsedMail) -> bool:
    _, at, domain = mail.sender_address.lower().partition("@")
    return not mail.failed_authentication and at + domain in (COMMITTERS, *_other_forges)


def _is_page(mail: ParsedMail) -> bool:
    return mail.fidelity is not Fidelity.MAIL
