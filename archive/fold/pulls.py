"""What a commit's message says of its pull request, and how much each kind of evidence for one counts."""

import re
from collections.abc import Collection
from enum import Enum

from archive.parsers.github_names import NUMBER, REPO, SHA

_MERGE = re.compile(rf"(?:Auto[ -])?merge (?:pull request |PR |of )?({REPO})?#({NUMBER})", re.IGNORECASE)
_SQUASHED = re.compile(rf"\s*\(#({NUMBER})\)")
# A backport may have two. One in the middle, as in the subject of a revert, is another pull request's.
_ENDING = re.compile(r"(?:\(#[0-9]{1,9}\)|\[[^\[\]]{1,20}\]|[ .])++$")
_PICKED = re.compile(rf"\(cherry[ -]picked from commit ({SHA})\)|^Rebased-From: ({SHA})", re.MULTILINE)
_MOST_PICKED = 20


class Evidence(Enum):
    """How much it counts, and what to call it."""

    OWN_MERGE = 110, "it is the commit that merged or closed it"
    MERGE_COMMIT = 100, "its merge commit brought the commit in"
    MERGE_SUBJECT = 90, "the subject of the merge commit names it"
    NUMBER = 80, "the commit's subject ends with its number"
    HASH = 60, "the commit's hash is among its commits"
    PICKED = 50, "the commit is a cherry-pick of one of its commits"
    REBASED = 48, "one of its commits has the same subject and was written in the same second"
    PATCH_ID = 45, "probably, as one of its commits has the same patch id"
    SUBJECT = 25, "a guess, as its title or one of its commits has the same subject"
    DISTANT_NUMBER = 20, "a guess, as the commit's subject ends with its number, but is from another time"
    HUNK = 5, "a guess, as the line's text is added in one of its review hunks"

    def __init__(self, weight: int, wording: str) -> None:
        self.weight, self.wording = weight, wording

    @property
    def names_it(self) -> bool:
        """The others show only that the pull request had the commit, as one that was opened by mistake may too."""
        return self.weight >= Evidence.NUMBER.weight

    @property
    def is_guess(self) -> bool:
        return self.weight <= Evidence.PATCH_ID.weight


def number_merged(subject: str, repos: Collection[str]) -> int | None:
    """The pull request that a merge's subject names, unless it is one of another repository than these."""
    if not (found := _MERGE.match(subject)):
        return None
    is_ours = not (found[1] and repos) or _bare_name(found[1]) in map(_bare_name, repos)
    return int(found[2]) or None if is_ours else None


def number_in_merge(subject: str, repos: Collection[str]) -> int | None:
    """For a commit that is known to be a merge."""
    return number_merged(subject, repos) or next(iter(numbers_ending(subject)), None)


def _bare_name(repo: str) -> str:
    """What a repository keeps when it moves to another owner, or graduates."""
    return repo.lower().partition("/")[2].removeprefix("incubator-")


def numbers_ending(subject: str) -> list[int]:
    """As GitHub writes them when it squashes. The last comes first."""
    ending = _ENDING.search(subject[-200:])
    return list(filter(None, map(int, reversed(_SQUASHED.findall(ending[0]))))) if ending else []


def without_numbers(subject: str) -> str:
    return _SQUASHED.sub("", subject).strip()


def picked_from(message: str) -> list[str]:
    return [one or other for one, other in _PICKED.findall(message)][:_MOST_PICKED]
