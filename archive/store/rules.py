"""The admin's decisions, which every fold obeys."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from archive.fold.copies import Copy, copy_of
from archive.fold.redactions import RedactionRule, RedactionRules, sole_sources
from archive.models import Alias, BotRule, DisownedMail, Redaction
from archive.parsers.bots import is_bot
from archive.parsers.observations import Account
from archive.parsers.parse import Parsed, message_id_in


@dataclass(frozen=True, slots=True)
class Rules:
    aliases: dict[str, str]
    bots: dict[str, bool]
    redactions: RedactionRules
    # By Message-ID: that ID, or the `Parsed.exact_id` of some mails that have it.
    disowned: dict[str, set[str]]

    @classmethod
    def load(cls) -> "Rules":
        aliases = dict(Alias.objects.values_list("old", "new"))
        redactions = RedactionRules(
            rule for redaction in Redaction.objects.all() for rule in rules_of(redaction, aliases)
        )
        disowned: dict[str, set[str]] = {}
        for name in DisownedMail.objects.values_list("message_id", flat=True):
            disowned.setdefault(message_id_in(name), set()).add(name)
        return cls(aliases, dict(BotRule.objects.values_list("login", "is_bot")), redactions, disowned)

    def believed(self, source: int, parsed: Parsed) -> Parsed:
        """A disowned mail says nothing. And one of Jira's that was redacted as mail says nothing of its ticket."""
        names = self.disowned.get(parsed.message_id or "")
        if names and (parsed.message_id in names or parsed.exact_id in names):
            return Parsed(message_id=parsed.message_id)
        if self.redactions and parsed.as_mail and self.hides([copy_of(parsed.as_mail, source, self.aliases)]):
            # Its comment is kept, so that the other copies of that are hidden with it.
            hidden = (seen for seen in parsed.observations if self.hides([copy_of(seen, source, self.aliases)]))
            return replace(parsed, observations=[parsed.as_mail, *hidden])
        return parsed

    def hides(self, copies: Sequence[Copy[Any]]) -> bool:
        """Whether the item folded from these copies is redacted."""
        return bool(self.redactions and self.redactions.covering(copies))

    def tie_to_sources(self, copies: Sequence[Copy[Any]]) -> None:
        """Notes in its redactions which mails hold this hidden item, so that it stays hidden however they are read.

        And which keys its later copies have, so that a purge finds those too.
        """
        for rule in self.redactions.covering(copies):
            sources = sole_sources(copies) - rule.sources if rule.kind in ("comment", "mail") else set()
            is_named = rule.kind == "comment" and any(map(rule.names, copies))
            new_keys = {copy.key for copy in copies} - rule.keys if is_named else set()
            if (sources or new_keys) and (redaction := Redaction.objects.filter(id=rule.redaction_id or 0).first()):
                redaction.sources = sorted(sources.union(redaction.sources))
                redaction.keys = sorted(new_keys.union(redaction.keys))
                redaction.save(update_fields=["sources", "keys"])

    def is_bot(self, login: str | None, account: Account | None = None) -> bool:
        """By the admin's word, else by GitHub's, else by the name."""
        return self.bots.get(login.lower(), bool(account and account.is_bot) or is_bot(login)) if login else False


def rules_of(redaction: Redaction, aliases: dict[str, str]) -> list[RedactionRule]:
    """One for each repository that its names now belong to."""
    repos = dict.fromkeys(aliases.get(name.lower(), name).lower() for name in redaction.repository_names)
    return [_rule_of(redaction, repo) for repo in repos]


def _rule_of(redaction: Redaction, repo: str) -> RedactionRule:
    return RedactionRule(
        kind=redaction.kind,
        repo=repo,
        number=redaction.number,
        keys=frozenset(redaction.keys),
        fingerprints=frozenset(redaction.fingerprints),
        proofs=frozenset(redaction.proofs),
        purged=redaction.purged,
        sources=frozenset(redaction.sources),
        redaction_id=redaction.pk,
    )
