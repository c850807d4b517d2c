"""The commits behind some lines, as git tells them."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

from archive.fold.references import references_in
from archive.parsers.diffs import files_in, unquoted
from archive.parsers.github_names import NUMBER, REPO
from archive.why.git import Git
from archive.why.question import LONGEST_TEXT, MOST_NAMES, Change, Merge, bare, patch_id

UNCOMMITTED = "0" * 40

_IGNORED_REVISIONS = ".git-blame-ignore-revs"
# Git sees that code has moved only if it is shown enough of it.
_LINES_AROUND, _LINES_MOVED = 20, 2
# In a very long history, what git has found by then has to do.
_SECONDS = 1.0
_MOST_EARLIER, _MOST_MERGES = 5, 3
_BLAMED = re.compile(r"^([0-9a-f]{40})[0-9a-f]* ([0-9]+) ([0-9]+).*\n(?:[^\t\n].*\n)*?filename (.*)\n\t", re.MULTILINE)
_MERGE_SUBJECT = re.compile(
    rf"(?:Auto[ -])?merge (?:pull request |PR |of )?(?:{REPO})?#({NUMBER})|.*\(#({NUMBER})\)$", re.I
)
_PICKED = re.compile(r"\(cherry[ -]picked from commit ([0-9a-f]{7,40})\)|^Rebased-From: ([0-9a-f]{7,40})", re.MULTILINE)


class Origin(NamedTuple):
    """The commit that last changed a line, and where the line was then."""

    sha: str
    path: str
    line: int
    # The later commit that only moved it to where it is.
    moved_by: "Origin | None" = None


def origins(git: Git, path: str, wanted: range, length: int) -> list[Origin]:
    """For each line. This looks through moves, renames and changes of white space."""
    with ThreadPoolExecutor() as pool:
        in_place, through_moves = pool.map(partial(_blame, git, path, wanted, length), ((), ("-M", "-C")))

    def has_moved(number: int) -> bool:
        """Git takes any line that the commit also removed elsewhere for a move. Code moves with its neighbours."""
        origin = through_moves[number]
        nearby = ((step, through_moves.get(number + step)) for step in range(1 - _LINES_MOVED, _LINES_MOVED))
        together = sum(other == origin._replace(line=origin.line + step) for step, other in nearby)
        return origin.sha != in_place[number].sha and together >= _LINES_MOVED

    return [
        through_moves[n]._replace(moved_by=in_place[n]) if has_moved(n) else in_place[n]
        for n in wanted
        if n in in_place
    ]


def _blame(git: Git, path: str, wanted: range, length: int, options: tuple[str, ...]) -> dict[int, Origin]:
    ignoring = [f"--ignore-revs-file={_IGNORED_REVISIONS}"] if (git.folder / _IGNORED_REVISIONS).is_file() else []
    window = f"-L{max(wanted.start - _LINES_AROUND, 1)},{min(wanted[-1] + _LINES_AROUND, length)}"
    # Many people's settings name such a file for every repository, and git fails where there is none.
    plain = ("--line-porcelain", "--no-textconv", "--no-ignore-revs-file", "-w")
    output = git.run("blame", *plain, *options, *ignoring, window, "--", path)
    return {int(now): Origin(sha, unquoted(name), int(then)) for sha, then, now, name in _BLAMED.findall(output)}


def latest_first(git: Git, commits: set[str]) -> list[str]:
    return git.run("rev-list", "--no-walk", *sorted(commits)).split()


def earlier_names(git: Git, path: str) -> list[str]:
    renames = git.run("log", "--follow", "--diff-filter=R", "--name-status", "--format=", "--", path, seconds=_SECONDS)
    return [unquoted(line.split("\t")[1]) for line in renames.splitlines() if line.count("\t") == 2]


def earlier_changes(git: Git, lines: list[Origin]) -> list[tuple[str, str]]:
    """The commits that had changed these lines of one commit before it, the latest first, each with the file's name."""
    sha, path = lines[0].sha, lines[0].path
    numbers = [line.line for line in lines if line.path == path]
    span = f"-L{min(numbers)},{max(numbers)}:{path}"
    options = ("-M", "--no-ext-diff", "--no-textconv", f"-n{3 * _MOST_EARLIER}", "--format=%x1e%H")
    entries = git.run("log", *options, span, sha, seconds=_SECONDS).split("\x1e")[1:]
    listing = git.folder / _IGNORED_REVISIONS
    ignored = listing.read_text(errors="replace") if listing.is_file() else ""
    found = (
        (entry[:40], name[1])
        for entry in entries
        if entry[:40] != sha and entry[:40] not in ignored and _changes_words(entry)
        if (name := re.search(r"^\+\+\+ b/(.*)", entry, re.MULTILINE))
    )
    return list(found)[:_MOST_EARLIER]


def described(git: Git, sha: str, path: str, is_earlier: bool) -> tuple[Change, str]:
    """And its author, which is shown but is no part of the question."""
    options = ("--no-ext-diff", "--no-textconv", "--format=%at%n%aN%n%B%x1e")
    head, _, diff = git.run("show", *options, sha, "--", path).partition("\x1e")
    seconds, author, message = head.split("\n", 2)
    files = files_in(diff.split("\n"))
    change = Change(
        sha=sha,
        subject=message.strip().partition("\n")[0][:LONGEST_TEXT],
        path=path[:LONGEST_TEXT],
        patch_id=patch_id(files[0].diff) if files else "",
        merges=_merges(git, sha),
        picked_from=[one or other for one, other in _PICKED.findall(message)][:MOST_NAMES],
        references=list(dict.fromkeys(references_of(message)))[:MOST_NAMES],
        is_earlier=is_earlier,
    )
    with suppress(ValueError, OverflowError):
        change.authored = datetime.fromtimestamp(int(seconds), UTC)
    return change, author


def references_of(message: str) -> Iterator[str]:
    for kind, name, repo, _ in references_in(message, "/"):
        if kind in ("thread", "ticket"):
            yield name if kind == "ticket" else f"{repo if repo != '/' else ''}#{name}"


def _merges(git: Git, sha: str) -> list[Merge]:
    """A merge brought the commit in if its first parent did not have it yet."""
    listing = git.run("log", "--ancestry-path", "--topo-order", "--format=%H %P%x1f%s", f"{sha}..HEAD")
    descendants = [(*line.partition("\x1f")[::2],) for line in reversed(listing.split("\n")) if line]
    having = {sha, *(hashes[:40] for hashes, _ in descendants)}
    bringing = [(hashes[:40], subject) for hashes, subject in descendants if hashes.split()[1][:40] not in having]
    named = ((own, _MERGE_SUBJECT.match(subject)) for own, subject in bringing)
    merges = [Merge(sha=own, number=int(found[1] or found[2]) or None if found else None) for own, found in named]
    # Other branches took it in too, when they caught up. Those merges name no pull request.
    return sorted(merges, key=lambda merge: merge.number is None)[:_MOST_MERGES]


def _changes_words(entry: str) -> bool:
    lines = entry.partition("\n@@")[2].split("\n")[1:]
    removed, added = ("".join(bare(line[1:]) for line in lines if line[:1] == sign) for sign in "-+")
    return removed != added
