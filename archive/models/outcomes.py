"""What became of a thread. `archive.store.outcomes` works it out."""

from typing import NamedTuple

from django.db import models

from archive.models.fields import unchecked
from archive.models.trackers import tracker_of

# Before the other thread's name; where there is none; and on the other thread's page.
_WORDS = {
    "reverted": ("Reverted by", "Reverted by a commit", "Reverts"),
    "transferred": ("Transferred to", "Transferred", "Transferred from"),
    "landed": ("Landed through", "Landed as a commit", "Brought in"),
    "duplicate": ("Duplicate of", "Closed as a duplicate", "Has the duplicate"),
    "superseded": ("Superseded by", "Superseded", "Supersedes"),
}


class Outcome(NamedTuple):
    """One of `Thread.outcomes`."""

    kind: str
    # The other thread, if there is one.
    repo: str | None
    number: int | None
    # The path, on this site and on GitHub, of the comment, commit or event that tells of it.
    evidence: str
    # Only some of its commits were reverted.
    partly: bool = False

    @property
    def wording(self) -> str:
        return self._qualified(_WORDS[self.kind][0 if self.number else 1])

    @property
    def wording_from_other(self) -> str:
        return self._qualified(_WORDS[self.kind][2])

    def _qualified(self, words: str) -> str:
        return f"Partly {words.lower()}" if self.partly else words


class ThreadOutcome(models.Model):
    """`Thread.outcomes` says the same for showing it. This is for finding it, by its kind or from the other thread."""

    thread = models.ForeignKey("Thread", related_name="+", **unchecked(indexed=True))
    kind = models.CharField(max_length=20, db_index=True)
    # The other thread's id, though the archive may not have it.
    other = models.BigIntegerField(null=True, db_index=True)

    def __str__(self) -> str:
        return self.kind


def name_in(home: str, repo: str | None, number: int | None) -> str:
    """A thread's name, as it is written in the repository `home`."""
    return tracker_of(repo).reference(repo, number, home) if repo and number else ""
