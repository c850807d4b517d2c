"""The commits and tags of a clone, as originals."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

import msgspec

from archive import limits
from archive.git import merges
from archive.git.clone import Tag
from archive.git.merges import Arrival
from archive.git.program import PLAIN_DIFF, Git
from archive.originals import Form, Original
from archive.parsers import git as stored
from archive.parsers.charsets import decode
from archive.parsers.mail.headers import whole_address

# No line of a diff starts with a NUL, and no message has one.
_FORMAT = "%x00%H%n%at%n%an%n%aN%n%ae%n%aE%n%B%n%x00"
_DIFF = ("--patch", "--cc", "--root", "--find-renames", "-l10000", "--abbrev=12", *PLAIN_DIFF)
_VERSION = re.compile(r"[0-9][._][0-9]|(?:^|[/v])[0-9]+$")
_NAMING_A_FILE = (b"diff --", b"rename from ", b"rename to ")


@dataclass(slots=True)
class NewCommit:
    arrival: Arrival
    branch: str | None
    # In seconds since 1970.
    arrived: int
    # It was imported before, under another author.
    is_remapped: bool = False


@dataclass
class History:
    git: Git
    repo: str
    branch: str
    head: str
    tags: list[Tag]

    @cached_property
    def mailmap_changed(self) -> int:
        """In seconds since 1970, or 0 if there is no such file."""
        return int(self.git.run("log", "-1", "--format=%ct", self.head, "--", ".mailmap").strip() or 0)

    def commits_since(self, head: str, tagged: list[str]) -> dict[str, NewCommit]:
        """Those that are new on the branch since it was at `head`, and the new ones that only a tag leads to."""
        on_branch = merges.graph_of(self.git, [self.head, *([f"^{head}"] if head else [])])
        known = (f"^{sha}" for sha in (self.head, *tagged))
        elsewhere = merges.graph_of(self.git, [*(tag.commit for tag in self.tags), *known])
        found = list(_dated(merges.arrivals(on_branch, self.head), self.branch))
        found += (one for tag in self.tags for one in _dated(merges.arrivals(elsewhere, tag.commit), None))
        return {one.arrival.node.sha: one for one in found}

    def remapped(self, authors: Mapping[str, tuple[str | None, str | None]]) -> dict[str, NewCommit]:
        """The commits whose author the .mailmap now makes another than this name and address."""
        commits = self.commits_since("", [])
        listing = self.git.run("log", "--no-walk", "--stdin", "--format=%H%n%aN%n%aE", given="\n".join(commits))
        lines = iter(listing.split("\n"))
        now = {
            sha: (name or None, whole_address(address)) for sha, name, address in zip(lines, lines, lines, strict=False)
        }
        return {sha: replace(one, is_remapped=True) for sha, one in commits.items() if authors.get(sha) != now[sha]}

    def originals_of_commits(self, commits: dict[str, NewCommit]) -> Iterator[Original]:
        if not commits:
            return
        log = ("log", "--no-walk=unsorted", "--stdin", f"--format={_FORMAT}", *_DIFF)
        lines = self.git.lines(*log, given="\n".join(commits), longest=limits.COMMIT_BYTES + 1)
        for header, diff in _entries(lines):
            sha, authored, name, true_name, address, true_address, message = header.text().split("\n", 6)
            new, is_mapped = commits[sha], (name, address) != (true_name, true_address)
            commit = stored.Commit(
                repo=self.repo,
                sha=sha,
                parents=new.arrival.node.parents,
                author=true_name,
                address=true_address,
                authored=int(authored or 0),
                arrived=new.arrived,
                message=message.replace("\r\n", "\n"),
                diff=diff.text().strip("\n"),
                truncated=header.is_cut or diff.is_cut,
                branch=new.branch,
                merges=new.arrival.merges,
                mailmap_changed=self.mailmap_changed if is_mapped or new.is_remapped else None,
            )
            yield Original(f"{self.repo}, commit {sha[:12]}", Form.GIT, msgspec.json.encode(commit))

    def originals_of_tags(self, besides: dict[str, str]) -> Iterator[Original]:
        """`besides` has the hash of each tag that is known."""
        for tag in (tag for tag in self.tags if besides.get(tag.name) != tag.sha):
            facts = stored.Tag(
                repo=self.repo, sha=tag.sha, message=tag.message, name=tag.name, tagger=tag.tagger, created=tag.created
            )
            yield Original(f"{self.repo}, tag {tag.name}", Form.GIT, msgspec.json.encode(facts))

    def first_releases(self) -> Iterator[tuple[str, Tag]]:
        """Each commit with the oldest tag that has it, of those that are named after a version."""
        releases = [tag for tag in self.tags if _VERSION.search(tag.name)]
        graph = merges.graph_of(self.git, [tag.commit for tag in releases]) if releases else {}
        return ((one.node.sha, tag) for tag in releases for one in merges.arrivals(graph, tag.commit))


def _dated(arrivals: Iterator[Arrival], branch: str | None) -> Iterator[NewCommit]:
    """The commits of one merge arrive together. They are placed a second apart, so that lists keep git's order."""
    for _, group in groupby(arrivals, lambda one: one.came_with.sha):
        together = list(group)
        for position, one in enumerate(together, 1 - len(together)):
            yield NewCommit(one, branch, one.came_with.committed + position)


class _Lines:
    """As much of a text as is within the limits."""

    def __init__(self) -> None:
        self._lines: list[bytes] = []
        self._size = 0
        self.is_cut = False

    def add(self, line: bytes) -> None:
        self._size += len(line)
        self.is_cut = self._size > limits.COMMIT_BYTES or len(self._lines) >= limits.LINES
        if not self.is_cut or line.startswith(_NAMING_A_FILE):
            self._lines.append(line)

    def text(self) -> str:
        """Each file of a diff may be in a charset of its own."""
        return "\ndiff --".join(map(decode, b"".join(self._lines).split(b"\ndiff --")))


def _entries(lines: Iterator[bytes]) -> Iterator[tuple[_Lines, _Lines]]:
    """Each commit's header and message, and its diff."""
    line = next(lines, b"")
    while line:
        header, diff = _Lines(), _Lines()
        header.add(line.removeprefix(b"\0"))
        while (line := next(lines, b"")) not in (b"\0\n", b""):
            header.add(line)
        while (line := next(lines, b"")) and not line.startswith(b"\0"):
            diff.add(line)
        yield header, diff
