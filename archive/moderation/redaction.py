"""Hides items, and brings them back."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.core.exceptions import ValidationError

from archive.fold import keys
from archive.fold.comments import fold_comments
from archive.fold.copies import Copy, copy_of
from archive.fold.mails import fold_mails
from archive.fold.redactions import fingerprints_of, proofs_of, sole_sources, traces_of
from archive.models import Alias, Comment, Commit, ItemSource, Mail, Redaction, Thread, Withheld
from archive.moderation import leftovers, purging, quotations
from archive.operations.changing import changing
from archive.parsers.observations import CommentSeen, MailSeen, ThreadSeen
from archive.queries.identifiers import Target
from archive.store import item_sources
from archive.store.rederive import refold
from archive.store.rules import Rules

_MOST_NAMED = 200


@dataclass
class Removal:
    redactions: list[Redaction]
    text: quotations.Quotations
    is_purge: bool

    @cached_property
    def quoting(self) -> list[Target]:
        """The other items that still have some of the text."""
        return self.text.items()

    @cached_property
    def leftovers(self) -> list[str]:
        """After a purge: the clones, originals and uploads that do."""
        if not self.is_purge:
            return []
        return [*leftovers.clones_with(self.redactions), *leftovers.places_with(self.text, self.quoting)]

    def places(self) -> Iterator[str]:
        """Where the text still is, a line for each."""
        yield from (f"Still quoted in {item.get_absolute_url()}" for item in self.quoting[:_MOST_NAMED])
        yield from (f"Still in {place}" for place in self.leftovers[:_MOST_NAMED])
        if more := len(self.quoting[_MOST_NAMED:]) + len(self.leftovers[_MOST_NAMED:]):
            yield f"And in {more:,} more. So many mostly share a common line, such as a template's."


def remove(
    items: list[Target], target: str, who: str, reason: str = "", *, erase: bool, hidden: Iterable[Redaction] = ()
) -> Removal:
    """Hides the items. With `erase`, purges them, and those that are `hidden` already."""
    pieces = quotations.pieces_of(quotations.all_that_goes(items))
    with changing():
        redactions = [*hidden, *(hide(item, target, who, reason) for item in items)]
        if erase:
            pieces |= quotations.pieces_of([seen for redaction in redactions for seen in purging.purge(redaction)])
    return Removal(redactions, quotations.Quotations(pieces), erase)


def hide(item: Target, target: str, who: str, reason: str = "") -> Redaction:
    with changing():
        redaction = Redaction(target=target.strip(), address=item.get_absolute_url(), who=who, reason=reason)
        _identify(redaction, item)
        redaction.other_names = Alias.objects.earlier_names(redaction.repo)
        redaction.save()
        refold(sources_of(redaction))
    return redaction


def unhide(redaction: Redaction) -> None:
    if redaction.purged:
        raise ValidationError(f"{redaction.address} was purged: its text is erased and cannot be brought back.")
    with changing():
        redaction.delete()
        refold(Withheld.objects.filter(redacted=True).values_list("source_id", flat=True).distinct())


def _identify(redaction: Redaction, item: Target) -> None:
    if isinstance(item, Commit):
        redaction.kind, redaction.keys = Redaction.Kind.COMMIT, [item.key]
        redaction.repo = item.repository.name if item.repository else ""
        return
    if isinstance(item, Thread | Comment):
        thread = item if isinstance(item, Thread) else item.thread
        redaction.kind, redaction.repo, redaction.number = (
            Redaction.Kind.THREAD,
            thread.repository.name,
            thread.number,
        )
    if isinstance(item, Comment | Mail):
        copies = copies_of(item)
        redaction.kind = Redaction.Kind.COMMENT if isinstance(item, Comment) else Redaction.Kind.MAIL
        redaction.keys = sorted({copy.key for copy in copies} | _attachments_of(item))
        redaction.sources = sorted(sole_sources(copies))
        redaction.fingerprints = sorted(set().union(*map(fingerprints_of, copies), *map(traces_of, copies)))
        redaction.proofs = sorted(set().union(*map(proofs_of, copies)))


def _attachments_of(item: Comment | Mail) -> set[str]:
    """Their keys. A later backup may have one under a comment that only quotes this one."""
    saved = item.thread.attachments.all() if isinstance(item, Comment) else []
    return {attachment.key for attachment in saved if item.key in attachment.comment_keys}


def copies_of(item: Comment | Mail) -> list[Copy[Any]]:
    rules = Rules.load()
    ((source, parsed),) = item_sources.parse_sources([item.source_id])
    own = [copy_of(seen, source, rules.aliases) for seen in parsed.observations if not isinstance(seen, ThreadSeen)]
    copies = list(item_sources.stored_copies(item_sources.related_to(own), set(), rules))
    kind, fold = (CommentSeen, fold_comments) if isinstance(item, Comment) else (MailSeen, fold_mails)
    folded = fold(copy for copy in copies if isinstance(copy.seen, kind))
    same = (found.copies for found in folded if (found.key, found.copies[0].item) == (item.key, item.item))
    if not (found := next(same, None)):
        raise ValidationError(f"{item.get_absolute_url()} was read by an earlier version. Run rebuild first.")
    return found


def sources_of(redaction: Redaction) -> set[int]:
    repos = {Alias.objects.current_name(name) for name in redaction.repository_names}
    return {*redaction.sources, *(source for repo in repos for source in _sources_under(repo, redaction))}


def _sources_under(repo: str, redaction: Redaction) -> Iterable[int]:
    if redaction.kind == Redaction.Kind.THREAD:
        rows = ItemSource.objects.filter(repository=keys.repository_id(repo), number=redaction.number)
    elif redaction.kind == Redaction.Kind.COMMIT:
        rows = ItemSource.objects.filter(item=keys.commit_family_id(repo, redaction.keys[0].partition("/")[0]))
    elif redaction.number is not None:
        rows = ItemSource.objects.filter(item__any=(keys.comment_id(repo, redaction.number, k) for k in redaction.keys))
    else:
        rows = ItemSource.objects.filter(item__any=map(keys.mail_id, redaction.keys))
    return rows.values_list("source_id", flat=True)
