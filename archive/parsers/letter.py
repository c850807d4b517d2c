"""One decoded mail, whether it came from a mailbox or was cut out of a page."""

from dataclasses import dataclass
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
    attachments: tuple[Attachment, ...] = ()
    automatic: bool = False
    fidelity: Fidelity = Fidelity.MAIL
    # Only the start of the body is here.
    snippet: bool = False

    @property
    def provenance(self) -> Provenance:
        """The fields that every observation takes from its letter."""
        return {"when": self.when, "lists": self.lists, "fidelity": self.fidelity}

    def could_be_from_notifier(self, actor: str) -> bool:
        """False when a person sent it, who may have pasted a notification but is not GitBox."""
        local = self.sender_address.partition("@")[0].lower()
        name = self.sender_name.lower()
        return (
            not local
            or local.startswith(("git", "gi...", "..."))
            or name in ("gitbox", actor.lower())
            or "via github" in name
        )
