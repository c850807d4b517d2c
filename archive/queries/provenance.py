"""What a thread or a repository was built from, which tells a reader what may be missing."""

from collections.abc import Iterable
from dataclasses import dataclass

from archive.models import Item


@dataclass(frozen=True, slots=True)
class Provenance:
    # Values of `Item.via`.
    kinds: frozenset[str]
    lists: list[str]

    @classmethod
    def named(cls, names: Iterable[str]) -> "Provenance":
        """From kinds of source and addresses of lists."""
        names = set(names)
        return cls(frozenset(name for name in names if "@" not in name), sorted(name for name in names if "@" in name))

    @classmethod
    def of(cls, items: Iterable[Item]) -> "Provenance":
        return cls.named(name for item in items for name in (*item.via.split(), *item.lists))

    @property
    def caveat(self) -> str:
        if "backup" in self.kinds:
            return "Anything after the last backup may be missing." if self.kinds == {"backup"} else ""
        if "notification" in self.kinds:
            return "GitHub mails no edits, and only what its reader was subscribed to."
        if "mail" in self.kinds:
            return "Approvals, labels and most edits are never mailed, and the state is the last one known."
        return "A saved page may have only part of a thread." if self.kinds else ""
