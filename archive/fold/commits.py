"""One commit from its mails, their parts, and the summary lines that give only a short hash."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from archive.fold.copies import LONG_AGO, NEVER, Copy, earliest, grouped
from archive.fold.pulls import number_merged
from archive.parsers.github_names import NUMBER, REPO
from archive.parsers.observations import CommitSeen, Fidelity, FileChange, Moment

CommitCopy = Copy[CommitSeen]

_SQUASHED = re.compile(rf"\(#({NUMBER})\)\.?$")
_CLOSES = re.compile(
    rf"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?[ ]{{1,3}}(?:(?:PR|pull request|issue) )?"
    rf"(?:({REPO})?#|GH-|https://github\.com/({REPO})/(?:pull|issues)/)({NUMBER})\b",
    re.IGNORECASE,
)


@dataclass(slots=True)
class FoldedCommit:
    key: str
    copies: list[CommitCopy]
    best: CommitCopy
    sha: str
    author: str | None
    created: Moment | None
    # When it reached the repository, or else when it was written.
    placed: Moment | None
    message: str
    files: list[FileChange]
    truncated: bool
    branches: list[str]
    pusher: str | None
    # False for a commit known only from the pull request that proposed it.
    pushed: bool
    closes: list[int]
    proposed_in: list[int]
    merges: list[str]

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0].strip()

    @property
    def paths(self) -> list[str]:
        return sorted({path for file in self.files for path in (file.path, file.old_path) if path})


def fold_commits(copies: Iterable[CommitCopy]) -> list[FoldedCommit]:
    families = grouped(copies, lambda copy: (copy.item, copy.repo.lower())).values()
    return [_fold(key, group) for family in families for key, group in _tell_apart(family)]


def _tell_apart(family: list[CommitCopy]) -> Iterator[tuple[str, list[CommitCopy]]]:
    """A short name joins a longer one when only one fits.

    Apache has several Subversion repositories, so a revision's name includes its author.
    """

    def name(copy: CommitCopy) -> str:
        return copy.seen.sha if copy.repo else _revision_name(copy.seen, family)

    names = {name(copy) for copy in family}
    longest = [one for one in names if not any(other != one and other.startswith(one) for other in names)]

    def full_name(copy: CommitCopy) -> str:
        fitting = [one for one in longest if one.startswith(name(copy))]
        return (fitting[0] if len(fitting) == 1 else name(copy)).rstrip("/")

    yield from grouped(family, full_name).items()


def _revision_name(seen: CommitSeen, family: list[CommitCopy]) -> str:
    """The day is added where one author made this revision in two repositories."""
    if not seen.author:
        return f"{seen.sha}/"
    days = sorted({c.seen.authored.at.date() for c in family if c.seen.authored and c.seen.author == seen.author})
    if len(days) < 2 or not (own := seen.authored or seen.when):
        return f"{seen.sha}/{seen.author}/"
    return f"{seen.sha}/{seen.author}~{min(days, key=lambda day: abs(day - own.at.date()))}/"


def _fold(key: str, copies: list[CommitCopy]) -> FoldedCommit:
    best = max(copies, key=_rank)
    seens = [copy.seen for copy in copies]
    pushes = [seen for seen in seens if seen.proposed_in is None]
    by_pushers = [(seen.when.at if seen.when else NEVER, seen.pusher) for seen in seens if seen.pusher]
    created = best.seen.authored or min(filter(None, (seen.authored for seen in seens)), default=None)
    closes = {seen.merged for seen in seens if seen.merged}
    if pushes and best.repo:
        names = {name.lower() for copy in copies for name in (copy.repo, copy.seen.repo) if name}
        closes |= _closed_by(best.seen.message, names)
    return FoldedCommit(
        key=key,
        copies=copies,
        best=best,
        sha=key.partition("/")[0],
        author=best.seen.author or min(filter(None, (seen.author for seen in seens)), default=None),
        created=created,
        placed=earliest(pushes) or created,
        message=best.seen.message,
        files=_files([best.seen] if best.seen.fidelity is Fidelity.GIT else seens),
        truncated=best.seen.partial or best.seen.truncated,
        branches=sorted({seen.branch for seen in seens if seen.branch}),
        pusher=min(by_pushers)[1] if by_pushers else None,
        pushed=bool(pushes),
        closes=sorted(closes),
        proposed_in=sorted({seen.proposed_in for seen in seens if seen.proposed_in}),
        merges=list(best.seen.merges),
    )


def _rank(copy: CommitCopy) -> tuple[object, ...]:
    seen = copy.seen
    return (
        seen.fidelity is Fidelity.GIT,
        bool(seen.message),
        not seen.partial,
        seen.proposed_in is None,
        seen.fidelity,
        not seen.truncated,
        len(seen.message),
        seen.message,
        # Git tells of a commit again when the .mailmap changes, and when a tagged one reaches the default branch.
        (seen.observed or LONG_AGO, bool(seen.branch), seen.merges) if seen.fidelity is Fidelity.GIT else (),
        seen.author or "",
        seen.authored or Moment(NEVER),
        -copy.source,
    )


def _files(seens: list[CommitSeen]) -> list[FileChange]:
    """Each part of a split mail has some of the files."""
    best: dict[str, tuple[tuple[object, ...], FileChange]] = {}
    for seen in seens:
        for file in seen.files:
            rank = (
                bool(file.diff),
                seen.fidelity > Fidelity.REFLOWED,
                len(file.diff),
                file.diff,
                file.old_path or "",
            )
            if file.path not in best or rank > best[file.path][0]:
                best[file.path] = rank, file
    return [best[path][1] for path in sorted(best)]


def _closed_by(message: str, own_names: set[str]) -> set[int]:
    # A backport ends with two numbers, of which the last is its own.
    heads = (message.partition(end)[0].strip() for end in ("\n", "\n\n"))
    squashed = next(filter(None, map(_SQUASHED.search, heads)), None)
    numbers = {int(squashed[1]) if squashed else 0, number_merged(message, own_names) or 0}
    for named, in_url, number in _CLOSES.findall(message):
        if not (named or in_url) or (named or in_url).lower() in own_names:
            numbers.add(int(number))
    return numbers - {0}
