"""Every mail that no other parser claims: people's mail, builds and Actions runs."""

import re

from archive.parsers import text
from archive.parsers.bots import is_bot
from archive.parsers.github_names import NUMBER, REPO, REPO_NAME, SHA, THREAD_URL
from archive.parsers.jira_names import place_of_key, ticket_in_subject
from archive.parsers.mail import footers, senders
from archive.parsers.mail.headers import whole_address
from archive.parsers.mail.parsed_mail import ParsedMail
from archive.parsers.mail.subjects import without_reply_prefix
from archive.parsers.observations import MailSeen

ACTIONS_RUN = re.compile(r'The GitHub Actions job "')
_FOR_GITHUB = re.compile(r" ?\(via github\)$|^gitbox$", re.IGNORECASE)
_VIA = re.compile(r" \(jira\)$| via [\w.-]+$", re.IGNORECASE)
_QUOTED_URL = re.compile(rf"^>[> ]{{0,12}}(?:URL: |GitHub link: |   ){THREAD_URL.pattern}", re.MULTILINE)
_COMMIT_COMMENT_ID = re.compile(rf"{REPO}/commit/{SHA}/[0-9]+@github\.com")
_ROOT_IDS = (
    re.compile(rf"git-pr-(?P<number>{NUMBER})-(?P<name>{REPO_NAME})@git\.apache\.org"),
    # Until 2020 this form said "infra" for most repositories.
    re.compile(rf"(?!infra\.|issue\.)(?P<name>[a-z][\w-]*)\.(?P<number>{NUMBER})\.[^.]+\.gitbox@gitbox\.apache\.org"),
)


def parse(mail: ParsedMail) -> MailSeen:
    commenter = _commenter_on_a_commit(mail)
    author = commenter or _author(mail)
    # Jira marks its mail as automatic, but a person wrote it.
    automatic = mail.automatic and "jira" not in f"{mail.sender_name} {mail.sender_address}".lower()
    references = mail.references
    repo, number = _thread_replied_to(mail, references)
    return MailSeen(
        repo=repo,
        number=number,
        subject=mail.subject,
        author=author[:200] or None,
        address=whole_address(mail.written_from if mail.written_by else mail.sender_address),
        body=text.trimmed(footers.without_footers(mail.body, mail.unsubscribe_addresses)),
        message_id=mail.message_id,
        references=tuple(ref for ref in references if ref != mail.message_id),
        attachments=mail.attachments,
        attached_texts=mail.attached_texts,
        bot=automatic
        or author == "GitBox"
        or is_bot(author)
        or _is_tracker(mail)
        or (senders.may_speak_for_github(mail) and not commenter)
        or bool(ACTIONS_RUN.match(mail.body.lstrip())),
        truncated=mail.snippet,
        **mail.provenance,
    )


def _author(mail: ParsedMail) -> str:
    """A name such as `grace (via GitHub)` is believed only from the notifier."""
    name, account = mail.sender_name, mail.sender_address.partition("@")[0]
    if mail.written_by:
        return mail.written_by
    if service := _FOR_GITHUB.search(name):
        return (name[: service.start()] or name) if senders.may_notify(mail) else account
    return _VIA.sub("", name).strip("'") or account


def _commenter_on_a_commit(mail: ParsedMail) -> str | None:
    """GitHub sends such a comment, but a person wrote it."""
    if _COMMIT_COMMENT_ID.fullmatch(mail.message_id or "") and senders.may_speak_for_github(mail):
        return mail.github.get("sender") or _author(mail)
    return None


def _is_tracker(mail: ParsedMail) -> bool:
    return mail.sender_address.lower().startswith(("bugzilla@", "bugzilla-daemon@"))


def _thread_replied_to(mail: ParsedMail, references: tuple[str, ...]) -> tuple[str | None, int | None]:
    if key := ticket_in_subject(without_reply_prefix(mail.subject)):
        return place_of_key(key)
    about_github = any(tag in mail.subject for tag in ("[GitHub]", "[PR]", "[I]", "[D]", "[GH]"))
    if about_github and (found := _QUOTED_URL.search(mail.body)):
        return found[1], int(found[3])
    for reference in references:
        for pattern in _ROOT_IDS:
            if found := pattern.fullmatch(reference):
                return f"apache/{found['name']}", int(found["number"])
    return None, None
