"""Hides items, erases them, and brings hidden ones back."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from django.core.exceptions import ValidationError

from archive.db.locks import writing
from archive.fold import keys
from archive.fold.comments import fold_comments
from archive.fold.copies import Copy, file_copy
from archive.fold.hiding import Bans, fingerprints_of, proofs_of, sole_sources, traces_of
from archive.fold.mails import fold_mails
from archive.models import Comment, Commit, Mail, Redaction, Sighting, Source, Thread, Withheld
from archive.models.fields import IsIn
from archive.operations import leftovers, purging
from archive.operations.indexes import update_index
from archive.operations.reporting import SILENT, Reporter
from archive.originals import Form, Original
from archive.parsers import remnant
from archive.parsers.observations import CommentSeen, MailSeen, Observation, ThreadSeen
from archive.parsers.parse import parse
from archive.queries import lookups, quotations
from archive.queries.addresses import Target
from archive.store import sightings
from archive.store.rederive import refold
from archive.store.rules import Rules, bans_of

_MOST_NAMED = 200


@dataclass(slots=True)
class Removal:
    redactions: list[Redaction]
    # Other items that still hold a line of the removed text.
    quoting: list[Target]
    # After a purge: the originals and uploads that do.
    leftovers: list[str]

    def places(self) -> Iterator[str]:
        """Where the text still is, a line for each."""
        yield from (f"Still quoted in {item.get_absolute_url()}" for item in self.quoting[:_MOST_NAMED])
        yield from (f"Still in {place}" for place in self.leftovers[:_MOST_NAMED])
        if more := len(self.quoting[_MOST_NAMED:]) + len(self.leftovers[_MOST_NAMED:]):
            yield f"And in {more:,} more. So many mostly share a common line, such as a template's."


def remove(
    items: list[Target], target: str, who: str, reason: str = "", *, erase: bool, hidden: Iterable[Redaction] = ()
) -> Removal:
    """Hides the items. With `erase`, purges them, and those that are `hidden` already. Call `finish` afterwards."""
    pieces = quotations.pieces_of(quotations.all_that_goes(items))
    redactions = [*hidden, *(hide(item, target, who, reason) for item in items)]
    if erase:
        pieces |= quotations.pieces_of([seen for redaction in redactions for seen in purge(redaction)])
    finder = quotations.Quotations(pieces)
    quoting = finder.items()
    return Removal(redactions, quoting, list(leftovers.places_with(finder, quoting)) if erase else [])


def finish(erased: bool, reporter: Reporter = SILENT) -> None:
    """The part of a removal that cannot be inside a transaction. Raises `UnavailableError` if a purge is not done."""
    if erased:
        purging.finish(reporter)
    update_index(reporter)


def hide(item: Target, target: str, who: str, reason: str = "") -> Redaction:
    with writing():
        redaction = Redaction(target=target.strip(), address=item.get_absolute_url(), who=who, reason=reason)
        _identify(redaction, item)
        redaction.other_names = lookups.earlier_names(redaction.repo)
        redaction.save()
        refold(sources_of(redaction))
    return redaction


def unhide(redaction: Redaction) -> None:
    if redaction.purged:
        raise ValidationError(f"{redaction.address} was purged: its text is erased and cannot be brought back.")
    with writing():
        redaction.delete()
        refold(Withheld.objects.filter(redacted=True).values_list("source_id", flat=True).distinct())


def purge(redaction: Redaction) -> list[Observation]:
    """Erases a hidden item from the originals, held ones too. Returns what its copies said."""
    with writing():
        redaction.refresh_from_db(fields=["sources", "keys"])
        redaction.purged = True
        redaction.save()
        rules = Rules.load()
        bans = Bans(bans_of(redaction, rules.aliases))
        withheld = Withheld.objects.filter(redacted=True).values_list("source_id", flat=True)
        copies = [
            copy
            for source, parsed in sightings.parse_sources(
                {*withheld, *Source.objects.held().values_list("id", flat=True)}
            )
            for seen in rules.believed(parsed).observations
            if bans.covering([copy := file_copy(seen, source, rules.aliases)])
        ]
        purging.erase({copy.source for copy in copies}, rules)
        purging.begin(redaction.address)
    return [copy.seen for copy in copies]


def recover_strays() -> None:
    """The first release lost a comment's redaction when an alias was undone. This finds the comment again."""
    for redaction in Redaction.objects.filter(kind=Redaction.Kind.COMMENT, other_names__isnull=True):
        if strays := _strays_of(redaction):
            with writing():
                redaction.other_names = sorted({comment.thread.repository.name for comment in strays})
                redaction.save()
                refold(sources_of(redaction))
                if redaction.purged:
                    purge(redaction)


def _strays_of(redaction: Redaction) -> list[Comment]:
    """The same comment in another repository, if the redaction's own has no copy of it."""
    if sources_of(redaction) - set(redaction.sources):
        return []
    alike = Comment.objects.filter(key__in=redaction.keys, thread__number=redaction.number or 0)
    known = set(redaction.fingerprints)
    return [comment for comment in alike if any(fingerprints_of(copy) <= known for copy in _copies_of(comment))]


def publishable(source: Source) -> Original | None:
    """What may be passed on of an original that holds a redacted item."""
    rules, original = Rules.load(), source.original()
    kept: list[Observation] = [
        seen
        for seen in parse(original).observations
        if not rules.bans.covering([file_copy(seen, source.id, rules.aliases)])
    ]
    return replace(original, form=Form.REMNANT, data=remnant.dump(kept)) if kept else None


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
        copies = _copies_of(item)
        redaction.kind = Redaction.Kind.COMMENT if isinstance(item, Comment) else Redaction.Kind.MAIL
        redaction.keys = sorted({copy.key for copy in copies})
        redaction.sources = sorted(sole_sources(copies))
        redaction.fingerprints = sorted(set().union(*map(fingerprints_of, copies), *map(traces_of, copies)))
        redaction.proofs = sorted(set().union(*map(proofs_of, copies)))


def _copies_of(item: Comment | Mail) -> list[Copy[Any]]:
    aliases = Rules.load().aliases
    ((source, parsed),) = sightings.parse_sources([item.source_id])
    own = [file_copy(seen, source, aliases) for seen in parsed.observations if not isinstance(seen, ThreadSeen)]
    copies = list(sightings.stored_copies(sightings.related_to(own), set(), aliases))
    kind, fold = (CommentSeen, fold_comments) if isinstance(item, Comment) else (MailSeen, fold_mails)
    folded = fold(copy for copy in copies if isinstance(copy.seen, kind))
    same = (found.copies for found in folded if (found.key, found.copies[0].item) == (item.key, item.item))
    if not (found := next(same, None)):
        raise ValidationError(f"{item.get_absolute_url()} was read by an earlier version. Run rebuild first.")
    return found


def sources_of(redaction: Redaction) -> set[int]:
    repos = {lookups.current_name(name) for name in redaction.repository_names}
    return {*redaction.sources, *(source for repo in repos for source in _sources_under(repo, redaction))}


def _sources_under(repo: str, redaction: Redaction) -> Iterable[int]:
    if redaction.kind == Redaction.Kind.THREAD:
        rows = Sighting.objects.filter(repository=keys.repository_id(repo), number=redaction.number)
    elif redaction.kind == Redaction.Kind.COMMIT:
        rows = Sighting.objects.filter(item=keys.commit_family_id(repo, redaction.keys[0].partition("/")[0]))
    elif redaction.number is not None:
        rows = Sighting.objects.filter(
            IsIn("item", (keys.comment_id(repo, redaction.number, k) for k in redaction.keys))
        )
    else:
        rows = Sighting.objects.filter(IsIn("item", map(keys.mail_id, redaction.keys)))
    return rows.values_list("source_id", flat=True)
