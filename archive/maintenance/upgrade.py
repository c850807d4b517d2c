"""Brings what an earlier version stored up to date, once: after its migrations, or in the restore of its backup.

These steps read the originals with today's parsers and models, so they cannot be migrations.
"""

from django.core.exceptions import ValidationError

from archive import packing
from archive.db import bulk, versions
from archive.db.locks import writing
from archive.fold.redactions import fingerprints_of
from archive.maintenance.origins import give_origins
from archive.models import (
    Alias,
    Comment,
    Commit,
    CommitName,
    Mail,
    Origin,
    Redaction,
    Repository,
    StoredOriginal,
    Withheld,
)
from archive.moderation import purging, redaction
from archive.operations.changing import changing
from archive.operations.prepare import without_tokens
from archive.operations.reporting import Reporter
from archive.store import item_sources
from archive.store.changes import Changes
from archive.store.outcomes import update_outcomes
from archive.store.pulls import join_commits
from archive.store.rederive import refold

_COMMITS_AT_ONCE = 200
_REPLY_DOMAIN = "reply.github.com"
_SIGNS_OF_A_READER = (_REPLY_DOMAIN.encode(), b"X-GitHub-Recipient")


def upgrade_originals(reporter: Reporter) -> set[int]:
    """Returns those that have to be derived again. Every archive since has origins, so this tells one that is due."""
    if Origin.objects.exists() or not StoredOriginal.objects.exists():
        return set()
    with writing():
        changed = _remove_readers()
        give_origins(reporter)
        versions.change_everything()
    return changed


def upgrade_archive(reporter: Reporter) -> None:
    if not StoredOriginal.objects.exists():
        return
    with writing():
        refold(upgrade_originals(reporter))
        upgrade_redactions()
        _join_commits()


def _join_commits() -> None:
    """Earlier releases noted neither a commit's pull request nor its renames. Its row has what both need."""
    if CommitName.objects.exists():
        return
    names = dict(Repository.objects.values_list("id", "name"))
    commits = Commit.objects.exclude(repository=None).exclude(item__in=Withheld.objects.values("item"))
    for items in bulk.batched(set(commits.values_list("item", flat=True)), _COMMITS_AT_ONCE):
        changes = Changes()
        changes.remove(set(items))
        for commit in changes.removed[Commit]:
            changes.add(commit, names[commit.repository_id])
        changes.write_items()
        update_outcomes(changes, join_commits(changes))
        changes.write_consequences()


def upgrade_redactions() -> None:
    """The first release did not note a repository's other names, and lost a redaction when an alias was undone."""
    for row in Redaction.objects.filter(other_names__isnull=True):
        with changing(then=lambda has_purged, reporter: None):  # The outbox keeps what the index has to learn.
            strays = _strays_of(row) if row.kind == Redaction.Kind.COMMENT else []
            name = Alias.objects.current_name(row.repo)
            row.other_names = sorted(
                {name, *Alias.objects.earlier_names(name), *(one.thread.repository.name for one in strays)} - {row.repo}
            )
            row.save()
            if strays:
                refold(redaction.sources_of(row))
            if strays and row.purged:
                purging.purge(row)


def _remove_readers() -> set[int]:
    """The first release stored GitHub's mail as it came, and took its reply address, which is a secret, for a list."""
    changed = set(Mail.objects.filter(body__icontains=_REPLY_DOMAIN).values_list("source_id", flat=True))
    for batch in item_sources.source_batches():
        for source in batch:
            original = source.original()
            if any(sign in original.data for sign in _SIGNS_OF_A_READER):
                StoredOriginal.objects.filter(id=source.id).update(packed=packing.pack(without_tokens(original).data))
                changed.add(source.id)
    return changed


def _strays_of(row: Redaction) -> list[Comment]:
    """The same comment in another repository, if the redaction's own has no copy of it."""
    if redaction.sources_of(row) - set(row.sources):
        return []
    alike = Comment.objects.filter(key__in=row.keys, thread__number=row.number or 0)
    return [comment for comment in alike if _has_words(comment, set(row.fingerprints))]


def _has_words(comment: Comment, fingerprints: set[str]) -> bool:
    try:
        return any(fingerprints_of(copy) <= fingerprints for copy in redaction.copies_of(comment))
    except (
        ValidationError
    ):  # It cannot be read as it was then. Its number and key agree, so hiding it is the safer guess.
        return True
