"""The commits behind some lines, as git tells them."""

import re
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from archive.fold.pulls import number_in_merge, picked_from
from archive.fold.references import references_in
from archive.git import merges
from archive.git.blame import THROUGH_MOVES, Blamed, Revision
from archive.git.program import PLAIN_DIFF, Git, GitError, path_in
from archive.parsers.charsets import decode
from archive.parsers.dates import from_epoch
from archive.parsers.diffs import files_in
from archive.why.places import LONGEST_TEXT
from archive.why.question import MOST_NAMES, Change, Merge, bare, patch_id

# Git sees that code has moved only if it is shown enough of it.
_LINES_AROUND, _LINES_MOVED = 20, 2
# In a very long history, what git has found by then has to do.
_SECONDS = 1.0
_MOST_EARLIER = 5
_LONGEST_MESSAGE = 20_000


class Origin(NamedTuple):
    wrote: Blamed
    # The later commit that only moved the line to where it is.
    moved: Blamed | None = None


@dataclass(slots=True)
class Described:
    change: Change
    # These are for showing the answer, and are no part of the question.
    author: str
    message: str

    @classmethod
    def of(cls, sha: str, author: str, authored: datetime | None, message: str, brought_by: list[Merge]) -> "Described":
        message = message[:_LONGEST_MESSAGE].strip()
        change = Change(
            sha=sha,
            subject=message.partition("\n")[0][:LONGEST_TEXT],
            authored=authored,
            merges=brought_by,
            picked_from=picked_from(message),
            references=list(dict.fromkeys(_references_of(message)))[:MOST_NAMES],
        )
        return cls(change, author, message)

    @property
    def body(self) -> str:
        return self.message.partition("\n")[2].strip("\n")

    def as_json(self) -> dict[str, str | None]:
        created = f"{self.change.authored:%Y-%m-%dT%H:%M:%SZ}" if self.change.authored else None
        return {"subject": self.change.subject, "body": self.body, "author": self.author, "created": created}


def origins(revision: Revision, path: str, wanted: range, length: int) -> dict[int, Origin]:
    """By line number. This looks through moves, renames and changes of white space."""
    window = [range(max(wanted.start - _LINES_AROUND, 1), min(wanted[-1] + _LINES_AROUND, length) + 1)]
    with ThreadPoolExecutor() as pool:
        in_place, through_moves = pool.map(lambda options: revision.blame(path, window, options), ((), THROUGH_MOVES))

    def has_moved(number: int) -> bool:
        """Git takes any line that the commit also removed elsewhere for a move. Code moves with its neighbours."""
        origin = through_moves[number]
        nearby = ((step, through_moves.get(number + step)) for step in range(1 - _LINES_MOVED, _LINES_MOVED))
        together = sum(other == origin._replace(line=origin.line + step) for step, other in nearby)
        return origin.sha != in_place[number].sha and together >= _LINES_MOVED

    found = (number for number in wanted if number in in_place)
    return {n: Origin(through_moves[n], in_place[n]) if has_moved(n) else Origin(in_place[n]) for n in found}


def latest_first(git: Git, commits: Collection[str]) -> list[str]:
    return git.run("rev-list", "--no-walk", "--stdin", given="\n".join(sorted(commits))).split()


def earlier_names(revision: Revision, path: str) -> list[str]:
    log = ("log", "--follow", "--diff-filter=R", "--name-status", "--format=", revision.sha or "HEAD", "--", path)
    renames = revision.git.run_briefly(*log, seconds=_SECONDS)
    return [path_in(line.split("\t")[1]) for line in renames.split("\n")[:-1] if line.count("\t") == 2]


def earlier_changes(revision: Revision, lines: list[Blamed]) -> list[tuple[str, str]]:
    """The commits that had changed these lines of one commit before it, the latest first, each with the file's name."""
    sha, path = lines[0].sha, lines[0].path
    numbers = [line.line for line in lines if line.path == path]
    options = (
        "-M",
        *PLAIN_DIFF,
        f"-n{3 * _MOST_EARLIER}",
        "--format=%x1e%H",
        f"-L{min(numbers)},{max(numbers)}:{path}",
    )
    entries = (
        one.partition("\n") for one in revision.git.run_briefly("log", *options, sha, seconds=_SECONDS).split("\x1e")
    )
    found = (
        (commit, path_in(name[1]).removeprefix("b/"))
        for commit, _, diff in entries
        if commit != sha and commit not in revision.ignored_commits and _changes_words(diff)
        if (name := re.search(r"^\+\+\+ (.*)", diff, re.MULTILINE))
    )
    return list(found)[:_MOST_EARLIER]


def described_by_git(revision: Revision, repos: list[str], commits: Collection[str]) -> dict[str, Described]:
    """`repos` are the names that the repository may have."""
    brought_by = _merges(revision, commits)
    texts = _texts(revision.git, {*commits, *(merge for own in brought_by.values() for merge in own)})

    def described(sha: str) -> Described:
        seconds, author, message = texts[sha]
        subjects = ((merge, texts[merge][2].partition("\n")[0]) for merge in brought_by.get(sha, ()))
        own = [Merge(sha=merge, number=number_in_merge(subject, repos)) for merge, subject in subjects]
        return Described.of(sha, author, from_epoch(int(seconds or 0)), message, own)

    return {sha: described(sha) for sha in commits}


def patch_id_of(git: Git, sha: str, path: str) -> str:
    files = files_in(git.run("show", *PLAIN_DIFF, "--format=", sha, "--", path).split("\n"))
    return patch_id(files[0].diff) if files else ""


def _texts(git: Git, commits: set[str]) -> dict[str, list[str]]:
    """The date, author and message of each."""
    log = ("log", "--no-walk", "--stdin", "--no-notes", "-z", "--format=%H%n%at%n%aN%n%B")
    entries = git.read(*log, given="\n".join(commits)).split(b"\0")[:-1] if commits else []
    return {sha: rest for sha, *rest in (decode(entry).split("\n", 3) for entry in entries)}


def _merges(revision: Revision, commits: Collection[str]) -> dict[str, tuple[str, ...]]:
    git, tip = revision.git, revision.sha or revision.git.commits_named(["HEAD"])["HEAD"]
    try:
        older = [f"^{git.run('merge-base', '--octopus', tip, *commits).strip()}^@"]
    except GitError:  # They have no ancestor in common.
        older = []
    arrivals = merges.arrivals(merges.graph_of(git, [tip, *older]), tip)
    return {one.node.sha: one.merges for one in arrivals if one.node.sha in commits}


def _references_of(message: str) -> Iterator[str]:
    for kind, name, repo, _ in references_in(message, "/"):
        if kind in ("thread", "ticket"):
            yield name if kind == "ticket" else f"{repo if repo != '/' else ''}#{name}"


def _changes_words(diff: str) -> bool:
    lines = diff.partition("\n@@")[2].split("\n")[1:]
    removed, added = ("".join(bare(line[1:]) for line in lines if line[:1] == sign) for sign in "-+")
    return removed != added
