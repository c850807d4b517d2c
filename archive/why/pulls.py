"""The pull requests that a commit came from, and the evidence for each."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from enum import Enum

from django.db.models import Q, QuerySet

from archive.fold.keys import SHORT_SHA
from archive.models import Comment, Commit, FileActivity, Repository, Thread
from archive.models.fields import starting_with
from archive.models.items import UNDATED
from archive.text.allowance import Allowance
from archive.text.display import masked
from archive.why.question import Change, Line, bare, is_plausible, patch_id

_SQUASHED = re.compile(r"\s*\(#([0-9]{1,9})\)")
# A backport may have two. One in the middle, as in the subject of a revert, is another pull request's.
_ENDING = re.compile(r"(?:\(#[0-9]{1,9}\)|\[[^\[\]]{1,20}\]|[ .])++$")
_AROUND = timedelta(days=365)
_MOST_COMPARED, _MOST_ALIKE = 300, 3
_SHORTEST_SUBJECT, _SHORTEST_LINE = 12, 15
_FOR_BEING_MERGED = 15
# What the diffs and hunks may cost that one request reads.
MOST_READ_FOR_GUESSES = 20_000_000


class Evidence(Enum):
    """How much it counts, and what to call it."""

    OWN_MERGE = 110, "it is the commit that merged or closed it"
    MERGE_COMMIT = 100, "its merge commit brought the commit in"
    MERGE_SUBJECT = 90, "the subject of the merge commit names it"
    NUMBER = 80, "the commit's subject ends with its number"
    HASH = 60, "the commit's hash is among its commits"
    PICKED = 50, "the commit is a cherry-pick of one of its commits"
    PATCH_ID = 45, "probably, as one of its commits has the same patch id"
    SUBJECT = 25, "a guess, as its title or one of its commits has the same subject"
    HUNK = 5, "a guess, as the line's text is added in one of its review hunks"


@dataclass(slots=True)
class Pull:
    thread: Thread
    evidence: list[Evidence]

    @property
    def weight(self) -> int:
        was_taken = self.thread.state == Thread.State.MERGED or self.thread.landed
        return sum(one.value[0] for one in self.evidence) + _FOR_BEING_MERGED * was_taken


def pulls_of(
    repository: Repository, change: Change, lines: list[Line], most_read: int = MOST_READ_FOR_GUESSES
) -> tuple[list[Pull], list[int]]:
    """The likeliest first; and the numbers that the commit names, but that the archive does not have."""
    diffs = Allowance(most_read)
    candidates = list(_by_hash_or_number(repository, change))
    known = _pulls(repository, candidates)
    missing = [
        n for n, evidence in candidates if evidence in (Evidence.NUMBER, Evidence.MERGE_SUBJECT) and n not in known
    ]
    # A guess is worth making only where nothing is certain.
    if not known and not missing:
        known = _pulls(repository, [*_by_patch(repository, change, diffs), *_by_subject(repository, change)])
    if not known and not missing and not change.is_earlier:
        known = _pulls(repository, _by_hunk(repository, change, lines, diffs))

    def order(pull: Pull) -> tuple[object, ...]:
        began = pull.thread.created or pull.thread.at
        return -pull.weight, abs(began - (change.authored or UNDATED)), pull.thread.number

    return sorted(known.values(), key=order), list(dict.fromkeys(missing))


def _pulls(repository: Repository, candidates: Iterable[tuple[int, Evidence]]) -> dict[int, Pull]:
    candidates = list(dict.fromkeys(candidates))
    threads = repository.threads.filter(number__any={number for number, _ in candidates}, kind=Thread.Kind.PULL)
    return {
        row.number: Pull(row, [evidence for number, evidence in candidates if number == row.number]) for row in threads
    }


def _by_hash_or_number(repository: Repository, change: Change) -> Iterator[tuple[int, Evidence]]:
    commits = commits_by_hash([change.sha, *(merge.sha for merge in change.merges), *change.picked_from], repository)
    for commit in commits[change.sha]:
        yield from ((number, Evidence.OWN_MERGE) for number in commit.closes)
        yield from ((number, Evidence.HASH) for number in commit.proposed_in)
    for merge in change.merges:
        numbers = [number for commit in commits[merge.sha] for number in commit.closes]
        yield from ((number, Evidence.MERGE_COMMIT) for number in numbers)
        if merge.number:
            yield merge.number, Evidence.MERGE_SUBJECT
        if numbers or merge.number:
            break  # Later merges only took that branch further.
    if ending := _ENDING.search(change.subject[-200:]):
        yield from ((int(number), Evidence.NUMBER) for number in _SQUASHED.findall(ending[0])[::-1])
    for sha in change.picked_from:
        yield from _threads_of(commits[sha], Evidence.PICKED)


def _by_patch(repository: Repository, change: Change, diffs: Allowance) -> Iterator[tuple[int, Evidence]]:
    if not (change.patch_id and diffs.left):
        return
    touches = FileActivity.objects.filter(_around(change, "at"), repository=repository, path=change.path)
    commits = Commit.objects.filter(id__in=touches.values("commit_id")).exclude(closes=[], proposed_in=[])
    for commit in commits.order_by("-at")[:_MOST_COMPARED].iterator(1):
        own = [file["diff"] for file in commit.files if file["path"] == change.path]
        if not diffs.take_at_most(sum(len(file["diff"]) for file in commit.files) + 1):
            break
        if any(diffs.take_for(diff) and patch_id(diff) == change.patch_id for diff in own):
            yield from _threads_of([commit], Evidence.PATCH_ID)


def _by_subject(repository: Repository, change: Change) -> Iterator[tuple[int, Evidence]]:
    """A subject that many have, such as "Fix a typo", says nothing."""
    if len(subject := change.subject.strip().rstrip(".")) < _SHORTEST_SUBJECT:
        return
    commits = repository.commits.filter(_around(change, "at"), subject__istartswith=subject).defer("files")
    alike = (commit for commit in commits[:_MOST_COMPARED] if _is_same(commit.subject, subject))
    titled = repository.threads.filter(_around(change, "created") | Q(created=None), title__istartswith=subject)
    found = {
        *_threads_of(alike, Evidence.SUBJECT),
        *((row.number, Evidence.SUBJECT) for row in titled[:_MOST_COMPARED] if _is_same(row.title or "", subject)),
    }
    if len(found) <= _MOST_ALIKE:
        yield from sorted(found, key=lambda candidate: candidate[0])


def _by_hunk(
    repository: Repository, change: Change, lines: list[Line], diffs: Allowance
) -> Iterator[tuple[int, Evidence]]:
    telling = [line.text.strip() for line in lines if line.is_unique and len(bare(line.text)) >= _SHORTEST_LINE]
    if text := max(telling, key=len, default=""):
        touches = FileActivity.objects.filter(_around(change, "at"), repository=repository, path=change.path)
        comments: QuerySet[Comment] = Comment.objects.filter(id__in=touches.values("comment_id"), hunk__contains=text)
        added = re.compile(rf"^\+[^\S\n]*+{re.escape(text)}[^\S\n]*+$", re.MULTILINE)
        for number, hunk in comments.values_list("thread__number", "hunk")[:_MOST_COMPARED].iterator(10):
            if not diffs.take_for(hunk or ""):
                break
            if added.search(masked(hunk or "")):
                yield number, Evidence.HUNK


def _threads_of(commits: Iterable[Commit], evidence: Evidence) -> Iterator[tuple[int, Evidence]]:
    return ((number, evidence) for commit in commits for number in (*commit.closes, *commit.proposed_in))


def _is_same(text: str, subject: str) -> bool:
    return _SQUASHED.sub("", masked(text)).strip().rstrip(".").casefold() == subject.casefold()


def _around(change: Change, column: str) -> Q:
    if not change.authored or not is_plausible(change.authored):
        return Q(**{f"{column}__isnull": False})
    return Q(**{f"{column}__range": (change.authored - _AROUND, change.authored + _AROUND)}) | Q(**{column: UNDATED})


def commits_by_hash(hashes: Collection[str], repository: Repository | None = None) -> dict[str, list[Commit]]:
    """As `repository.commits.named` finds them for each hash, in any repository unless one is given."""
    starts = Q(*(starting_with("sha", start) for start in {sha[:SHORT_SHA] for sha in hashes}), _connector=Q.OR)
    rows = Commit.objects.filter(starts).select_related("repository").defer("files", "message", "paths")
    commits = [row for row in rows if row.repository and repository in (None, row.repository)] if hashes else []
    found = {sha: [row for row in commits if row.sha.startswith(sha) or sha.startswith(row.sha)] for sha in hashes}
    if repository:
        return {sha: [row for row in own if row.sha == sha] or own for sha, own in found.items()}
    return found
