"""Mail as Jira writes it, and the ticket that one of the demo's pull requests names."""

from collections.abc import Iterator
from dataclasses import dataclass

from archive.demo.letters import mail
from archive.originals import Form, Original
from archive.parsers.jira_names import APACHE_URL

ISSUES = "issues@lantern.apache.org"
_FOOTER = "\n\n\n\n--\nThis message was sent by Atlassian Jira\n(v8.20.10#820010)"


@dataclass
class Jira:
    key: str
    title: str
    reporter: str
    description: str
    to: str = ISSUES
    fix_for: str = ""

    def created(self, when: str) -> bytes:
        text = f"{_underlined(f'{self.reporter} created {self.key}:')}\n\n{self._fields(Summary=self.title)}"
        return self._mail(when, self.reporter, "Created", f"{text}\n\n\n{self.description}")

    def commented(self, when: str, who: str, text: str, number: int) -> bytes:
        place = f"?focusedCommentId={number}#comment-{number}"
        return self.tell(when, who, "Commented", f"{who} commented on {self.key}:", f"\n{text}", place)

    def changed(self, when: str, who: str, verb: str, changes: dict[str, str], text: str = "") -> bytes:
        lines = "".join(f"{name:>17}: {value}\n" for name, value in changes.items())
        return self.tell(when, who, verb.split()[0].capitalize(), f"{who} {verb} {self.key}:", f"{lines}\n{text}")

    def tell(self, when: str, who: str, action: str, first_line: str, text: str, place: str = "?page=all") -> bytes:
        own = filter(None, self.description.split("\n"))
        ticket = [*_underlined(self.title).split("\n"), "", *self._fields().split("\n"), "", "", *own]
        quoted = "\n".join(f"> {line}".rstrip() for line in ticket)
        body = f"\n    [ {APACHE_URL}/browse/{self.key}{place} ] \n\n{_underlined(first_line)}\n{text.rstrip()}"
        return self._mail(when, who, action, f"{body}\n\n{quoted}")

    def _fields(self, **first: str) -> str:
        fields = {**first, "Key": self.key, "URL": f"{APACHE_URL}/browse/{self.key}", "Issue Type": "Bug"}
        fields |= {"Reporter": self.reporter, "Fix For": self.fix_for}
        return "\n".join(f"{name:>20}: {value}" for name, value in fields.items() if value)

    def _mail(self, when: str, who: str, action: str, body: str) -> bytes:
        sender, subject = f'"{who} (Jira)" <jira@apache.org>', f"[jira] [{action}] ({self.key}) {self.title}"
        return mail(when, sender, subject, body + _FOOTER, self.to, References=f"<JIRA.{self.key}@jira.example>")


def _underlined(line: str) -> str:
    return f"{line}\n{'-' * len(line)}"


def originals() -> Iterator[Original]:
    description = (
        "After a restart, every client comes back in the *same second*.\n\n"
        "{noformat}\n09:14:02 WARN  AcceptLoop - backlog full\n{noformat}\n\n"
        "{{RetryPolicy}} gives each of them the same delay."
    )
    ticket = Jira("LANTERN-231", "Clients reconnect in step", "Gwen Abara", description)
    choice = "A longer backlog only moves the limit. We should:\n# spread the delays\n# keep the cap"
    mails = [ticket.created("2024-03-04T10:00"), ticket.commented("2024-03-04T13:20", "Ines Ortega", choice, 5001)]
    ticket.fix_for = "2.4.0"
    ending = {"Fix Version/s": "2.4.0", "Resolution": "Fixed"}
    mails.append(ticket.changed("2024-03-08T16:00", "Ines Ortega", "resolved", ending, "Merged. Thank you, all."))
    yield from (Original(f"demo, ticket {number}", Form.MAIL, data) for number, data in enumerate(mails, 1))
