"""A notification that "ASF GitHub Bot" posted on a ticket."""

import re
from dataclasses import replace

from archive.parsers.apache import gitbox, mirror
from archive.parsers.mail.parsed_mail import ParsedMail
from archive.parsers.observations import Fidelity, Moment, Observation, Precision, ThreadSeen

# Only the ticket's link may come first. Further down is what somebody wrote on the ticket, and anyone may.
_WRAPPER = re.compile(
    r"\s*+(?:\[\s*+[^\]]{0,1000}\]\s*+)?ASF GitHub Bot (?:commented|logged work) on [A-Z][A-Z0-9_]*-[0-9]+:\s{0,3}-{3,}"
)
_WORK_DESCRIPTION = "Work Description: "
_TIME_TRACKING = "\nIssue Time Tracking\n"
_FOOTER = "\nThis message was sent by Atlassian"


def parse(mail: ParsedMail) -> list[Observation] | None:
    if not (wrapper := _WRAPPER.match(mail.body, 0, 2000)):
        return None
    body = mail.body[wrapper.end() :]
    if "logged work" in wrapper[0]:
        body = body.partition(_WORK_DESCRIPTION)[2]
    return notification_in(mail, _without_ticket(body))


def thread_in(observations: list[Observation]) -> str:
    """The name of the pull request that a notification is about."""
    return next(f"{seen.repo}#{seen.number}" for seen in observations if isinstance(seen, ThreadSeen))


def notification_in(mail: ParsedMail, body: str) -> list[Observation] | None:
    """Jira is sent notifications of threads, never pushes."""
    inner = replace(
        mail,
        body=body,
        subject="",
        sender_name="",
        sender_address="",
        when=Moment(mail.when.at, Precision.ABOUT) if mail.when else None,
        fidelity=min(mail.fidelity, Fidelity.RELAYED),
    )
    return gitbox.parse(inner) or mirror.parse(inner)


def _without_ticket(body: str) -> str:
    """Drops what Jira adds: time tracking, the quoted ticket and a footer, all flush left."""
    for ending in (_TIME_TRACKING, _FOOTER):
        if ending in body:
            body = body.rpartition(ending)[0]
            break
    lines = body.split("\n")
    while lines and (not lines[-1].strip() or lines[-1].startswith(">") or lines[-1].rstrip() == "--"):
        lines.pop()
    return "\n".join(lines)
