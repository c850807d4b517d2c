"""Every mail that no other parser claims: people's mail, tickets, builds and Actions runs."""

import re

from archive.parsers import footers, senders, text
from archive.parsers.bots import is_bot
from archive.parsers.github import NUMBER, REPO_NAME, THREAD_URL
from archive.parsers.headers import whole_address
from archive.parsers.letter import Letter
from archive.parsers.observations import MailSeen

ACTIONS_RUN = re.compile(r'The GitHub Actions job "')
_FOR_GITHUB = re.compile(r" ?\(via github\)$|^gitbox$", re.IGNORECASE)
_VIA = re.compile(r" \(jira\)$| via [\w.-]+$", re.IGNORECASE)
_QUOTED_URL = re.compile(rf"^>[> ]{{0,12}}(?:URL: |GitHub link: |   ){THREAD_URL.pattern}", re.MULTILINE)
_ROOT_IDS = (
    re.compile(rf"git-pr-(?P<number>{NUMBER})-(?P<name>{REPO_NAME})@git\.apache\.org"),
    # Until 2020 this form said "infra" for most repositories.
    re.compile(rf"(?!infra\.|issue\.)(?P<name>[a-z][\w-]*)\.(?P<number>{NUMBER})\.[^.]+\.gitbox@gitbox\.apache\.org"),
)


def parse(letter: Letter) -> MailSeen:
    author = _author(letter)
    # Jira marks its mail as automatic, but a person wrote it.
    automatic = letter.automatic and "jira" not in f"{letter.sender_name} {letter.sender_address}".lower()
    references = letter.references
    repo, number = _thread_replied_to(letter, references)
    return MailSeen(
        repo=repo,
        number=number,
        subject=letter.subject,
        author=author[:200] or None,
        address=whole_address(letter.written_from if letter.written_by else letter.sender_address),
        body=text.trimmed(footers.without_footers(letter.body)),
        message_id=letter.message_id,
        references=tuple(ref for ref in references if ref != letter.message_id),
        attachments=letter.attachments,
        bot=automatic
        or author == "GitBox"
        or is_bot(author)
        or _is_tracker(letter)
        or senders.may_speak_for_github(letter)
        or bool(ACTIONS_RUN.match(letter.body.lstrip())),
        truncated=letter.snippet,
        **letter.provenance,
    )


def _author(letter: Letter) -> str:
    """A name such as `grace (via GitHub)` is believed only from the notifier."""
    name, account = letter.sender_name, letter.sender_address.partition("@")[0]
    if letter.written_by:
        return letter.written_by
    if service := _FOR_GITHUB.search(name):
        return (name[: service.start()] or name) if senders.may_notify(letter) else account
    return _VIA.sub("", name).strip("'") or account


def _is_tracker(letter: Letter) -> bool:
    return letter.sender_address.lower().startswith(("bugzilla@", "bugzilla-daemon@"))


def _thread_replied_to(letter: Letter, references: tuple[str, ...]) -> tuple[str | None, int | None]:
    about_github = any(tag in letter.subject for tag in ("[GitHub]", "[PR]", "[I]", "[D]", "[GH]"))
    if about_github and (found := _QUOTED_URL.search(letter.body)):
        return found[1], int(found[3])
    for reference in references:
        for pattern in _ROOT_IDS:
            if found := pattern.fullmatch(reference):
                return f"apache/{found['name']}", int(found["number"])
    return None, None
