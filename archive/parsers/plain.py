"""Every mail that no other parser claims: people's mail, tickets, builds and Actions runs."""

import re

from archive.parsers import text
from archive.parsers.bots import is_bot
from archive.parsers.github import NUMBER, REPO_NAME, THREAD_URL
from archive.parsers.letter import Letter
from archive.parsers.observations import MailSeen

ACTIONS_RUN = re.compile(r'The GitHub Actions job "')
_VIA = re.compile(r" \((?:jira|via github)\)$| via [\w.-]+$", re.IGNORECASE)
_QUOTED_URL = re.compile(rf"^>[> ]{{0,12}}(?:URL: |GitHub link: |   ){THREAD_URL.pattern}", re.MULTILINE)
_ROOT_IDS = (
    re.compile(rf"git-pr-(?P<number>{NUMBER})-(?P<name>{REPO_NAME})@git\.apache\.org"),
    # Until 2020 this form said "infra" for most repositories.
    re.compile(rf"(?!infra\.|issue\.)(?P<name>[a-z][\w-]*)\.(?P<number>{NUMBER})\.[^.]+\.gitbox@gitbox\.apache\.org"),
)


def parse(letter: Letter) -> MailSeen:
    author = _VIA.sub("", letter.sender_name) or letter.sender_address.partition("@")[0]
    # Jira marks its mail as automatic, but a person wrote it.
    automatic = letter.automatic and "jira" not in f"{letter.sender_name} {letter.sender_address}".lower()
    repo, number = _thread_replied_to(letter)
    return MailSeen(
        repo=repo,
        number=number,
        subject=letter.subject,
        author=author[:200] or None,
        body=text.joined(text.without_list_footer(letter.body).split("\n")),
        message_id=letter.message_id,
        references=tuple(ref for ref in letter.references if ref != letter.message_id),
        attachments=letter.attachments,
        bot=automatic or author == "GitBox" or is_bot(author) or bool(ACTIONS_RUN.match(letter.body.lstrip())),
        truncated=letter.snippet,
        **letter.provenance,
    )


def _thread_replied_to(letter: Letter) -> tuple[str | None, int | None]:
    about_github = any(tag in letter.subject for tag in ("[GitHub]", "[PR]", "[I]", "[D]", "[GH]"))
    if about_github and (found := _QUOTED_URL.search(letter.body)):
        return found[1], int(found[3])
    for reference in letter.references:
        for pattern in _ROOT_IDS:
            if found := pattern.fullmatch(reference):
                return f"apache/{found['name']}", int(found["number"])
    return None, None
