"""The admin's decisions, which every fold obeys."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from archive.fold.copies import Copy
from archive.fold.hiding import Ban, Bans, sole_sources
from archive.models import Alias, BotRule, Redaction
from archive.parsers.bots import is_bot


@dataclass(frozen=True, slots=True)
class Rules:
    aliases: dict[str, str]
    bots: dict[str, bool]
    bans: Bans

    @classmethod
    def load(cls) -> "Rules":
        aliases = dict(Alias.objects.values_list("old", "new"))
        bans = Bans(ban_of(redaction, aliases) for redaction in Redaction.objects.all())
        return cls(aliases, dict(BotRule.objects.values_list("login", "is_bot")), bans)

    def hides(self, copies: Sequence[Copy[Any]]) -> bool:
        """Whether the item folded from these copies is redacted."""
        return bool(self.bans and self.bans.covering(copies))

    def tie_to_sources(self, copies: Sequence[Copy[Any]]) -> None:
        """Notes in its redactions which mails hold this hidden item, so that it stays hidden however they are read."""
        for ban in self.bans.covering(copies):
            if ban.kind in ("comment", "mail") and (new := sole_sources(copies) - ban.sources):
                for redaction in Redaction.objects.filter(id=ban.redaction_id or 0):
                    redaction.sources = sorted(new.union(redaction.sources))
                    redaction.save(update_fields=["sources"])

    def is_bot(self, login: str | None) -> bool:
        return self.bots.get(login.lower(), is_bot(login)) if login else False


def ban_of(redaction: Redaction, aliases: dict[str, str]) -> Ban:
    return Ban(
        kind=redaction.kind,
        repo=aliases.get(redaction.repo.lower(), redaction.repo).lower(),
        number=redaction.number,
        keys=frozenset(redaction.keys),
        fingerprints=frozenset(redaction.fingerprints),
        proofs=frozenset(redaction.proofs),
        purged=redaction.purged,
        sources=frozenset(redaction.sources),
        redaction_id=redaction.pk,
    )
