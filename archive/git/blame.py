"""The commit that last changed each line of a file."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from archive.git.program import Git, path_in
from archive.parsers.github_names import SHA

_IGNORED_REVISIONS = ".git-blame-ignore-revs"
_MOST_IGNORED = 1000
_BLOCK = re.compile(r"^([0-9a-f]{40,64}) ([0-9]+) ([0-9]+) ([0-9]+)\n(?:.*\n)*?filename (.*)$", re.MULTILINE)
THROUGH_MOVES = ("-M", "-C")


class Blamed(NamedTuple):
    """The commit that last changed a line, and where the line was then."""

    sha: str
    path: str
    line: int

    @property
    def is_committed(self) -> bool:
        return bool(self.sha.strip("0"))


@dataclass(frozen=True)
class Revision:
    """The files of a commit. With no commit, those in the checkout as they are now."""

    git: Git
    sha: str | None = None

    @cached_property
    def ignored_commits(self) -> list[str]:
        """Those that the project lists as mere reformatting. Git itself would fail on a short or unknown hash."""
        if self.sha:
            listing = self.git.run("cat-file", "--batch", given=f"{self.sha}:{_IGNORED_REVISIONS}\n").partition("\n")[2]
        else:
            file = self.git.folder / _IGNORED_REVISIONS
            listing = file.read_text("utf-8-sig", "replace") if file.is_file() else ""
        names = re.findall(rf"^[ \t]*({SHA})\b", listing, re.MULTILINE)
        return list(self.git.commits_named(names[-_MOST_IGNORED:]).values())

    def blame(
        self, path: str, spans: Iterable[range] = (), options: Iterable[str] = (), ignoring: bool = True
    ) -> dict[int, Blamed]:
        """By line number, for these spans or for all the file. It looks through renames and changes of white space."""
        output = self.git.run(
            # Many people's settings name a file of ignored commits for every repository, and git fails without one.
            *("blame", "--incremental", "--no-textconv", "--no-ignore-revs-file", "-w", *options),
            *(f"--ignore-rev={sha}" for sha in (self.ignored_commits if ignoring else ())),
            *(f"-L{span.start},{span[-1]}" for span in spans),
            *filter(None, [self.sha, "--", path]),
        )
        return {
            int(now) + step: Blamed(sha, path_in(name), int(then) + step)
            for sha, then, now, count, name in _BLOCK.findall(output)
            for step in range(int(count))
        }
