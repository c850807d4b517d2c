"""A repository's files, as a reader may see them: masked, and without the lines of commits that were removed."""

import os
import re
import time
from dataclasses import dataclass, replace
from functools import cached_property

from django.core.cache import caches

from archive import limits
from archive.fold import keys
from archive.git import clone, trees
from archive.git.blame import THROUGH_MOVES, Revision
from archive.git.program import PLAIN_DIFF, Git
from archive.git.trees import Entry
from archive.models import Redaction, Repository, SyncedRepository
from archive.text.display import masked

# For all that git does for one question.
SECONDS = 20
_MOST_SLASHES_IN_A_REF = 10


@dataclass(frozen=True)
class Ref:
    # A branch, a tag or a hash, as it was asked for.
    name: str
    commit: str


@dataclass(frozen=True)
class File:
    entry: Entry
    # A hidden line is empty.
    lines: list[str]
    # The numbers of the lines that a removed commit wrote.
    hidden: frozenset[int] = frozenset()
    # Why it has no lines, as the end of a sentence.
    problem: str = ""


@dataclass(frozen=True)
class Clone:
    repository: Repository
    synced: SyncedRepository
    git: Git

    @classmethod
    def of(cls, repository: Repository) -> "Clone | None":
        """None unless this machine has one, and its code may be shown."""
        rows = SyncedRepository.objects.of(repository).shown()
        if not (synced := next((one for one in rows if clone.exists(one.folder)), None)):
            return None
        return cls(repository, synced, replace(clone.clone_at(synced.folder), deadline=time.monotonic() + SECONDS))

    @classmethod
    def some(cls, count: int) -> list["Clone"]:
        """Of the repositories that were added first."""
        names = SyncedRepository.objects.shown().order_by("id").values_list("name", flat=True)[:count]
        return list(filter(None, map(cls.of, filter(None, map(Repository.objects.named, names)))))

    @property
    def default(self) -> Ref:
        """As far as it has been imported."""
        return Ref(self.synced.branch, self.synced.head)

    def ref_named(self, name: str) -> Ref | None:
        if name in ("", "HEAD", self.synced.branch, f"refs/heads/{self.synced.branch}"):
            return self.default
        if (tag := name.removeprefix("refs/tags/")) in self.synced.tags:
            return next((Ref(tag, sha) for sha in self.git.commits_named([self.synced.tags[tag]]).values()), None)
        commits = [commit.sha for commit in self.repository.commits.named(name) if "git" in commit.via]
        return Ref(name, commits[0]) if len(commits) == 1 and self.git.commits_named(commits) else None

    def split(self, ref_and_path: str) -> tuple[Ref, str] | None:
        """GitHub's `REF/PATH`, where the ref may have slashes too."""
        parts = ref_and_path.strip("/").split("/")
        for end in range(1, min(len(parts), _MOST_SLASHES_IN_A_REF) + 1):
            if ref := self.ref_named("/".join(parts[:end])):
                return ref, "/".join(parts[end:])
        return None

    def entry_at(self, ref: Ref, path: str) -> Entry | None:
        return trees.entry_at(self.git, ref.commit, path)

    def file(self, ref: Ref, entry: Entry) -> File:
        if entry.kind != "blob":
            return File(entry, [], problem="is a folder" if entry.kind == "tree" else "is a submodule")
        if entry.size > limits.FILE_ON_A_PAGE:
            return File(entry, [], problem=f"is larger than the limit of {limits.in_mib(limits.FILE_ON_A_PAGE)}")
        if not (lines := trees.lines_of(self.git, entry)):
            return File(entry, [], problem="is not text" if lines is None else "is empty")
        if len(lines) > limits.FILE_LINES:
            return File(entry, [], problem=f"has more than the limit of {limits.FILE_LINES:,} lines")
        hidden = self._hidden_lines(ref.commit, entry, lines)
        text = "\n".join("" if number in hidden else line for number, line in enumerate(lines, 1))
        return File(entry, masked(text).split("\n"), hidden)

    @cached_property
    def removed_commits(self) -> set[str]:
        names = {name.lower() for name in self.repository.all_names()}
        rows = Redaction.objects.filter(kind=Redaction.Kind.COMMIT)
        hashes = [row.keys[0] for row in rows if names & {name.lower() for name in row.repository_names}]
        return set(self.git.commits_named(hashes).values())

    def has_removed_lines(self, commit: str, path: str) -> bool:
        entry = trees.entry_at(self.git, commit, path) if self.removed_commits else None
        if not entry or entry.kind != "blob":
            return False
        return entry.size > limits.FILE_ON_A_PAGE or bool(
            self._hidden_lines(commit, entry, trees.lines_of(self.git, entry) or [])
        )

    @cached_property
    def _removed_texts(self) -> set[str]:
        """The letters of each line that the removed commits added."""
        log = ("log", "--no-walk", "--stdin", "--format=", "--patch", "--root", "--diff-merges=first-parent", "-U0")
        diff = self.git.lines(*log, *PLAIN_DIFF, given="\n".join(self.removed_commits), longest=limits.FILE_ON_A_PAGE)
        return {_letters(line[1:].decode("latin-1")) for line in diff if line.startswith(b"+")}

    def _hidden_lines(self, commit: str, entry: Entry, lines: list[str]) -> frozenset[int]:
        """Those that git traces to a removed commit, through renames, moves and changes of white space."""
        if not self.removed_commits:
            return frozenset()
        key = f"hidden-{keys.id_of(commit, os.fsencode(entry.path), sorted(self.removed_commits))}"
        if (hidden := caches["blame"].get(key)) is None:
            # Most files have none of their text, and need no blame.
            is_likely = any(
                text in self._removed_texts for line in lines if (text := _letters(line)) or not line.isascii()
            )
            blames = (
                Revision(self.git, commit).blame(entry.path, options=one, ignoring=False)
                for one in ((), THROUGH_MOVES)
                if is_likely
            )
            hidden = {number for blame in blames for number, one in blame.items() if one.sha in self.removed_commits}
            caches["blame"].set(key, hidden)
        return frozenset(hidden)


def _letters(line: str) -> str:
    """Those that read the same in any charset."""
    return re.sub("[^A-Za-z0-9]", "", line)
