"""One decoded mail, whether it came from a mailbox or was cut out of a page."""

import re
from dataclasses import dataclass, field
from typing import TypedDict

from archive.parsers.mail.headers import parents_of, split_sender, text_of
from archive.parsers.observations import Attachment, Fidelity, Moment


class Provenance(TypedDict):
    when: Moment | None
    lists: tuple[str, ...]
    fidelity: Fidelity


@dataclass(slots=True, kw_only=True)
class ParsedMail:
    """What only some parsers need is a property, so that a notification does not pay for working it out."""

    body: str
    # The first value of each header, undecoded, by its name in lower case. A page gives few or none.
    headers: dict[str, str] = field(default_factory=dict)
    subject: str = ""
    sender_name: str = ""
    sender_address: str = ""
    when: Moment | None = None
    message_id: str | None = None
    lists: tuple[str, ...] = ()
    # In its own headers, and not only by `--list`.
    names_a_list: bool = False
    attachments: tuple[Attachment, ...] = ()
    attached_texts: tuple[str, ...] = ()
    fidelity: Fidelity = Fidelity.MAIL
    # Only the start of the body is here.
    snippet: bool = False
    failed_authentication: bool = False
    # Who wrote it, where a list has put its own address in `From`. Any sender can write this.
    written_by: str = ""
    # The HTML part, kept only for GitHub's own mail.
    html: str = ""

    @property
    def written_from(self) -> str:
        """The address of `written_by`, if the list gives it."""
        if not self.written_by:
            return ""
        sender = self.headers.get("x-original-from") or self.headers.get("x-original-sender", "")
        return split_sender(text_of(sender))[1]

    @property
    def references(self) -> tuple[str, ...]:
        return parents_of(self.headers)

    @property
    def unsubscribe_addresses(self) -> list[str]:
        """Those that its header gives, and those that list servers make from its lists' names. Some are URLs."""
        given = re.findall(r"<(?:mailto:|https?://)([^<>?\s]{6,200})", self.headers.get("list-unsubscribe", "")[:1000])
        commands = ("-unsubscribe", "+unsubscribe", "-leave", "-request")
        return [*given, *(address.replace("@", f"{command}@") for address in self.lists for command in commands)]

    @property
    def automatic(self) -> bool:
        return self.headers.get("auto-submitted", "no").strip().lower() != "no"

    @property
    def mailer(self) -> str:
        return self.headers.get("x-mailer", "")

    @property
    def has_git_headers(self) -> bool:
        return any(name.startswith("x-git-") for name in self.headers)

    @property
    def github(self) -> dict[str, str]:
        """The `X-GitHub-*` headers, by the rest of their names."""
        return {
            name.removeprefix("x-github-"): text_of(value)
            for name, value in self.headers.items()
            if name.startswith("x-github-")
        }

    @property
    def provenance(self) -> Provenance:
        """The fields that every observation takes from its mail."""
        return {"when": self.when, "lists": self.lists, "fidelity": self.fidelity}
