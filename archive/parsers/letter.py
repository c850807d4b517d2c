"""One decoded mail, whether it came from a mailbox or was cut out of a page."""

from dataclasses import dataclass, field
from typing import TypedDict

from archive.parsers.observations import Attachment, Fidelity, Moment


class Provenance(TypedDict):
    when: Moment | None
    lists: tuple[str, ...]
    fidelity: Fidelity


@dataclass(slots=True, kw_only=True)
class Letter:
    body: str
    subject: str = ""
    sender_name: str = ""
    sender_address: str = ""
    when: Moment | None = None
    message_id: str | None = None
    references: tuple[str, ...] = ()
    lists: tuple[str, ...] = ()
    # In its own headers, and not only by `--list`.
    names_a_list: bool = False
    attachments: tuple[Attachment, ...] = ()
    automatic: bool = False
    fidelity: Fidelity = Fidelity.MAIL
    # Only the start of the body is here.
    snippet: bool = False
    # What the headers tell of where it really came from.
    has_git_headers: bool = False
    mailer: str = ""
    failed_authentication: bool = False
    # Who wrote it, where a list has put its own address in `From`. Any sender can write these.
    written_by: str = ""
    written_from: str = ""
    # For GitHub's own mail: its `X-GitHub-*` headers by the rest of their names, and its HTML part.
    github: dict[str, str] = field(default_factory=dict)
    html: str = ""

    @property
    def provenance(self) -> Provenance:
        """The fields that every observation takes from its letter."""
        return {"when": self.when, "lists": self.lists, "fidelity": self.fidelity}
